import json

import pytest
from playwright.async_api import expect

from server.access import policy
from server.access.roles import MANAGE_CATALOGUE
from server.console.policy.trying import arguments_of
from tests.server.changes.scene import in_hours, is_write, restrict
from tests.server.console.harness import HOSTILE, events

TOOL = "/catalogue/tool"
RAW_ORDER = "sales.order_repository.get"


def names(screen):
    return [each.attributes["value"] for each in screen.all("input", type="checkbox", name="tool")]


async def denied(db):
    return {*(await policy.current(db)).denied}


async def act(visitor, action, **fields):
    """The review of a bulk action, and the value of its button."""
    await visitor.open("/connections")
    visitor.screen = await visitor.post("/catalogue", action=action, **fields)
    return visitor.screen, next((e.attributes["value"] for e in visitor.screen.all(name="shown")), None)


async def attempt(visitor, name, **arguments):
    await visitor.open(TOOL, name=name)
    return await visitor.post(TOOL, action="try", **{f"argument.{k}": v for k, v in arguments.items()})


async def test_by_keyboard_tools_are_denied_in_bulk_and_allowed_again(server, page, press, assistant, db):
    await page.goto(f"{server.console_url}/catalogue")
    await page.get_by_label("Source").select_option("tool")
    await page.get_by_role("searchbox").fill("hold_ order")
    await page.get_by_role("searchbox").press("Enter")
    await expect(page.locator("tbody a")).to_have_text(["hold_order", "unhold_order"])
    await page.get_by_label("All 2 found").press("Space")
    await press("Review…")
    await expect(page.locator("#chosen a")).to_have_text(["hold_order", "unhold_order"])
    await expect(page.locator("#twins")).to_contain_text("sales.order_management.hold")
    assert not await denied(db)
    await press("Deny")
    await expect(page.get_by_role("status")).to_contain_text("2 tools denied")
    await expect(page.locator("tbody tr").first).to_contain_text("alice has denied it")
    assert "hold_order" not in await assistant.at("profile=all").tools()

    await page.get_by_role("checkbox", name="hold_order", exact=True).press("Space")
    for key in ("Shift+Tab", "Shift+Tab", "a", "Tab", "Enter"):
        await page.keyboard.press(key)
    await press("Allow")
    await expect(page.get_by_role("status")).to_contain_text("1 tool no longer denied")
    assert await denied(db) == {"unhold_order"}
    assert [(each["admin"], each["detail"]) for each in await events(db, "tool_allowed")] == [
        ("alice", {"tool": "hold_order"})
    ]
    assert len(await events(db, "tool_denied")) == 2


@pytest.mark.live
async def test_by_keyboard_a_tool_is_restricted_and_tried(server, page, press, assistant, shop, db):
    order = await shop.order()
    number, email = order["increment_id"], order["customer_email"]
    await page.goto(f"{server.console_url}/catalogue?q=get_order")
    await page.get_by_role("link", name="get_order", exact=True).press("Enter")
    await press("Require confirmation…")
    await expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.locator("#exposure")).to_contain_text("alice wants each call confirmed")
    assert "Nothing was read" in await assistant.refusal("get_order", order=number)

    await page.get_by_label("order", exact=True).fill(number)
    await page.keyboard.press("Enter")
    await expect(page.locator("#result")).to_contain_text("[email:")
    await expect(page.locator("#result")).not_to_contain_text(email)
    await expect(page.locator("#answer")).to_be_focused()
    await page.wait_for_load_state()
    await page.get_by_label("Show personal data").press("Space")
    await press("Run")
    await expect(page.locator("#result")).to_contain_text(email)
    assert [(each["admin"], each["detail"]) for each in await events(db, "tool_tried")] == [
        ("alice", {"tool": "get_order", "arguments": ["order"], "masked": masked}) for masked in (True, False)
    ]


async def test_each_exposure_comes_with_its_reason(server, owner, db):
    server.configure(disabled_tools=["search_carts"], abilities_needing_approval=["tax.tax_rate_*.save"])
    await restrict(db, "denied", "get_order")
    expected = {
        "get_product": "Exposed",
        "get_order": "Denied ada has denied it in the catalogue",
        RAW_ORDER: "Denied it stands for get_order, and ada has denied it in the catalogue",
        "search_carts": "Closed it is switched off (STOREHAND_DISABLED_TOOLS)",
        "tax.tax_rate_repository.save": "Needs confirmation a person must approve each call "
        "(STOREHAND_ABILITIES_NEEDING_APPROVAL)",
        "sales.order_management.hold": "Never run raw it points to hold_order",
    }
    assert {name: (await owner.open(TOOL, name=name)).text("exposure") for name in expected} == expected
    assert RAW_ORDER in names(await owner.open("/catalogue", exposure="denied", source="rest"))
    assert "sales.order_management.hold" in names(await owner.open("/catalogue", q="/V1/orders/ hold"))


