"""A merchandiser's jobs and their undo, through MCP, with the storefront confirming each."""

import pytest

from tests.server.tools.bulk.scene import (
    TOOL,
    applied,
    changes_in,
    day,
    finished,
    quantity_of,
    set_price,
    set_quantity,
    shopper_pays,
    undone,
)

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("keeper")]


async def test_a_weekend_sale_on_a_category_and_its_undo(assistant, server, shop, merchandise, shelves):
    bags, outside = await shelves.category(), await merchandise.product(price=50)
    old_offer = {"special_price": "30", "special_from_date": "2020-01-01", "special_to_date": "2020-02-01"}
    plain, offered = await merchandise.product(price=34), await merchandise.product(price=60, **old_offer)
    parent, children = await merchandise.family("S", "M")
    for sku in (plain, parent):
        await shelves.assign(sku, bags)
    await shelves.assign(offered, await shelves.category(bags))
    everything = [plain, offered, parent, *children, outside]
    before = [await merchandise.read(sku) for sku in everything]

    sale = {"percent_off": 15, "ending": ".99", "last_day": day(server, 2)}
    preview = await assistant.preview(TOOL, filter={"category": str(bags)}, sale=sale)

    assert preview["summary"].startswith(f"15% off until {day(server, 2)}, ending in .99: ")
    specials = {sku: row["special_price"][1] for sku, row in changes_in(preview).items()}
    assert specials == {plain: "27.99", offered: "50.99", **dict.fromkeys(children, "33.99")}
    assert preview["batch"]["largest_moves"][0]["row"] == plain
    assert any("children are priced" in each for each in preview["effects"])
    assert any(children[0] in each and "child" in each for each in preview["warnings"])

    outcome = await finished(assistant, preview)

    assert (outcome["status"], outcome["progress"]) == ("applied", {"applied": 4})
    assert outcome["warnings"] == preview["warnings"]
    shown = (plain, offered, children[0], outside)
    assert [await shopper_pays(shop, sku) for sku in shown] == [27.99, 50.99, 33.99, 50]
    assert (await merchandise.held(plain))["special_to_date"] == f"{day(server, 2)} 00:00:00"

    await undone(assistant, outcome)

    assert [await shopper_pays(shop, sku) for sku in shown] == [34, 60, 40, 50]
    assert [await merchandise.read(sku) for sku in everything] == before


async def test_a_suppliers_price_list_and_its_undo(assistant, shop, merchandise):
    dearer, sold_out, edited, same = [await merchandise.product(price=20) for _ in range(4)]
    await set_quantity(shop, sold_out, 0, in_stock=False)
    text = (
        f"Spring prices\nSKU;Price;Cost;Qty\n{dearer.upper()};1.234,50;600;12\n{sold_out};19,90;;3\n"
        f"{edited};21,00;;\n{same};20,00;;5\n{merchandise.sku()};5,00;;1\n"
    )

    preview = await assistant.preview(TOOL, csv=text)
    outcome = await finished(assistant, preview)

    assert changes_in(preview) == {
        dearer: {"price": ("20.00", "1234.50"), "cost": (None, "600.00"), "quantity": (5, 12)},
        sold_out: {"price": ("20.00", "19.90"), "quantity": (0, 3), "in_stock": (False, True)},
        edited: {"price": ("20.00", "21.00")},
    }
    assert preview["batch"]["already_as_asked"] == 1
    assert preview["rejected_rows"][0].endswith("Row 7: No product has this SKU.")
    assert (outcome["status"], outcome["warnings"]) == ("applied", [])
    assert [await shopper_pays(shop, sku) for sku in (dearer, sold_out, edited)] == [1234.5, 19.9, 21]

    await set_quantity(shop, dearer, 10)  # two were shipped
    await set_price(shop, edited, 22)
    undo = await undone(assistant, outcome)

    assert undo["rejected_rows"] == [f"{edited}: price is now 22.00, not 21.00."]
    assert [await shopper_pays(shop, sku) for sku in (dearer, sold_out)] == [20, None]
    assert [await quantity_of(shop, sku) for sku in (dearer, sold_out)] == [3, 0]
    assert "cost" not in await merchandise.held(dearer)
    assert (await merchandise.held(edited))["price"] == "22"


async def test_attributes_status_and_categories_change_and_nothing_else(assistant, merchandise, shelves):
    old, new = await shelves.category(), await shelves.category()
    sku = await merchandise.product(special_price="30", meta_title="Old title")
    await shelves.assign(sku, old, position=7)
    before = await merchandise.read(sku)
    row = {"sku": sku, "status": "disabled", "attributes": {"size": "M"}, "clear": ["meta_title"]}

    outcome = await applied(assistant, rows=[row | {"categories": [str(new)], "price": 45, "quantity": 0}])

    after = await merchandise.read(sku)
    now, was = after["custom_attributes"], before["custom_attributes"]
    moved = {code for code in {*now, *was} if now.get(code) != was.get(code)}
    assert moved == {"status", "size", "meta_title", "price", "category_ids"}
    assert (now["status"], now["size"]) == ("2", await merchandise.option("size", "M"))
    assert now["category_ids"] == [str(new)]
    assert changes_in(outcome)[sku]["size"] == (None, "M")

    await undone(assistant, outcome)

    again = await merchandise.read(sku)
    for record in (again, before):
        for moves_by_itself in ("low_stock_date", "stock_status_changed_auto"):
            record["extension_attributes"]["stock_item"].pop(moves_by_itself, None)
    assert again == before


async def test_the_undo_of_an_override_restores_inheritance(assistant, merchandise):
    sku = await merchandise.product(meta_title="Everywhere")
    rows = [{"sku": sku, "attributes": {"meta_title": "Here"}}]
    assert "same on all websites" in await assistant.refusal(
        TOOL, rows=[{"sku": sku, "price": 1}], store="default"
    )

    outcome = await applied(assistant, rows=rows, store="default")

    assert changes_in(outcome) == {sku: {"meta_title": ("Everywhere (as in all views)", "Here")}}
    assert [(await merchandise.held(sku, each))["meta_title"] for each in ("all", "default")] == [
        "Everywhere",
        "Here",
    ]
    await undone(assistant, outcome)
    await merchandise.save(sku, custom_attributes=[{"attribute_code": "meta_title", "value": "Later"}])
    assert (await merchandise.held(sku, "default"))["meta_title"] == "Later"
