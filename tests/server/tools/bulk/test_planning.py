"""What a preview makes of lists, operations and bad input."""

import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from server.changes.batches.kind import BatchRow
from server.errors import ToolError
from server.files import storage
from server.tools.bulk import fields, pricing, stocking
from server.tools.bulk.arguments import Reprice, Sale
from server.tools.bulk.wishes import Wish
from tests.server.tools.bulk.scene import (
    TOOL,
    applied,
    changes_in,
    day,
    held,
    set_quantity,
    stock_demo,
    undone,
)
from tests.support.shared import shared_file

CLEAN = {
    "BAG-01": {"price": ("10.00", "1234.50"), "quantity": (5, 12)},
    "00742": {"price": ("10.00", "19.90"), "quantity": (5, 0)},
    "TEE/É 1": {"price": ("10.00", "7.00"), "quantity": (5, 3)},
}
TODAY = date(2027, 3, 1)


async def test_files_as_merchants_save_them_give_one_plan_or_are_refused(assistant, demo, db):
    stock_demo(demo, *CLEAN)

    async def uploaded(name, content=None):
        content = content or shared_file(f"inputs/{name}").read_bytes()
        return {"file_id": await storage.save(db, assistant.admin_id, name, content, "upload")}

    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["SKU", "Price", "Qty"], ["BAG-01", 1234.5, 12], ["00742", 19.9, 0], ["tee/é 1", 7, 3]):
        book.active.append(row)
    book.save(saved)
    names = ("clean.csv", "excel-germany.csv", "title-above-header.csv", "pasted-from-sheet.tsv")
    for file in [*[await uploaded(name) for name in names], await uploaded("list.xlsx", saved.getvalue())]:
        assert changes_in(await assistant.preview(TOOL, **file)) == CLEAN
    sparse = changes_in(await assistant.preview(TOOL, **await uploaded("empty-cell.csv")))
    assert [len(each) for each in sparse.values()] == [1, 1]
    for name, said in (("number", "decimal_mark"), ("date", "date_order")):
        assert said in await assistant.refusal(TOOL, **await uploaded(f"ambiguous-{name}.csv"))
    assert "rows 2 and 3" in await assistant.refusal(TOOL, **await uploaded("same-sku-twice.csv"))


async def test_a_call_that_cannot_be_meant_is_refused_whole(assistant, server, demo, db):
    row, sale = {"sku": "PK-100", "price": 1}, {"percent_off": 10, "last_day": day(server)}
    too_long = "sku,price\n" + "".join(f"{number},1\n" for number in range(50_001))
    for said, arguments in {
        "Give one of": {"rows": [row], "csv": "sku,price"},
        "A filter needs": {"filter": {}},
        "last_day is required": {"filter": {}, "sale": {"percent_off": 10}},
        "has passed": {"filter": {}, "sale": sale | {"last_day": day(server, -1)}},
        "No product matches": {"filter": {"query": "nonesuch"}, "sale": sale},
        "No product has the SKU 'PK-1OO'": {"filter": {"skus": ["pk-100", "PK-1OO"]}, "sale": sale},
        "nothing to change": {"filter": {}, "set": {}},
        "Rows 1 and 2": {"rows": [row, row | {"sku": "pk-100"}]},
        "Did you mean 'price'": {"rows": [{"sku": "PK-100", "prize": 1}]},
        "Did you mean 'color'": {"rows": [row | {"attributes": {"colour": "Moss"}}]},
        "field of its own": {"rows": [{"sku": "PK-100", "attributes": {"Special_Price": "1"}}]},
        "more than 50,000 rows": {"csv": too_long},
    }.items():
        assert said in await assistant.refusal(TOOL, **arguments)
    assert await db.fetchval("SELECT count(*) FROM changes") == 0


