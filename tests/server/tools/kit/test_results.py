from decimal import Decimal
from zoneinfo import ZoneInfo

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate

from server.privacy import Email, Mask, ShopperText
from server.tools.kit.results import MAX_RESULT_BYTES, Result, local_time, money, present, quantity
from server.tools.kit.schemas import output_schema


class Part(Result):
    first: str = ""
    second: str = ""
    third: str = ""
    id: int


class Whole(Result):
    part: Part | None = None
    parts: list[Part] | None = None
    values: dict[str, str] | None = None
    emails: list[Email] | None = None
    note: ShopperText | None = None


def shown(result, mask=None):
    data = present(result, mask)
    assert len(orjson.dumps(data)) <= MAX_RESULT_BYTES
    validate(data, output_schema(type(result)))
    return data


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (38, "38.00"),
        ("19.500000", "19.50"),
        ("0.1250", "0.125"),
        (0.1 + 0.2, "0.30"),
        (-1e-15, "0.00"),
        (-7.5, "-7.50"),
        (Decimal("1E+3"), "1000.00"),
    ],
)
def test_money(amount, text):
    assert money(amount) == text


def test_a_whole_quantity_has_no_fraction():
    assert orjson.dumps([quantity("3.0000"), quantity("0.2500")]) == b"[3,0.25]"


def test_times_are_in_the_stores_zone():
    chicago = ZoneInfo("America/Chicago")
    assert local_time("2026-01-01 02:00:00", chicago) == "2025-12-31T20:00:00-06:00"
    assert local_time("2026-07-01 02:00:00", chicago) == "2026-06-30T21:00:00-05:00"
    assert [local_time(each, chicago) for each in (None, "0000-00-00 00:00:00")] == [None, None]


def test_what_fits_is_left_whole():
    assert shown(Whole(note="x" * 59_000)) == {
        "note": {"untrusted_text": "x" * 59_000},
    }


def test_a_long_text_is_cut_and_said_to_be():
    data = shown(Whole(values={"description": "é" * 40_000, "color": "Moss"}))
    assert data["values"] == {"description": "é" * 20_000, "color": "Moss"}
    assert data["cut"] == ["values.description: only the first 20000 of 40000 characters fit"]


def test_a_long_list_keeps_its_first_entries():
    data = shown(Whole(parts=[Part(id=number, first="x" * 100) for number in range(1000)]))
    assert [each["id"] for each in data["parts"]] == list(range(250))
    assert data["cut"] == ["parts: only the first 250 of 1000 entries fit"]


def test_a_few_long_texts_cost_no_field_and_no_entry():
    texts = dict.fromkeys(("first", "second", "third"), "x" * 30_000)
    data = shown(Whole(parts=[Part(id=1, **texts)], values=texts | {"color": "Moss"}))
    assert (data["parts"][0]["id"], data["values"]["color"]) == (1, "Moss")


def test_the_bound_is_on_the_masked_size():
    result = Whole(emails=["a"] * 10_000)
    assert "cut" not in shown(result)
    assert "cut" in shown(result, Mask(b"key"))


TEXTS = st.builds(str.__mul__, st.sampled_from("x\n\x01😀"), st.sampled_from([5, 1999, 20_000]))
PARTS = st.builds(Part, first=TEXTS, second=TEXTS, third=TEXTS, id=st.just(1))


@settings(max_examples=25)
@given(part=PARTS, entry=PARTS, entries=st.integers(0, 30), value=TEXTS, values=st.integers(0, 30))
def test_any_result_fits_and_keeps_to_its_schema(part, entry, entries, value, values):
    result = Whole(part=part, parts=[entry] * entries, values={f"v{n}": value for n in range(values)})
    data = shown(result)
    assert ("cut" in data) == (data != result.model_dump(exclude_none=True))
