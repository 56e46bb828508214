"""Turns the state of caches, indexers, cron and queues into ranked findings. It does no I/O."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Literal, get_args

from server.magento.paging import Record
from server.privacy import ShopperText
from server.tools.kit.results import Result
from server.tools.ops.bearings import INDEX_JOBS, Bearing
from server.tools.ops.pulse import Pulse, in_words

Severity = Literal["blocking", "delaying", "notice"]

_LONGEST_REINDEX = timedelta(hours=2)
_LONGEST_WAIT = timedelta(minutes=15)
# Only the admin panel's grids read these.
_BACK_OFFICE = ("customer_grid", "design_config_grid")


class Fix(Result):
    tool: str | None = None
    arguments: dict[str, list[str] | str | bool] | None = None
    command: str | None = None
    """For someone to run on the server."""
    advice: str | None = None


class Finding(Result):
    severity: Severity
    """blocking: it stays so until someone acts. delaying: it clears by itself. notice: not the cause."""
    problem: str
    evidence: list[str]
    error: ShopperText | None = None
    fix: Fix


def findings(overview: Record, bearing: Bearing) -> list[Finding]:
    """The gravest first, and among equals in the order to put them right: a flush comes after a reindex."""
    case = _Case(overview, bearing)
    found = [*case.cron(), *case.jobs(), *case.queues(), *case.indexes(), *case.backlogs(), *case.caches()]
    return sorted(found, key=lambda each: get_args(Severity).index(each.severity))


class _Case:
    def __init__(self, overview: Record, bearing: Bearing) -> None:
        self._pulse = pulse = Pulse(**overview["cron"]["pulse"])
        self._stalled = pulse.why_indexing_waits(overview["indexers"])
        self._indexers = _concerned(overview["indexers"], "id", bearing.indexers)
        self._caches = _concerned(overview["caches"], "type", bearing.caches)
        self._queues = _concerned(overview["queues"], "name", bearing.queues)
        self._jobs = _concerned(overview["cron"]["jobs"], "code", bearing.jobs)
        self._troubled = {each["code"] for each in overview["cron"]["jobs"] if pulse.trouble_of(each)}
        self._invalid = self._with_status("invalid")
        self._backlogged = [each for each in self._indexers if each.get("backlog")]

    def cron(self) -> Iterator[Finding]:
        waiting = _shoppers_see([*self._invalid, *self._backlogged])
        if self._pulse.state != "running":
            yield Finding(
                severity="blocking" if waiting or self._queues else "notice",
                problem="Cron is not running, so nothing that is left to it gets done.",
                evidence=[self._pulse.evidence],
                fix=Fix(advice=self._pulse.remedy),
            )
        elif self._stalled and self._indexers:
            yield Finding(
                severity="blocking" if waiting else "notice",
                problem="Cron is not doing its index jobs.",
                evidence=[self._stalled],
                fix=Fix(command="bin/magento cron:run --group index", advice="See what error that gives."),
            )

    def jobs(self) -> Iterator[Finding]:
        waiting = dict(zip(INDEX_JOBS, (self._invalid, self._backlogged), strict=True))
        for job in self._jobs:
            if trouble := self._pulse.trouble_of(job):
                counts = (
                    f"{job['succeeded']} succeeded, {job['failed']} failed and {job['missed']} were missed"
                )
                started = [f"It started {self._ago(job['running_since'])} ago."] if trouble == "stuck" else []
                blocks = _shoppers_see(waiting.get(job["code"], [])) or job["code"] == "catalogrule_apply_all"
                yield Finding(
                    severity="blocking" if blocks else "notice",
                    problem=f"The cron job {job['code']} is {trouble.replace('_', ' ')}.",
                    evidence=[*started, f"Of its runs on record, {counts}."],
                    error=job.get("last_error") if trouble == "failing" else None,
                    fix=Fix(tool="read_log", arguments={"file": "cron.log", "contains": job["code"]}),
                )

    def queues(self) -> Iterator[Finding]:
        for queue in self._queues:
            oldest = queue.get("oldest_at")
            stuck = self._pulse.state != "running" or self._older(oldest, _LONGEST_WAIT)
            age = f", the oldest for {self._ago(oldest)}" if oldest else ""
            yield Finding(
                severity="blocking" if stuck else "delaying",
                problem=f"Updates wait in the queue {queue['name']}, and have not taken effect.",
                evidence=[f"Messages waiting: {queue['waiting']}{age}."],
                fix=Fix(command=f"bin/magento queue:consumers:start {queue['name']}")
                if stuck
                else Fix(advice="Wait a few minutes."),
            )

    def indexes(self) -> Iterator[Finding]:
        working = self._with_status("working")
        if hung := [each for each in working if self._older(each.get("updated_at"), _LONGEST_REINDEX)]:
            yield Finding(
                severity=_for_shoppers(hung, "blocking"),
                problem="A reindex seems to have died, and keeps another from starting.",
                evidence=[f"{x['id']} has been processing for {self._ago(x['updated_at'])}." for x in hung],
                fix=Fix(
                    tool="invalidate_indexers",
                    arguments={"indexers": _ids(hung)},
                    advice="First make sure that no indexer process is still running.",
                ),
            )
        if suspended := self._with_status("suspended"):
            yield Finding(
                severity=_for_shoppers(suspended, "blocking"),
                problem="Indexers are suspended, so cron leaves them alone.",
                evidence=[f"{each['id']} is suspended." for each in suspended],
                fix=_command("indexer:set-status invalid", suspended),
            )
        if self._invalid:
            stuck = self._stalled or INDEX_JOBS[0] in self._troubled
            yield Finding(
                severity=_for_shoppers(self._invalid, "blocking" if stuck else "delaying"),
                problem="Indexes are out of date, and wait to be rebuilt.",
                evidence=[f"{each['id']} requires a reindex." for each in self._invalid],
                fix=_command(
                    "indexer:reindex", self._invalid, None if stuck else "Or wait for cron to do it."
                ),
            )
        if running := [each for each in working if each not in hung]:
            yield Finding(
                severity=_for_shoppers(running, "delaying"),
                problem="A reindex is under way.",
                evidence=[f"{each['id']} is processing." for each in running],
                fix=Fix(tool="indexer_status", advice="Wait until it is ready."),
            )

    def backlogs(self) -> Iterator[Finding]:
        if untracked := [each for each in self._indexers if each["scheduled"] and "backlog" not in each]:
            yield Finding(
                severity=_for_shoppers(untracked, "blocking"),
                problem="Indexers that update by schedule are not told of changes.",
                evidence=[f"The changelog table of {each['id']} is missing." for each in untracked],
                fix=_command("indexer:set-mode realtime", untracked, "Then set schedule again, and reindex."),
            )
        hung = [each for each in self._backlogged if self._is_held(each)]
        if hung:
            yield Finding(
                severity=_for_shoppers(hung, "blocking"),
                problem="A scheduled update never ended, so cron passes these indexers by.",
                evidence=[f"{x['id']} is {x['backlog_status']}, with {x['backlog']} waiting." for x in hung],
                fix=_command("indexer:reindex", hung, "First make sure that no indexer is still running."),
            )
        if behind := [each for each in self._backlogged if each not in hung]:
            stuck = self._stalled or INDEX_JOBS[1] in self._troubled
            yield Finding(
                severity=_for_shoppers(behind, "blocking" if stuck else "delaying"),
                problem="Saved changes wait for cron to index them.",
                evidence=[f"{each['id']} has a backlog of {each['backlog']}." for each in behind],
                fix=_command("indexer:reindex", behind) if stuck else Fix(advice="Wait a few minutes."),
            )

    def caches(self) -> Iterator[Finding]:
        if stale := [each["type"] for each in self._caches if each["invalidated"]]:
            yield Finding(
                severity="blocking",
                problem="Caches are serving what was there before a change.",
                evidence=[f"The cache {each} is invalidated." for each in stale],
                fix=Fix(tool="flush_cache", arguments={"types": stale}),
            )
        if off := [each["type"] for each in self._caches if not each["enabled"]]:
            yield Finding(
                severity="notice",
                problem="Caches are disabled. That hides no change, but slows the store.",
                evidence=[f"The cache {each} is disabled." for each in off],
                fix=Fix(tool="set_cache_state", arguments={"types": off, "enabled": True}),
            )

    def _is_held(self, indexer: Record) -> bool:
        """A full reindex suspends the scheduled updates for as long as it takes."""
        held = indexer.get("backlog_status") in ("working", "suspended") and indexer["status"] != "working"
        return held and self._older(indexer.get("backlog_updated_at"), _LONGEST_REINDEX)

    def _with_status(self, status: str) -> list[Record]:
        return [each for each in self._indexers if each["status"] == status]

    def _older(self, stored: str | None, limit: timedelta) -> bool:
        return stored is not None and self._pulse.since(stored) > limit

    def _ago(self, stored: str) -> str:
        return in_words(self._pulse.since(stored))


def _concerned(records: Iterable[Record], field: str, names: tuple[str, ...]) -> list[Record]:
    return [each for each in records if any(fnmatchcase(each[field], name) for name in names)]


def _shoppers_see(indexers: list[Record]) -> bool:
    return any(each["id"] not in _BACK_OFFICE for each in indexers)


def _for_shoppers(indexers: list[Record], severity: Severity) -> Severity:
    return severity if _shoppers_see(indexers) else "notice"


def _ids(indexers: list[Record]) -> list[str]:
    return [each["id"] for each in indexers]


def _command(name: str, indexers: list[Record], advice: str | None = None) -> Fix:
    return Fix(command=f"bin/magento {name} {' '.join(_ids(indexers))}", advice=advice)
