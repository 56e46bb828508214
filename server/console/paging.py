"""Which page of a list was asked for. `paging.html` draws the links to the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

from server.console.page import Visit

T = TypeVar("T")

PAGE_SIZE = 25


@dataclass(frozen=True)
class Paging:
    visit: Visit
    total: int
    size: int = PAGE_SIZE

    @property
    def last(self) -> int:
        return max(math.ceil(self.total / self.size), 1)

    @property
    def number(self) -> int:
        """A list may have shrunk since the link was made, so a page past its end is its last."""
        asked = self.visit.fields.one("page")
        return max(min(int(asked) if asked.isdecimal() and len(asked) < 10 else 1, self.last), 1)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, everything: Sequence[T]) -> Sequence[T]:
        return everything[self.offset : self.offset + self.size]

    def link(self, number: int) -> str:
        return link_with(self.visit, page=number)


def link_with(visit: Visit, **changed: object) -> str:
    """This page with its filters, and without the news of what was just done."""
    query = {name: value for name, value in visit.request.query if name != "done"} | changed
    return f"{visit.request.path}?{urlencode({name: value for name, value in query.items() if value})}"
