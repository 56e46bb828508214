import io
import subprocess
import sys
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from server.errors import ToolError
from server.files.options import SheetOptions
from server.files.product_lists import ListedProduct, read_product_list
from server.magento.model import Attribute, Category, StoreModel
from tests.support.shared import shared_file

ATTRIBUTES = [
    ("name", "Product Name", "text"),
    ("eco_collection", "Eco Collection", "boolean"),
    ("weight", "Weight", "weight"),
    ("material", "Material", "multiselect"),
    ("news_to_date", "New Until", "date"),
    ("size", "Size", "select"),
    ("shoe_width", "Width", "select"),
    ("belt_width", "Width", "text"),
    ("special_to_date", "Sale Ends", "date"),
]
MODEL = StoreModel(
    attributes={
        code: Attribute(id=n, code=code, label=label, input=kind, options={})
        for n, (code, label, kind) in enumerate(ATTRIBUTES)
    },
    categories={3: Category(id=3, parent_id=2, name="Hats, Caps")},
)
CLEAN = [("BAG-01", Decimal("1234.5"), 12), ("00742", Decimal("19.9"), 0), ("TEE/É 1", 7, 3)]
SHEET_XML = "xl/worksheets/sheet1.xml"


def read(content, **options):
    return read_product_list(content, "list", MODEL, SheetOptions(**options), "USD")


def basics(content, **options):
    found = read(content, **options)
    assert not found.rejected
    return [(each.sku, each.price, each.quantity) for each in found.rows]


def refusal(content, **options):
    with pytest.raises(ToolError) as error:
        read(content, **options)
    return str(error.value)


def shared(name):
    return shared_file(f"inputs/{name}").read_bytes()


def workbook(**sheets):
    """A cell is a value, or a value and its number format."""
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for down, row in enumerate(rows, 1):
            for across, cell in enumerate(row, 1):
                value, shown_as = cell if isinstance(cell, tuple) else (cell, None)
                made = sheet.cell(down, across, value)
                made.number_format = shown_as or made.number_format
    book.save(out)
    return out.getvalue()


def edited(part, edit):
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(list=[["sku", "price"], ["A", 1]]))) as old,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == part else old.read(name))
    return out.getvalue()


def with_rows(xml):
    return edited(SHEET_XML, lambda old: old.replace(b"</sheetData>", xml + b"</sheetData>"))


def test_the_shared_lists_give_their_stated_results():
    for name in ("clean.csv", "excel-germany.csv", "title-above-header.csv", "pasted-from-sheet.tsv"):
        assert basics(shared(name)) == CLEAN, name
    assert basics(shared("empty-cell.csv")) == [("BAG-01", None, 12), ("00742", Decimal("19.9"), None)]
    assert "rows 2 and 3" in refusal(shared("same-sku-twice.csv"))
    number, day = shared("ambiguous-number.csv"), shared("ambiguous-date.csv")
    assert all(words in refusal(number) for words in ("row 2, column 'price'", "--decimal-mark"))
    assert all(words in refusal(day) for words in ("row 2, column 'special_to_date'", "--date-order"))
    assert basics(number, decimal_mark=",") == [("BAG-01", 1234, None)]
    assert read(day, date_order="mdy").rows[0].special_to == date(2027, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nSKU;Price (USD);Stock\r\n007;2,50;1\r\nB;3;2",
        'sku, price, qty\r007, "2.50", 1\rSKU, Price, Qty\rB, 3, 2\r',
        "\ufeffsku|price in $|qty|\n007|2.5|1|\n||\nB|3|2|\n",
        '"Prices" for May; by SKU\nSKU\n\n,sku,price,qty\n,007,2.5,1\n,B,3,2\n',
    ],
)
def test_layouts(text):
    assert basics(text) == basics(text.encode()) == [("007", Decimal("2.5"), 1), ("B", 3, 2)]


def test_every_field_and_attributes_by_code_or_label():
    [row] = read(
        "Article;Sale price;special_from_date;Sale ends;Net;Source;Status;Category;Product name;"
        "ECO collection;weight;Material;New until;size;Notes\n"
        'A;9,5;1.3.27;31.3.27;$4;eu;2;Hats, Caps;"12"" pan\r\nred";yes;0,5;Wool, Silk;2027-05-01;08;new',
        columns={"article": "sku", "Net": "cost", "Notes": "ignore"},
    ).rows
    assert row == ListedProduct(
        row=2,
        sku="A",
        special_price=Decimal("9.5"),
        special_from=date(2027, 3, 1),
        special_to=date(2027, 3, 31),
        cost=4,
        source="eu",
        status="disabled",
        categories=["Hats, Caps"],
        attributes={
            "name": '12" pan\nred',
            "eco_collection": True,
            "weight": Decimal("0.5"),
            "material": ["Wool", "Silk"],
            "news_to_date": date(2027, 5, 1),
            "size": "08",
        },
    )


def test_other_cells_settle_a_doubt_only_if_they_agree():
    found = read("sku;price\nA;1.234\nB;2,50")
    assert [(each.row, each.price) for each in found.rows] == [(2, 1234), (3, Decimal("2.5"))]
    assert "Row 2, column 'price': '1.234'" in found.notes[0]
    assert "row 2, column 'price'" in refusal("sku;price\nA;1.234\nB;2,50\nC;2.50")
    assert "row 2, column 'price'" in refusal(workbook(list=[["sku", "price"], ["A", "1.234"], ["B", 2.5]]))


