import csv
import io

import pytest

from server.access.caller import local_caller
from server.errors import ToolError
from server.files import searches, storage
from server.files.exports import Table
from server.files.options import SheetOptions
from server.files.product_lists import read_product_list
from server.magento.model import Attribute, StoreModel
from server.tools.kit.results import Money, Result, shown
from server.tools.products.columns import ProductRow


async def saved(db, assistant, tool, **arguments):
    result = await assistant.call(tool, save_as_csv=True, **arguments)
    file = await storage.find(db, [assistant.admin_id], result["file"]["file_id"])
    rows = list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"), newline="")))
    assert (result["items"], result["file"]["rows"]) == ([], len(rows))
    return result, rows, file


def as_text(items):
    return [{name: str(value) for name, value in each.items()} for each in items]


def filled(rows):
    return [{name: value for name, value in each.items() if value} for each in rows]


@pytest.mark.live
async def test_a_file_holds_what_its_caller_would_see(server, db, assistant):
    masked = await server.assistant(["read"], admin_id=assistant.admin_id)
    caller = await local_caller(db, await db.fetchval("SELECT name FROM admins"), ["read"])
    for tool in ("search_orders", "search_customers"):
        result, rows, _ = await saved(db, assistant, tool, sort="oldest")
        assert filled(rows[:20]) == as_text((await assistant.call(tool, sort="oldest"))["items"])
        assert len(rows) == result["total_count"]
        with pytest.raises(ToolError, match="has no file"):
            await storage.open_for(db, caller, result["file"]["file_id"])

        _, rows, file = await saved(db, masked, tool, sort="oldest")
        assert filled(rows[:20]) == as_text((await masked.call(tool, sort="oldest"))["items"])
        assert b"@" not in file.content


async def test_a_long_search_goes_on_in_further_files_and_is_audited(server, db, assistant, monkeypatch):
    server.configure(audit_reads="personal_data")
    monkeypatch.setattr(searches, "LARGEST_PAGE", 2)
    monkeypatch.setattr(searches, "MOST_ROWS", 4)
    first, one, _ = await saved(db, assistant, "search_orders")
    audited = [
        each
        for row in await db.fetch("SELECT detail FROM audit_log WHERE event = 'read'")
        for each in row[0]["records"]
    ]
    assert audited == [*(f"order {each['order']}" for each in one), f"file_id {first['file']['file_id']}"]
    second, two, _ = await saved(db, assistant, "search_orders", cursor=first["next_cursor"])

    assert "next_cursor" in first["file"]["note"]
    assert second["file"]["name"].endswith("-from-row-5.csv")
    assert filled(one + two) == as_text((await assistant.call("search_orders", page_size=8))["items"])
    assert await assistant.call("search_orders", coupon="none", save_as_csv=True) == {
        "items": [],
        "total_count": 0,
    }


@pytest.mark.live
async def test_a_saved_product_search_imports_as_no_change(server, store, db, assistant):
    columns = [*(ProductRow.model_fields.keys() - {"attributes"}), "color", "description", "url_key"]
    # In the sample data, the last two have stray spaces in a name and a description.
    skus = ["PK-100", "A/B 1", "KT-300"] if store.demo else ["24-MB01", "24-WB05", "24-UG03", "24-WG084"]
    result, _, file = await saved(db, assistant, "search_products", skus=skus, columns=columns)
    found = read_product_list(file.content, file.name, server.runtime.model, SheetOptions())
    assert (found.rejected, len(found.rows)) == ([], result["total_count"])
    assert "left out: type, in_stock, websites, attribute_set" in found.notes[0]

    outcome = await assistant.call("bulk_update_products", file_id=result["file"]["file_id"])
    assert outcome["status"] == "unchanged", outcome


class Item(Result):
    sku: str
    price: Money
    attributes: dict[str, str | bool | list[str]]


def test_cells_stay_text_and_read_back_the_same():
    values = {"name": '=1+1;@x, "y"', "eco": False, "material": ["Wool, boiled", "Silk"]}
    item, table = Item(sku="-007", price="1.234", attributes=values), Table()
    table.add(item, shown(item, None))
    table.add(item, shown(item, None))
    assert table.csv().decode("utf-8-sig").splitlines() == [
        '"sku","price","name","eco","material"',
        '"\'-007","1.2340","\'=1+1;\'@x, ""y""","no","Wool, boiled | Silk"',
    ]
    inputs = {"name": "text", "eco": "boolean", "material": "multiselect"}
    attributes = {
        code: Attribute(id=1, code=code, label="", input=kind, options={}) for code, kind in inputs.items()
    }
    [row] = read_product_list(table.csv(), "saved", StoreModel(attributes=attributes), SheetOptions()).rows
    assert (row.sku, row.price, row.attributes) == (item.sku, item.price, values)