async def test_a_bad_row_is_rejected_by_name_and_the_others_go_on(assistant, demo):
    good, *skus = stock_demo(demo, *"GABCDEF")
    bad = {
        "not below the price": {"sku": skus[0], "special_price": 10},
        "Give special_price too": {"sku": skus[1], "special_to": "2999-01-01"},
        "would be -1": {"sku": skus[2], "quantity_change": -6},
        "no source 'leipzg'. Did you mean 'leipzig'": {"sku": skus[3], "quantity": 1, "source": "leipzg"},
        "No category": {"sku": skus[4], "add_categories": ["Nowhere"]},
        "price cannot be empty": {"sku": skus[5], "clear": ["price"]},
        "from its children": {"sku": "JK-10", "price": 5},
        "no quantity": {"sku": "KIT-800", "quantity": 5},
        "no option 'Mos'": {"sku": "AC-500", "attributes": {"color": "Mos"}},
        "Give the `source`": {"sku": "PK-100", "quantity": 1},
    }
    preview = await assistant.preview(TOOL, rows=[*bad.values(), {"sku": good, "price": 0}])

    assert list(changes_in(preview)) == [good]
    assert preview["warnings"] == ["The price is 0, so shoppers get it for nothing. (G)"]
    for number, (said, line) in enumerate(zip(bad, preview["rejected_rows"], strict=True), 1):
        assert line.startswith(f"{bad[said]['sku']}: Row {number}: ")
        assert said in line
    assert "No row can be applied" in await assistant.refusal(TOOL, rows=[*bad.values()])
    assert (await assistant.call(TOOL, rows=[{"sku": good, "price": 10}]))["status"] == "unchanged"


@pytest.mark.live
async def test_a_filter_prices_children_once_and_leaves_their_other_fields(assistant, shop, demo):
    *parents, part = (
        ["JK-10", "KIT-800", "SET-900", "AC-500"]
        if demo
        else ["MH01", "24-WG080", "24-WG085_Group", "24-WG085"]
    )
    wanted = {
        "filter": {"skus": [*parents, part]},
        "reprice": {"percent": 10},
        "set": {"status": "disabled"},
    }
    plan_id = (await assistant.preview(TOOL, **wanted))["plan_id"]

    whole = await assistant.call("get_change", change_id=plan_id, first_row=0)

    touched = {sku: set(changes) for sku, changes in changes_in(whole).items()}
    assert len(touched) == len(whole["rows"]) == whole["row_count"]
    assert [touched.pop(sku) for sku in (*parents, part)] == [{"status"}] * 3 + [{"price", "status"}]
    # A variant, a part of the bundle, and a member of the group.
    options = (await shop.get("products/{}", parents[1]))["extension_attributes"]["bundle_product_options"]
    bundled = options[0]["product_links"][0]["sku"]
    variant = (await shop.get("configurable-products/{}/children", parents[0]))[0]["sku"]
    assert {variant, bundled, "AC-510" if demo else "24-WG086"} <= touched.keys()
    assert all(each == {"price"} for each in touched.values())


async def test_rights_and_approval_rules_follow_the_fields(server, assistant, demo):
    [sku] = stock_demo(demo, "A")
    limited = await server.assistant(grants=["read", "write:products"])
    for area, given in {
        "prices": {"cost": 1},
        "stock": {"quantity": 1},
        "categories": {"categories": []},
    }.items():
        assert f"write:{area}" in await limited.refusal(TOOL, rows=[{"sku": sku, **given}])
    assert "write:prices" in await limited.refusal(TOOL, csv=f"sku,sale price\n{sku},1")
    await limited.preview(TOOL, rows=[{"sku": sku, "status": "disabled"}])

    server.configure(default_approvals=["price_cut", "script"])
    for given, reasons in (
        ({"price": 5}, None),
        ({"price": "4.99"}, ["a price cut of over 50%"]),
        ({"price": 100, "special_price": 4}, ["a price cut of over 50%"]),
        ({"attributes": {"description": "<script>x()</script>"}}, ["a script in content"]),
    ):
        assert (await assistant.preview(TOOL, rows=[{"sku": sku, **given}])).get("needs_approval") == reasons