def test_a_bad_value_rejects_only_its_row():
    found = read(
        "sku,price,special_from,special_to,name,currency\nA,ask\nB,€5\n,5\nC,1,,,,,2\nD,,2027-02-02,2027-01-01\n"
        "E,,,,#N/A\nF,5,,,,EUR\nG,5,,,,USD"
    )
    assert [each.sku for each in found.rows] == ["G"]
    assert found.rejected == [
        (2, "A", "column 'price': 'ask' is not a number"),
        (3, "B", "column 'price': '€5' is not an amount in USD"),
        (4, "", "it has no SKU"),
        (5, "C", "it has more cells than the header; a value with a comma in it needs quotes"),
        (6, "D", "its special price ends before it begins"),
        (7, "E", "column 'name': '#N/A' is a formula's error"),
        (8, "F", "column 'currency': 'EUR' is not the store's currency, USD"),
    ]
    assert read("sku,,price\nA,x,1").notes == ["Column 2 has no heading, so it was left out."]


def test_a_sku_repeats_only_for_another_source():
    header = "sku,source,qty,price\nA,eu,1,5\n"
    assert len(read(f"{header}a,us,2,5\nA,asia,3,").rows) == 3
    for second in ("a,EU,2,5", "a,us,2,6", "a,,2,5"):
        assert "rows 2 and 3" in refusal(header + second), second
    assert "rows 2 and 3" in refusal("sku,qty\nA,many\nA,1")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("sku,prize\nA,1", "Did you mean 'price'"),
        ("sku,width\nA,1", "could be shoe_width or belt_width"),
        ("sku,qty,Stock\nA,1,2", "both give quantity"),
        ("sku,Price (€)\nA,1", "is not in USD"),
        ("sku,Special price %\nA,15", "no field or attribute is called 'Special price %'"),
        ("A,1\nB,2", "has no header"),
        ("", "has no header"),
        ("sku,price\n\n", "has no rows"),
        ('sku,name\nA,x\nB,"open\nC,y\n', "row 3: a quoted cell does not end"),
        ("sku,name\nÉ,1".encode("cp1252"), "--encoding"),
        ("sku,name\nA,1".encode("utf-16-le"), "--encoding"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (b"PK\x03\x04 and no more", "is damaged"),
    ],
)
def test_refusals(content, words):
    assert words in refusal(content)


def test_a_stated_encoding():
    for encoding in ("cp1252", "utf-16", "utf-8"):
        assert basics("sku\tqty\nÉ\t1".encode(encoding), encoding=encoding) == [("É", None, 1)]
    assert "There is no encoding 'klingon'" in refusal(b"sku,qty", encoding="klingon")


def test_a_workbook_gives_what_its_cells_show():
    rows = [
        ["Price list"],
        [],
        [None, "SKU", "Price", "Qty", "Sale ends", "Enabled"],
        [None, "BAG-01", (1234.5, '"$"#,##0.00'), 12.0, datetime(2027, 3, 4), True],  # noqa: DTZ001
        [None, (742, "00000"), (19.900000000000002, "[$$-409]0.00"), 0],
        [None, " TEE/É 1 ", "7,00", (3, "_(* #,##0_)")],
    ]
    content = workbook(notes=[["Call us"]], hidden=[["sku", "qty"]], list=rows)
    first = read(content).rows[0]
    assert (basics(content), first.row, first.special_to, first.status) == (
        CLEAN,
        4,
        date(2027, 3, 4),
        "enabled",
    )

    odd = [["A", (0.15, "0%")], ["B", (5, "#,##0.00\\ [$€-407]")], ["C", "#REF!"], ["D", "=1+1"], [12, 1.234]]
    found = read(workbook(list=[["sku", "price"], *odd]))
    assert [(each.sku, each.price) for each in found.rows] == [("12", Decimal("1.234"))]
    assert [each.reason.removeprefix("column 'price': ") for each in found.rejected] == [
        "'15 %' is not an amount in USD",
        "'5 €' is not an amount in USD",
        "'#REF!' is a formula's error",
        "'=…' is a formula with no result yet; open the file in a spreadsheet and save it",
    ]


def test_one_of_several_lists_must_be_named():
    content = workbook(May=[["sku", "qty"], ["A", 1]], June=[["sku", "qty"], ["A", 2]])
    assert "Give `sheet` (--sheet). There are: May, June." in refusal(content)
    assert basics(content, sheet="june") == [("A", None, 2)]
    assert "Did you mean 'June'" in refusal(content, sheet="Juni")


def test_rows_beyond_a_workbooks_stated_size_are_read():
    row = b'<row r="9"><c r="A9"><v>7</v></c><c r="B9"><f>1+1</f><v>2</v></c></row>'
    assert basics(with_rows(row)) == [("A", 1, None), ("7", 2, None)]


def test_limits(monkeypatch):
    rows = "sku,qty\n" + "".join(f"S{n},1\n" for n in range(50_000))
    assert len(read(rows).rows) == 50_000
    assert "more than 50,000 rows" in refusal(f"{rows}last,1")
    assert "more than 2,000,000 cells" in refusal(with_rows(b'<row><c r="XFD3"/></row>' * 200))
    assert "is damaged" in refusal(with_rows(b"<row>"))

    monkeypatch.delattr(openpyxl, "load_workbook")  # these are refused before any parsing
    assert "more than 50,000 rows" in refusal(with_rows(b"<row><c><v>1</v></c></row>" * 60_000))
    assert "too large once unpacked" in refusal(with_rows(b" " * 70_000_000))
    assert "too large once unpacked" in refusal(edited("xl/styles.xml", lambda old: old + b"<a/>" * 300_000))


def test_no_worker_carries_the_workbook_library():
    code = "import sys, server.app as app, server.files.product_lists; app.catalogue(); print(*sys.modules)"
    assert "openpyxl" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
