"""No raw route is a way around a role, an area, a withheld tool, a ceiling or an approval rule."""

import pytest

from server.access.roles import EVERYTHING
from tests.support.mcp import Assistant, NoSuchTool
from tests.support.server import add_admin
from tests.support.tokens import add_token

ORDER, CUSTOMERS = "sales.order_repository.get", "customer.customer_repository.get_list"
RATES, SAVE_CLASS = "tax.tax_rate_repository.get_list", "tax.tax_class_repository.save"
COMMENT = "sales.invoice_comment_repository.save"
NOTES = "acme_notes.note_repository"
CLASS = {"class_name": "Reduced", "class_type": "PRODUCT"}


async def has(assistant, name):
    """What is withheld cannot be told from what does not exist."""
    try:
        await assistant.call("get_ability_info", name=name)
    except AssertionError as failure:
        answer = str(failure)
    else:
        return True
    assert answer.startswith("Unknown tool")
    with pytest.raises(NoSuchTool):
        await assistant.call(name)
    return False


async def test_a_role_needs_the_panels_right_as_well_as_rests(server):
    weak = ["Magento_Customer::customer", "Magento_Sales::sales_invoice"]
    for name, more in ((CUSTOMERS, "Magento_Customer::manage"), (COMMENT, "Magento_Sales::comment")):
        assert not await has(await server.assistant(resources=weak), name)
        assert not await has(await server.assistant(resources=[more]), name)
        assert await has(await server.assistant(resources=[*weak, more]), name)


async def test_grants_hold(server, masked):
    assert [await has(masked, name) for name in (RATES, ORDER, CUSTOMERS, SAVE_CLASS)] == [True, *[False] * 3]
    of_people = [each for each in server.runtime.unlisted.values() if each.area in ("sales", "carts")]
    assert all(each.needs_personal_data for each in of_people if each.source == "rest")
    assert not await has(await server.assistant(grants=["read", "write:sales"]), SAVE_CLASS)
    writer = await server.assistant(grants=["read", "write:config"])
    assert "Run it with execute_ability" in await writer.refusal("read_ability", name=SAVE_CLASS)
    server.configure(allow_writes=False)
    assert not await has(writer, SAVE_CLASS)


async def test_a_clients_areas_hold(server, db):
    token = await add_token(db, await add_admin(db, "ada"), audience=server.mcp_url, areas=["config"])
    client = Assistant(server.http, server.mcp_url, token)
    assert [await has(client, name) for name in (RATES, ORDER)] == [True, False]


async def test_a_withheld_tool_takes_its_raw_twins_with_it(server):
    clerk = await server.assistant(resources=[EVERYTHING], withheld_tools=["get_order", "get_stock", RATES])
    closed = (ORDER, "sales.order_repository.get_list", "catalog.product_repository.get", RATES)
    assert not any([await has(clerk, name) for name in closed])
    assert await has(clerk, CUSTOMERS)
    server.configure(disabled_tools=["search_customers"])
    assert not await has(clerk, CUSTOMERS)


async def test_what_a_named_tool_covers_or_moves_money_is_refused(extension, assistant, demo):
    demo.requests.clear()
    for name, words in {
        "sales.refund_order.execute": "moves money, so it is never run raw. Use create_credit_memo.",
        "catalog.product_repository.save": "Use update_product or create_product",
        "sales.order_management.hold": "Use hold_order",
        f"{NOTES}.post_notes_refund": "Do it in Magento's admin panel",
        f"{NOTES}.post_notes_store_credit": "moves money",
        f"{NOTES}.put_notes_by_note_id_order": "moves money",
    }.items():
        assert words in await assistant.refusal("execute_ability", name=name, confirm=True)
        assert words in (await assistant.call("get_ability_info", name=name))["description"]
    for name, arguments in {
        "customer.customer_repository.save": {"customerId": 1, "passwordHash": "x"},
        f"{NOTES}.post_notes": {"extra": {"a": [{"attribute_code": "password_hash", "value": "x"}]}},
    }.items():
        assert "A password is never set" in await assistant.refusal(name, **arguments)
    assert not demo.requests


async def test_an_unknown_route_is_for_the_owner_with_personal_data(server, extension, assistant):
    name, abilities = f"{NOTES}.get_notes_export", server.runtime.abilities.values()
    every_right = {right for each in abilities for right in (each.right, *each.more_rights)} - {
        None,
        EVERYTHING,
    }
    assert await has(assistant, name)
    assert not await has(await server.assistant(resources=every_right), name)
    assert not await has(await server.assistant(grants=["read"]), name)
    ours = {each.name.removeprefix(NOTES): each for each in abilities if each.category == "Acme_Notes"}
    assert {key for key, each in ours.items() if each.denied_because} == {
        ".get_tfa_provider",
        ".post_async_bulk_v1_notes",
    }
    assert ".post_notes_odd" not in ours


async def test_approval_rules_hold(server, extension, assistant):
    comment = {"parent_id": 1, "comment": "Paid late"}
    for settings, name, arguments, reason in [
        ({"default_approvals": ["raw"]}, SAVE_CLASS, {"taxClass": CLASS}, "a raw write"),
        (
            {"default_approvals": ["configuration"]},
            SAVE_CLASS,
            {"taxClass": CLASS},
            "a change of configuration",
        ),
        ({"approval_rules": [{"areas": ["config"]}]}, SAVE_CLASS, {"taxClass": CLASS}, "a change in config"),
        (
            {"approval_rules": [{"tools": ["add_order_comment"]}]},
            COMMENT,
            {"entity": comment},
            "a use of add_order_comment",
        ),
        (
            {"approval_rules": [{"above_rows": 2}]},
            f"{NOTES}.post_notes",
            {"extra": {"order_ids": [1, 2, 3]}},
            "more than 2 rows",
        ),
        ({"abilities_needing_approval": ["tax.*"]}, RATES, {}, f"a use of {RATES}"),
    ]:
        server.configure(**{"default_approvals": [], "approval_rules": []} | settings)
        outcome = await assistant.confirm(await assistant.preview(name, **arguments))
        assert (outcome["status"], outcome["needs_approval"]) == ("awaiting_approval", [reason])


async def test_the_strictest_exposure_wins(server, assistant):
    server.configure(abilities_needing_confirmation=["tax.*"], denied_abilities=[SAVE_CLASS])
    assert not await has(assistant, SAVE_CLASS)
    script = await server.assistant(for_scripts=True)
    preview = await script.preview(RATES, fields="total_count", confirm=True)
    assert "answer" not in preview
    outcome = await script.confirm(preview)
    assert (outcome["status"], outcome["answer"]) == ("applied", {"total_count": 3})
    assert "answer" not in await assistant.call("get_change", change_id=outcome["change_id"])


async def test_read_or_write_can_be_set(server, extension, assistant):
    find, export = f"{NOTES}.post_notes_find", f"{NOTES}.get_notes_export"
    assert "changes the store" in await assistant.refusal("read_ability", name=find)
    server.configure(read_abilities=[find], write_abilities=[export], default_approvals=["raw"])
    extension.answers("POST", [4])
    assert await assistant.call("read_ability", name=find, arguments={"text": "a"}) == {"result": [4]}
    assert (await assistant.preview(export))["needs_approval"] == ["a raw write"]
