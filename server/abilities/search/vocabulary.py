"""The files of `thesaurus/`, ready for use. `grammar.toml` explains itself; the others are one an area.

In those, a key is what abilities call a thing, and its value what merchants say for it: under `[same]` if
it can hardly mean anything else, under `[near]` if it only points that way.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from enum import Flag, auto
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from server.abilities.search.phrases import Phrases
from server.abilities.search.words import lower_words, stems

Terms = dict[str, float]  # a stem or a compound, and how much it counts

_CLOSENESS = {"same": 0.95, "near": 0.6}
_PART_OF_A_COMPOUND = 0.35
_SHARING = 0.2
# `takings`, `branding` and `personalise` must not be heard in `take`, `brand` and `person`.
_DERIVED = re.compile(r"[a-z]+(ing|ly|ation|ed|able|[^s]s|i[sz](?=e$))(?=e?$)")


class Intent(Flag):
    SHOW = auto()
    LIST = auto()
    CREATE = auto()
    CHANGE = auto()
    DELETE = auto()
    READ = SHOW | LIST
    WRITE = CREATE | CHANGE | DELETE


class Sense(NamedTuple):
    terms: Terms
    beginning: str  # of the word as it was typed, where its stem is not enough


class Vocabulary:
    def __init__(self, grammar: Mapping[str, Any], areas: Iterable[Mapping[str, Any]]) -> None:
        verbs = [*_by_intent(grammar["verbs"]), *_by_intent(grammar["deeds"])]
        openers = list(_by_intent(grammar["openers"]))
        self.verbs = Phrases(verbs, lower_words)
        self.openers = Phrases([*verbs, *openers], lower_words)
        self.lead_ins = Phrases(((each, None) for each in _listed(grammar["lead_ins"])), lower_words)
        self.determiners = frozenset(_listed(grammar["determiners"]))
        self.objects = self.determiners | {*_listed(grammar["pronouns"])}
        self.filters = frozenset(_listed(grammar["filters"]))
        plain_verbs = [verb for verb, _ in _by_intent(grammar["verbs"]) if verb.isalpha()]
        self._empty = frozenset(stems([*_listed(grammar["fillers"]), *self.determiners, *plain_verbs]))
        self._nouns = frozenset(_stemmed(grammar["nouns"]))
        self._before_a_verb = frozenset(_stemmed(grammar["lead_ins"])) - self.determiners
        self._compounds = Phrases(((each, each) for each in _listed(grammar["compounds"])), _stemmed)

        senses = [sense for area in areas for sense in self._senses(area)]
        senses += [
            (aside.replace("*", person), Sense({}, ""))
            for aside in _listed(grammar["asides"])
            for person in _listed(grammar["people"])
        ]
        self.senses = Phrases(senses, _stemmed)
        phrases = [*(phrase for phrase, _ in (*senses, *verbs, *openers)), grammar["fillers"]]
        self.words = self.objects | self.filters | {*lower_words(" ".join([*phrases, grammar["lead_ins"]]))}
        self.shop_terms = frozenset(term for _, sense in senses for term in sense.terms)

    def terms(self, stemmed: list[str]) -> Iterator[tuple[int, str, float]]:
        """Each with its place and weight. The `cart` of `cart price rule` says little about carts."""
        parts: set[int] = set()
        for places, compound in self._compounds.within(stemmed):
            parts.update(places)
            yield places[0], compound, 1
        for place, stem in enumerate(stemmed):
            is_noun = place and stem in self._nouns and stemmed[place - 1] not in self._before_a_verb
            if is_noun or (stem not in self._empty and len(stem) > 1 and not stem.isdecimal()):
                yield place, stem, _PART_OF_A_COMPOUND if place in parts else 1

    def terms_of(self, text: str) -> Terms:
        return strongest((term, share) for _, term, share in self.terms(_stemmed(text)))

    def _senses(self, area: Mapping[str, Any]) -> Iterator[tuple[str, Sense]]:
        for section, closeness in _CLOSENESS.items():
            for ours, theirs in area.get(section, {}).items():
                # Several words for one thing must not outweigh one word for another.
                whole = [term for term, share in self.terms_of(ours).items() if share == 1]
                meant = {term: closeness / len(whole) ** _SHARING for term in whole}
                for phrase in _listed(theirs):
                    derived = _DERIVED.match(phrase)
                    yield phrase, Sense(meant, derived[0] if derived else "")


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
