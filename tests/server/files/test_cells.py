from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server.files import cells, formulas
from server.files.cells import Ambiguous, BadCell, Notation


@pytest.mark.parametrize(
    ("amount", "spellings"),
    [
        ("1234.5", ["1234.50", "1234,5", "1,234.50", "1.234,50", "1\u202f234,50", "1’234.50", "1234.500"]),
        ("19.9", ["$19.90", "$ 19.90", "19,90\xa0$", "US$19.90", "USD 19.90", "19.90 usd"]),
        ("1234567", ["1,234,567", "1.234.567", "1 234 567", "12,34,567.00", "1234567,-"]),
        ("0.125", ["0.125", "0,125", ".125", "０．１２５"]),
        ("0", ["0", "0,00", "-0.00"]),
    ],
)
def test_money_as_people_write_it(amount, spellings):
    assert {Notation(currency="USD").money(each) for each in spellings} == {Decimal(amount)}


def test_a_currency_sign_may_end_in_a_full_stop():
    francs = Notation(currency="CHF")
    assert {francs.money(each) for each in ("Fr. 12.–", "Fr.12", "12 Fr.", "CHF 12.00")} == {12}
    assert Notation(currency="USD").money("$.50") == Decimal("0.5")


@pytest.mark.parametrize(
    ("reason", "spellings"),
    [
        (
            "is not a number",
            ["ask", "1,2,3", "12,34.5", "1e3", "NaN", "10-12", "(5.00)", "5-", "-", "9" * 99],
        ),
        ("is not an amount in USD", ["19,90 €", "EUR 5", "C$5", "15%", "5k", "from 5"]),
        ("is below zero", ["-5", "-$5", "$-5", "−5"]),
        ("could be an increase", ["+5", "$+5", "+19.9"]),
        ("is too large", ["4006381333931"]),
        ("has more than 6 decimals", ["3.3333333"]),
    ],
)
def test_what_is_no_amount(reason, spellings):
    for each in spellings:
        with pytest.raises(BadCell, match=reason):
            Notation(currency="USD").money(each)


def test_a_stated_notation_settles_a_doubt_and_refuses_the_other_way():
    for written in ("1.234", "1,234", "999.000"):
        with pytest.raises(Ambiguous):
            Notation().quantity(written)
    german = Notation(",", "dmy")
    assert (german.quantity("1.234"), german.quantity("-1,234")) == (1234, Decimal("-1.234"))
    assert (german.day("03/04/2027"), Notation(".", "mdy").day("03/04/2027").month) == (date(2027, 4, 3), 3)
    with pytest.raises(BadCell, match="with ',' as its decimal mark"):
        german.quantity("19.90")
    with pytest.raises(BadCell, match="in the order dmy"):
        german.day("3/31/2027")


def test_days_as_people_write_them():
    spellings = """2027-03-31|2027/3/31|20270331|2027-03-31 00:00:00|2027-03-31T23:59:59|31.03.2027|
        31/03/27|3/31/2027|3/31/2027 12:00:00 AM|31-Mar-27|March 31, 2027|Mar. 31st 2027|31. März 2027|
        31. 3. 2027|Wednesday, March 31, 2027|31 mars 2027"""
    assert {Notation().day(each) for each in spellings.split("|")} == {date(2027, 3, 31)}
    assert Notation().day("4/4/2027") == date(2027, 4, 4)
    for each in ("2027-02-30", "31/31/2027", "46477", "March 2027", "2027-03-31 14:00", "1 jui 2027", "soon"):
        with pytest.raises(BadCell, match="is not a calendar day"):
            Notation().day(each)


def test_flags_and_lists():
    assert [cells.flag(each) for each in ("Yes", "TRUE", "1", "no", "FALSCH")] == [True] * 3 + [False] * 2
    assert cells.listed("Bags, Men/Tops;Sale") == ["Bags", "Men/Tops", "Sale"]
    assert cells.listed("Hats, Caps | Sale") == ["Hats, Caps", "Sale"]
    assert cells.listed("Hats, Caps", known={"hats, caps"}) == ["Hats, Caps"]


@given(st.text("0123456789.,-+/' $€aF:٣²", max_size=12))
def test_a_cell_is_read_or_refused(written):
    for read, kind in ((Notation().money, Decimal), (Notation().day, date)):
        try:
            value = read(written)
        except BadCell:
            continue
        assert isinstance(value, kind)


@given(st.text("=+-@;' \t\r\"a1", max_size=8))
def test_a_guarded_cell_is_no_formula_and_reads_back(text):
    guarded = formulas.guarded(text)
    assert formulas.unguarded(guarded) == text
    if not text.removeprefix("-").isdecimal():
        assert not [part for part in guarded.split(";") if part.lstrip(' \t\r"').startswith(tuple("=+-@"))]