async def test_the_list_holds_every_ability_and_each_read_has_a_form(server, owner):
    abilities, listed = server.runtime.abilities, []
    for number in range(1, len(abilities) // 50 + 2):
        listed += names(await owner.open("/catalogue", page=number))
    assert {*listed} == {*abilities}
    for tool in (each for each in abilities.values() if not each.writes):
        required = {name for name, field in tool.args.model_fields.items() if field.is_required()}
        assert required <= {each.name for each in arguments_of(tool) if each.required}, tool.name


async def test_a_bulk_action_touches_only_what_was_shown(owner, db):
    search = {"q": "hold_ order", "source": "tool", "exposure": "exposed", "everything": "1"}
    _, shown = await act(owner, "deny", **search)
    await restrict(db, "confirmed", "hold_order")
    assert "The list has changed" in (await owner.post("/catalogue", shown=shown)).text()
    assert not await denied(db)


async def test_confirmation_of_everything_leaves_out_the_tools_that_confirm(owner, assistant, number):
    review, shown = await act(owner, "confirm", everything="1")
    assert all(name in review.text("left-out") for name in ("apply_change", "read_ability", "cancel_change"))
    await owner.post("/catalogue", shown=shown)
    assert not names(await owner.open("/catalogue", exposure="exposed", source="rest"))
    await assistant.apply("hold_order", order=number)


async def test_nobody_allows_or_tries_what_their_role_could_not_use(add_admin, signed_in, number, db, demo):
    clerk = await signed_in(await add_admin("clerk", MANAGE_CATALOGUE, "Magento_Catalog::products"))
    await restrict(db, "denied", "hold_order", "get_product")
    demo.requests.clear()
    assert "the role role of clerk lacks" in (await attempt(clerk, "get_order", order=number)).text("error")
    assert "ada has denied it" in (await attempt(clerk, "get_product", sku="any")).text("error")
    assert not demo.requests

    assert (await clerk.post(TOOL, name="hold_order", action="allow")).status == 403
    review, shown = await act(clerk, "allow", everything="1")
    assert "hold_order: your own role could not use it" in review.text("left-out")
    await clerk.post("/catalogue", shown=shown)
    await clerk.post(TOOL, name="cancel_order", action="deny")
    assert await denied(db) == {"hold_order", "cancel_order"}


async def test_trying_takes_typed_arguments_and_never_writes(owner, number, demo):
    demo.requests.clear()
    found = json.loads((await attempt(owner, "search_products", page_size="2")).text("result"))
    assert len(found["items"]) == 2
    raw = await attempt(owner, "tax.tax_class_repository.get_list", searchCriteria='{"pageSize": 1}')
    assert len(json.loads(raw.text("result"))["result"]["items"]) == 1
    assert "page_size" in (await attempt(owner, "search_products", page_size="{")).text("error")

    await owner.open(TOOL, name="hold_order")
    assert (await owner.post(TOOL, action="try", **{"argument.order": number})).status == 400
    by_name = {"argument.name": "hold_order", "argument.arguments": json.dumps({"order": number})}
    assert "Unknown tool" in (await owner.post(TOOL, name="read_ability", action="try", **by_name)).text()
    assert not any(is_write(each) and "orders" in each.path for each in demo.requests)


async def test_bad_forms_are_refused_and_text_stays_text(owner, use_tools):
    for screen in (
        await owner.open("/catalogue", q=HOSTILE),
        await attempt(owner, "get_product", sku=HOSTILE),
    ):
        assert (screen.status, screen.all("img"), len(screen.all(value=HOSTILE))) == (200, [], 1)
    assert (await owner.open(TOOL, name="none")).status == 404
    assert (await owner.open("/catalogue", q="x" * 201)).status == 400
    assert (
        (await act(owner, "deny"))[0].status == (await act(owner, "burn", tool="get_order"))[0].status == 400
    )
    use_tools({"name": "odd", "description": f"{HOSTILE} `{HOSTILE}`", "category": HOSTILE})
    for screen in (await owner.open("/catalogue"), await owner.open(TOOL, name="odd")):
        assert (HOSTILE in screen.text(), screen.all("img")) == (True, [])


async def test_history_offers_no_undo_by_a_denied_tool_but_still_cancels(owner, assistant, shop, number, db):
    held = await assistant.apply("hold_order", order=(await shop.order())["increment_id"])
    waiting = await assistant.confirm(
        await assistant.preview("hold_order", order=number, apply_at=in_hours(1))
    )
    await restrict(db, "denied", "hold_order")
    screen = await owner.open("/history", id=held["change_id"])
    assert ("ada has denied it" in screen.text(), screen.all(value="undo")) == (True, [])
    assert (await owner.open("/history", id=waiting["change_id"])).all(value="cancel")
    await owner.post("/history", id=waiting["change_id"], action="cancel")
    assert (await assistant.call("get_change", change_id=waiting["change_id"]))["status"] == "cancelled"
