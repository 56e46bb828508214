"""Lists come a page at a time. A cursor is a position, tied to the search that it came from."""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Annotated, Generic, Self, TypeVar

from pydantic import ConfigDict, Field, PrivateAttr

from server.errors import ToolError
from server.tools.kit.args import Args
from server.tools.kit.results import Result

T = TypeVar("T")

LARGEST_PAGE = 100


class PageArgs(Args):
    page_size: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 20
    cursor: str | None = None
    """`next_cursor` of the page before."""

    @property
    def offset(self) -> int:
        if not self.cursor:
            return 0
        found = re.fullmatch(r"([0-9]{1,9})-([0-9a-f]{8})", self.cursor)
        if not found or found[2] != self._search():
            raise ToolError(
                "That cursor is not from this search. Repeat the other arguments, or start again."
            )
        return int(found[1])

    def stretch(self, everything: Sequence[T]) -> Sequence[T]:
        return everything[self.offset : self.offset + self.page_size]

    def cursor_at(self, offset: int) -> str:
        return f"{offset}-{self._search()}"

    def _search(self) -> str:
        filters = self.model_dump(mode="json", exclude={"page_size", "cursor"})
        return f"{zlib.crc32(json.dumps([type(self).__name__, filters], sort_keys=True).encode()):08x}"


class Savable(PageArgs):
    """What `savable=True` adds to a search's arguments."""

    save_as_csv: bool = False
    """All rows, to a file in the console."""

    def stretch(self, everything: Sequence[T]) -> Sequence[T]:
        """A file takes the rest at once, or the whole list would be worked out again for every page."""
        return everything[self.offset :] if self.save_as_csv else super().stretch(everything)


class SavedSearch(Result):
    file_id: str
    name: str
    rows: int
    note: str


class Page(Result, Generic[T]):
    # For each `Page[Row]`, pydantic would search the whole stack for a source that does not exist.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    total_count: int
    next_cursor: str | None = None

    _args: PageArgs = PrivateAttr()

    @classmethod
    def of(cls, args: PageArgs, items: Sequence[T], total: int) -> Self:
        """The page that begins at `args.offset`."""
        page = cls(items=list(items), total_count=total)
        page._args = args
        page._point_onward()
        return page

    @classmethod
    def among(cls, args: PageArgs, everything: Sequence[T]) -> Self:
        return cls.of(args, args.stretch(everything), len(everything))

    def shorten(self, share: float) -> bool:
        if len(self.items) <= 1:
            return False
        del self.items[max(1, int(len(self.items) * share)) :]
        self._point_onward()
        return True

    def _point_onward(self) -> None:
        end = self._args.offset + len(self.items)
        self.next_cursor = self._args.cursor_at(end) if self.items and end < self.total_count else None
