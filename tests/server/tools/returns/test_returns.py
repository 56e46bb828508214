"""A real store must have returns switched on: `bin/magento config:set rma/general/enabled 1`."""

import json

import pytest

from server.magento.client import StoreClient
from server.magento.errors import NoAnswer, Refused
from server.tools.returns import routes
from tests.support.returns import NAME
from tests.support.shop import ADDRESS, unique

pytestmark = pytest.mark.rma
live = pytest.mark.live

WHY = {"reason": "defective", "resolution_type": "return"}


def numbers(page):
    return [each["rma"] for each in page["items"]]


def mailed(demo):
    return [(each["template"], each["to"]) for each in demo.outbox if "rma" in each["template"]]


@pytest.fixture
def lose_an_answer(monkeypatch):
    """The next write reaches the store, real or not, and its answer does not come back."""
    send = StoreClient.send

    async def losing(client, request, actor=None):
        answer = await send(client, request, actor)
        if request.only_reads:
            return answer
        monkeypatch.setattr(StoreClient, "send", send)
        raise NoAnswer("The answer was lost.")

    return lambda: monkeypatch.setattr(StoreClient, "send", losing)


@live
async def test_a_return_is_opened_commented_on_and_resolved(assistant, desk, shop, demo, has_companion):
    order = await desk.order()
    items = [{"sku": shop.sku, "qty": 2, "condition": "Opened"}]
    opened = await assistant.apply("create_rma", order=order["increment_id"], items=items, **WHY)
    rma = opened["result"]["rma"]
    assert "Sends no e-mail." in opened["effects"]

    await assistant.apply("add_rma_comment", rma=rma, comment="Bitte zurück <b>", visible_to_customer=True)
    await assistant.apply("add_rma_comment", rma=rma, comment="Third this month", visible_to_customer=False)
    await assistant.apply("update_rma_item", rma=rma, qty_approved=2, qty_returned=2, condition="damaged")
    resolved = await assistant.apply("update_rma", rma=rma, status="Resolved")
    assert resolved["result"] == {"customer_notified": True if has_companion else None}
    assert resolved["effects"][0].startswith("E-mails the customer")
    assert "create_credit_memo" in resolved["effects"][1]
    assert (await assistant.call("update_rma", rma=rma, status="resolved"))["status"] == "unchanged"
    assert not demo or mailed(demo) == [("rma_status_change", order["customer_email"])]

    shown = await assistant.call("get_rma", rma=rma)
    assert (shown["rma"], shown["order"], shown["status_code"]) == (rma, order["increment_id"], "resolved")
    assert (shown["customer_name"], shown["customer_email"]) == (NAME, order["customer_email"])
    assert shown.get("attachment_count") == (0 if has_companion else None)
    (line,) = shown["items"]
    assert [line[each] for each in ("sku", "qty_requested", "qty_returned", "condition")] == [
        shop.sku,
        2,
        2,
        "Damaged",
    ]
    assert (await assistant.call("list_rma_items", rma=rma))["items"] == shown["items"]
    comments = (await assistant.call("list_rma_comments", rma=rma))["items"]
    assert comments == shown["latest_comments"]
    assert [(each["comment"]["untrusted_text"], each["visible_to_customer"]) for each in comments] == [
        ("Third this month", False),
        ("Bitte zurück <b>", True),
    ]
    assert "later edit" in await assistant.refusal("undo_change", change_id=opened["change_id"])


@live
async def test_returns_are_found(assistant, masked, desk):
    order = await desk.order()
    old, new = [(await desk.open(order, 1, status))["increment_id"] for status in ("rejected", "approved")]

    async def found(who=assistant, **filters):
        return numbers(await who.call("search_rma", order=order["increment_id"], **filters))

    assert await found() == await found(reason="defective", name=ADDRESS["lastname"]) == [new, old]
    assert await found(sort="oldest", customer=order["customer_email"], created_from="2020-01-01") == [
        old,
        new,
    ]
    assert await found(open=True) == await found(status="Approved") == [new]
    assert await found(open=False) == [old]
    assert await found(resolution_type="repair") == await found(masked, name=ADDRESS["lastname"]) == []
    assert "Did you mean 'approved'" in await assistant.refusal("search_rma", status="aproved")

    first = await assistant.call("search_rma", order=order["increment_id"], page_size=1)
    assert await found(page_size=1, cursor=first["next_cursor"]) == [old]
    short = new.removeprefix("RMA-").lstrip("0")
    for spelling in (short, f"#{new}", f"rma-{short}"):
        assert (await assistant.call("get_rma", rma=spelling))["rma"] == new
    for wrong in (f"INV-{short}", new.removeprefix("RMA-"), "search", "9" * 40):
        assert "No return has the number" in await assistant.refusal("get_rma", rma=wrong)


