import pytest

import oauth
from server.access.roles import PAIR_CLIENTS
from tests.server.console.harness import CALLBACK, HOSTILE, Applicant, boxes, events, listed
from tests.support.mcp import Assistant

SALES, PRODUCTS = "Magento_Sales::sales", "Magento_Catalog::products"
READS = {"list_stores", "get_order", "get_product"}


@pytest.fixture(autouse=True)
def tools(use_tools):
    use_tools(
        {"name": "list_stores", "area": "store"},
        {"name": "apply_change", "area": "changes", "writes": True},
        {"name": "get_order", "area": "sales", "right": SALES, "shows_people": True},
        {"name": "cancel_order", "area": "sales", "right": SALES, "writes": True},
        {"name": "get_product", "area": "products", "right": PRODUCTS},
        {"name": "update_product", "area": "products", "right": PRODUCTS, "writes": True},
    )


async def test_a_code_is_found_however_it_is_typed(owner, claude):
    code = claude.code
    for typed in (code.lower(), f" {code[:4]}-{code[4:]} ", " ".join(code), f"{code[:4]}–{code[4:]}\n"):
        assert (await owner.enter(typed)).path == "/review"
        assert code not in str(owner.screen.response.url) + owner.screen.response.text


async def test_five_wrong_codes_lock_that_admin_out(db, owner, claude, add_admin, signed_in):
    errors = [(await owner.enter(code)).text("error") for code in ("AAAAAAAA", "", HOSTILE, "x" * 9999, "é")]
    assert errors[0].endswith("Tries left: 4.")
    assert errors[4].endswith("You can try again in 15 minutes.")

    locked = await owner.enter(claude.code)
    assert (locked.status, "too many wrong pairing codes" in locked.text("error")) == (429, True)
    assert int(locked.response.headers["retry-after"]) > 800
    bob = await signed_in(await add_admin("bob", PAIR_CLIENTS))
    assert (await bob.enter(claude.code)).path == "/review"


async def test_the_review_says_who_asks_and_starts_with_reading_only(owner, claude):
    screen = await owner.enter(claude.code)
    assert screen.text("client") == "Claude Published by claude.ai."
    assert screen.text("redirect") == "claude.ai"
    assert screen.text("began").startswith("just now, at 127.0.0.1 python-httpx")
    assert "Anyone can start a request and send you its code" in screen.text("warning")
    assert "another address" not in screen.text("warning")
    # Although the client asked for personal data.
    assert boxes(screen) == {"personal_data": False, "write:products": False, "write:sales": False}
    assert listed(screen) == dict.fromkeys(READS, False)
    assert screen.text("summary") == "3 tools, read-only, personal data masked"

    assert "Approved" in (await owner.post("/review", decision="approve")).text()
    assert (await claude.tokens())["scope"] == "read"


async def test_a_request_from_elsewhere_by_an_unverified_client_is_called_so(owner, new_applicant):
    applicant = await new_applicant("Claude", "http://127.0.0.1:9/callback", address="127.0.0.2")
    screen = await owner.enter((await applicant.begin()).code)
    assert "began at another address It came from 127.0.0.2, and you are at 127.0.0.1" in screen.text(
        "warning"
    )
    assert "Nobody has verified it" in screen.text("client")
    assert "any program could be using this name" in screen.text("redirect")


@pytest.mark.parametrize(
    ("grants", "profile", "reads", "writes"),
    [
        (["personal_data", "write:sales"], "", READS, {"apply_change", "cancel_order"}),
        (
            ["write:sales", "write:products"],
            "catalog",
            READS - {"get_order"},
            {"apply_change", "update_product"},
        ),
    ],
)
async def test_the_client_gets_exactly_the_tools_shown(
    server, db, owner, claude, grants, profile, reads, writes
):
    await owner.enter(claude.code)
    preview = await owner.post("/review", decision="preview", grant=grants, profile=profile)
    assert listed(preview) == dict.fromkeys(reads, False) | dict.fromkeys(writes, True)
    assert next(iter(listed(preview))) in writes
    assert {grant for grant, ticked in boxes(preview).items() if ticked} == set(grants)
    assert preview.text("idle") == ("No effect in this profile: Sales." if profile else "")
    assert await claude.status() == "pending"

    await owner.post("/review", decision="approve", grant=grants, profile=profile)
    tokens = await claude.tokens()
    assert set(tokens["scope"].split()) == {"read", *grants}
    assistant = Assistant(server.http, server.mcp_url, tokens["access_token"])
    assert (await assistant.at("profile=all").tools()).keys() == reads | writes
    [event] = await events(db, "pairing_approved")
    assert (event["admin"], event["address"]) == ("alice", "127.0.0.1")


