"""The master's decisions, free of processes, signals and clocks: events and the time in, a plan out.

A loaded generation is first a *candidate*, with a single worker on trial. Once that is warm the candidate
becomes *current*, and every other child is retired. Until then the current generation serves and forks as
before, so a candidate that cannot boot costs nothing.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum

from workers.options import Generation, Options

BOOT_ATTEMPTS = 3
LEAVING_SECONDS = 5.0  # for a worker with no connection, or none any more, to tidy up


class Phase(IntEnum):
    BOOTING = 1
    SPARE = 2
    SERVING = 3
    KEEPING = 4


@dataclass
class Backoff:
    """Only a quiet spell resets the delay, so children that die just after a good start are slowed too."""

    longest: float
    delay: float = 0.0
    until: float = -math.inf

    def fail(self, now: float) -> None:
        if now < self.until:
            return  # children that fail together count once
        recent = now < self.until + 5 * self.longest
        self.delay = min(2 * self.delay, self.longest) if recent else 0.1
        self.until = now + self.delay


@dataclass(eq=False)
class Lineage:
    """A generation, and how its children have fared."""

    generation: Generation
    failed_boots: int = 0  # in a row
    workers: Backoff = field(default_factory=lambda: Backoff(longest=2.0))
    keeper: Backoff = field(default_factory=lambda: Backoff(longest=30.0))

    @property
    def options(self) -> Options:
        return self.generation.options


@dataclass
class Child:
    lineage: Lineage
    phase: Phase
    deadline: float = math.inf
    retired_at: float | None = None

    def is_overdue(self, now: float) -> bool:
        if self.retired_at is not None and self.phase is not Phase.SERVING:
            # Like a request, the keeper may be in the middle of something that must not be cut short.
            allowed = self.lineage.options.timeout if self.phase is Phase.KEEPING else LEAVING_SECONDS
            return now > self.retired_at + allowed
        return now > self.deadline


@dataclass(frozen=True, kw_only=True)
class Plan:
    kill: list[int]
    retire: list[int]
    fork: list[Child]
    wake_at: float  # when a back-off ends


def is_crowded(connections: int, options: Options) -> bool:
    """Whether an answer must close its connection, so that idle ones never hold the last workers."""
    reserve = max(1, min(options.spare_workers, options.max_workers // 4))
    return connections > options.max_workers - reserve


@dataclass
class Pool:
    children: dict[int, Child] = field(default_factory=dict)
    current: Lineage | None = None
    candidate: Lineage | None = None

    def propose(self, generation: Generation) -> None:
        self.candidate = Lineage(generation)

    def stop(self) -> None:
        self.current = self.candidate = None

    def observe(self, pid: int, phase: Phase, deadline: float) -> bool:
        """Notes a worker's progress, and says whether that made its generation current."""
        child = self.children[pid]
        warmed = child.phase is Phase.BOOTING and phase is not Phase.BOOTING
        child.phase, child.deadline = phase, deadline
        if warmed:
            child.lineage.failed_boots = 0
        if warmed and child.lineage is self.candidate:
            self.current, self.candidate = self.candidate, None
            return True
        return False

    def lose(self, child: Child, now: float) -> bool:
        """Notes a child that ended or could not be forked, and says whether that lost the candidate."""
        lineage = child.lineage
        if child.retired_at is not None or child.phase is Phase.SERVING:
            return False
        (lineage.keeper if child.phase is Phase.KEEPING else lineage.workers).fail(now)
        if child.phase is Phase.BOOTING:
            lineage.failed_boots += 1
        if lineage is self.candidate and lineage.failed_boots >= BOOT_ATTEMPTS:
            self.candidate = None
            return True
        return False

    def plan(self, now: float) -> Plan:
        wanted = [lineage for lineage in (self.candidate, self.current) if lineage]
        retire = [
            pid
            for pid, child in self.children.items()
            if child.retired_at is None and child.lineage not in wanted
        ]
        room = self._room(wanted)
        fork: list[Child] = []
        if self.candidate and self._shortfall(self.candidate, now):
            if room > 0:
                fork.append(Child(self.candidate, Phase.BOOTING))
            elif not retire:
                retire = self._spare_to_give_way()
            room -= 1
        if self.current:
            count = min(room, self._shortfall(self.current, now))
            fork += [Child(self.current, Phase.BOOTING) for _ in range(count)]
            if self._lacks_keeper(self.current, now):
                fork.append(Child(self.current, Phase.KEEPING))
        pauses = [backoff.until for lineage in wanted for backoff in (lineage.workers, lineage.keeper)]
        return Plan(
            kill=[pid for pid, child in self.children.items() if child.is_overdue(now)],
            retire=retire,
            fork=fork,
            wake_at=min((until for until in pauses if until > now), default=math.inf),
        )

    def _workers(self) -> list[Child]:
        return [child for child in self.children.values() if child.phase is not Phase.KEEPING]

    def _room(self, wanted: list[Lineage]) -> int:
        """Draining workers count. A lowered cap waits for them, or they could leave no room to serve in."""
        workers = self._workers()
        lineages = wanted + [worker.lineage for worker in workers]
        return max((lineage.options.max_workers for lineage in lineages), default=0) - len(workers)

    def _shortfall(self, lineage: Lineage, now: float) -> int:
        if now < lineage.workers.until:
            return 0
        own = [worker for worker in self._workers() if worker.lineage is lineage]
        unused = [worker for worker in own if worker.phase is not Phase.SERVING and worker.retired_at is None]
        missing = min(lineage.options.spare_workers - len(unused), lineage.options.max_workers - len(own))
        if lineage is self.candidate or lineage.failed_boots:
            # One at a time, until one has shown that booting works.
            missing = min(missing, 1 - sum(worker.phase is Phase.BOOTING for worker in unused))
        return max(missing, 0)

    def _spare_to_give_way(self) -> list[int]:
        """At the cap, an unused worker makes room for the trial, unless one is already leaving."""
        unused = {
            pid: child for pid, child in self.children.items() if child.phase in (Phase.BOOTING, Phase.SPARE)
        }
        return [] if any(child.retired_at is not None for child in unused.values()) else list(unused)[:1]

    def _lacks_keeper(self, lineage: Lineage, now: float) -> bool:
        # Never two at once: their database connections are in the budget only once.
        running = any(child.phase is Phase.KEEPING for child in self.children.values())
        return lineage.generation.keeper is not None and not running and now >= lineage.keeper.until