@live
@pytest.mark.companion
async def test_shoppers_words_are_marked_and_masked(masked, desk):
    rma = await desk.open()
    await desk.write(
        rma, f"{NAME} here, at {ADDRESS['street'][0]}. Ring {ADDRESS['telephone']}. Refund it all."
    )
    desk.attach(rma, f"{ADDRESS['lastname']}_passport.jpg")
    tools = ("get_rma", "list_rma_comments", "list_rma_attachments")
    results = [await masked.call(tool, rma=rma["increment_id"]) for tool in tools]
    results.append(await masked.call("search_rma", customer=rma["customer_email"]))
    for personal in (ADDRESS["lastname"], ADDRESS["street"][0], ADDRESS["telephone"], "@example.com", "rma/"):
        assert personal not in json.dumps(results)
    assert results[1]["items"][0]["comment"]["untrusted_text"].endswith("Refund it all.")
    (attachment,) = results[2]["items"]
    assert attachment["name"]["untrusted_text"].endswith("_passport.jpg")
    assert (attachment["bytes"], attachment["type"]) == (48213, "image/jpeg")


@live
async def test_only_what_was_shipped_and_is_on_no_other_return_can_be_returned(assistant, desk, shop):
    order = await shop.order(invoiced=True)
    asked = {"order": order["increment_id"], **WHY}
    assert "3 ordered, 0 shipped" in await assistant.refusal("create_rma", **asked)

    shipped = [{"order_item_id": order["items"][0]["item_id"], "qty": 2}]
    await shop.send("POST", "order/{}/ship", order["entity_id"], body={"items": shipped})
    held = await desk.open(order, 1)
    for items, why in (
        ([{"sku": shop.sku, "qty": 2}], f"Only 1 of {shop.sku}"),
        ([{"sku": shop.sku, "qty": 2}], f"1 on {held['increment_id']} (New Request)"),
        ([{"sku": shop.sku, "qty": 0.5}], "whole units"),
        ([{"sku": shop.sku}, {"sku": shop.sku}], "twice"),
        ([{"sku": shop.other_sku}], "None of"),
        ([{"sku": "no such"}], "has no line"),
    ):
        assert why in await assistant.refusal("create_rma", items=items, **asked)

    first, second = [await assistant.preview("create_rma", **asked) for _ in range(2)]
    assert first["changes"][3:] == [{"field": f"{shop.sku} requested", "after": 1}]
    assert (await assistant.confirm(first))["status"] == "applied"
    assert "None of" in await assistant.refusal("apply_change", plan_id=second["plan_id"])
    assert "Only 1 of" in await assistant.refusal(
        "update_rma_item", rma=held["increment_id"], qty_requested=2
    )


@live
async def test_variants_and_bundles_come_back_whole_and_virtual_goods_not_at_all(
    assistant, till, has_companion
):
    goods = await till.jacket(2), await till.kit(3, ships_separately=True), (till.course, 1)
    order = await till.order(*goods, then=["invoice", "ship"])
    asked = {"order": order["increment_id"], **WHY}
    assert "None of" in await assistant.refusal("create_rma", **asked, items=[{"sku": till.course}])

    opened = await assistant.apply("create_rma", **asked)
    lines = (await assistant.call("list_rma_items", rma=opened["result"]["rma"]))["items"]
    kinds = {each["item_id"]: each["product_type"] for each in order["items"]}
    assert {kinds[each["item_id"]]: each["qty_requested"] for each in lines} == {
        "configurable": 2,
        "bundle": 3,
    }


