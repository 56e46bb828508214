"""Reads a request: what it is about, and whether it wants to see, make, change or remove that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from server.abilities.search.spelling import Speller
from server.abilities.search.vocabulary import Intent, Terms, vocabulary
from server.abilities.search.words import stems, words

# A value tells what kind of thing is meant. Each is replaced by a word that the thesaurus knows.
_VALUES = {
    "someaddress": r"[\w.+-]+@[\w-]+\.[\w.]+",
    "somepercent": r"\d[\d.,]* ?%",
    "somemoney": r"[$£€] ?\d[\d.,]*|\b\d+\.\d\d\b",
    "somedate": r"\b\d{4}-\d\d-\d\d\b",
    "somenumber": r"#\d+|\b\d{6,10}\b",
    "somesizes": r"\b(?:X{0,3}[SL]|M)(?:(?:[,/] ?|,? (?:and|or|to) )(?:X{0,3}[SL]|M)\b)+",
    "rma": r"\bRMA-?\d+\b",
    "somecode": r"\b[A-Z]{4,}\d{1,4}\b(?!-)",
    "somesku": r"\b(?=[\w-]*[A-Z]{2})(?=[\w-]*[\d-])[A-Z\d]{2,}(?:-[A-Za-z\d]+)*\b",
}
_VALUE = re.compile("|".join(f"(?P<{word}>{pattern})" for word, pattern in _VALUES.items()))
_CLAUSE_BREAK = re.compile(r"[,;:?!–—]|\.\s|\s-\s|\b(?=(?:and|so|then|but|please|while|because)\s)")  # noqa: RUF001
_IN_AN_IDIOM = 0.5  # the `back` of `money back`, or the `order` of `sort order`
_IN_THE_BACKGROUND = 0.75  # a clause that only tells the story
_UNKNOWN_WORD = 0.3  # it is often something that the shop sells


@dataclass(frozen=True, slots=True)
class Request:
    terms: Terms
    intent: Intent | None


def understand(text: str, speller: Speller) -> Request:
    named = _VALUE.sub(lambda value: f" {value.lastgroup} ", text)
    clauses = [mended for each in _CLAUSE_BREAK.split(named) if (mended := _mended(each, speller))]
    opened = [_opening_intent(clause) for clause in clauses]
    asked = [intent for intent in opened if intent] or [*filter(None, map(_inner_intent, clauses))]
    terms: Terms = {}
    for clause, intent in zip(clauses, opened, strict=True):
        share = 1 if intent or not any(opened) else _IN_THE_BACKGROUND
        for term, weight in _terms(clause):
            terms[term] = 1 - (1 - terms.get(term, 0)) * (1 - weight * share)  # hints add up, to 1 at most
    known = [speller.knows(word) for clause in clauses for word in clause]
    if any(known) and not all(known):
        terms.setdefault("product", _UNKNOWN_WORD)
    return Request(terms, _overall(asked, clauses))


def _overall(asked: list[Intent], clauses: list[list[str]]) -> Intent | None:
    if writes := [each for each in asked if each & Intent.WRITE]:
        return writes[0]  # "find the order and cancel it"
    if any(word in vocabulary().filters for clause in clauses for word in clause):
        return Intent.LIST if asked else None
    return asked[0] if asked else None


def _mended(clause: str, speller: Speller) -> list[str]:
    """A capital inside a sentence marks a name, which is no typo."""
    return [
        word.lower() if place and word.istitle() else speller.mend(word.lower())
        for place, word in enumerate(words(clause))
    ]


def _terms(clause: list[str]) -> Iterator[tuple[str, float]]:
    stemmed = stems(clause)
    senses = [
        (places, sense.terms)
        for places, sense in vocabulary().senses.within(stemmed)
        if clause[places[0]].startswith(sense.beginning)
    ]
    longest = [0] * len(stemmed)
    for places, _ in senses:
        for place in places:
            longest[place] = max(longest[place], len(places))
    for place, term, weight in vocabulary().terms(stemmed):
        yield term, weight * (_IN_AN_IDIOM if longest[place] > 1 and " " not in term else 1)
    for places, meant in senses:
        share = _IN_AN_IDIOM if all(longest[place] > len(places) for place in places) else 1
        yield from ((term, weight * share) for term, weight in meant.items())


def _opening_intent(clause: list[str]) -> Intent | None:
    """That of the first words, after any "could you please"."""
    while lead_in := max(
        (len(places) for places, _ in vocabulary().lead_ins.within(clause) if not places[0]), default=0
    ):
        clause = clause[lead_in:]
    first = [found for found in vocabulary().openers.within(clause) if not found.places[0]]
    if first:
        return max(first, key=lambda found: len(found.places)).meaning
    # A word that takes an object is a command, even one that we do not know: "zap the banner".
    takes_object = len(clause) > 1 and clause[1] in vocabulary().objects and not clause[0].endswith("s")
    return Intent.WRITE if takes_object and vocabulary().terms_of(clause[0]) else None


def _inner_intent(clause: list[str]) -> Intent | None:
    """That of the first verb. After "the", `invoice` and `change` are none."""
    verbs = [
        found
        for found in vocabulary().verbs.within(clause)
        if clause[found.places[0] - 1] not in vocabulary().determiners
    ]
    return min(verbs, key=lambda found: (found.places[0], -len(found.places))).meaning if verbs else None
