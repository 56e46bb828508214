"""A place where layouts are kept. Plug-ins subclass it too."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from server.changes.plan import Plan
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.request import Route


@dataclass(frozen=True, kw_only=True)
class StoredLayout:
    key: str  # by which `load` finds it again
    label: str  # "the CMS page 'about-us'"
    markup: str
    record: Any = None  # whatever else the source wants to remember


class LayoutSource(ABC):
    name: str
    record: str  # in words, what names one of its records
    read_right: str
    write_right: str
    read_routes: Sequence[Route] = ()
    write_routes: Sequence[Route] = ()
    may_use: Sequence[Route] = ()
    read_with: str | None = None  # a tool that shows the same, and that the caller must be allowed

    @abstractmethod
    async def load(self, store: StoreReader, record: str, view: View | None) -> StoredLayout:
        """Raises ToolError if there is none."""

    @abstractmethod
    async def plan(self, store: StoreReader, stored: StoredLayout, view: View | None, markup: str) -> Plan:
        """The steps that save it, and the entities to lock. Without an inverse, an undo calls this again."""

    async def views(self, store: StoreReader, stored: StoredLayout) -> Mapping[str, str | None]:
        """By each view's code: why the layout does not show there, or None if it does."""
        return {view.code: None for view in store.model.views}
