"""What a tool with batch plans provides. Like any write tool it only reads: the pipeline does the sending."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from server.changes.verdict import Status
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest

MOST_ROWS = 50_000

Values = dict[str, Any]  # by field, as JSON, in a form that compares exactly
Facts = Mapping[str, Any]


@dataclass(slots=True)
class BatchRow:
    """One record's part in the plan. It holds no personal data."""

    key: str
    before: Values = field(default_factory=dict)  # with what `after` was worked out from; none of it may move
    after: Values = field(default_factory=dict)
    labels: dict[str, Sequence[Any]] = field(default_factory=dict)  # before and after, where stored as ids
    by_difference: bool = False  # its counted fields move by after - before, from wherever they are by then
    notes: Sequence[str] = ()  # warnings for the preview, which counts the rows that share each
    status: Status = Status.QUEUED
    reason: str | None = None
    done: Values = field(default_factory=dict)  # the fields that we have changed, as we left them
    lost_answers: int = 0
    position: int = 0

    @classmethod
    def rejected(cls, key: str, reason: str) -> "BatchRow":
        return cls(key, status=Status.REJECTED, reason=reason)

    @property
    def to_do(self) -> Values:
        return {name: value for name, value in self.after.items() if name not in self.done}


class Weight(NamedTuple):
    seconds: float  # of the store's time, roughly
    price_cut_percent: Decimal = Decimal()
    price_rise_percent: Decimal = Decimal()


@dataclass(frozen=True)
class Write:
    """A request for some rows. It can be made for fewer, since a store may limit the length of a list."""

    keys: Sequence[str]
    request: Callable[[Sequence[str]], StoreRequest]
    refusals: Callable[[Any], Mapping[str, str]] = lambda answer: {}  # by key, in an answer that was a 200
    needs_next: bool = False  # it removes what the next stage puts back, so a stop of writes waits for that

    @classmethod
    def one(cls, key: str, request: StoreRequest) -> "Write":
        return cls([key], lambda _: request)


Stage = Sequence[Write]  # these may be sent side by side; the next stage waits for them


class Batcher(ABC):
    """`facts` are those of the plan."""

    @abstractmethod
    def entities(self, row: BatchRow) -> Sequence[str]:
        """What is locked while the row is applied."""

    @abstractmethod
    def is_counted(self, name: str) -> bool:
        """Whether this field moves by itself, as stock does, and so is undone as a difference."""

    @abstractmethod
    def rows(self, store: StoreReader, args: Any) -> AsyncIterator[Sequence[BatchRow]]:
        """A few hundred at a time. One with no `after` is already as asked."""

    @abstractmethod
    def weigh(self, facts: Facts, row: BatchRow) -> Weight: ...

    @abstractmethod
    async def read(self, store: StoreReader, facts: Facts, rows: Sequence[BatchRow]) -> Mapping[str, Values]:
        """By key, the fields of `before` as they are now. A record that has gone is left out."""

    @abstractmethod
    def recount(self, row: BatchRow, now: Values) -> Values:
        """The counted fields of `to_do`, starting from `now`. A `ToolError` if that cannot be."""

    @abstractmethod
    async def writes(self, store: StoreReader, facts: Facts, rows: Sequence[BatchRow]) -> Sequence[Stage]:
        """What brings about each row's `to_do`."""

    @abstractmethod
    def follow_up(self, facts: Facts, rows: Sequence[BatchRow]) -> Sequence[Stage]:
        """What must follow once these rows have changed. It may be sent more than once."""

    @abstractmethod
    def without_follow_up(self, facts: Facts) -> str:
        """What is left to a person if the store refuses the `follow_up`."""

    @abstractmethod
    async def last_look(self, store: StoreReader, facts: Facts, sample: Sequence[BatchRow]) -> Sequence[str]:
        """When all is sent: what is still to do, in words, judging by some of the rows that changed."""