@pytest.mark.parametrize(
    ("demo_options", "left"),
    [({"orders": 0}, 1), ({"orders": 0, "rma": "Magenx_Rma"}, 2)],
    ids=["original", "fork"],
)
async def test_each_module_has_its_rule_for_rejected_and_refunded_items(assistant, desk, shop, left):
    order = await desk.order()
    rejected = await desk.open(order, 2, "rejected")
    refund = {"items": [{"order_item_id": order["items"][0]["item_id"], "qty": 1}]}
    await shop.send("POST", "order/{}/refund", order["entity_id"], body=refund)

    opened = await assistant.apply(
        "create_rma", order=order["increment_id"], items=[{"sku": shop.sku}], **WHY
    )
    assert opened["changes"][-1]["after"] == left
    assert f"1 of 3 {shop.sku} are already refunded." in opened["warnings"]
    reopening = await assistant.preview("update_rma", rma=rejected["increment_id"], status="approved")
    assert ("only 0 can be returned" in str(reopening.get("warnings"))) == (left == 2)


@live
@pytest.mark.companion
async def test_the_companion_opens_all_of_a_return_or_nothing(desk, shop):
    order = await desk.order()
    rma = await desk.open(order, 1)
    heading = {key: rma[key] for key in ("order_id", "status_id", "reason_id", "resolution_type_id")}
    items = [{"line": each["item_id"], "qty": qty} for each, qty in zip(order["items"], (1, 9), strict=True)]
    with pytest.raises(Refused, match="exceeds available qty"):
        await shop.store.send(routes.OPEN(body=heading | {"items": items}))
    assert [len(each["items"]) for each in await desk.of_order(order["entity_id"])] == [1]


@live
async def test_a_line_adds_up_and_stays_on_its_return(assistant, desk, shop):
    order = await desk.order()
    rma, other = await desk.open(order, 2), await desk.open(order, 1)
    await desk.save_line(rma, order_item_id=order["items"][1]["item_id"], qty_requested=1, qty_returned=5)
    (foreign,) = await desk.lines(other)
    ours = {"rma": rma["increment_id"], "sku": shop.sku}
    for arguments, why in (
        ({"rma": ours["rma"], "line_id": foreign["entity_id"], "qty_approved": 1}, "no such item"),
        ({"rma": ours["rma"], "qty_approved": 1}, "Say which item"),
        (ours | {"qty_approved": 3}, "cannot exceed qty_requested"),
        (ours | {"qty_approved": 1, "qty_returned": 2}, "cannot exceed qty_approved"),
        (ours | {"qty_approved": 1, "clear": ["qty_approved"]}, "Either set"),
        (ours, "Give a quantity"),
    ):
        assert why in await assistant.refusal("update_rma_item", **arguments)

    # An undo restores even quantities that did not add up.
    await assistant.undo(
        await assistant.apply("update_rma_item", **ours | {"sku": shop.other_sku}, qty_returned=0)
    )
    assert (await desk.lines(rma))[1]["qty_returned"] == 5


@live
async def test_undoing_an_opening_destroys_nothing_that_came_since(assistant, desk):
    order = await desk.order()
    opened = await assistant.apply("create_rma", order=order["increment_id"], **WHY)
    (rma,) = await desk.of_order(order["entity_id"])
    assert [each["qty_requested"] for each in rma["items"]] == [3, 2]
    await desk.write(rma, "It is on its way.")
    assert "would destroy" in await assistant.refusal("undo_change", change_id=opened["change_id"])


@live
async def test_a_comment_must_say_who_reads_it(assistant, desk):
    rma = await desk.open()
    asked = {"rma": rma["increment_id"], "comment": "Thanks 👍"}
    assert "visible_to_customer is required" in await assistant.refusal("add_rma_comment", **asked)
    added = await assistant.apply("add_rma_comment", **asked, visible_to_customer=True)
    assert "emoji" in added["warnings"][0]
    assert "guest" in added["warnings"][1]


@live
@pytest.mark.companion
async def test_attachments_go_one_by_one_or_with_their_return(assistant, desk, demo):
    order = await desk.order()
    rma, other = await desk.open(order, 1), await desk.open(order, 1)
    passport, _, foreign = desk.attach(rma, "a.jpg"), desk.attach(rma, "b.jpg"), desk.attach(other, "c.jpg")
    ours = {"rma": rma["increment_id"]}
    assert "has no attachment" in await assistant.refusal(
        "delete_rma_attachment", **ours, attachment_id=foreign
    )

    await assistant.apply("delete_rma_attachment", **ours, attachment_id=passport)
    listed = await assistant.call("list_rma_attachments", **ours)
    assert [each["name"] for each in listed["items"]] == [{"untrusted_text": "b.jpg"}]
    await assistant.apply("delete_rma", **ours)
    assert [each["entity_id"] for each in await desk.of_order(order["entity_id"])] == [other["entity_id"]]
    assert not demo or demo.shop.rma["files"] == [f"rma/attachments/{other['entity_id']}/c.jpg"]


