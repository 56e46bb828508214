"""Finds known phrases in a run of words. In a phrase, `…` stands for a few words or none: `take … off`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

_LONGEST_GAP = 6


class Found(NamedTuple, Generic[T]):
    places: Sequence[int]
    meaning: T


class Phrases(Generic[T]):
    def __init__(self, meanings: Iterable[tuple[str, T]], cut: Callable[[str], list[str]]) -> None:
        by_first_word = defaultdict(list)
        for phrase, meaning in meanings:
            head, _, tail = phrase.partition("…")
            first = tuple(cut(head))
            by_first_word[first[0]].append((first, tuple(cut(tail)), meaning))
        self._by_first_word = {word: tuple(entries) for word, entries in by_first_word.items()}

    def within(self, text: Sequence[str]) -> Iterator[Found[T]]:
        """All of them, overlapping or not, from left to right."""
        run = tuple(text)
        for start, word in enumerate(run):
            for head, tail, meaning in self._by_first_word.get(word, ()):
                end = start + len(head)
                if run[start:end] != head:
                    continue
                for resumed in range(end, end + _LONGEST_GAP + 1):
                    if run[resumed : resumed + len(tail)] == tail:
                        yield Found([*range(start, end), *range(resumed, resumed + len(tail))], meaning)
                        break
