"""Cuts text into words, and words down to stems."""

import re
import unicodedata
from collections.abc import Iterable

import Stemmer  # type: ignore[import-not-found]  # a C module with no stubs

_WORD = re.compile(r"[A-Za-z]+|[0-9]+")
_CAMEL = re.compile(r"\b[a-z]+[A-Z]\w+")  # taxRates, but not PayPal
_POSSESSIVE = re.compile(r"'s\b")
_ONE_WORD = re.compile(r"'|(?<=\be)-|(?<=\b[ru][en])-", re.IGNORECASE)  # can't, e-mail, re-send
# In a shop these are not forms of customer, set, rate, list, configure, bill, market, good and return.
_KEPT_APART = frozenset(
    {"custom", "setting", "rating", "listing", "configurable", "billing", "marketing", "goods", "returning"}
)
_IRREGULAR = {
    "gave": "give", "given": "give", "took": "take", "taken": "take", "went": "go", "gone": "go",
    "came": "come", "made": "make", "ran": "run", "held": "hold", "froze": "freeze", "frozen": "freeze",
    "wrote": "write", "written": "write", "children": "child", "shown": "show", "chosen": "choose",
}  # fmt: skip
_stemmer = Stemmer.Stemmer("english", 0)  # no cache, which each worker would write to


def words(text: str) -> list[str]:
    """In their own case. Names in snake case and camel case fall apart too."""
    plain = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    unaccented = "".join(c for c in plain if not unicodedata.combining(c)) if not plain.isascii() else plain
    parted = _CAMEL.sub(lambda name: re.sub("(?=[A-Z])", " ", name[0]).lower(), unaccented)
    return _WORD.findall(_ONE_WORD.sub("", _POSSESSIVE.sub("", parted)))


def lower_words(text: str) -> list[str]:
    return [word.lower() for word in words(text)]


def stems(lowered: Iterable[str]) -> list[str]:
    return [_stem(word) for word in lowered]


def _stem(word: str) -> str:
    for form in (word, word.removesuffix("s")):
        if form in _KEPT_APART:
            return form.upper()
    stem: str = _stemmer.stemWord(_IRREGULAR.get(word, word))
    return stem
