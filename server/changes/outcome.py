"""The result of every write tool, from a preview to a finished job."""

from typing import Any

from pydantic import Field, JsonValue, SerializationInfo, field_serializer

from server.abilities.raw import RawData
from server.changes.plan import Change
from server.changes.verdict import Status
from server.privacy import FreeText, Mask
from server.tools.kit.results import Result

ROWS_IN_A_PAGE = 100
FAILURES = (Status.FAILED, Status.NOT_APPLIED, Status.PARTLY_APPLIED, Status.UNKNOWN)


class ShownChange(Result):
    field: str
    before: JsonValue
    after: JsonValue
    estimate: bool | None = None
    actual: JsonValue = None
    """What the store has, where that is not `after`."""
    personal: Any = Field(None, exclude=True)

    @classmethod
    def of(cls, change: Change, actual: JsonValue = None) -> "ShownChange":
        return cls(**change.model_dump() | {"estimate": change.estimate or None}, actual=actual)

    @field_serializer("before", "after", "actual")
    def _masked(self, value: JsonValue, info: SerializationInfo) -> Any:
        if value is None or self.personal is None or not isinstance(info.context, Mask):
            return value
        if isinstance(value, list):
            return [self._masked(each, info) for each in value]
        mask = info.context
        return mask.text(str(value)) if self.personal == "text" else mask.pseudonym(self.personal, str(value))


class ShownStep(Result):
    does: str
    status: str


class ShownRow(Result):
    row: str
    status: str | None = None
    change_id: str | None = None
    changes: list[ShownChange] | None = None
    result: dict[str, JsonValue] | None = None
    reason: FreeText | None = None


class BatchFigures(Result):
    rows_by_field: dict[str, int]
    already_as_asked: int
    rejected: int
    largest_price_cut_percent: str | None
    largest_price_rise_percent: str | None
    largest_moves: list[ShownRow] | None
    expected_seconds: int
    all_rows_at: str | None = None
    """The console's page for it."""


class Outcome(Result):
    outlined = ("status", "plan_id", "change_id")

    status: Status
    plan_id: str | None = None
    change_id: str | None = None
    tool: str
    summary: FreeText
    changes: list[ShownChange]
    effects: list[FreeText]
    warnings: list[FreeText]
    undoable: bool
    why_not_undoable: str | None = None
    needs_approval: list[str] | None = None
    """The reasons for which a person must approve it."""
    decided_by: str | None = None
    expires_at: str | None = None
    apply_at: str | None = None
    revert_at: str | None = None
    alert: FreeText | None = None
    """What has blocked its schedule."""
    result: dict[str, JsonValue] | None = None
    """What was made, such as a document's number."""
    answer: RawData = None
    """The store's, to a raw read that had to be confirmed."""
    reason: FreeText | None = None
    steps: list[ShownStep] | None = None
    row_count: int | None = None
    progress: dict[str, int] | None = None
    """A job's rows, counted by status."""
    batch: BatchFigures | None = None
    rows: list[ShownRow] | None = None
    rejected_rows: list[FreeText] | None = None
    undoes: str | None = None
    undone_by: str | None = None
    next: str | None = None

    @property
    def failed(self) -> bool:
        return self.status in FAILURES


class ConsentNeeded(Exception):
    """The client can ask its user, and this change cannot be undone. Call again with the user's answer."""

    def __init__(self, preview: Outcome) -> None:
        self.preview = preview