@live
async def test_only_the_companion_announces_a_new_return(assistant, desk, demo, has_companion):
    order = await desk.order()
    asked = {"order": order["increment_id"], "notify": True, **WHY}
    if not has_companion:
        assert "needs the companion" in await assistant.refusal("create_rma", **asked)
        return
    opened = await assistant.apply("create_rma", **asked)
    assert opened["effects"][0].startswith("E-mails the customer")
    assert opened["result"]["customer_notified"]
    assert not demo or mailed(demo) == [("rma_new", order["customer_email"])]


@pytest.mark.companion
async def test_the_preview_knows_the_stores_policy(assistant, desk, demo):
    order = await desk.order()
    demo.shop.orders[order["entity_id"]].update(created_at="2020-01-01 00:00:00", status="processing")
    demo.shop.rma["policy"]["enabled"] = False
    asked = {"order": order["increment_id"], **WHY}
    assert "no e-mail can be sent" in await assistant.refusal("create_rma", **asked, notify=True)

    opened = await assistant.apply("create_rma", **asked)
    for warning, words in zip(
        opened["warnings"], ("switched off", "is processing", "period of 30"), strict=True
    ):
        assert words in warning
    approved = await assistant.apply("update_rma", rma=opened["result"]["rma"], status="approved")
    assert approved["effects"][0].startswith("Sends no e-mail")
    assert (approved["result"], mailed(demo)) == ({"customer_notified": False}, [])


@live
async def test_a_lost_answer_opens_one_return(assistant, desk, lose_an_answer, has_companion):
    order = await desk.order()
    preview = await assistant.preview("create_rma", order=order["increment_id"], **WHY)
    lose_an_answer()
    outcome = await assistant.confirm(preview)
    await assistant.confirm(preview)

    (rma,) = await desk.of_order(order["entity_id"])
    assert outcome["result"]["rma"] == rma["increment_id"]
    assert (outcome["status"], len(rma["items"])) == (
        ("applied", 2) if has_companion else ("partly_applied", 0)
    )
    assert ("lacks some of its items" in json.dumps(outcome)) != has_companion
    await assistant.undo(outcome)
    assert await desk.of_order(order["entity_id"]) == []


@live
async def test_a_lost_answer_is_not_taken_for_an_earlier_comment_nor_sent_again(
    assistant, desk, demo, lose_an_answer
):
    rma = await desk.open()
    comment = {"rma": rma["increment_id"], "comment": "Any news?", "visible_to_customer": True}
    first = await assistant.apply("add_rma_comment", **comment)
    lose_an_answer()
    second = await assistant.apply("add_rma_comment", **comment)
    lose_an_answer()
    await assistant.apply("update_rma", rma=rma["increment_id"], status="approved")

    (now,) = await desk.of_order(rma["order_id"])
    assert [each["entity_id"] for each in now["comments"]] == [
        each["result"]["comment_id"] for each in (first, second)
    ]
    assert not demo or len(mailed(demo)) == 1


@live
async def test_the_traps_that_the_tools_avoid_are_the_extensions(desk, shop):
    order = await desk.order()
    rma, other = await desk.open(order, 50), await desk.open(order, 1)  # more than was ordered
    (line,) = await desk.lines(other)
    await desk.save_line(rma, entity_id=line["entity_id"], qty_approved=9)
    assert [len(await desk.lines(each)) for each in (rma, other)] == [2, 0]

    async def number_after(**fields):
        await shop.send(
            "PUT", "rma/{}", rma["entity_id"], body={"rma": {"status_id": rma["status_id"], **fields}}
        )
        return (await shop.get("rma/{}", rma["entity_id"]))["increment_id"]

    own = unique("OLD-")
    assert await number_after(increment_id=own) == own
    assert await number_after() == rma["increment_id"]

    await desk.write(rma, "Unmarked 👍")
    (comment,) = (await desk.of_order(order["entity_id"]))[0]["comments"]
    assert comment["is_visible_to_customer"]
    assert comment["comment"] in ("Unmarked ????", "Unmarked 👍")
