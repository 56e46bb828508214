"""The `items` argument, on orders as REST shows them."""

import pytest

from server.errors import ToolError
from server.tools.kit.args import parse_args
from server.tools.sales.invoicing import NewInvoice
from server.tools.sales.quantities import INVOICING, REFUNDING, choose, counters, quantity_changes


def line(item_id, sku, qty, parent=None, kind="simple", **more):
    return {
        "item_id": item_id,
        "sku": sku,
        "qty_ordered": qty,
        "parent_item_id": parent,
        "product_type": kind,
    } | more


ORDER = {
    "increment_id": "7",
    "items": [
        line(1, "MUG", 3, qty_invoiced=1),
        line(2, "TEE-M", 2, kind="configurable"),
        line(3, "TEE-M", 2, parent=2),
        line(4, "KIT-MUG-POT", 2, kind="bundle", qty_invoiced=4),
        line(5, "MUG", 4, parent=4, price_incl_tax=3, qty_invoiced=1),
        line(6, "POT", 2, parent=4, price_incl_tax=0),
        line(7, "BOX", 1, kind="bundle"),
        line(8, "LID", 2, parent=7),
        line(9, "PEN", 1),
        line(10, "PEN", 1, qty_canceled=1),
        line(11, "ROPE", 2.5, is_qty_decimal=1),
    ],
}


def portions(items, action=INVOICING):
    args = parse_args(NewInvoice, {"order": "7", "items": items}, sees_people=True)
    return choose(ORDER, args.items, action)


@pytest.mark.parametrize(
    ("items", "chosen"),
    [
        (None, {1: 2, 2: 2, 5: 3, 6: 2, 7: 1, 9: 1, 11: 2.5}),
        ([{"sku": "mug"}], {1: 2}),
        ([{"sku": "TEE-M", "qty": "1"}], {2: 1}),
        ([{"item_id": 3, "sku": "TEE-M"}], {2: 2}),
        ([{"sku": "KIT", "qty": 1}], {5: 2, 6: 1}),
        ([{"sku": "KIT-MUG-POT"}], {5: 3, 6: 2}),
        ([{"sku": "POT", "qty": 1}, {"item_id": 5, "qty": 3}], {5: 3, 6: 1}),
        ([{"sku": "ROPE", "qty": 0.5}, {"sku": "BOX"}], {7: 1, 11: 0.5}),
    ],
)
def test_lines_become_the_ones_that_count(items, chosen):
    assert [(each["item_id"], qty) for each, qty in portions(items)] == list(chosen.items())


@pytest.mark.parametrize(
    ("items", "said"),
    [
        ([], "at least 1 item"),
        ([{"qty": 1}], "give its sku or its item_id"),
        ([{"sku": "MUG", "qty": 0}], "greater than 0"),
        ([{"sku": "MUG", "qty": 3}], "only 2 of MUG (item_id 1) left to invoice, not 3"),
        ([{"sku": "MUG", "qty": 1.5}], "sold in whole units"),
        ([{"sku": "CUP"}], "no line with 'CUP'. It has MUG (item_id 1), TEE-M (item_id 2), KIT"),
        ([{"item_id": 99}], "no line with item_id 99"),
        ([{"item_id": 1, "sku": "POT"}], "item_id 1 is MUG, not POT"),
        ([{"sku": "PEN"}], "several lines: item_id 9, 10"),
        ([{"item_id": 10}], "no PEN (item_id 10) left to invoice"),
        ([{"sku": "TEE-M", "qty": 1}, {"item_id": 3, "qty": 1}], "TEE-M twice"),
        ([{"sku": "KIT", "qty": 1}, {"sku": "POT", "qty": 1}], "POT twice"),
        ([{"sku": "KIT", "qty": 2}], "only 1 of KIT-MUG-POT left"),
        ([{"sku": "LID"}], "part of the bundle BOX, which is only invoiced whole"),
        ([{"sku": "MUG"}] * 201, "at most 200"),
    ],
)
def test_what_cannot_be_meant_is_refused(items, said):
    with pytest.raises(ToolError) as refusal:
        portions(items)
    assert said in str(refusal.value)


def test_only_what_is_invoiced_can_be_refunded():
    assert [(each["item_id"], qty) for each, qty in portions(None, REFUNDING)] == [(1, 1), (5, 1)]


def test_a_read_back_names_the_counters_as_the_preview_does():
    changes = quantity_changes(ORDER, portions(None), INVOICING)
    before = {each.field: each.before for each in changes}
    assert len(before) == len(changes)
    assert before.items() <= counters(ORDER, "invoiced").items()
