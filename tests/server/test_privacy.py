import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server import privacy
from server.privacy import PSEUDONYM, FreeText, Kind, Mask, ShopperText
from server.tools.kit.results import Result, present

KEY = b"one key"


class Person(Result):
    name: privacy.Name | None = None
    email: privacy.Email | None = None
    phone: privacy.Phone | None = None
    street: list[privacy.Street] | None = None
    postcode: privacy.Postcode | None = None
    birth_date: privacy.BirthDate | None = None
    tax_id: privacy.TaxId | None = None
    ip: privacy.IpAddress | None = None
    payment: privacy.PaymentDetail | None = None


class Note(Result):
    text: FreeText  # before the person, whose values it may hold
    about: Person


ALMA = Person(
    name="Alma O'Rourke-Vale",
    email="alma.vale@example.com",
    phone="(555) 010-4477",
    street=["12 Fern Road Apt 4", "Am alten Teich"],
    postcode="60607-1234",
    birth_date="1990-04-12",
    tax_id="DE123456789",
    ip="203.0.113.9",
    payment="ch_3Abc",
)


def kinds(text):
    return re.sub(r":[0-9a-f]{10}\]", "]", text)


def test_every_kind_becomes_a_pseudonym_of_that_kind():
    shown = present(ALMA, Mask(KEY))
    assert list(shown) == list(get_args(Kind))
    for kind, value in shown.items():
        for each in value if isinstance(value, list) else [value]:
            assert PSEUDONYM.fullmatch(each)
            assert kinds(each) == f"[{kind}]"


def test_without_a_mask_nothing_is_hidden():
    shown = present(Note(text="Call 555-010-4477", about=ALMA), None)
    assert (shown["text"], shown["about"]["name"]) == ("Call 555-010-4477", ALMA.name)


@pytest.mark.parametrize(
    ("kind", "one", "same", "other"),
    [
        ("email", "Alma@Example.com", "alma@example.com", "alma@example.org"),
        ("name", "Alma  Vale", "alma vale", "Alma Dale"),
        ("phone", "(555) 010-4477", "555.010.4477", "555.010.4478"),
    ],
)
def test_a_pseudonym_follows_the_value_and_the_key(kind, one, same, other):
    pseudonym = Mask(KEY).pseudonym(kind, one)
    assert pseudonym == Mask(KEY).pseudonym(kind, same)
    assert pseudonym != Mask(KEY).pseudonym(kind, other)
    assert pseudonym != Mask(b"another key").pseudonym(kind, one)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to o'neil+shop@mail.example.co.uk.", "Write to [email]."),
        ("No account matches 'jörg@bücher.example'.", "No account matches '[email]'."),
        ("123456789@example.com", "[email]"),
        ("From 203.0.113.9 and 2001:db8::8a2e:7334", "From [ip] and [ip]"),
        ("Card 4111 1111 1111 1111, or 378282246310005", "Card [payment], or [payment]"),
        ("IBAN DE89 3704 0044 0532 0130 00 please", "IBAN [payment] please"),
        ("Call (555) 010-4477 or +49 (0) 30 / 123 4567", "Call [phone] or [phone]"),
        ("Appelez le 06.12.34.56.78", "Appelez le [phone]"),
        ("Tel.0301234567/0307654321", "Tel.[phone]/[phone]"),
        ("0800-12-34-56 or 555\u00a0010\u00a04477", "[phone] or [phone]"),
        ("Leave at 221 Old Mill Road, or Lindenstraße 5a", "Leave at [street], or [street]"),
        ("Jetzt Berliner Straße 12", "Jetzt [street]"),
    ],
)
def test_free_text_is_masked_by_pattern(text, masked):
    assert kinds(Mask(KEY).text(text)) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Order 000000042, then #2000000007",
        "Refunded $1,234.50 and 123456.00 of 38.00 12.00",
        "On 2026-03-31 14:00:00, 2026-03-31T14:00:00-05:00 and 31/03/2026 14:00",
        "Two of 24-MB01, one of JK-10-M-Moss and PART-1234567",
    ],
)
def test_numbers_that_the_job_needs_are_left(text):
    assert Mask(KEY).text(text) == text


