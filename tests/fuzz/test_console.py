"""Walks the console as an owner, and spoils every link and form, each in the state in which it was found."""

from collections import deque
from datetime import UTC, datetime, timedelta

import pytest

import oauth
from server.access import admins
from server.console import PAGES
from server.files import storage
from tests.fuzz.messages import Pairing, link, post
from tests.fuzz.pages import Page
from tests.fuzz.snapshots import snapshot
from tests.server.console.harness import PASSWORD
from tests.support.server import add_admin

# Their values tell one form from another, where other fields only tell one record from another.
VERBS = ("action", "decision", "window", "writes", "format")
TRIED_TOOLS = ["get_product", "search_orders", "query_sales", "update_stock"]


@pytest.fixture
async def pairing(server, db, public):
    """One that waits, in a console that has something on every page."""
    config = server.runtime.oauth
    owner = await admins.add_admin(db, config, "alice", PASSWORD, "owner")
    await add_admin(db, "clerk", ["Magento_Sales::sales"])
    await oauth.create_client(db, config, name="Confidential")
    await storage.save(db, owner.id, "prices.csv", b"sku,price\nPK-100,9\n", "upload")
    paired = await Pairing(server, public).begin()
    await paired.approve(db, owner.id)
    await public.ask(post("/token", await paired.redemption()))

    assistant = await server.assistant(admin_id=owner.id)
    await assistant.apply("update_category", category="Gear", description="<p>All of it</p>")
    rows = [{"sku": "PK-100", "price": "60"}, {"sku": "AC-500", "price": "20"}]
    await assistant.confirm(await assistant.preview("bulk_update_products", rows=rows, apply_at=soon()))
    server.configure(approval_rules=[{}])
    await assistant.confirm(await assistant.preview("update_cms_page", page="about-us", content="<p>Us</p>"))
    waiting = await Pairing(server, public).begin()
    await db.execute("UPDATE oauth_safeguards SET needs_window = true")
    return waiting


def soon():
    return (datetime.now(UTC) + timedelta(days=2)).isoformat()


def kind_of(message):
    pairs = [*message.query, *(message.fields or ())]
    names = sorted({f"{name}={value}" if name in VERBS else name for name, value in pairs} - {"csrf"})
    return " ".join([message.method, message.path, *names])


async def test_every_page_and_form(run, server, db, demo, console, pairing):
    def page_of(message, answer):
        html = answer.body.decode() if "html" in answer.headers.get("content-type", "") else ""
        return Page(message.path, html, {"code": pairing.code})

    origin = ("Origin", server.console_url)
    door = await console.ask(link("/sign-in?next=/overview"))
    [sign_in] = Page("/sign-in", door.body.decode(), {"name": "alice"}).requests(door.cookie, origin)
    headers = (await console.ask(sign_in)).cookie, origin
    assertion = demo.sign_in_assertion(
        demo.add_account("maria", ["Magento_Backend::all"]), server.console_url
    )
    state = await snapshot(db)
    starts = [
        sign_in,
        link("/sign-in?next=/overview"),
        post("/sign-in/magento", {"assertion": assertion}),
        *(link(f"/catalogue/tool?name={name}", *headers) for name in TRIED_TOOLS),
        *(link(page.path, *headers) for page in PAGES if page.get),
    ]
    waiting, found = deque((each, state) for each in starts), {kind_of(each) for each in starts}
    names, reached = {"page": None, "done": None}, set()
    while waiting:
        good, state = waiting.popleft()
        reached.add((good.method, good.path))
        await db.execute(state)
        for rng in run.chances(kind_of(good), short=1):
            message = good.spoilt(rng, list(names))
            await run.ask(console, message.spoilt(rng, list(names)) if rng.random() < 0.2 else message)
            if good.method == "POST":
                await db.execute(state)
        answer = await run.ask(console, good)
        invited = []
        if answer.status == 303:
            invited.append(onward := link(answer.headers["location"], *headers))
            page = page_of(onward, await run.ask(console, onward))
        else:
            page = page_of(good, answer)
        names |= dict.fromkeys([*page.names, *dict(good.query)])
        invited += page.requests(*headers)
        if new := {kind_of(each): each for each in reversed(invited) if kind_of(each) not in found}:
            after = await snapshot(db) if good.method == "POST" else state
            waiting += [(each, after) for each in new.values()]
            found |= new.keys()
    assert reached >= {("POST", page.path) for page in PAGES if page.post}
