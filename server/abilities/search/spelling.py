"""Mends small typos, and leaves alone a word that is merely unknown."""

from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from server.abilities.search.words import stems

_SHORTEST = 4
_WRONG_LETTER_FROM = 7  # in a shorter word, one other letter is usually another word
_TWO_SLIPS_FROM = 9


class Speller:
    def __init__(self, known: Collection[str]) -> None:
        self._stems = frozenset(stems(known))
        # By first letter, which is seldom the wrong one.
        self._words: dict[str, list[str]] = {}
        for word in sorted(known):
            self._words.setdefault(word[0], []).append(word)

    def knows(self, word: str) -> bool:
        return len(word) < _SHORTEST or not word.isalpha() or stems([word])[0] in self._stems

    def mend(self, word: str) -> str:
        if self.knows(word):
            return word
        slips = 2 if len(word) >= _TWO_SLIPS_FROM else 1
        near = process.extract(word, self._words.get(word[0], ()), scorer=OSA.distance, score_cutoff=slips)
        likely = [(distance, -len(each), each) for each, distance, _ in near if _could_be(word, each)]
        return min(likely)[2] if likely else word


def _could_be(typed: str, meant: str) -> bool:
    if len(typed) >= _WRONG_LETTER_FROM or sorted(typed) == sorted(meant):
        return True
    return len(typed) != len(meant) and len(meant) > _SHORTEST
