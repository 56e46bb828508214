from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from pydantic import TypeAdapter

from server import app
from server.errors import ToolError
from server.magento.criteria import Criteria, Filter
from server.tools.kit.args import (
    PLAIN,
    Amount,
    Args,
    LocalTime,
    PersonalSearch,
    Sku,
    _in_an_undo,
    check_text,
    matching,
    parse_args,
    where_between,
    where_named,
)

CHICAGO = ZoneInfo("America/Chicago")


class Line(Args):
    quantity: int


class Sample(Args):
    sku: Sku
    price: Amount | None = None
    since: LocalTime | None = None
    who: PersonalSearch | None = None
    lines: list[Line] | None = None


def parse(sees_people=True, **given):
    return parse_args(Sample, {"sku": "A"} | given, sees_people=sees_people)


def test_numbers_and_stray_spaces_are_accepted():
    assert (parse(sku=1234).sku, parse(sku=" A ").sku) == ("1234", "A")
    assert parse(price=19.99).price == parse(price="19.99").price == Decimal("19.99")


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        ({"prise": 1}, "Unknown argument prise. Did you mean 'price'?"),
        ({"lines": [{"quantity": 1, "x": 2}]}, "Unknown argument lines.0.x. There are: quantity."),
        ({"lines": [{}]}, "The argument lines.0.quantity is required."),
        ({"sku": " "}, "sku: string should have at least 1 character."),
        ({"sku": "x" * 65}, "sku: string should have at most 64 characters."),
        ({"sku": ["A"]}, "sku: input should be a valid string."),
        ({"price": -1}, "price: input should be greater than or equal to 0."),
        ({"price": "NaN"}, "price: input should be a finite number."),
        ({"price": "1,50"}, "price: input should be a valid decimal."),
        ({"price": "0.00001"}, "price: decimal input should have no more than 4 decimal places."),
    ],
)
def test_a_wrong_argument_is_named(given, sentence):
    with pytest.raises(ToolError) as refusal:
        parse(**given)
    assert str(refusal.value) == sentence


@pytest.mark.parametrize("text", ["yesterday", "31.03.2026", "2026-02-30", "20260331", "9999-12-31"])
def test_a_wrong_date_is_shown_the_form(text):
    with pytest.raises(ToolError, match="since: give a date such as 2026-03-31"):
        parse(since=text)


def test_many_problems_give_a_short_answer():
    with pytest.raises(ToolError, match=r"And 95 more\.$") as refusal:
        parse(**{f"{number}{'x' * 1000}": 1 for number in range(100)})
    assert len(str(refusal.value)) < 1000


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"lines": [{"note": "a\0b"}]}, "NUL"),
        ({"lines": [{"note": "for [name:0123456789]"}]}, "is a pseudonym"),
        ({"attributes": {"[email:0123456789]": 1}}, "is a pseudonym"),
    ],
)
def test_some_text_is_refused_at_any_depth(given, words):
    with pytest.raises(ToolError, match=words):
        check_text(given)


def test_a_personal_search_is_partial_only_with_the_grant():
    assert matching("email", parse(who="al%").who) == Filter("email", r"%al\%%", "like")
    assert matching("email", parse(False, who="al%").who) == Filter("email", "al%", "eq")


def test_an_exact_name_may_spread_its_words_over_the_fields():
    groups = where_named(Criteria(), parse(False, who="Jo van Berg").who, "last").groups
    assert [group[0].value for group in groups] == [
        "Jo,Jo van,Jo van Berg",
        "Jo van,Jo van Berg,van,van Berg",
        "Jo van Berg,van Berg,Berg",
    ]


@pytest.mark.parametrize("name", [",", "a b c d e f"])
def test_a_name_has_one_to_five_words(name):
    with pytest.raises(ToolError, match="1 to 5 words"):
        where_named(Criteria(), name, "last")


@pytest.mark.parametrize(
    ("first", "last", "start", "end"),
    [
        ("2026-01-05", "2026-01-05", "2026-01-05 06:00:00", "2026-01-06 06:00:00"),
        ("2026-03-08", "2026-03-08", "2026-03-08 06:00:00", "2026-03-09 05:00:00"),  # the clocks change
        ("2026-01-05T09:00", "2026-01-05T17:00Z", "2026-01-05 15:00:00", "2026-01-05 17:00:01"),
    ],
)
def test_a_period_is_local_and_includes_both_ends(first, last, start, end):
    groups = where_between(Criteria(), "at", first, last, CHICAGO).groups
    assert groups == ((Filter("at", start, "gteq"),), (Filter("at", end, "lt"),))


def test_a_backward_period_is_refused():
    with pytest.raises(ToolError, match=r"ends .* before it begins"):
        where_between(Criteria(), "at", "2026-01-05", "2026-01-04", CHICAGO)


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        *(("19.90", "19.90"), ("1e3", "1000"), ("-0", "0"), ("0e999999999", "0")),
        *(("0e-999999999", "0.0000"), ("1." + "0" * 50, "1.0000")),
    ],
)
def test_a_decimal_is_taken_in_plain_digits(given, taken):
    assert str(parse(price=given).price) == taken


def test_so_is_every_decimal_that_a_caller_can_give_a_tool():
    enough = (PLAIN.func, _in_an_undo)

    def bare_decimals(schema):
        if isinstance(schema, list | tuple):
            return sum(map(bare_decimals, schema))
        if not isinstance(schema, dict):
            return 0
        if schema.get("type") == "function-after" and schema["function"]["function"] in enough:
            return 0
        return (schema.get("type") == "decimal") + bare_decimals(list(schema.values()))

    assert bare_decimals(TypeAdapter(list[Decimal]).core_schema) == 1
    tools = app.catalogue().values()
    assert [tool.name for tool in tools if bare_decimals(tool.args.__pydantic_core_schema__)] == []