async def test_a_websites_own_prices_are_set_and_inherit_again(assistant, server, demo, keeper):
    [sku] = stock_demo(demo, "A")
    for code in ("price", "special_price", "cost"):
        demo.shop.attributes[code]["scope"] = "website"
    row = {"sku": sku, "price": 12, "special_price": 11, "special_to": day(server, 3), "cost": 4}

    outcome = await applied(assistant, rows=[row], store="de")

    assert changes_in(outcome)[sku]["price"] == ("10.00 (as in all views)", "12.00")
    assert [held(demo, sku, "special_price", view) for view in (0, 1, 2, 3)] == [
        None,
        None,
        *["11.000000"] * 2,
    ]
    assert (
        "price of its own" in (await assistant.preview(TOOL, rows=[{"sku": sku, "price": 9}]))["warnings"][0]
    )
    await undone(assistant, outcome)
    codes = ("price", "special_price", "special_to_date", "cost")
    assert {held(demo, sku, code, view) for code in codes for view in (2, 3)} == {None}


async def test_several_sources_in_one_list_and_a_new_one_undone(assistant, demo, keeper):
    [sku] = stock_demo(demo, "A")
    outcome = await applied(assistant, csv="sku,source,qty\nA,default,6\nA,leipzig,2")
    assert {code: each["quantity"] for code, each in demo.shop.source_items["a"].items()} == {
        "default": 6,
        "leipzig": 2,
    }
    assert changes_in(outcome)[sku]["quantity at leipzig"] == (None, 2)
    await undone(assistant, outcome)
    assert {code: each["quantity"] for code, each in demo.shop.source_items["a"].items()} == {"default": 5}


@pytest.mark.parametrize("demo_options", [{"orders": 0, "multi_source": False}])
async def test_without_multi_source_stock_running_out_is_undone_too(assistant, shop, demo, keeper):
    [sku] = stock_demo(demo, "A")
    outcome = await applied(assistant, rows=[{"sku": sku, "quantity": 0}])
    assert changes_in(outcome)[sku] == {"quantity": (5, 0), "in_stock": (True, False)}
    await undone(assistant, outcome)
    item = await shop.get("stockItems/{}", sku)
    assert (item["qty"], item["is_in_stock"]) == (5, True)


def wanted(now, **wish):
    return pricing.wanted_prices(Wish(sku="A", **wish), dict.fromkeys(fields.PRICES) | now, TODAY)


@pytest.mark.parametrize(
    ("price", "how", "special"),
    [
        ("34.00", {"percent_off": 15}, "28.90"),
        ("34.00", {"percent_off": 15, "ending": ".99"}, "27.99"),
        ("19.99", {"amount_off": 5, "ending": ".99"}, "14.99"),
        ("19.99", {"percent_off": 33, "ending": 0}, "13.00"),
        ("0.15", {"percent_off": 10}, "0.14"),
    ],
)
def test_a_sale_rounds_down_to_its_ending(price, how, special):
    values, _ = wanted({"price": price}, sale=Sale(last_day="2027-03-07", **how))
    assert values == {"special_price": special, "special_from": "2027-03-01", "special_to": "2027-03-07"}


def test_a_repricing_rounds_to_the_nearest_ending_and_never_to_nothing():
    assert wanted({"price": "28.00"}, reprice=Reprice(percent=3, ending=".99"))[0] == {"price": "28.99"}
    with pytest.raises(ToolError, match=r"would be -2\.00"):
        wanted({"price": "3.00"}, reprice=Reprice(amount=-5))


def test_earlier_special_prices_are_respected():
    sale, running = Sale(percent_off=10, last_day="2027-03-07"), {"price": "20.00", "special_price": "15.00"}
    with pytest.raises(ToolError, match="lower than the sale's"):
        wanted(running, sale=sale)
    assert "replaces a special price" in wanted(running | {"special_price": "19.00"}, sale=sale)[1][0]
    over = running | {"special_to": "2027-02-28"}
    assert wanted(over, sale=sale)[1] == []
    values, notes = wanted(over, prices={"special_price": "16.00"})
    assert (values["special_to"], "no last day" in notes[1]) == (None, True)


def test_a_cut_counts_from_the_base_price():
    before = {"price": "20.00", "special_price": "9.00", "special_to": "2020-01-01"}
    assert pricing.moves(BatchRow("A", before, {"special_to": "2999-01-01"})) == [Decimal(-55)]


