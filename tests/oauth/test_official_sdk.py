"""The official SDK's OAuth client, from a bare URL to a protected answer."""

import time

import httpx2
import pytest
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientInformationFull, OAuthClientMetadata

import oauth
from tests.oauth.harness import CLAUDE_CODE, TRUSTS_NOBODY

CALLBACK = "http://127.0.0.1:8765/callback"


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("registered", "/mcp"),
        ("registered", "/mcp?profile=catalog"),
        ("document", "/mcp/"),
        ("created", "/mcp"),
    ],
)
async def test_the_sdk_pairs_and_refreshes(server, kind, path):
    server.configure(allow_loopback_redirects=True)
    storage, browser = Storage(), server.flow()
    if kind == "created":
        client, secret = await oauth.create_client(
            server.db, server.config, name="a", redirect_uris=[CALLBACK]
        )
        storage.client = OAuthClientInformationFull(
            client_id=client.id,
            client_secret=secret,
            redirect_uris=[CALLBACK],
            token_endpoint_auth_method="client_secret_basic",
        )

    async def callback():
        return AuthorizationCodeResult(**await browser.authorized())

    provider = OAuthClientProvider(
        server.url + path,
        OAuthClientMetadata(redirect_uris=[CALLBACK]),
        storage,
        browser.open,
        callback,
        client_metadata_url=CLAUDE_CODE if kind == "document" else None,
    )
    async with httpx2.AsyncClient(auth=provider, verify=TRUSTS_NOBODY, trust_env=False, timeout=60) as http:
        assert (await http.post(server.url + path)).json() == {"subject": "alice", "scopes": ["read"]}
        first = storage.tokens
        provider.context.token_expiry_time = time.time() - 1
        assert (await http.post(server.url + path)).status_code == 200

    assert storage.tokens.refresh_token != first.refresh_token
    assert len(await server.events("pairing_approved")) == 1
    assert [client.kind for client in await oauth.list_clients(server.db)] == [kind]
