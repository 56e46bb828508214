import asyncio
from decimal import Decimal

import pytest

from server.access.roles import APPROVE_CHANGES
from server.changes import approvals
from server.changes.approvals import NotDecided
from server.changes.plan import Plan, Row, Sum, ToolCall
from server.changes.rules import DEFAULT_RULES, ApprovalRule, approval_needed
from server.errors import OperatorError
from server.settings import parse_settings
from tests.server.changes.scene import as_person, events, goodwill, memos
from tests.support.server import add_admin

ROW = Row(label="a row", call=ToolCall(tool="a_tool"), entities=[], changes=[])


def usd(amount):
    return Sum(amount=Decimal(amount), currency="USD")


@pytest.mark.parametrize(
    ("rule", "covered", "free", "reason"),
    [
        ({"above_amount": 100}, {"value": usd("100.01")}, {"value": usd(100)}, "an amount above 100"),
        (
            {"above_price_change_percent": 10},
            {"price_rise_percent": 11},
            {"price_cut_percent": 10},
            "a price change of over 10%",
        ),
        (
            DEFAULT_RULES["price_cut"],
            {"price_cut_percent": 51},
            {"price_rise_percent": 90},
            "a price cut of over 50%",
        ),
        (DEFAULT_RULES["many_rows"], {"rows": [ROW] * 101}, {"rows": [ROW] * 100}, "more than 100 rows"),
        (
            DEFAULT_RULES["capture"],
            {"concerns": ["capture"]},
            {"concerns": ["refund"]},
            "a capture of payment",
        ),
        (
            {"areas": ["sales"], "above_amount": 5},
            {"value": usd(6)},
            {},
            "a change in sales, an amount above 5",
        ),
    ],
)
def test_a_rule_covers_what_meets_all_its_conditions(rule, covered, free, reason):
    def needed(fields):
        plan = Plan(summary="", entities=[], **fields)
        return approval_needed([ApprovalRule.model_validate(rule)], plan, ["a_tool"], ["sales"])

    assert needed(covered).reasons == [reason]
    assert needed(free) is None


def test_every_built_in_rule_applies_by_default():
    assert parse_settings({}).default_approvals == list(DEFAULT_RULES)
    assert parse_settings({"default_approvals": "none"}).default_approvals == []


@pytest.mark.parametrize(
    ("rule", "meant"), [({"tools": ["hold_ordr"]}, "hold_order"), ({"areas": ["sale"]}, "sales")]
)
async def test_a_misspelt_rule_is_refused(server, rule, meant):
    with pytest.raises(OperatorError, match=meant):
        server.configure(approval_rules=[rule])


@pytest.fixture
async def waiting(server, assistant, paid_order):
    server.configure(default_approvals=list(DEFAULT_RULES))
    preview = await assistant.preview("create_credit_memo", **goodwill(paid_order))
    assert preview["needs_approval"] == ["a refund"]
    assert (await assistant.confirm(preview))["status"] == "awaiting_approval"
    return preview


async def test_the_assistant_cannot_get_past_it_and_a_person_can(
    server, assistant, waiting, paid_order, demo, db
):
    assert (await assistant.confirm(waiting))["status"] == "awaiting_approval"
    assert not memos(demo, paid_order)
    await add_admin(db, "grace")

    decisions = await asyncio.gather(
        *(as_person(server, approvals.approve, waiting["plan_id"], admin="grace") for _ in range(3)),
        return_exceptions=True,
    )

    assert sum(isinstance(each, NotDecided) for each in decisions) == 2
    outcome = await assistant.confirm(waiting)
    assert (outcome["status"], outcome["decided_by"]) == ("applied", "grace")
    assert len(memos(demo, paid_order)) == 1
    assert await db.fetchval("SELECT admin FROM audit_log WHERE event = 'change_approved'") == "grace"


async def test_a_rejection_reaches_the_assistant_with_its_reason(
    server, assistant, waiting, paid_order, demo, db
):
    await as_person(server, approvals.reject, waiting["plan_id"], "Send a voucher instead.")

    outcome = await assistant.confirm(waiting)
    assert (outcome["status"], outcome["reason"]) == ("rejected", "Send a voucher instead.")
    with pytest.raises(NotDecided, match="it is rejected"):
        await as_person(server, approvals.approve, waiting["plan_id"])
    assert (await events(db, waiting["plan_id"]))[-1] == "change_rejected"
    assert not memos(demo, paid_order)


async def test_approving_checks_the_store_again(server, assistant, waiting, shop, paid_order, demo):
    part = {
        "items": [{"order_item_id": paid_order["items"][0]["item_id"], "qty": 1}],
        "arguments": {"shipping_amount": 0},
    }
    await shop.send("POST", "order/{}/refund", paid_order["entity_id"], body=part)

    change = await as_person(server, approvals.approve, waiting["plan_id"])

    assert change.status == "superseded"
    assert len(memos(demo, paid_order)) == 1