def test_a_difference_counts_from_now_and_keeps_the_flag_true_to_it():
    undo = BatchRow("A", {"quantity": 10, "in_stock": True}, {"quantity": 0, "in_stock": False})
    assert stocking.recounted(undo, {"quantity": 10, "in_stock": True}) == {"quantity": 0, "in_stock": False}
    assert stocking.recounted(undo, {"quantity": 25, "in_stock": True}) == {"quantity": 15}
    with pytest.raises(ToolError, match="too few to take 10 off"):
        stocking.recounted(undo, {"quantity": 2, "in_stock": True})


def test_an_ending_never_turns_a_repricing_round():
    for price, percent, new in (("10.20", 2, "10.99"), ("10.60", -1, "9.99"), ("19.99", 1, "19.99")):
        assert wanted({"price": price}, reprice=Reprice(percent=percent, ending=".99"))[0] == {"price": new}


def test_a_view_reckons_with_the_special_price_that_it_inherits():
    def inheriting(**defaults):
        return {fields.inherited(name): each for name, each in ({"price": "20.00"} | defaults).items()}

    sale, special = Sale(percent_off=10, last_day="2027-03-07"), {"special_price": "16.00"}
    with pytest.raises(ToolError, match="lower than the sale's"):
        wanted(inheriting(special_price="15.00"), sale=sale)
    assert "replaces a special price" in wanted(inheriting(special_price="19.00"), sale=sale)[1][0]
    over = inheriting(special_price="15.00", special_to="2027-02-28")
    with pytest.raises(ToolError, match="Give special_to"):
        wanted(over, prices=special)
    assert wanted(over, prices=special | {"special_to": "2027-03-07"})[1] == []


async def test_the_preview_says_what_shoppers_will_not_expect(assistant, server, shop, demo):
    [sku] = stock_demo(demo, "A")
    await set_quantity(shop, sku, 5, in_stock=False)
    free = {"sku": sku, "special_price": 0, "special_to": day(server, 3)}
    for tool, arguments, said in (
        (TOOL, {"rows": [free]}, "for nothing"),
        ("update_product", free, "for nothing"),
        (TOOL, {"rows": [{"sku": sku, "quantity": 9}]}, "stays marked out of stock"),
    ):
        assert said in (await assistant.preview(tool, **arguments))["warnings"][0]


async def test_no_tool_takes_a_quantity_that_magento_would_cut_down(assistant, demo):
    stock_demo(demo, "A")
    new = {"sku": "N-1", "name": "New", "price": 5}
    variants = new | {"attribute_set": "Clothing", "options": {"size": ["S"]}}
    for tool, arguments in (
        (TOOL, {"csv": "sku,qty\nA,123456789012"}),
        (TOOL, {"rows": [{"sku": "A", "quantity_change": 99_999_999}]}),
        ("create_product", new | {"quantity": 10**8}),
        ("create_product_variants", variants | {"exceptions": [{"where": {"size": "S"}, "quantity": 10**8}]}),
    ):
        assert "99999999" in (await assistant.refusal(tool, **arguments)).replace(",", "")


async def test_no_tool_switches_a_bundle_between_a_fixed_and_a_dynamic_price(assistant):
    edit = {"sku": "KIT-800", "attributes": {"price_type": "Fixed"}}
    for tool, arguments in (("update_product", edit), (TOOL, {"rows": [edit]})):
        assert "when it is created" in await assistant.refusal(tool, **arguments)


async def test_nothing_that_is_asked_is_dropped_without_a_word(assistant):
    row = {"sku": "TL-430", "status": "enabled"}
    for said, arguments in (
        ("given twice", {"csv": "sku,qty,source\nTL-430,1,default\nTL-430,2,Default Source"}),
        ("given twice", {"rows": [row | {"attributes": {"status": "disabled"}}]}),
        ("given twice", {"rows": [row | {"attributes": {"Status": "disabled"}}]}),
        ("no quantity", {"filter": {"skus": ["KIT-800"]}, "set": {"quantity": 5}}),
    ):
        assert said in await assistant.refusal(TOOL, **arguments)
