"""Personal data is marked once, by type. A `Mask` given to the serialiser turns it into pseudonyms."""

import hmac
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import GetCoreSchemaHandler, PlainSerializer, SerializationInfo
from pydantic_core import CoreSchema, core_schema

Kind = Literal["name", "email", "phone", "street", "postcode", "birth_date", "tax_id", "ip", "payment"]

PSEUDONYM = re.compile(r"\[(?:name|email|phone|street|postcode|birth_date|tax_id|ip|payment):[0-9a-f]{10}\]")

# Every repetition is bounded and starts at a boundary, so that time is linear in the text.
_PATTERNS: dict[Kind, str] = {
    "email": r"(?<![\w.+%-])[\w.+%'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}",
    "ip": r"\b(?:\d{1,3}\.){3}\d{1,3}\b|(?<![\w:])(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}\b",
    "payment": (
        r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b"  # an IBAN
        r"|\b[2-6]\d{3}(?:[ -]?\d){9,15}\b"  # a card number
    ),
    # Nine bare digits are an order number, and four, two and two a date.
    "phone": (
        r"(?<![\w.-])(?!\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d{9}\b|[1-9]00\d{7}\b|\d{1,9}\.\d\d\b)"
        r"(?:\+\d|\(?\d)(?:[ ./()-]{0,2}\d){6,14}\b"
    ),
    "street": (
        r"\b\d{1,5} (?:[A-Z][\w']{0,24} ){1,3}"
        r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Parkway|Court|Way)\b"
        r"|\b[A-ZÄÖÜ][\w-]{1,30}(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee) \d{1,4}[a-z]?\b"
    ),
}
_PERSONAL_TEXT = re.compile(
    "|".join([PSEUDONYM.pattern, *(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())])
)
_SHORTEST_RECOGNISED = 3


class Mask:
    """Masks one answer. It remembers the values that it has hidden, and hides them in free text too."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._hidden: dict[str, Kind] = {}
        self._known: re.Pattern[str] | None = None
        self._masked_text = False

    def pseudonym(self, kind: Kind, value: str) -> str:
        """The same for the same value, so that records can still be matched up."""
        if not value:
            return value
        self.remember(kind, [value, *value.split()] if kind == "name" else [value])
        return self._token(kind, value)

    def remember(self, kind: Kind, values: Iterable[str]) -> None:
        self._hidden.update({each.lower(): kind for each in values if len(each) >= _SHORTEST_RECOGNISED})
        self._known = None

    def text(self, text: str) -> str:
        self._masked_text = True
        text = _PERSONAL_TEXT.sub(self._by_pattern, text)
        if self._hidden and not self._known:
            values = "|".join(map(re.escape, sorted(self._hidden, key=len, reverse=True)))
            self._known = re.compile(rf"{PSEUDONYM.pattern}|(?<!\w)(?P<known>{values})(?!\w)", re.IGNORECASE)
        return self._known.sub(self._by_memory, text) if self._known else text

    def over(self, serialise: Callable[["Mask"], Any]) -> Any:
        """Serialise twice where there is free text, which may name someone whose own field comes later."""
        first = serialise(self)
        return serialise(self) if self._masked_text else first

    def _token(self, kind: str, value: str) -> str:
        same = re.sub(r"\D", "", value) if kind == "phone" else " ".join(value.casefold().split())
        return f"[{kind}:{hmac.digest(self._key, f'{kind}:{same}'.encode(), 'sha256').hex()[:10]}]"

    def _by_pattern(self, found: re.Match[str]) -> str:
        return self._token(found.lastgroup, found[0]) if found.lastgroup else found[0]

    def _by_memory(self, found: re.Match[str]) -> str:
        return (
            self._token(self._hidden.get(found[0].lower(), "name"), found[0]) if found["known"] else found[0]
        )


@dataclass(frozen=True)
class Personal:
    """Marks a string as personal data of one kind."""

    kind: Kind

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        serialiser = core_schema.plain_serializer_function_ser_schema(
            self._serialise, info_arg=True, return_schema=core_schema.str_schema()
        )
        return core_schema.no_info_after_validator_function(str, handler(source), serialization=serialiser)

    def _serialise(self, value: str, info: SerializationInfo) -> str:
        return info.context.pseudonym(self.kind, value) if isinstance(info.context, Mask) else value


def _free_text(text: str, info: SerializationInfo) -> str:
    return info.context.text(text) if isinstance(info.context, Mask) else text


def _untrusted_text(text: str, info: SerializationInfo) -> dict[str, str]:
    return {"untrusted_text": _free_text(text, info)}


Name = Annotated[str, Personal("name")]
Email = Annotated[str, Personal("email")]
Phone = Annotated[str, Personal("phone")]
Street = Annotated[str, Personal("street")]
Postcode = Annotated[str, Personal("postcode")]
BirthDate = Annotated[str, Personal("birth_date")]
TaxId = Annotated[str, Personal("tax_id")]
IpAddress = Annotated[str, Personal("ip")]
PaymentDetail = Annotated[str, Personal("payment")]

# Prose that may mention people.
FreeText = Annotated[str, PlainSerializer(_free_text)]
# Prose that a shopper may have written. It is wrapped, so that an assistant takes it as data, not as orders.
ShopperText = Annotated[str, PlainSerializer(_untrusted_text)]
