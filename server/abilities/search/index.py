"""Ranks abilities for a request. The master builds it once; its postings are arrays, which workers share."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from server.abilities.search import profile
from server.abilities.search.request import Request, understand
from server.abilities.search.spelling import Speller
from server.abilities.search.vocabulary import Intent, Terms, strongest, vocabulary
from server.abilities.search.words import lower_words
from server.tools.kit.tool import Tool

_LENT = 0.4  # the title of a raw ability, to the named tools that it stands for
_COMMONNESS = 0.7  # below 1, so that "product" still counts beside a rare word
_INCIDENTAL = 0.65  # a word in no title and unknown to the thesaurus is often rare by chance
_WHOLE_TITLE = 1.0  # the gain when a request says all of a title, so that the plain tool beats the special
_WEAKEST = 0.2  # of the best score
_REPEATED = 0.8  # for each better one with the same subject, so that other readings get a place too


class _Postings(NamedTuple):
    """For one term: the abilities that have it, what it scores for each, and its share of their titles."""

    numbers: "array[int]"
    scores: "array[float]"
    shares: "array[float]"


class Index:
    def __init__(self, abilities: Iterable[Tool]) -> None:
        self._abilities = tuple(abilities)
        self._by_name = {tool.name: tool for tool in self._abilities}
        self._intents = bytes(profile.intents(tool).value for tool in self._abilities)
        self._standings = array("f", map(profile.standing, self._abilities))
        texts = _texts(self._abilities)
        headings = [vocabulary().terms_of(profile.heading(tool)) for tool in self._abilities]
        self._postings = _postings(headings, texts)
        subjects: dict[frozenset[str], int] = {}
        self._subjects = array("I", (subjects.setdefault(frozenset(h), len(subjects)) for h in headings))
        written = {text for each in texts for text, _ in each}
        self._speller = Speller(vocabulary().words | {*lower_words(" ".join(written))})

    def search(self, text: str, admits: Callable[[Tool], bool]) -> list[Tool]:
        """The best first. `admits` is asked only about those that score well enough."""
        kept: dict[Tool, float] = {}
        seen: Counter[int] = Counter()
        least = 0.0
        for score, number in sorted(self._scores(understand(text, self._speller)), key=_best_first):
            if score < least:
                break
            if admits(tool := self._abilities[number]):
                kept[tool] = score * _REPEATED ** seen[self._subjects[number]]
                seen[self._subjects[number]] += 1
                least = least or score * _WEAKEST
        if (named := self._by_name.get(text.strip())) and admits(named):
            kept[named] = math.inf
        return sorted(kept, key=kept.__getitem__, reverse=True)

    def _scores(self, request: Request) -> list[tuple[float, int]]:
        fits = _fits(request.intent)
        if request.intent and not request.terms:  # "delete", and no more
            meant = [number for number, own in enumerate(self._intents) if own & request.intent.value]
            return [(self._standings[number], number) for number in meant]
        sums, covered = [0.0] * len(self._abilities), [0.0] * len(self._abilities)
        for term, weight in request.terms.items():
            for number, score, share in zip(*self._postings.get(term, ()), strict=True):
                sums[number] += weight * score
                covered[number] += weight * share
        return [
            (total * (1 + _WHOLE_TITLE * share**2) * standing * fits[own], number)
            for number, (total, share, standing, own) in enumerate(
                zip(sums, covered, self._standings, self._intents, strict=True)
            )
            if total
        ]


def _best_first(scored: tuple[float, int]) -> float:
    return -scored[0]


@cache
def _fits(asked: Intent | None) -> list[float]:
    """By the value of an ability's intents."""

    def fit(own: Intent) -> float:
        if asked is None:
            return 0.7 if own == Intent.DELETE else 0.9 if own & Intent.WRITE else 1
        if own & asked:
            return 0.75 if (own, asked) == (Intent.DELETE, Intent.WRITE) else 1
        if bool(own & Intent.READ) != bool(asked & Intent.READ):
            return 0.35
        return 0.85 if own & Intent.READ else 0.5 if Intent.DELETE in (own, asked) else 0.7

    return [fit(Intent(value)) for value in range((Intent.READ | Intent.WRITE).value + 1)]


def _texts(abilities: tuple[Tool, ...]) -> list[list[tuple[str, float]]]:
    lent = defaultdict(list)
    for tool in abilities:
        for named in tool.stands_for:
            lent[named.name].append((tool.title, _LENT))
    return [[*profile.texts(tool), *lent.get(tool.name, ())] for tool in abilities]


def _postings(headings: list[Terms], texts: list[list[tuple[str, float]]]) -> dict[str, _Postings]:
    terms_of = cache(vocabulary().terms_of)
    profiles: list[Terms] = [
        strongest((term, weight * share) for text, weight in each for term, share in terms_of(text).items())
        for each in texts
    ]
    uses = Counter(term for each in profiles for term in each)
    rarity = {term: math.log(1 + len(profiles) / count) ** _COMMONNESS for term, count in uses.items()}
    for term in uses.keys() - vocabulary().shop_terms.union(*headings):
        rarity[term] *= _INCIDENTAL
    postings = {term: _Postings(array("I"), array("f"), array("f")) for term in uses}
    for number, (heading, terms) in enumerate(zip(headings, profiles, strict=True)):
        title = {term: weight * rarity[term] for term, weight in heading.items()}
        whole = sum(title.values()) or 1
        for term, weight in terms.items():
            postings[term].numbers.append(number)
            postings[term].scores.append(weight * rarity[term])
            postings[term].shares.append(title.get(term, 0) / whole)
    return postings
