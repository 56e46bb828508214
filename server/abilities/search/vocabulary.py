"""The files of `thesaurus/`, ready for use. `grammar.toml` explains itself; the others are one an area.

In those, a key is what abilities call a thing, and its value what merchants say for it: under `[same]` if
it can hardly mean anything else, under `[near]` if it only points that way.
"""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from enum import Flag, auto
from functools import cache
from importlib.resources import files
from typing import Any

from server.abilities.search.phrases import Phrases
from server.abilities.search.words import lower_words, stems

Terms = dict[str, float]  # a stem or a compound, and how much it counts

_CLOSENESS = {"same": 0.95, "near": 0.55}
_PART_OF_A_COMPOUND = 0.35


class Intent(Flag):
    SHOW = auto()
    LIST = auto()
    CREATE = auto()
    CHANGE = auto()
    DELETE = auto()
    READ = SHOW | LIST
    WRITE = CREATE | CHANGE | DELETE


class Vocabulary:
    def __init__(self, grammar: Mapping[str, Any], areas: Iterable[Mapping[str, Any]]) -> None:
        verbs = [*_by_intent(grammar["verbs"]), *_by_intent(grammar["deeds"])]
        openers = list(_by_intent(grammar["openers"]))
        self.verbs = Phrases(verbs, lower_words)
        self.openers = Phrases([*verbs, *openers], lower_words)
        self.lead_ins = Phrases(((each, None) for each in _listed(grammar["lead_ins"])), lower_words)
        self.determiners = frozenset(_listed(grammar["determiners"]))
        plain_verbs = [verb for verb, _ in _by_intent(grammar["verbs"]) if verb.isalpha()]
        self._empty = frozenset(stems([*_listed(grammar["fillers"]), *self.determiners, *plain_verbs]))
        self._compounds = Phrases(((each, each) for each in _listed(grammar["compounds"])), _stemmed)

        senses = [sense for area in areas for sense in self._senses(area)]
        self.senses = Phrases(senses, _stemmed)
        phrases = [*(phrase for phrase, _ in (*senses, *verbs, *openers)), grammar["fillers"]]
        self.words = frozenset(lower_words(" ".join([*phrases, grammar["lead_ins"], *self.determiners])))

    def terms(self, stemmed: list[str]) -> Iterator[tuple[int, str, float]]:
        """Each with its place and weight. The `cart` of `cart price rule` says little about carts."""
        parts: set[int] = set()
        for places, compound in self._compounds.within(stemmed):
            parts.update(places)
            yield places[0], compound, 1
        for place, stem in enumerate(stemmed):
            if stem not in self._empty and len(stem) > 1 and not stem.isdecimal():
                yield place, stem, _PART_OF_A_COMPOUND if place in parts else 1

    def terms_of(self, text: str, weight: float = 1) -> Terms:
        return strongest((term, weight * share) for _, term, share in self.terms(_stemmed(text)))

    def _senses(self, area: Mapping[str, Any]) -> Iterator[tuple[str, Terms]]:
        for section, closeness in _CLOSENESS.items():
            for ours, theirs in area.get(section, {}).items():
                meant = self.terms_of(ours, closeness)
                yield from ((phrase, meant) for phrase in _listed(theirs))


@cache
def vocabulary() -> Vocabulary:
    folder = files(__package__).joinpath("thesaurus")
    read = {file.name: tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir()}
    return Vocabulary(read.pop("grammar.toml"), read.values())


def strongest(weighted: Iterable[tuple[str, float]]) -> Terms:
    """A term that is said twice counts once."""
    terms: Terms = {}
    for term, weight in weighted:
        if weight > terms.get(term, 0):
            terms[term] = weight
    return terms


def _stemmed(text: str) -> list[str]:
    return stems(lower_words(text))


def _listed(text: str) -> list[str]:
    return [phrase for each in text.split(",") if (phrase := " ".join(each.split()))]


def _by_intent(table: Mapping[str, str]) -> Iterator[tuple[str, Intent]]:
    for name, phrases in table.items():
        yield from ((phrase, Intent[name.upper()]) for phrase in _listed(phrases))
