"""Clients, their rules and the safeguards, as an admin without script sets them and a client meets them."""

import pytest

import oauth
from server.access import admins
from server.access.roles import MANAGE_CLIENTS, PAIR_CLIENTS
from tests.server.console.harness import CALLBACK, CLAUDE, Applicant, events, filled, tools

EVERYTHING = "SELECT concat((SELECT json_agg(a) FROM audit_log a), (SELECT json_agg(c) FROM oauth_clients c))"


@pytest.fixture(autouse=True)
def few_tools(use_tools):
    use_tools(*({"name": f"read_{area}", "area": area} for area in ("sales", "products")))


async def save(visitor, client_id=CLAUDE, **changes):
    form = filled(await visitor.open("/clients/one", id=client_id))
    return await visitor.post("/clients/one", **form | changes, action="save")


async def connect(visitor, applicant, **choices):
    await visitor.enter((await applicant.begin()).code)
    assert "Approved" in (await visitor.post("/review", decision="approve", **choices)).text()
    return (await applicant.tokens())["access_token"]


async def test_a_secret_is_shown_once_and_stored_nowhere(db, owner):
    await owner.open("/clients/new")
    refused = await owner.post("/clients/new", name="Ours", callbacks="https://elsewhere.example/")
    assert (refused.status, filled(refused)["name"]) == (400, ["Ours"])
    made = await owner.post("/clients/new", name="Ours", callbacks=f"{CALLBACK}\r\n")
    client_id, secret = made.text("client-id"), made.text("secret")
    rotated = (await owner.post("/clients/one", id=client_id, action="rotate")).text("secret")

    assert (await oauth.get_client(db, client_id)).secret_hash == oauth.digest(rotated)
    seen = await db.fetchval(EVERYTHING) + (await owner.open("/clients/one", id=client_id)).response.text
    assert secret not in seen
    assert rotated not in seen
    assert [each["admin"] for each in await events(db, "client_secret_rotated")] == ["alice"]


async def test_saving_an_untouched_form_changes_no_rule(server, db, alice, owner, add_admin):
    await save(owner)
    assert await events(db, "client_rules_changed") == []

    bob = await add_admin("bob", PAIR_CLIENTS)
    rules = {"approver": bob.id, "area": "sales", "second_approval": "refuse", "needs_key": None}
    await save(owner, **rules, addresses="192.0.2.1, 2001:db8::/32", origins="none")
    await admins.remove_admin(db, server.runtime.oauth, bob)
    assert "A removed admin" in (await save(owner)).text()
    [event] = await events(db, "client_rules_changed")
    assert event["detail"]["after"] == {
        "approvers": [bob.id],
        "areas": ["sales"],
        "second_approval": "refuse",
        "addresses": ["192.0.2.1/32", "2001:db8::/32"],
        "origins": [],
        "needs_key": False,
    }


async def test_a_mistake_is_named_and_what_was_typed_stays(db, owner):
    for mistake, words in [
        ({"addresses": "192.0.2.1/24"}, "could mean the address"),
        ({"origins": "claude.ai"}, "is not an origin"),
        ({"area": None}, "no areas"),
        ({"area": "other"}, "no longer there"),
        ({"approver": "nobody"}, "no longer there"),
        ({"second_approval": "ask"}, "Choose what"),
    ]:
        screen = await save(owner, **{"second_approval": "replace", "addresses": "192.0.2.9", **mistake})
        assert (screen.status, words in screen.text("error")) == (400, True)
        assert filled(screen)["addresses"] == [mistake.get("addresses", "192.0.2.9")]
    assert await events(db, "client_rules_changed") == []
    assert (await owner.open("/clients/one", id="other")).status == 404


async def test_a_form_from_before_another_change_does_not_undo_it(server, db, owner):
    form = filled(await owner.open("/clients/one", id=CLAUDE))
    await oauth.set_client_rules(db, server.runtime.oauth, CLAUDE, {"areas": ["sales"]})
    assert "have been changed" in (await owner.post("/clients/one", **form, action="save")).text("error")
    assert (await oauth.get_client(db, CLAUDE)).areas == ["sales"]


async def test_the_review_holds_an_admin_to_the_clients_rules(db, alice, owner, add_admin, signed_in, claude):
    bob = await signed_in(await add_admin("bob", PAIR_CLIENTS))
    await save(owner, approver=alice.id, second_approval="replace")
    review = await bob.enter(claude.code)
    assert ("not one of them" in review.text("obstacle"), review.all(value="approve")) == (True, [])
    assert (await bob.post("/review", decision="approve")).status == 403
    assert await claude.status() == "pending"
    assert [each["admin"] for each in await events(db, "console_refused")] == ["bob"]

    await connect(owner, claude)
    assert "your 1 earlier connection" in (await owner.enter((await claude.begin()).code)).text("replaces")
    await save(owner, second_approval="refuse")
    assert "Revoke it first" in (await owner.enter(claude.code)).text("obstacle")


async def test_areas_chosen_for_a_client_and_at_the_review_reach_the_tools(server, owner, claude):
    whole, part = await connect(owner, claude), await connect(owner, claude, shut="sales")
    assert await tools(server, whole) == {"read_sales", "read_products"}
    assert await tools(server, part) == {"read_products"}
    await save(owner, area="sales")
    assert [await tools(server, each) for each in (whole, part)] == [{"read_sales"}, set()]

    await owner.enter((await claude.begin()).code)
    assert "at least one area" in (await owner.post("/review", decision="approve", shut="sales")).text(
        "error"
    )


async def test_managing_clients_and_opening_a_window_are_separate_rights(server, add_admin, signed_in):
    async def begins():
        return (await server.http.get(f"{server.url}/authorize", params=Applicant(None).query)).status_code

    manager = await signed_in(await add_admin("mia", MANAGE_CLIENTS))
    pairer = await signed_in(await add_admin("pat", PAIR_CLIENTS))
    assert (await pairer.post("/clients/safeguards", action="require_window")).status == 403
    assert not (await manager.post("/clients/safeguards", action="require_window")).all(id="window")
    assert (await manager.post("/pair/window", window="open")).status == 403
    assert await begins() == 403

    screen = await pairer.post("/pair/window", window="open", back="//elsewhere.example")
    assert (screen.path, "closes in 10 minutes" in screen.text("window")) == ("/pair", True)
    assert await begins() == 200


async def test_the_list_pages_and_filters(db, owner):
    await db.execute(
        """INSERT INTO oauth_clients (id, kind, name, redirect_uris)
           SELECT n, 'registered', 'Client ' || n, '{}' FROM generate_series(1, 30) n"""
    )
    queries = [{}, {"page": 2}, {"search": "client 3"}, {"search": "%"}, {"search": "none"}]
    assert [len((await owner.open("/clients", **each)).all(scope="row")) for each in queries] == [
        25,
        5,
        2,
        0,
        0,
    ]