@pytest.mark.parametrize(
    ("since", "refusal"),
    [
        ("UPDATE oauth_connections SET scopes = '{read}'", "lacks the grant write:sales"),
        ("UPDATE changes SET expires_at = now()", "it is expired"),
        ("UPDATE roles SET daily_refund_limit = 4", "may refund 4.00 USD a day"),
    ],
)
async def test_approving_checks_rights_time_and_ceiling_again(
    server, waiting, paid_order, demo, db, since, refusal
):
    assert await db.fetchval("SELECT expires_at - now() BETWEEN '71 hours' AND '72 hours' FROM changes")
    await db.execute(since)
    with pytest.raises(NotDecided, match=refusal):
        await as_person(server, approvals.approve, waiting["plan_id"])
    assert not memos(demo, paid_order)


async def test_a_change_ends_with_its_connection(server, waiting, paid_order, demo, db):
    await db.execute("UPDATE admins SET active = false")
    assert (await as_person(server, approvals.approve, waiting["plan_id"])).status == "cancelled"
    assert not memos(demo, paid_order)


async def test_it_keeps_waiting_while_the_store_is_down(server, waiting, demo):
    demo.maintenance = True
    with pytest.raises(NotDecided, match="still waiting"):
        await as_person(server, approvals.approve, waiting["plan_id"])
    demo.maintenance = False
    assert (await as_person(server, approvals.approve, waiting["plan_id"])).status == "applied"


@pytest.mark.parametrize("resources", [["Magento_Sales::creditmemo"], [APPROVE_CHANGES]])
async def test_an_approver_needs_the_right_to_approve_and_the_tools_own(server, waiting, db, resources):
    await add_admin(db, "junior", resources)
    with pytest.raises(NotDecided):
        await as_person(server, approvals.approve, waiting["plan_id"], admin="junior")


async def test_an_approver_needs_the_rights_of_its_arguments_and_rows(server, assistant, shop, number, db):
    server.configure(approval_rules=[{"areas": ["sales"]}])
    rights = [APPROVE_CHANGES, "Magento_Sales::invoice", "Magento_Sales::ship"]
    await add_admin(db, "junior", rights, withheld_tools=["create_shipment"])
    by_card = (await shop.order(method="demo_card"))["increment_id"]
    rows = [{"order": number, "tracking_number": "1Z1", "carrier_code": "ups"}]
    for preview, refusal in (
        (await assistant.preview("create_invoice", order=by_card, capture=True), "Magento_Sales::capture"),
        (await assistant.preview("bulk_ship_orders", rows=rows), "that junior may decide"),
    ):
        await assistant.confirm(preview)
        with pytest.raises(NotDecided, match=refusal):
            await as_person(server, approvals.approve, preview["plan_id"], admin="junior")


async def test_a_rule_can_ask_for_someone_else(server, assistant, number, db):
    server.configure(approval_rules=[{"areas": ["sales"], "by_another_admin": True}])
    change_id = (await assistant.confirm(await assistant.preview("hold_order", order=number)))["change_id"]
    own_name = await db.fetchval("SELECT name FROM admins")
    await add_admin(db, "grace")

    with pytest.raises(NotDecided, match="Someone other than"):
        await as_person(server, approvals.approve, change_id, admin=own_name)
    assert (await as_person(server, approvals.approve, change_id, admin="grace")).status == "applied"


async def test_a_rule_made_after_the_preview_holds_too(server, assistant, number):
    preview = await assistant.preview("hold_order", order=number)
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    assert (await assistant.confirm(preview))["status"] == "awaiting_approval"


async def test_the_assistant_can_withdraw_it(server, assistant, waiting):
    assert (await assistant.call("cancel_change", change_id=waiting["plan_id"]))["status"] == "cancelled"
    assert await as_person(server, approvals.waiting) == []


async def test_parallel_refunds_stay_under_the_roles_daily_ceiling(server, shop, demo, db):
    await db.execute("UPDATE roles SET daily_refund_limit = 12")
    assistants = [await server.assistant() for _ in range(4)]
    orders = [await shop.order(invoiced=True) for _ in assistants]
    previews = [
        await each.preview("create_credit_memo", **goodwill(order))
        for each, order in zip(assistants, orders, strict=True)
    ]

    outcomes = await asyncio.gather(
        *(each.confirm(preview) for each, preview in zip(assistants, previews, strict=True)),
        return_exceptions=True,
    )

    assert sum(len(memos(demo, order)) for order in orders) == 2
    assert sum("2.00 of that is left today" in str(each) for each in outcomes) == 2
    assert "may refund 12.00 USD a day" in await assistants[0].refusal(
        "create_credit_memo", **goodwill(orders[0])
    )
    await db.execute("UPDATE changes SET started_at = started_at - interval '25 hours'")
    await assistants[0].apply("create_credit_memo", **goodwill(orders[0]))
