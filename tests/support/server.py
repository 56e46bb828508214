"""Storehand's routes on real sockets and PostgreSQL, served in the test's own process so that it is quick."""

import asyncio
import itertools
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

import httpx2
import pytest

import oauth
import workers
from server import app
from server.db.connection import connected
from server.keeper import do_chores
from server.keeper.changes import CHANGE_CHORES
from server.runtime import open_links
from server.settings import parse_settings
from server.web import route
from tests.support.mcp import Assistant

SECRET_KEY = "a secret key that only tests use, 40 long"
_numbers = itertools.count(1)


async def add_admin(db, name, resources=None, withheld_tools=()):
    """An admin who cannot sign in, as an owner or with a role of their own. Returns the id."""
    if resources is not None:
        await db.execute(
            "INSERT INTO roles (name, resources, withheld_tools) VALUES ($1, $2, $3)",
            *(name, list(resources), list(withheld_tools)),
        )
    return await db.fetchval(
        "INSERT INTO admins (name, role, password_hash) VALUES ($1, $2, '') RETURNING id",
        *(name, "owner" if resources is None else name),
    )


class Server:
    def __init__(self, store, database_url, listeners, http, model):
        self.store, self.database_url, self.http = store, database_url, http
        ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}
        self.url = f"http://127.0.0.1:{ports['public']}"
        self.mcp_url = f"{self.url}/mcp"
        self.console_url = f"http://127.0.0.1:{ports['console']}"
        self.closing = AsyncExitStack()
        self._model = model
        self._settings = {
            **store.settings,
            "port": ports["public"],
            "console_port": ports["console"],
            "secret_key": SECRET_KEY,
            "allow_writes": True,
            "rate_limit": 100_000,
            "write_rate_limit": 100_000,
            "default_approvals": [],
        }
        self.configure()

    def configure(self, model=None, catalogue=None, **settings):
        """As after a reload with these settings."""
        self._settings |= settings
        self._model = model or self._model
        self.runtime = app.build_runtime(parse_settings(self._settings), self.database_url, self._model)
        if catalogue:
            self.runtime = replace(self.runtime, catalogue=catalogue)
        self._sites = app.sites(self.runtime)
        self._idle_links = []

    async def handle(self, request):
        """As with kept-alive workers, links serve one request at a time, and are used again."""
        idle = self._idle_links
        links = idle.pop() if idle else await self.closing.enter_async_context(open_links(self.runtime))
        response = await route(self._sites, links, request)
        idle.append(links)
        return response

    @asynccontextmanager
    async def keeping(self):
        """For the length of the block, jobs run and unknown outcomes are settled."""
        keeper = asyncio.create_task(do_chores(self.runtime, CHANGE_CHORES))
        try:
            yield
        finally:
            keeper.cancel()
            with suppress(asyncio.CancelledError):
                await keeper

    async def assistant(
        self, grants=None, resources=None, withheld_tools=(), admin_id=None, for_scripts=False
    ):
        """A client with a static token, by default with every grant and of a new admin who is an owner."""
        async with connected(self.database_url) as db:
            admin_id = admin_id or await add_admin(db, f"admin{next(_numbers)}", resources, withheld_tools)
            config = self.runtime.oauth
            token = await oauth.create_static_token(
                db,
                config,
                subject=admin_id,
                name="a test",
                scopes=grants or config.scopes,
                for_scripts=for_scripts,
            )
        assistant = Assistant(self.http, self.mcp_url, token)
        assistant.admin_id = admin_id
        return assistant


@pytest.fixture
async def server(store, database_url):
    with workers.listen("127.0.0.1", 0) as public, workers.listen("127.0.0.1", 0) as console:
        listeners = {"public": public, "console": console}
        async with httpx2.AsyncClient(timeout=90, trust_env=False, verify=False) as http:
            server = Server(store, database_url, listeners, http, await store.first_model())
            serving = asyncio.gather(
                *(workers.serve_many(each, server.handle, name=name) for name, each in listeners.items())
            )
            yield server
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving
        await server.closing.aclose()


@pytest.fixture
async def assistant(server):
    """Every grant, as an owner."""
    return await server.assistant()


@pytest.fixture
async def masked(server):
    """Only `read`, so personal data is masked."""
    return await server.assistant(grants=["read"])
