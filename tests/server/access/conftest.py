"""A server with a few made-up tools, so that these tests do not depend on which real ones there are."""

from dataclasses import replace

import pytest

from server import app
from server.magento.routes import store as routes
from tests.support.mcp import Assistant
from tests.support.server import add_admin
from tests.support.tokens import add_token

TOOLS = {
    "about": {"area": "store"},
    "carry_out": {"area": "changes", "writes": True},
    "see_order": {"area": "sales", "right": "Magento_Sales::actions_view"},
    "hold": {"area": "sales", "right": "Magento_Sales::hold", "writes": True, "routes": [routes.VIEWS]},
    "see_product": {"area": "products", "right": "Magento_Catalog::products"},
    "rarely": {"area": "products", "everyday": False},
    "reprice": {"area": "prices", "writes": True},
}
GRANTS = ["read", "personal_data", "write:sales", "write:prices"]


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def catalogue():
    """Each does what `list_stores` does: only the decision takes `writes` at its word."""
    model = replace(app.catalogue()["list_stores"], routes=())
    return {name: replace(model, name=name, **traits) for name, traits in TOOLS.items()}


@pytest.fixture
def connect(server, db, catalogue):
    """Pairs a client for an admin, by default a new one whose role has the same name and every right."""
    server.configure(catalogue=catalogue)

    async def connect(admin_id=None, grants=GRANTS, static=False, **limits):
        admin_id = admin_id or await add_admin(db, next(names), ["Magento_Backend::all"])
        audience = None if static else server.runtime.oauth.resource
        token = await add_token(db, admin_id, grants, audience=audience, **limits)
        assistant = Assistant(server.http, server.mcp_url, token)
        assistant.admin_id = admin_id
        return assistant

    names = iter(["ada", "bob", "cyd", "dee", "eve", "fay"])
    return connect
