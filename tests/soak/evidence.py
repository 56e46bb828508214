"""What a run leaves for the judges. Times are on the `time.monotonic` clock."""

from collections import Counter
from dataclasses import dataclass, field

# What writes did, by name: 1 for the label of a comment, a refund or a parcel, and the units added for a SKU.
Effects = Counter[str]


@dataclass(frozen=True)
class Exchange:
    door: str  # "mcp", "oauth" or "console"
    what: str
    began: float
    ended: float
    status: int | None  # None if no answer came
    trouble: str | None = None

    def __str__(self):
        return f"{self.what} got {self.status} after {self.ended - self.began:.1f} s: {self.trouble}"


@dataclass
class Episode:
    fault: str
    began: float
    ended: float  # from here on, nothing was done to the deployment
    recovered: float | None = None
    obstacle: str | None = None  # to recovery

    def overlaps(self, exchange):
        return exchange.began < (self.recovered or self.ended) and exchange.ended > self.began


@dataclass(frozen=True)
class Footprint:
    """Of the two daemons at rest."""

    processes: int
    descriptors: int
    database_connections: int
    memory: dict[str, int]  # resident bytes, by the name of a process


@dataclass
class Evidence:
    exchanges: list[Exchange] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)

    asked: Effects = field(default_factory=Counter)  # by clients, each intention once
    told: Effects = field(default_factory=Counter)  # to clients, as applied
    stored: Effects = field(default_factory=Counter)
    logged: Effects = field(default_factory=Counter)  # as applied, in both the history and the audit log
    outcomes: Counter[str] = field(default_factory=Counter)  # the writes, by their last status
    were_unknown: int = 0
    unsettled: list[str] = field(default_factory=list)

    pairings: int = 0
    pairings_begun_again: int = 0  # after a step that works only once had lost its answer
    lost_connections: list[str] = field(default_factory=list)

    reloads: int = 0  # by the masters' own word
    crowds: list[int] = field(default_factory=list)  # connections open while a new client was served
    footprints: list[Footprint] = field(default_factory=list)
    defects: list[str] = field(default_factory=list)  # from the daemons' logs

    def during(self, *faults):
        episodes = [each for each in self.episodes if each.fault in faults]
        return [each for each in self.exchanges if any(episode.overlaps(each) for episode in episodes)]
