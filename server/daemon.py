"""Starts the daemon: sockets, database and store model first, so that a fault is one line before any fork."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import ExitStack

import anyio
import asyncpg
import structlog

import workers
from server import app, keeper
from server.db.connection import Connection, connected
from server.db.migrate import migrate
from server.db.snapshots import load_model, save_model
from server.errors import OperatorError
from server.logs import configure_logs
from server.magento.client import StoreClient
from server.magento.errors import StoreError
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.runtime import Runtime
from server.settings import Settings

log = structlog.get_logger()

_FIRST_FETCH_SECONDS = 15
_BOUND_AT_START = ("host", "port", "console_host", "console_port", "database_url", "state_dir")


def serve(read_settings: Callable[[], Settings], on_ready: Callable[[Runtime], None]) -> None:
    """Run until SIGTERM or SIGINT. `read_settings` is called again for each SIGHUP."""
    first = read_settings()
    configure_logs(first.log_level, first.secrets())
    app.store_address(first)
    with ExitStack() as stack:
        listeners = {name: stack.enter_context(each) for name, each in _listeners(first).items()}
        database = stack.enter_context(app.database_url(first))
        asyncio.run(_prepare(first, database))
        loaded: list[Runtime] = []

        def load() -> workers.Generation:
            settings = read_settings()
            if changed := [
                name for name in _BOUND_AT_START if getattr(settings, name) != getattr(first, name)
            ]:
                raise OperatorError(f"Changing {changed[0]} takes a restart, not a reload.")
            model = asyncio.run(_snapshot(settings, database))
            loaded[:] = [app.build_runtime(_as_bound(settings, listeners), database, model)]
            generation = app.generation(loaded[0])
            configure_logs(settings.log_level, settings.secrets())
            return generation

        try:
            workers.supervise(listeners, load, lambda: on_ready(loaded[0]))
        except workers.BootFailure as failure:
            raise OperatorError(str(failure)) from None


async def known_model(settings: Settings, db: Connection) -> StoreModel:
    """The snapshot, which is fetched first if there is none. Raises `StoreError` if that fails."""
    address = app.store_address(settings)
    model = await load_model(db, address.url)
    if model is None:
        async with StoreClient(address) as client:
            model = await fetch_model(client)
        await save_model(db, address.url, model)
    return model


async def _prepare(settings: Settings, database: str) -> None:
    async with connected(database) as db:
        try:
            for name in await migrate(db):
                log.info("migrated", step=name)
        except asyncpg.PostgresError as error:
            raise OperatorError(f"Cannot migrate the database: {error.args[0]}.") from None
        # Nothing is being served yet, so this once the master may wait a little for the store.
        with anyio.move_on_after(_FIRST_FETCH_SECONDS):
            try:
                await known_model(settings, db)
            except StoreError:
                return  # the keeper says why, and keeps trying


async def _snapshot(settings: Settings, database: str) -> StoreModel:
    async with connected(database) as db:
        await _check_connection_budget(settings, db)
        return await load_model(db, settings.store()[0]) or StoreModel()


async def _check_connection_budget(settings: Settings, db: Connection) -> None:
    available = await db.fetchval(
        """SELECT current_setting('max_connections')::int
                  - current_setting('superuser_reserved_connections')::int"""
    )
    needed = settings.max_workers + keeper.DATABASE_CONNECTIONS + 1  # the last is the master's, in a reload
    if needed > available:
        raise OperatorError(
            f"{settings.max_workers} workers and the keeper need {needed} database connections, but "
            f"PostgreSQL allows {available}: lower STOREHAND_MAX_WORKERS or raise max_connections."
        )


def _listeners(settings: Settings) -> dict[str, socket.socket]:
    wanted = {
        "public": (settings.host, settings.port, "STOREHAND_PORT"),
        "console": (settings.console_host, settings.console_port, "STOREHAND_CONSOLE_PORT"),
    }
    listeners = workers.inherited_sockets()
    for name, (host, port, setting) in wanted.items():
        try:
            listeners[name] = listeners.get(name) or workers.listen(host, port)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0].lower()
            raise OperatorError(f"Cannot listen on {host}:{port}: {cause}. See {setting}.") from None
    return listeners


def _as_bound(settings: Settings, listeners: dict[str, socket.socket]) -> Settings:
    """The settings with the ports that we really have: 0 picks one, and systemd's sockets have their own."""
    bound = {
        setting: listeners[name].getsockname()
        for name, setting in (("public", "port"), ("console", "console_port"))
    }
    return settings.model_copy(
        update={key: name[1] for key, name in bound.items() if isinstance(name, tuple)}
    )
