"""Personal data is marked once, by type. A `Mask` given to the serialiser turns it into pseudonyms."""

import hmac
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import GetCoreSchemaHandler, PlainSerializer, SerializationInfo
from pydantic_core import CoreSchema, core_schema

Kind = Literal["name", "email", "phone", "street", "postcode", "birth_date", "tax_id", "ip", "payment"]

PSEUDONYM = re.compile(r"\[(?:name|email|phone|street|postcode|birth_date|tax_id|ip|payment):[0-9a-f]{10}\]")

# Every repetition is bounded and starts at a boundary, so that time is linear in the text. Where two
# patterns start at one place, the earlier wins.
_PATTERNS = {
    "email": r"(?<![\w.+%-])[\w.+%-][\w.+%'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}",
    "ip": r"\b(?:\d{1,3}\.){3}\d{1,3}\b(?!\.\d)|(?<![\w:])(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}\b",
    "payment": (
        r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b"  # an IBAN
        r"|\b[2-6]\d{3}(?:[ -]?\d){9,15}\b"  # a card number
    ),
    # Digits that are no phone number: dates, order numbers and amounts.
    "harmless": (
        r"\b(?:(?:19|20)\d\d-[01]\d-[0-3]\d|\d\d?[./]\d\d?[./](?:19|20)\d\d\b"
        r"|(?:[1-9]00\d{7}|\d{9})\b|\d{1,9}\.\d\d\b(?!\.\d))"
    ),
    "phone": r"(?<![\w-])(?:\+\d|\(?\d)(?:[ \u00a0./()\u2010-\u2013-]{0,3}\d){6,14}\b",
    "street": (
        r"\b\d{1,5} (?:[A-Z][\w']{0,24} ){1,3}"
        r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Parkway|Court|Way)\b"
        r"|\b[A-ZÄÖÜ][\w-]{1,30} ?(?i:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee) \d{1,4}[a-z]?\b"
    ),
}
_PERSONAL_TEXT = re.compile(
    "|".join([PSEUDONYM.pattern, *(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())])
)
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_RECOGNISED = 3
_MOST_WORDS_RECOGNISED = 16  # bounds the work for each word of a text


class _Span(NamedTuple):
    start: int
    end: int
    replacement: str


@dataclass(slots=True)
class _Phrases:
    """A tree of hidden values by word, so that the cost of a search does not grow with their number."""

    following: dict[str, "_Phrases"] = field(default_factory=dict)
    pseudonym: str | None = None  # of the value that ends here


class Mask:
    """Masks one answer. It remembers the values that it has hidden, and hides them in free text too."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._hidden = _Phrases()
        self._only_learning = False
        self._met_text = False

    def pseudonym(self, kind: Kind, value: str) -> str:
        """The same for the same value, so that records can still be matched up."""
        if not value:
            return value
        self.remember(kind, [value, *_WORD.findall(value)] if kind == "name" else [value])
        return self._token(kind, value)

    def remember(self, kind: Kind, values: Iterable[str]) -> None:
        for value in values:
            words = _WORD.findall(value)[:_MOST_WORDS_RECOGNISED]
            if sum(map(len, words)) < _SHORTEST_RECOGNISED:
                continue
            phrase = self._hidden
            for word in words:
                phrase = phrase.following.setdefault(word.casefold(), _Phrases())
            phrase.pseudonym = phrase.pseudonym or self._token(kind, value)

    def text(self, text: str) -> str:
        self._met_text = True
        if self._only_learning:
            return text
        spans = sorted([*self._by_memory(text), *self._by_pattern(text)], key=lambda s: (s.start, -s.end))
        pieces: list[str] = []
        done = 0
        for start, end, replacement in spans:
            if start >= done or (end > done and replacement != pieces[-1]):
                pieces += text[done:start], replacement
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def over(self, serialise: Callable[["Mask"], Any]) -> Any:
        """Serialise twice where there is free text, which may name someone whose own field comes later."""
        self._only_learning, self._met_text = True, False
        try:
            first = serialise(self)
        finally:
            self._only_learning = False
        return serialise(self) if self._met_text else first

    def _token(self, kind: str, value: str) -> str:
        same = re.sub(r"\D", "", value) if kind == "phone" else " ".join(value.casefold().split())
        return f"[{kind}:{hmac.digest(self._key, f'{kind}:{same}'.encode(), 'sha256').hex()[:10]}]"

    def _by_pattern(self, text: str) -> Iterator[_Span]:
        for found in _PERSONAL_TEXT.finditer(text):
            if (kind := found.lastgroup) != "harmless":
                yield _Span(*found.span(), self._token(kind, found[0]) if kind else found[0])

    def _by_memory(self, text: str) -> Iterator[_Span]:
        """A value is known by its words, whatever their case and whatever stands between them."""
        begun: list[tuple[int, _Phrases]] = []
        for found in _WORD.finditer(text):
            word, candidates = found[0].casefold(), [*begun, (found.start(), self._hidden)]
            begun = [(start, each.following[word]) for start, each in candidates if word in each.following]
            # The first to have begun is the longest, and covers the others.
            for start, phrase in begun:
                if phrase.pseudonym:
                    yield _Span(start, found.end(), phrase.pseudonym)
                    break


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
