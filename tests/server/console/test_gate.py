"""What holds for every page, present and future."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest
from jinja2 import PackageLoader

from server.access import admins
from server.console import PAGES, rendering
from tests.server.console.harness import PASSWORD, events

POSTS = [page.path for page in PAGES if page.post]


async def every_answer(visitor, pages):
    for page in pages:
        if page.get:
            yield await visitor.open(page.path)
        if page.post:
            yield await visitor.post(page.path)


def test_the_right_of_each_page():
    """So that no page goes without one, or borrows another's, unnoticed."""
    by_right = defaultdict(set)
    for page in PAGES:
        by_right[page.right and page.right.removeprefix("Storehand_Companion::")].add(page.path)
    assert by_right == {
        None: {"/account", "/connections", "/connections/one", "/files", "/sign-out"},  # only what is theirs
        "pair": {"/pair", "/pair/window", "/review", "/set-up"},
        "clients": {"/clients", "/clients/new", "/clients/one", "/clients/safeguards"},
        "audit": {"/audit", "/audit/export"},
        "catalogue": {"/catalogue", "/catalogue/tool"},
        "reports": {"/overview"},
        "approve": {"/approvals"},
        "stop": {"/writes"},
        "ops": {"/companion"},
        **{name: {f"/{name}"} for name in ("history", "jobs", "admins", "roles", "tokens", "health")},
    }


async def test_no_page_opens_without_a_session(new_visitor):
    visitor = new_visitor()
    assert (await visitor.open("/")).path == "/sign-in"
    assert {screen.path async for screen in every_answer(visitor, PAGES)} == {"/sign-in"}


async def test_a_page_needs_its_right_which_is_read_on_every_request(server, db, alice, owner, add_admin):
    await admins.set_role(db, server.runtime.oauth, alice, (await add_admin("bob")).role.name)
    guarded = [page for page in PAGES if page.right]
    refusals = [screen async for screen in every_answer(owner, guarded)]

    assert {screen.status for screen in refusals} == {403}
    assert f"lacks the right {guarded[0].right}" in refusals[0].text("error")
    assert len(await events(db, "console_refused")) == len(refusals)
    home = await owner.open("/")
    assert home.path == "/connections"
    assert (
        home.menu == {page.menu for page in PAGES if page.menu and not page.right} >= {"Connections", "Files"}
    )


async def test_a_form_needs_the_token_of_its_own_browser(alice, owner, signed_in):
    others = (await signed_in(alice)).screen.hidden["csrf"]
    for path in ["/sign-in", *POSTS]:
        for token in (None, "", "é", others):
            screen = await owner.post(path, csrf=token)
            assert (screen.status, "out of date" in screen.text("error")) == (403, True)
    assert await owner.is_signed_in()


async def test_sign_in_needs_the_cookie_that_came_with_its_form(alice, new_visitor):
    visitor = new_visitor()
    await visitor.open("/sign-in")
    visitor.http.cookies.clear()
    screen = await visitor.post("/sign-in", name="alice", password=PASSWORD)
    assert (screen.status, "cookies are blocked" in screen.text("error")) == (403, True)


async def test_a_form_from_another_origin_is_refused_even_with_its_token(server, owner):
    rebound = {"Origin": "http://example.invalid", "Host": "example.invalid"}
    for path in ["/sign-in", *POSTS]:
        for headers in ({"Origin": "null"}, {"Origin": server.url}, rebound):
            screen = await owner.post(path, headers)
            assert (screen.status, "STOREHAND_CONSOLE_URL" in screen.text("error")) == (403, True)
    assert await owner.is_signed_in()


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://localhost:9000", "Host": "localhost:9000"}, {"Origin": "http://console.example.com"}],
)
async def test_a_tunnel_and_the_configured_origin_are_our_own(server, new_visitor, headers):
    server.configure(console_url="http://console.example.com")
    visitor = new_visitor()
    await visitor.open("/sign-in")
    assert "is wrong" in (await visitor.post("/sign-in", headers)).text("error")


async def test_every_answer_is_uncached_unframed_and_loads_nothing(owner, new_visitor):
    screens = [await new_visitor().open("/"), *[screen async for screen in every_answer(owner, PAGES)]]
    for screen in screens:
        for response in (*screen.response.history, screen.response):
            policy = response.headers["content-security-policy"]
            assert policy.startswith("default-src 'none';")
            assert "frame-ancestors 'none'" in policy
            assert "unsafe" not in policy
            assert response.headers["cache-control"] == "no-store"
        assert screen.status < 500
        assert not [each for each in screen.elements if "src" in each.attributes]


async def test_the_public_listener_serves_no_console_page(server):
    for path in ("/", "/sign-in", *(page.path for page in PAGES)):
        assert (await server.http.get(server.url + path)).status_code == 404


async def test_no_template_is_read_once_the_site_is_built(owner, claude, monkeypatch):
    monkeypatch.delattr(PackageLoader, "get_source")
    assert (await owner.enter(claude.code)).status == 200
    assert all([screen.status < 500 async for screen in every_answer(owner, PAGES)])


async def test_without_the_database_a_page_says_so(server, postgres, owner):
    server.database_url = postgres.url_of("absent")
    server.configure()
    screen = await owner.open("/connections")
    assert (screen.status, screen.response.headers["retry-after"]) == (503, "5")
    assert "database cannot be reached" in screen.text("error")


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (-20, "just now"),
        (2, "just now"),
        (40, "in under a minute"),
        (-61, "1 minute ago"),
        (-3590, "1 hour ago"),
        (-7300, "2 hours ago"),
        (86_390, "in 1 day"),
        (30 * 86_400 - 5, "in 30 days"),
    ],
)
def test_times_are_told_from_now(seconds, words):
    assert rendering.from_now(datetime.now(UTC) + timedelta(seconds=seconds)) == words
