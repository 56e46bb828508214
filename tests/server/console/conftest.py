from contextlib import AsyncExitStack
from dataclasses import replace

import httpx2
import pytest

from server import app
from server.access import admins
from server.magento.swagger import RestSchema
from tests.server.console.harness import CALLBACK, PASSWORD, Applicant, Visitor


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def use_tools(server, monkeypatch):
    """Serve made-up tools, so that these tests stay as they are while the real catalogue grows."""
    pattern = app.catalogue()["list_stores"]

    def use(*traits):
        tools = [
            replace(pattern, title=each["name"].replace("_", " ").capitalize(), **each) for each in traits
        ]
        monkeypatch.setattr(app, "catalogue", lambda: {tool.name: tool for tool in tools})
        server.configure(server.runtime.model.model_copy(update={"rest_schema": RestSchema()}))

    return use


@pytest.fixture
def add_admin(server, db):
    """An admin with the usual password: an owner, or with a role of their own that holds these rights."""

    async def add(name, *rights, owner=False):
        if not owner:
            await db.execute("INSERT INTO roles (name, resources) VALUES ($1, $2)", f"role of {name}", rights)
        role = "owner" if owner else f"role of {name}"
        return await admins.add_admin(db, server.runtime.oauth, name, PASSWORD, role)

    return add


@pytest.fixture
async def alice(add_admin):
    return await add_admin("alice", owner=True)


@pytest.fixture
async def new_http():
    async with AsyncExitStack() as stack:

        def new(url, address):
            transport = httpx2.AsyncHTTPTransport(local_address=address, verify=False)
            http = httpx2.AsyncClient(
                base_url=url, transport=transport, follow_redirects=True, timeout=90, trust_env=False
            )
            stack.push_async_callback(http.aclose)
            return http

        yield new


@pytest.fixture
def new_visitor(server, new_http):
    return lambda address="127.0.0.1": Visitor(new_http(server.console_url, address))


@pytest.fixture
def signed_in(new_visitor):
    async def sign_in(admin):
        visitor = new_visitor()
        assert (await visitor.sign_in(admin.name)).path != "/sign-in"
        return visitor

    return sign_in


@pytest.fixture
async def owner(alice, signed_in):
    return await signed_in(alice)


@pytest.fixture
def new_applicant(server, new_http):
    """Claude, or with a name, a client that has registered itself."""

    async def new(name=None, redirect_uri=CALLBACK, address="127.0.0.1"):
        http = new_http(server.url, address)
        if name is None:
            return Applicant(http)
        server.configure(allow_dynamic_registration=True, allow_loopback_redirects=True)
        metadata = {
            "client_name": name,
            "redirect_uris": [redirect_uri],
            "token_endpoint_auth_method": "none",
        }
        return Applicant(
            http, (await http.post("/register", json=metadata)).json()["client_id"], redirect_uri
        )

    return new


@pytest.fixture
async def claude(new_applicant):
    return await (await new_applicant()).begin()
