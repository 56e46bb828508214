"""Magento's cache types: their state, emptying them, and switching them on and off."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.tools.kit.args import Args, Text
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.ops.naming import chosen

tools = Toolset("ops")

_CONFIG = "config"
_PAGES = "full_page"

Types = Annotated[list[Text], Field(min_length=1, max_length=100)]


class Flush(Args):
    types: Types | None = None
    """Codes or labels from cache_status, such as `full_page`. All of them by default."""
    only_invalidated: StrictBool = False
    """Just those that Magento has marked as out of date."""


class Switch(Args):
    types: Types
    """Codes or labels from cache_status."""
    enabled: StrictBool


class CacheType(Result):
    type: str
    label: str
    status: Literal["enabled", "invalidated", "disabled"]


class Caches(Result):
    summary: str
    items: list[CacheType]


@tools.read("Show the status of the caches", right=ops.CACHE_RIGHT, routes=[ops.CACHES])
async def cache_status(store: StoreReader, args: Args) -> Caches:
    """List Magento's cache types, each enabled, disabled, or invalidated and so serving stale content."""
    caches = await store.get(ops.CACHES())
    stale = [each["type"] for each in caches if each["invalidated"]]
    off = [each["type"] for each in caches if not each["enabled"]]
    sentences = [
        *([f"Out of date until flush_cache is used: {', '.join(stale)}."] if stale else []),
        *([f"Disabled, which slows the store: {', '.join(off)}."] if off else []),
    ]
    return Caches(
        summary=" ".join(sentences) or "Every cache type is enabled, and none is marked as out of date.",
        items=[CacheType(type=each["type"], label=each["label"], status=_status(each)) for each in caches],
    )


async def _flushed(store: StoreReader, sent: Sent) -> Observed:
    # An emptied cache looks like a full one, and may have been invalidated again by now.
    if sent.answers:
        return Observed(happened=True)
    return Observed(values={each["type"]: _status(each) for each in await store.get(ops.CACHES())})


@tools.write(
    "Flush the cache",
    right=ops.CACHE_RIGHT,
    read_back=_flushed,
    routes=[ops.CACHES, ops.CLEAN_CACHES],
    idempotent=True,
)
async def flush_cache(store: StoreReader, args: Flush) -> Plan:
    """Flush (clear) some or all of Magento's cache types, so that shoppers see what has been saved. The
    store is slower until they have filled again, so name only the types that are needed."""
    caches = await store.get(ops.CACHES())
    asked = _named(args.types, caches) if args.types else caches
    due = [each for each in asked if each["invalidated" if args.only_invalidated else "enabled"]]
    if not due:
        reason = "invalidated" if args.only_invalidated else "enabled"
        return Plan(summary=f"Nothing to flush: none of those cache types is {reason}", entities=[])
    types = [each["type"] for each in due]
    return Plan(
        summary=f"Flush the cache types {', '.join(types)}",
        entities=_entities(types),
        changes=differences({each["type"]: _status(each) for each in due}, dict.fromkeys(types, "enabled")),
        effects=[
            f"Empties {', '.join(each['label'] for each in due)}. No data is lost.",
            *(["If Magento is set up for Varnish, all of its pages are purged too."] * (_PAGES in types)),
        ],
        warnings=["The store is slower until the cache has filled again: avoid its busiest hours."]
        * (_PAGES in types or _CONFIG in types),
        steps=[Step(does="flush the cache", request=ops.CLEAN_CACHES(body={"types": types}))],
        final_because="A cache fills again by itself.",
    )


async def _switched(store: StoreReader, sent: Sent) -> Observed:
    return Observed(values={each["type"]: _state(each["enabled"]) for each in await store.get(ops.CACHES())})


@tools.write(
    "Enable or disable cache types",
    right=ops.CACHE_RIGHT,
    read_back=_switched,
    routes=[ops.CACHES, ops.SWITCH_CACHES],
    destructive=True,
    idempotent=True,
)
async def set_cache_state(store: StoreReader, args: Switch) -> Plan:
    """Turn cache types on or off. The configuration cache cannot be turned off."""
    asked = _named(args.types, await store.get(ops.CACHES()))
    types = [each["type"] for each in asked if each["enabled"] != args.enabled]
    if not types:
        return Plan(summary=f"Those cache types are already {_state(args.enabled)}", entities=[])
    if _CONFIG in types and not args.enabled:
        raise ToolError(
            "The configuration cache cannot be disabled here: without it a store is too slow even to turn it "
            "back on. To refresh it, use flush_cache."
        )
    verb, final = "enable" if args.enabled else "disable", _CONFIG in types
    request = ops.SWITCH_CACHES(body={"types": types, "enabled": args.enabled})
    undo = ToolCall(tool="set_cache_state", arguments={"types": list(types), "enabled": not args.enabled})
    return Plan(
        summary=f"{verb.capitalize()} the cache types {', '.join(types)}",
        # They share one file, which each change rewrites whole.
        entities=["cache states", *_entities(types)],
        changes=[
            Change(field=each, before=_state(not args.enabled), after=_state(args.enabled)) for each in types
        ],
        effects=["Empties them, and rewrites app/etc/env.php on the one server that takes the request."],
        warnings=["Every shopper gets slower pages until they are enabled again."] * (not args.enabled),
        steps=[Step(does=f"{verb} the cache types", request=request)],
        inverse=None if final else undo,
        final_because="The configuration cache cannot be disabled again." if final else None,
    )


def _named(names: Sequence[str], caches: Sequence[Record]) -> list[Record]:
    return chosen(names, caches, "cache type", "type", "label")


def _status(cache: Record) -> Literal["enabled", "invalidated", "disabled"]:
    return "invalidated" if cache["invalidated"] else _state(cache["enabled"])


def _state(enabled: bool) -> Literal["enabled", "disabled"]:
    return "enabled" if enabled else "disabled"


def _entities(types: Sequence[str]) -> list[str]:
    return [f"cache {each}" for each in types]
