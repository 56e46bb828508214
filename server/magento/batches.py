"""Searching for many records by one field, in as few requests as a URL's length allows."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TypeVar
from urllib.parse import quote

import anyio

from server.magento.criteria import Criteria, among
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import ALL_VIEWS, Route

T = TypeVar("T")
R = TypeVar("R")

_MOST_VALUES = 200
_MOST_CHARACTERS = 4_000  # web servers take 8 KB for the whole request line
_OWN_FILTER = 300  # characters, for a value with a comma
_AT_ONCE = 3


async def search_among(
    store: StoreReader,
    route: Route,
    field: str,
    values: Iterable[object],
    criteria: Criteria,
    scope: str = ALL_VIEWS,
) -> list[Record]:
    """All records that meet `criteria` and have one of the values. With no values, nothing is asked."""

    async def search(batch: list[str]) -> list[Record]:
        return await store.search_all(route, criteria.where_any(among(field, batch)), scope)

    return [record for found in await for_each(_batches(values), search) for record in found]


async def for_each(items: Iterable[T], read: Callable[[T], Awaitable[R]]) -> list[R]:
    """A read for each item, a few at a time, so that a long list does not flood the store."""
    turns = anyio.Semaphore(_AT_ONCE)

    async def in_turn(item: T) -> R:
        async with turns:
            return await read(item)

    return await together(*map(in_turn, items))


def _batches(values: Iterable[object]) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for text in dict.fromkeys(map(str, values)):
        size = len(quote(f"{text},", safe="")) + (_OWN_FILTER if "," in text else 0)
        if batch and (len(batch) == _MOST_VALUES or length + size > _MOST_CHARACTERS):
            yield batch
            batch, length = [], 0
        batch.append(text)
        length += size
    if batch:
        yield batch
