"""The authorization server on a real socket, and the moves of a client, a browser and an admin."""

import base64
import dataclasses
import hashlib
import html
import secrets
import ssl
from contextlib import AsyncExitStack
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import httpx2

import oauth
from server.db.connection import connected
from tests.support.pairing_page import pairing_code, status_url
from workers.messages import Response

SCOPES = ("read", "personal_data", "write:prices")
CALLBACK = "https://claude.ai/api/mcp/auth_callback"
CLAUDE = "https://claude.ai/oauth/mcp-oauth-client-metadata"
CLAUDE_CODE = "https://claude.ai/oauth/claude-code-client-metadata"
ADMIN = {"subject": "alice", "address": "192.0.2.7"}
TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def query_of(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


def error_of(response):
    return response.status_code, response.json()["error"]


def shown_error(response):
    """The text of an error page, which must not redirect."""
    assert response.status_code == 400
    assert "location" not in response.headers
    return html.unescape(response.text)


def present(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Server:
    """Each request gets a database connection of its own, as it would on another worker."""

    def __init__(self, url, database_url, db, http):
        self.url, self.database_url, self.db, self.http = url, database_url, db, http
        self.suspended = set()
        self.config = oauth.Config(
            public_url=url,
            scopes=SCOPES,
            secret_key=b"k" * 32,
            tls=TRUSTS_NOBODY,
            audit=self._audit,
            in_good_standing=self._in_good_standing,
            allow_registration=True,
        )

    def configure(self, **changes):
        self.config = dataclasses.replace(self.config, **changes)

    async def handle(self, request):
        async with AsyncExitStack() as stack:

            async def database():
                return await stack.enter_async_context(connected(self.database_url))

            request.client_address = request.headers.get("x-test-address", request.client_address)
            if request.path.rstrip("/") == "/mcp":
                return await self._protected(request, await database())
            method = "GET" if request.method == "HEAD" else request.method
            endpoint = oauth.routes(self.config).get(request.path, {}).get(method)
            return await endpoint(request, database) if endpoint else Response.text("Not found.", 404)

    async def _protected(self, request, db):
        token = oauth.bearer_token(request)
        if token and (row := await self.live(token, db)) and row["resource"] in (None, self.config.resource):
            return Response.json({"subject": row["subject"], "scopes": row["scopes"]})
        challenge = oauth.challenge(self.config, token_sent=token is not None)
        return Response.text("Sign in.", 401, [("WWW-Authenticate", challenge)])

    async def _audit(self, db, event):
        await db.execute(
            "INSERT INTO test_events (event) VALUES ($1)",
            dataclasses.asdict(event) | {"connection_id": event.connection_id and str(event.connection_id)},
        )

    async def _in_good_standing(self, db, subject):
        return subject not in self.suspended

    async def events(self, name):
        rows = await self.db.fetch(
            "SELECT event FROM test_events WHERE event->>'name' = $1 ORDER BY id", name
        )
        return [row["event"] for row in rows]

    async def live(self, token, db=None):
        query = "SELECT * FROM oauth_live_tokens WHERE token_hash = $1"
        return await (db or self.db).fetchrow(query, oauth.digest(token))

    async def let_pass(self, **duration):
        """Move every stored time back."""
        columns = await self.db.fetch(
            """SELECT tablename, attname FROM pg_tables JOIN pg_attribute ON attrelid = tablename::regclass
               WHERE schemaname = 'public' AND tablename LIKE 'oauth%'
                 AND atttypid = 'timestamptz'::regtype"""
        )
        for table, column in columns:
            await self.db.execute(
                f"UPDATE {table} SET {column} = {column} - $1::interval", timedelta(**duration)
            )

    async def register(self, **metadata):
        return await self.http.post("/register", json=present({"redirect_uris": [CALLBACK], **metadata}))

    async def registered(self, **metadata):
        return (await self.register(**metadata)).json()["client_id"]

    async def find(self, code, **who):
        return await oauth.find_request(self.db, self.config, code, **ADMIN | who)

    async def approve(self, code, **choices):
        choices = {**ADMIN, "scopes": ["read"], "profile": None, "for_scripts": False, **choices}
        await oauth.approve(self.db, self.config, (await self.find(code)).id, **choices)

    def flow(self, client_id=CLAUDE, redirect_uri=CALLBACK, secret=None):
        return Flow(self, client_id, redirect_uri, secret)


class Flow:
    """One sign-in. Each step does the earlier ones that have not been done; None leaves a parameter out."""

    def __init__(self, server, client_id, redirect_uri, secret):
        self.server, self.redirect_uri = server, redirect_uri
        self.credentials = {"client_id": client_id, "client_secret": secret}
        self.verifier = secrets.token_urlsafe(48)
        self.page = self.redirect = None

    def authorize_url(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        parameters = {
            "client_id": self.credentials["client_id"],
            "redirect_uri": self.redirect_uri,
            "response_type": "code",
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "xyz",
            "resource": self.server.config.resource,
        }
        return str(httpx2.URL(f"{self.server.url}/authorize", params=present(parameters | changes)))

    async def begin(self, headers=None, **changes):
        return await self.open(self.authorize_url(**changes), headers)

    async def open(self, url, headers=None):
        self.page = await self.server.http.get(url, headers=headers)
        return self.page

    @property
    def pairing_code(self):
        return pairing_code(self.page.text)

    @property
    def status_url(self):
        return status_url(self.page.text)

    async def visit(self, method="GET", **headers):
        cookie = self.page.headers["set-cookie"].partition(";")[0]
        return await self.server.http.request(method, self.status_url, headers={"cookie": cookie} | headers)

    async def authorized(self, **choices):
        if self.page is None:
            await self.begin()
        await self.server.approve(self.pairing_code, **choices)
        self.redirect = await self.visit()
        return query_of(self.redirect.headers["location"])

    async def redeem(self, auth=None, **changes):
        if self.redirect is None:
            await self.authorized()
        form = {
            "grant_type": "authorization_code",
            "code": query_of(self.redirect.headers["location"])["code"],
            "code_verifier": self.verifier,
            "redirect_uri": self.redirect_uri,
        }
        return await self.post("/token", form | changes, auth)

    async def tokens(self):
        response = await self.redeem()
        assert response.status_code == 200, response.text
        return response.json()

    async def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await self.post("/token", form | changes)

    async def post(self, path, form, auth=None):
        return await self.server.http.post(path, data=present(self.credentials | form), auth=auth)