async def test_nobody_grants_more_than_they_hold(db, add_admin, signed_in, claude):
    bob = await signed_in(await add_admin("bob", PAIR_CLIENTS, PRODUCTS))
    screen = await bob.enter(claude.code)
    assert boxes(screen) == {"write:products": False}
    assert listed(screen).keys() == {"list_stores", "get_product"}

    for grant in ("write:sales", "personal_data", "all", HOSTILE):
        refusal = await bob.post("/review", decision="approve", grant=["write:products", grant])
        assert (refusal.status, boxes(refusal)) == (403, {"write:products": True})
        assert f"You cannot give this client {grant[:64]}" in refusal.text("error")
    assert await claude.status() == "pending"
    assert (await events(db, "console_refused"))[0]["detail"]["grants"] == ["write:sales"]


async def test_no_write_is_granted_while_writes_are_off(server, owner, claude):
    await owner.enter(claude.code)
    server.configure(allow_writes=False)
    refusal = await owner.post("/review", decision="approve", grant="write:sales")
    assert (refusal.status, boxes(refusal)) == (403, {"personal_data": False})
    assert "Writes are switched off" in refusal.text()


async def test_a_clients_areas_limit_the_offer(server, db, owner, new_http):
    client, _ = await oauth.create_client(
        db, server.runtime.oauth, name="Warehouse", redirect_uris=[CALLBACK], areas=["products"]
    )
    applicant = await Applicant(new_http(server.url, "127.0.0.1"), client.id).begin()
    screen = await owner.enter(applicant.code)
    assert screen.text("client") == "Warehouse Created by an admin of this store."
    assert boxes(screen) == {"write:products": False}
    assert listed(screen).keys() == {"list_stores", "get_product"}


async def test_a_faulty_form_decides_nothing(owner, claude):
    await owner.enter(claude.code)
    for fields in ({"profile": "everything"}, {"request": "1"}, {"decision": ["deny", "approve"]}):
        assert (await owner.post("/review", **{"decision": "approve"} | fields)).status == 400
    assert (await owner.post("/review")).path == "/review"
    assert await claude.status() == "pending"


async def test_only_entering_the_code_opens_a_review(alice, owner, signed_in, claude, new_applicant):
    proof = (await owner.enter(claude.code)).hidden["proof"]
    other_session, other_request = await signed_in(alice), await (await new_applicant()).begin()
    for visitor, applicant, given in [
        (owner, claude, ""),
        (owner, other_request, proof),
        (other_session, claude, proof),
    ]:
        fields = {"request": applicant.request_id, "proof": given}
        assert (await visitor.open("/review", **fields)).status == 403
        assert (await visitor.post("/review", decision="approve", **fields)).status == 403
        assert await applicant.status() == "pending"


async def test_a_link_ticks_nothing_and_decides_nothing(owner, claude):
    hidden = (await owner.enter(claude.code)).hidden
    screen = await owner.open("/review", **hidden, grant="write:sales", decision="approve")
    assert not any(boxes(screen).values())
    assert await claude.status() == "pending"


async def test_a_denial_is_final(owner, claude):
    await owner.enter(claude.code)
    assert "Denied" in (await owner.post("/review", decision="deny")).text()
    assert (await owner.post("/review", decision="approve")).status == 404
    assert await claude.status() == "denied"


@pytest.mark.parametrize(
    "meanwhile", ["UPDATE oauth_requests SET expires_at = now()", "UPDATE oauth_clients SET disabled = true"]
)
async def test_a_request_that_ends_under_review_costs_no_try(db, owner, claude, meanwhile):
    await owner.enter(claude.code)
    await db.execute(meanwhile)
    for decision in ("preview", "approve", "deny"):
        screen = await owner.post("/review", decision=decision)
        assert (screen.status, "has expired" in screen.text("error")) == (404, True)
    assert (await owner.enter(claude.code)).text("error").endswith("Tries left: 4.")


async def test_hostile_names_stay_text_on_every_page(add_admin, signed_in, new_applicant):
    visitor = await signed_in(await add_admin(HOSTILE, owner=True))
    applicant = await new_applicant(HOSTILE)
    applicant.http.headers["User-Agent"] = HOSTILE
    wrong_code = await visitor.enter(HOSTILE)
    review = await visitor.enter((await applicant.begin()).code)
    await visitor.post("/review", decision="approve")
    await applicant.tokens()
    connections = await visitor.open("/connections", done=HOSTILE)

    assert review.text("client").startswith(HOSTILE)
    assert review.text("began").endswith(HOSTILE)
    assert connections.all("th", scope="row")[0].text.startswith(HOSTILE)
    for screen in (wrong_code, review, connections):
        assert screen.all("img") == []
        assert len(screen.all("script")) == 1
