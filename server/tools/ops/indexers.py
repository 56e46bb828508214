"""Magento's indexers: how far each is behind, and having cron rebuild them."""

from typing import Annotated, Literal

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.tools.kit.args import Args, Text
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.ops.naming import chosen
from server.tools.ops.pulse import CronState, Pulse

tools = Toolset("ops")

_STATUSES = {"valid": "ready", "invalid": "reindex_required", "working": "processing"}


class Invalidation(Args):
    indexers: Annotated[list[Text], Field(min_length=1, max_length=100)]
    """Ids or titles from indexer_status, such as `catalog_product_price`."""


class Indexer(Result):
    id: str
    title: str
    status: str
    """ready, reindex_required, processing or suspended."""
    mode: Literal["on_save", "by_schedule"]
    updated_at: str | None
    backlog: int | None
    """By schedule: the records that wait for cron, counted up to 100,000."""
    schedule_status: str | None
    schedule_updated_at: str | None


class Indexers(Result):
    summary: str
    cron: CronState
    items: list[Indexer]


@tools.read("Show the status of the indexers", right=ops.INDEX_RIGHT, routes=[ops.INDEXERS])
async def indexer_status(store: StoreReader, args: Args) -> Indexers:
    """List the indexers: whether each is ready or needs a reindex, whether it updates on save or by
    schedule, and its backlog."""
    answer, zone = await store.get(ops.INDEXERS()), store.model.zone()
    indexers, pulse = answer["items"], Pulse(**answer["cron"])
    behind = [each["id"] for each in indexers if each["status"] != "valid" or each.get("backlog")]
    summary = f"Not up to date: {', '.join(behind)}." if behind else "Every index is up to date."
    if reason := pulse.why_indexing_waits(indexers):
        summary += f" {reason} Nothing that waits for cron will be indexed."
    items = [
        Indexer(
            id=each["id"],
            title=each["title"],
            status=_status(each),
            mode="by_schedule" if each["scheduled"] else "on_save",
            updated_at=local_time(each.get("updated_at"), zone),
            backlog=each.get("backlog"),
            schedule_status=each.get("backlog_status"),
            schedule_updated_at=local_time(each.get("backlog_updated_at"), zone),
        )
        for each in indexers
    ]
    return Indexers(summary=summary, cron=pulse.state, items=items)


async def _invalidated(store: StoreReader, sent: Sent) -> Observed:
    answer = await store.get(ops.INDEXERS())
    indexers, pulse = answer["items"], Pulse(**answer["cron"])
    reason = pulse.why_indexing_waits(indexers)
    notes = [_without_cron(reason, sent.facts["ids"])] if reason else []
    # Cron may have begun, or even finished, by now.
    if sent.answers:
        return Observed(happened=True, notes=notes)
    return Observed(values={each["id"]: _status(each) for each in indexers}, notes=notes)


@tools.write(
    "Reindex by invalidating indexers",
    right=ops.INDEX_RIGHT,
    read_back=_invalidated,
    routes=[ops.INDEXERS, ops.INVALIDATE_INDEXERS],
    idempotent=True,
)
async def invalidate_indexers(store: StoreReader, args: Invalidation) -> Plan:
    """Mark indexers, and those that build on them, for a full reindex. Cron does the rebuilding, so nothing
    happens on a store whose cron has stopped; indexer_status follows it."""
    answer = await store.get(ops.INDEXERS())
    indexers, pulse = answer["items"], Pulse(**answer["cron"])
    asked = {each["id"] for each in chosen(args.indexers, indexers, "indexer", "id", "title")}
    affected = _with_dependants(asked, indexers)
    reason = pulse.why_indexing_waits(indexers)
    warnings = [_without_cron(reason, [each["id"] for each in affected])] if reason else []
    due = [each for each in affected if each["status"] != "invalid"]
    if not due:
        return Plan(summary="Those indexers already wait for a reindex", entities=[], warnings=warnings)
    ids = [each["id"] for each in due]
    effects = ["Cron rebuilds each from scratch, which on a large catalogue loads the database for a while."]
    if further := [each for each in ids if each not in asked]:
        effects.append(f"These build on the ones named, and so are included: {', '.join(further)}.")
    if busy := [f"{each['id']} is {_status(each)}" for each in due if each["status"] != "valid"]:
        warnings.append(f"{', '.join(busy)}. Unless that is left over from a crash, wait for it to end.")
    return Plan(
        summary=f"Mark for a reindex: {', '.join(ids)}",
        entities=[f"indexer {each}" for each in ids],
        changes=[Change(field=each["id"], before=_status(each), after=_STATUSES["invalid"]) for each in due],
        effects=effects,
        warnings=warnings,
        steps=[Step(does="invalidate the indexers", request=ops.INVALIDATE_INDEXERS(body={"ids": ids}))],
        final_because="Only a reindex makes an indexer ready again.",
        facts={"ids": ids},
    )


def _with_dependants(ids: set[str], indexers: list[Record]) -> list[Record]:
    while more := {each["id"] for each in indexers if ids & {*each["depends_on"]}} - ids:
        ids = ids | more
    return [each for each in indexers if each["id"] in ids]


def _without_cron(reason: str, ids: list[str]) -> str:
    return (
        f"Cron is not rebuilding indexes. {reason} Nothing changes until it does, or someone runs "
        f"bin/magento indexer:reindex {' '.join(ids)}"
    )


def _status(indexer: Record) -> str:
    return _STATUSES.get(indexer["status"]) or str(indexer["status"])
