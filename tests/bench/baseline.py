"""The baseline: the official Python SDK on uvicorn, with Storehand's token query and `list_stores` function.

Run as `python -m tests.bench.baseline LISTENER_FD DATABASE_URL STORE_URL [TOOLS_FILE]`. Given a file of tool
definitions, it lists those.
"""

import gc
import json
import socket
import sys
from pathlib import Path

import asyncpg
import uvicorn
import uvloop
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from mcp.types import Tool

from server.access.caller import authenticate
from server.db.snapshots import load_model
from server.magento.reader import StoreReader
from server.tools import stores
from server.tools.kit.args import Args

ORIGIN = "http://127.0.0.1"


class Verifier:
    def __init__(self, pool):
        self._pool = pool

    async def verify_token(self, token):
        async with self._pool.acquire() as db:
            found = await authenticate(db, token, f"{ORIGIN}/mcp", calls=1)
        return found and AccessToken(token=token, client_id=found[0].client, scopes=list(found[0].grants))


class Listing(MCPServer):
    """Its list is made once and filtered for nobody, which is the least that the SDK can do."""

    listed = None

    async def list_tools(self):
        return self.listed or await super().list_tools()


async def leave_as_is(db):
    """By default a pool spends a second query on resetting each connection that comes back."""


async def serve(listener, database_url, store_url, tools_file=None):
    async with asyncpg.create_pool(database_url, min_size=8, max_size=8, reset=leave_as_is) as pool:
        store = StoreReader(None, await load_model(pool, store_url))
        auth = AuthSettings(issuer_url=ORIGIN, resource_server_url=None)
        server = Listing("baseline", token_verifier=Verifier(pool), auth=auth, log_level="ERROR")
        if tools_file:
            server.listed = list(map(Tool.model_validate, json.loads(Path(tools_file).read_text())))

        @server.tool()
        async def list_stores() -> stores.StoreViews:
            return await stores.list_stores(store, Args())

        application = server.streamable_http_app(json_response=True, stateless_http=True)
        plain = {"access_log": False, "proxy_headers": False, "server_header": False, "log_level": "error"}
        plain["timeout_keep_alive"] = 30  # above nginx's, which must be the one to close
        gc.freeze()
        await uvicorn.Server(uvicorn.Config(application, http="httptools", **plain)).serve([listener])


if __name__ == "__main__":
    uvloop.run(serve(socket.socket(fileno=int(sys.argv[1])), *sys.argv[2:]))
