"""Whole sign-ins by each kind of client, with every step spoilt in turn from the state that it expects."""

# ruff: noqa: B023 (each closure in a loop is used within its turn)

import json
from base64 import b64encode
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import oauth
from server import app
from tests.fuzz import odd
from tests.fuzz.messages import Pairing, link, mcp, post
from tests.fuzz.snapshots import snapshot
from tests.fuzz.wire import JSON, Message
from tests.oauth.publisher import CLIENT_TLS, Publisher
from tests.support.daemon import CLAUDE
from tests.support.mcp import MODERN

CALLBACK, LOOPBACK = CLAUDE["redirect_uri"], "http://127.0.0.1:7000/callback"
METADATA = {
    "client_name": "Example",
    "redirect_uris": [LOOPBACK, CALLBACK],
    "grant_types": ["authorization_code", "refresh_token"],
    "response_types": ["code"],
    "token_endpoint_auth_method": "none",
}
OTHER_NAMES = ["client_id", "client_secret", "scope", "resource", "redirect_uri", "token_type_hint"]


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def publisher(server, open_ports, monkeypatch):
    monkeypatch.setattr(app, "_tls", lambda: CLIENT_TLS)
    server.configure(allow_dynamic_registration=True, allow_loopback_redirects=True)
    publisher = Publisher()
    async with await publisher.start():
        open_ports.add(urlsplit(publisher.url).port)
        yield publisher


def basic(credentials):
    return ("Authorization", f"Basic {b64encode(odd.encoded(credentials)).decode()}")


async def test_every_step_of_every_flow(run, server, db, assistant, public, publisher):
    async def step(name, good, spoil=None):
        """It leaves the state as it was."""
        before = await snapshot(db)
        for rng in run.chances(name, short=5, weight=4):
            await run.ask(public, spoil(rng) if spoil else good.spoilt(rng, OTHER_NAMES))
            await db.execute(before)
        answer = await run.ask(public, good)
        assert answer.status < 400, (name, answer)
        await db.execute(before)

    def with_spoilt_document(rng):
        document = METADATA | {"client_id": publisher.url}
        body = rng.choice([json.dumps(odd.spoilt(rng, document))] * 4 + [odd.text(rng, json.dumps(document))])
        caching = odd.text(rng, "max-age=600")
        publisher.answer(
            rng.choice([200] * 9 + [204, 302, 404, 500]),
            *(each.encode("ascii", "ignore").decode() for each in (body, f"Cache-Control: {caching}\r\n")),
        )
        # The query is ignored, and shows the document in a report.
        return replace(fetching, query=[*fetching.query, ("published", body[:1000].replace("\0", ""))])

    for path in sorted(path for path in app.built_in_paths()["public"] if "well-known" in path):
        await step(path, link(path))
    registration = Message("POST", "/register", headers=[JSON], document=METADATA)
    for turn in range(4):
        await step(f"/register {turn}", registration)
    confidential, secret = await oauth.create_client(db, server.runtime.oauth, name="Confidential")
    clients = {
        "built in": CLAUDE,
        "registered": {
            "client_id": (await public.ask(registration)).json()["client_id"],
            "redirect_uri": LOOPBACK,
        },
        "confidential": CLAUDE | {"client_id": confidential.id, "client_secret": secret},
        "published": CLAUDE | {"client_id": publisher.url},
    }
    fetching, unfetched = Pairing(server, public, clients["published"]).authorize, await snapshot(db)
    for rng in run.chances("a client's document", short=15, weight=10):
        await run.ask(public, with_spoilt_document(rng))
        await db.execute(unfetched)
    assert publisher.requests
    publisher.publish()

    for kind, client in clients.items():
        pairing = Pairing(server, public, client)
        for turn in range(3):
            await step(f"/authorize {turn} as {kind}", pairing.authorize)
        await pairing.begin()
        await step(f"waiting as {kind}", pairing.status)
        await pairing.approve(db, assistant.admin_id)
        await step(f"approved as {kind}", pairing.status)
        redemption = post("/token", await pairing.redemption())
        await step(f"redeeming as {kind}", redemption)
        tokens = (await public.ask(redemption)).json()
        refresh = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "scope": "read"}
        await step(f"refreshing as {kind}", post("/token", client | refresh))
        await step(f"revoking as {kind}", post("/revoke", client | {"token": tokens["refresh_token"]}))
        bearing = mcp(tokens["access_token"], MODERN, "server/discover")
        await step(
            f"bearing as {kind}",
            bearing,
            lambda rng: replace(
                bearing, headers=odd.spoilt_pairs(rng, bearing.headers[:1]) + bearing.headers[1:]
            ),
        )
        if "client_secret" in client:
            credentials = f"{confidential.id}:{secret}"
            await step(
                "Basic",
                post("/token", refresh, basic(credentials)),
                lambda rng: post("/token", refresh, basic(odd.text(rng, credentials))),
            )
