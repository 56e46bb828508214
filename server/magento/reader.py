"""The store as a tool sees it: it can be read, and there is no way to write."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import anyio

from server.magento import facts, paging
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission, NoSuchRoute, NotFound
from server.magento.model import StoreModel
from server.magento.paging import Found, Record
from server.magento.request import ALL_VIEWS, Route, StoreRequest
from server.magento.routes.store import MODULES

T = TypeVar("T")


class StoreReader:
    """Lives for one call. What it looks up afresh goes into its own copy of the model."""

    def __init__(
        self, send: paging.Send, model: StoreModel, send_for_model: paging.Send | None = None
    ) -> None:
        """`send_for_model`, where `send` acts for an admin: the model is always the integration's."""
        self.model = model
        self.on_answer: Callable[[StoreRequest, Any], None] = lambda request, answer: None
        self._send = send
        self._send_for_model = send_for_model or send
        self._refreshed: set[str] = set()

    @cached_property
    def _refreshing(self) -> anyio.Lock:
        """Reads in one round share what they learn."""
        return anyio.Lock(fast_acquire=True)

    async def get(self, request: StoreRequest) -> Any:
        if not request.only_reads:
            raise TypeError(f"{request.method} {request.path} changes the store, so it belongs in a plan.")
        answer = await self._send(request)
        self.on_answer(request, answer)
        return answer

    async def find(self, request: StoreRequest) -> Any | None:
        """Like `get`, with None for a record that does not exist."""
        try:
            return await self.get(request)
        except NotFound:
            return None

    async def search(
        self, route: Route, criteria: Criteria, limit: int, offset: int = 0, scope: str = ALL_VIEWS
    ) -> Found:
        return await paging.search(self.get, route, criteria, limit, offset, scope)

    async def search_all(self, route: Route, criteria: Criteria, scope: str = ALL_VIEWS) -> list[Record]:
        return await paging.search_all(self.get, route, criteria, scope)

    async def boot(self) -> None:
        """The store was down at the first start, so there is no model yet: read what every tool relies on."""
        self.model = StoreModel(modules=await self._send_for_model(MODULES()))
        await self.refresh("views")

    async def refresh(self, section: facts.Section) -> None:
        """Read a section of the model again, for a name that it lacks. Once is enough for a call."""
        async with self._refreshing:
            if section not in self._refreshed:
                self._refreshed.add(section)
                await self._update(section, facts.SECTIONS[section])

    async def refresh_attributes(self, codes: Iterable[str]) -> None:
        async def fetch(send: paging.Send) -> object:
            others = {code: each for code, each in self.model.attributes.items() if code not in stale}
            return others | await facts.fetch_attributes(send, stale)

        async with self._refreshing:
            stale = sorted({code for code in codes if f"attribute {code}" not in self._refreshed})
            if stale and "attributes" not in self._refreshed:
                self._refreshed.update(f"attribute {code}" for code in stale)
                await self._update("attributes", fetch)

    async def _update(self, section: facts.Section, fetch: facts.Fetch) -> None:
        if section in self.model.refused:
            return
        change: dict[str, Any]
        try:
            change = {section: await fetch(self._send_for_model)}
        except (MissingPermission, NoSuchRoute) as refusal:
            change = {"refused": {**self.model.refused, section: str(refusal)}}
        # Not model_copy, which would carry the cached properties over.
        kind = type(self.model)
        fields = {name: getattr(self.model, name) for name in kind.model_fields}
        self.model = kind.model_construct(**fields | change)


async def together(*reads: Awaitable[T]) -> list[T]:
    """Run reads as one round of requests. The first to fail stops the rest, and its error is raised."""
    results: dict[int, T] = {}

    async def run(index: int, read: Awaitable[T]) -> None:
        results[index] = await read

    try:
        async with anyio.create_task_group() as group:
            for index, read in enumerate(reads):
                group.start_soon(run, index, read)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [results[index] for index in range(len(reads))]
