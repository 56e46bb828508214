"""Good requests, for the tests to spoil."""

from urllib.parse import parse_qsl, urlsplit

import oauth
from tests.fuzz.wire import FORM, JSON, Message
from tests.server.mcp.client import request_in
from tests.support.daemon import CLAUDE, VERIFIER, authorize_url
from tests.support.pairing_page import pairing_code, status_url


def mcp(token, revision, method, params=None):
    headers, body = request_in(revision, method, params)
    return Message(
        "POST", "/mcp", [], [("Authorization", f"Bearer {token}"), JSON, *headers.items()], document=body
    )


def link(url, *headers):
    parts = urlsplit(url)
    return Message("GET", parts.path, parse_qsl(parts.query, keep_blank_values=True), list(headers))


def post(path, fields, *headers):
    return Message("POST", path, headers=[FORM, *headers], fields=list(fields.items()))


class Pairing:
    """The steps of one sign-in, each a good request once the one before has been taken."""

    def __init__(self, server, line, client=CLAUDE):
        self.server, self.line, self.client = server, line, client
        self.resource = {"resource": server.mcp_url}
        further = {"state": "xyz", "scope": "read personal_data write:prices", **self.resource}
        self.authorize = link(authorize_url(server.url, client | further), ("User-Agent", "A browser"))

    async def begin(self):
        page = await self.line.ask(self.authorize)
        self.code = pairing_code(page.body.decode())
        self.status = link(status_url(page.body.decode()), page.cookie)
        return self

    async def approve(self, db, admin_id):
        config, admin = self.server.runtime.oauth, {"subject": admin_id, "address": "127.0.0.1"}
        request = await oauth.find_request(db, config, self.code, **admin)
        await oauth.approve(db, config, request.id, scopes=["read"], profile=None, for_scripts=False, **admin)

    async def redemption(self):
        """The fields for /token."""
        code = dict(link((await self.line.ask(self.status)).headers["location"]).query)["code"]
        grant = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        return self.client | grant | self.resource
