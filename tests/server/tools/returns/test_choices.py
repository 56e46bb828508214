from dataclasses import asdict

import pytest

from tests.support.shop import unique
from tests.support.stores import Store

pytestmark = pytest.mark.rma
live = pytest.mark.live


async def listed(assistant, plural, code):
    rows, cursor = [], {}
    while True:
        page = await assistant.call(f"list_rma_{plural}", page_size=100, **cursor)
        rows += page["items"]
        if "next_cursor" not in page:
            return next((each for each in rows if each["code"] == code), None)
        cursor = {"cursor": page["next_cursor"]}


@live
async def test_a_reason_is_made_used_and_then_only_deactivated(assistant, desk, has_companion):
    word = unique()
    made = await assistant.apply("save_rma_reason", label=f"Größe {word}!")
    code, ours = f"grosse_{word}", {"entity_id": made["result"]["entity_id"]}
    assert "is that of" in await assistant.refusal("save_rma_reason", label="Again", code=code)
    assert "cannot change" in await assistant.refusal("save_rma_reason", **ours, code="other")
    assert "emoji" in await assistant.refusal("save_rma_reason", **ours, label="👍")
    assert "needs a label" in await assistant.refusal("save_rma_reason", active=False)

    rma = {"rma": (await desk.open())["increment_id"]}
    change = await assistant.apply("update_rma", **rma, reason=code)
    assert (change["effects"], change["result"]) == (["Sends no e-mail."], {"customer_notified": False})
    assert "set `active` to false" in await assistant.refusal("delete_rma_reason", **ours)
    assert "in use" in await assistant.refusal("undo_change", change_id=made["change_id"])

    await assistant.undo(change)
    await assistant.apply("save_rma_reason", **ours, active=False)
    row = await listed(assistant, "reasons", code)
    assert (row["label"], row["active"], row.get("uses")) == (
        f"Größe {word}!",
        False,
        0 if has_companion else None,
    )
    assert "inactive" in (await assistant.preview("update_rma", **rma, reason=code))["warnings"][0]
    await assistant.apply("delete_rma_reason", **ours)


@live
async def test_the_statuses_that_the_extension_relies_on_stay(assistant, desk):
    entity_id = await desk.id_of("status", "canceled_by_customer")
    assert "relies on" in await assistant.refusal("delete_rma_status", entity_id=entity_id)
    assert "list_rma_statuses" in await assistant.refusal("delete_rma_status", entity_id=999_999)


@live
async def test_deleting_a_condition_says_that_items_lose_it(assistant, desk, has_companion):
    rma, condition = await desk.open(), await desk.add_choice("item_condition")
    await assistant.apply("update_rma_item", rma=rma["increment_id"], condition=condition["label"])
    deleted = await assistant.apply("delete_rma_item_condition", entity_id=condition["entity_id"])
    assert deleted["warnings"][0].startswith(f"{1 if has_companion else 'Any'} returned items")
    assert "condition_id" not in (await desk.lines(rma))[0]


@live
async def test_translations_survive_an_edit(assistant, desk, shop, has_companion):
    row = await desk.add_choice("resolution_type", store_labels={"1": "Gutschein"})
    ours = {"entity_id": row["entity_id"]}

    async def translations():
        return (await shop.get("rma/resolution-type/{}", row["entity_id"]))["store_labels"]

    await assistant.apply("save_rma_resolution_type", **ours, label=unique())
    assert await translations() == ["Gutschein"]
    if not has_companion:
        refusal = await assistant.refusal("save_rma_resolution_type", **ours, store_labels={"default": "Bon"})
        assert "needs the companion" in refusal
        return
    removal = await assistant.apply("save_rma_resolution_type", **ours, store_labels={"default": ""})
    assert removal["changes"] == [{"field": "label in default", "before": "Gutschein"}]
    assert await translations() == []
    await assistant.undo(removal)
    assert (await listed(assistant, "resolution_types", row["code"]))["store_labels"] == {
        "default": "Gutschein"
    }


async def test_a_label_takes_no_markup_though_an_undo_restores_any(assistant, desk):
    row = await desk.add_choice("status", label="<b>Old</b>")
    ours = {"entity_id": row["entity_id"]}
    for label in ('<a href="https://example.com">Pay here</a>', "{{config path=x}}"):
        assert "plain text" in await assistant.refusal("save_rma_status", **ours, label=label)
        assert "plain text" in await assistant.refusal(
            "save_rma_status", **ours, store_labels={"default": label}
        )
    await assistant.undo(await assistant.apply("save_rma_status", **ours, label="Waiting < 3 days"))
    assert await desk.choices("status", code=row["code"]) == [row]


async def test_two_with_one_label_are_told_apart(assistant, desk):
    rma = {"rma": (await desk.open())["increment_id"]}
    made = await assistant.apply("save_rma_resolution_type", label="Return", code="refund")
    assert made["warnings"] == ["return has the same label."]
    change = await assistant.apply("update_rma", **rma, resolution_type="refund")
    assert change["changes"] == [
        {"field": "resolution_type", "before": "Return (return)", "after": "Return (refund)"}
    ]


async def test_returns_can_be_worked_without_the_right_to_edit_the_lists(server, desk, demo, has_companion):
    rma = {"rma": (await desk.open())["increment_id"]}
    keys = demo.add_integration(["MageOS_RMA::rma_manage", "Magento_Sales::actions_view"])
    clerk = Store(demo.base_url, asdict(keys), demo)
    server.configure(await clerk.model(), **clerk.settings)
    assistant = await server.assistant()

    offered = await assistant.at("domains=returns").tools()
    assert "update_rma" in offered
    assert not [name for name in offered if "status" in name]
    assert (await assistant.call("get_rma", **rma))["status"] == (
        "New Request" if has_companion else "status 1"
    )
    if not has_companion:
        assert "Give its id" in await assistant.refusal("update_rma", **rma, status="approved")
    await assistant.undo(
        await assistant.apply("update_rma", **rma, status="approved" if has_companion else 3)
    )