@pytest.mark.parametrize("field", [name for name in Person.model_fields if name != "street"])
def test_a_value_has_one_pseudonym_in_its_field_and_in_text(field):
    shown = present(Note(text=f"It is '{getattr(ALMA, field).upper()}'.", about=ALMA), Mask(KEY))
    assert shown["text"] == f"It is '{shown['about'][field]}'."


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Ask for alma, or Mrs Rourke", "Ask for [name], or Mrs [name]"),
        ("Signed: Alma\nO’Rourke Vale", "Signed: [name]"),
        ("To 12 Fern Road, Apt 4 (am alten Teich)", "To [street] ([street])"),
        ('Transaction "ch_3Abc-capture"', 'Transaction "[payment]-capture"'),
        ("An almanac of valets", "An almanac of valets"),
    ],
)
def test_hidden_values_are_recognised_in_text(text, masked):
    assert kinds(present(Note(text=text, about=ALMA), Mask(KEY))["text"]) == masked


def test_a_shoppers_text_is_marked_as_data_and_masked():
    class Comment(Result):
        text: ShopperText

    comment = Comment(text="Mail a@example.com")
    assert present(comment, None) == {"text": {"untrusted_text": "Mail a@example.com"}}
    assert kinds(present(comment, Mask(KEY))["text"]["untrusted_text"]) == "Mail [email]"


@given(st.lists(st.sampled_from(["Email", "name", "a@example.com", "555-010-4477", "x"])).map(", ".join))
def test_masking_twice_changes_nothing(text):
    mask = Mask(KEY)
    mask.pseudonym("name", "Email Name")
    assert mask.text(mask.text(text)) == mask.text(text)


def test_no_pattern_repeats_without_bound():
    def longest(pattern):
        return re._parser.parse(pattern).getwidth()[1]

    assert longest(privacy._PERSONAL_TEXT.pattern) < 1000


@pytest.mark.parametrize(
    "unit", ["a", "a ", "a@", "a.", "'", "1", "1 ", "1.", "1:", "(", "1 A ", "A-", "AB12"]
)
def test_hostile_text_is_masked_to_its_end(unit):
    """As much as a comment can hold, against many hidden values that begin as it does."""
    mask = Mask(KEY)
    for number in range(200):
        mask.pseudonym("street", f"{unit * number}{number}")
    assert kinds(mask.text(f"{unit * (60_000 // len(unit))}; z@example.com")).endswith("; [email]")


@pytest.mark.live
class TestThroughTools:
    @pytest.fixture
    def demo_options(self):
        return {"orders": 0}

    @pytest.fixture
    async def customer(self, assistant):
        return (await assistant.call("search_customers", sort="oldest", page_size=1))["items"][0]

    async def test_pseudonyms_are_the_same_in_every_call_and_connection(self, server, masked, customer):
        [row] = (await masked.call("search_customers", email=customer["email"]))["items"]
        another = await server.assistant(grants=["read"])
        account = await another.call("get_customer", customer=customer["id"])
        assert (kinds(row["name"]), kinds(row["email"])) == ("[name]", "[email]")
        assert (account["name"], account["email"]) == (row["name"], row["email"])

    @pytest.mark.parametrize("field", ["email", "name"])
    async def test_a_masked_search_matches_only_exactly(self, assistant, masked, customer, field):
        async def finds(caller, text):
            page = await caller.call("search_customers", sort="oldest", **{field: text})
            return customer["id"] in [each["id"] for each in page["items"]]

        part = customer[field][:-1]
        assert await finds(assistant, part)
        assert await finds(masked, customer[field])
        assert not await finds(masked, part)
        assert not await finds(masked, f"{part}%")

    async def test_a_pseudonym_is_refused_as_an_argument(self, masked, customer):
        pseudonym = (await masked.call("get_customer", customer=customer["id"]))["email"]
        assert f"{pseudonym} is a pseudonym" in await masked.refusal("get_customer", customer=pseudonym)

    async def test_errors_are_masked(self, masked):
        assert "'[email]'" in kinds(await masked.refusal("get_product", sku="nobody@example.com"))
