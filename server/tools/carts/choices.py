"""What was asked for, in the shop's own words, and the refusals of a word that the product does not have."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from server.errors import ToolError
from server.magento.names import suggest

T = TypeVar("T")


class Choices:
    """Each of a product's options takes its own answer, and what is left over was misspelt."""

    def __init__(self, sku: str, given: Mapping[str, str | list[str]]) -> None:
        self.sku = sku
        self.in_words: list[str] = []
        self._given = {label: [each] if isinstance(each, str) else each for label, each in given.items()}
        self._labels: list[str] = []
        self._missing: list[str] = []

    def take(self, label: str, *synonyms: str) -> list[str] | None:
        """None if nothing was said about it."""
        self._labels.append(label)
        names = {_folded(each) for each in (label, *synonyms)}
        key = next((each for each in self._given if _folded(each) in names), None)
        return None if key is None else [each for each in self._given.pop(key) if each]

    def pick(
        self, label: str, said: Sequence[str], offered: Mapping[str, T], *, several: bool
    ) -> dict[str, T]:
        """Those of `offered` that were said, in the product's order."""
        if len(said) > 1 and not several:
            raise ToolError(f"{self.sku} takes one value for {label}.")
        for each in said:
            if _folded(each) not in map(_folded, offered):
                raise ToolError(f"{self.sku} has no {each!r} for {label}. {suggest(each, offered)}")
        return {name: each for name, each in offered.items() if _folded(name) in map(_folded, said)}

    def note(self, label: str, values: Iterable[str]) -> None:
        self.in_words.append(f"{label}: {', '.join(values)}")

    def miss(self, label: str, offered: Iterable[str]) -> None:
        self._missing.append(f"{label} ({', '.join(offered)})")

    def check(self) -> None:
        """Call it once every option has had its turn."""
        for label in self._given:
            raise ToolError(f"{self.sku} has no option {label!r}. {suggest(label, self._labels)}")
        if self._missing:
            raise ToolError(f"{self.sku} needs these in `options`: {'; '.join(self._missing)}.")


def _folded(name: str) -> str:
    return name.strip().casefold()
