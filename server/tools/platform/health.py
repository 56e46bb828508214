"""The health of what Magento stands on. The companion takes the readings, and they are judged here."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import platform
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.ops.pulse import in_words

tools = Toolset("platform")

Part = Literal["magento", "php", "database", "cache", "page_cache", "sessions", "search", "queue", "disk"]
Facts = Mapping[str, Any]

_NEARLY_FULL = 0.9
_LITTLE_DISK_BYTES = 2 * 1024**3
_LONGEST_WAIT = timedelta(hours=1)


class Parts(Args):
    only: Annotated[list[Part], Field(min_length=1, max_length=9)] | None = None


class Backend(Result):
    name: str
    product: str
    version: str | None
    status: Literal["ok", "warning", "down", "not_probed"]
    """not_probed: files, or a kind of backend that the companion cannot ask."""
    problems: list[str] | None
    facts: dict[str, bool | int | float | str] | None


class Platform(Result):
    summary: str
    items: list[Backend]


@tools.read("Check the health of the platform", right=platform.RIGHT, routes=[platform.BACKENDS])
async def platform_status(store: StoreReader, args: Parts) -> Platform:
    """Show the versions and live health of Magento and its servers: PHP and OPcache, the database, Redis,
    Varnish, the search engine, the message queue and the disk. For a store that is slow or failing."""
    backends = [_judged(each) for each in await store.get(platform.BACKENDS(body={"names": args.only or []}))]
    sentences = [
        f"{heading}: {', '.join(names)}."
        for heading, status in (("Down", "down"), ("Needs attention", "warning"))
        if (names := [each.name for each in backends if each.status == status])
    ]
    return Platform(summary=" ".join(sentences) or "Nothing that was probed is amiss.", items=backends)


def _judged(backend: Record) -> Backend:
    facts = {each["name"]: _typed(each["value"]) for each in backend["facts"]}
    problems = list(_CHECKS.get(backend["name"], _redis)(facts))
    status = "warning" if problems else "ok" if backend["state"] == "up" else "not_probed"
    if backend["state"] == "down":
        status, problems = "down", [f"It did not answer: {backend.get('error')}", *problems]
    return Backend(
        name=backend["name"],
        product=backend["product"],
        version=backend.get("version"),
        status=status,
        problems=problems or None,
        facts=facts or None,
    )


def _typed(value: str) -> Any:
    return (
        json.loads(value) if re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", value) else value
    )


def _magento(facts: Facts) -> Iterator[str]:
    if facts.get("mode", "production") != "production":
        yield f"It runs in {facts['mode']} mode, which is slow. A live store belongs in production mode."


def _php(facts: Facts) -> Iterator[str]:
    if facts.get("opcache") is False:
        yield "OPcache is off, so every request compiles Magento anew. Set opcache.enable."
    if facts.get("opcache_full"):
        yield "OPcache is full. Raise opcache.memory_consumption or opcache.max_accelerated_files."
    if facts.get("xdebug"):
        yield "Xdebug is loaded, which slows every request."


def _database(facts: Facts) -> Iterator[str]:
    most = facts.get("max_connections")
    if most and facts.get("connections", 0) >= most * _NEARLY_FULL:
        yield f"{facts['connections']} of its {most} connections are in use."
    elif most and facts.get("peak_connections", 0) >= most:
        yield f"It has run out of its {most} connections at some time since it started."


def _redis(facts: Facts) -> Iterator[str]:
    """A full cache that evicts is working as it should."""
    if _is_nearly_full(facts) and facts.get("eviction_policy") == "noeviction":
        yield "Its memory is nearly full and it evicts nothing, so writes will fail. Raise maxmemory."


def _sessions(facts: Facts) -> Iterator[str]:
    yield from _redis(facts)
    if facts.get("evicted_keys") and _is_nearly_full(facts):
        yield "It evicts keys for lack of memory, which can sign shoppers out. Raise maxmemory."


def _is_nearly_full(facts: Facts) -> bool:
    return "max_bytes" in facts and bool(facts.get("used_bytes", 0) >= facts["max_bytes"] * _NEARLY_FULL)


def _search(facts: Facts) -> Iterator[str]:
    if facts.get("cluster") == "red":
        yield "The cluster is red: some of its indexes cannot be searched."
    # A single node has nowhere to put replicas, and so is always yellow.
    if facts.get("cluster") == "yellow" and facts.get("nodes", 1) > 1:
        yield "The cluster is yellow: some replicas are missing."
    if facts.get("indexed_documents") == 0:
        yield "It holds no products, so search and category pages are empty. Reindex catalogsearch_fulltext."


def _queue(facts: Facts) -> Iterator[str]:
    if (wait := timedelta(seconds=facts.get("longest_wait_seconds", 0))) > _LONGEST_WAIT:
        where = "cron_status" if facts.get("cron_starts_consumers") else "whatever starts the consumers"
        yield f"A message has waited for {in_words(wait)}, so its consumer is not running. Check {where}."


def _disk(facts: Facts) -> Iterator[str]:
    for folder, path in (("var", "var"), ("media", "pub/media")):
        free, total = facts.get(f"{folder}_free_bytes", 0), facts.get(f"{folder}_total_bytes")
        if total and free < max(min(_LITTLE_DISK_BYTES, total / 2), total * 0.05):
            yield f"Only {free / 1024**3:.1f} GB are free for {path}."
        if facts.get(f"{folder}_writable") is False:
            yield f"PHP cannot write to {path}."


_CHECKS: Mapping[str, Callable[[Facts], Iterator[str]]] = {
    "magento": _magento,
    "php": _php,
    "database": _database,
    "sessions": _sessions,
    "search": _search,
    "queue": _queue,
    "disk": _disk,
}
