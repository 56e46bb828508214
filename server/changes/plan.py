"""What a write tool returns, and what its read-back reports: plain data that any process can take up.

A plan is made twice, for the preview and again under the entity's lock. If the two agree on `changes` and
`effects`, the second one's requests are sent, so they may carry values that must be fresh.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from server.magento.request import StoreRequest
from server.privacy import Kind

# What approval rules and ceilings know a change by, whichever tool makes it.
Concern = Literal[
    "refund", "capture", "email_change", "store_wide_discount", "configuration", "script", "raw"
]

FieldArea = Literal["products", "prices", "stock", "categories"]

# Random, so that no text from a user or the store can pass for a placeholder.
_PLACEHOLDER = f"~{secrets.token_hex(8)}~"
CHANGE_ID = f"{_PLACEHOLDER}id"


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Change(Data):
    """One field, with its values as a merchant would read them: labels, and money as text."""

    field: str
    before: JsonValue = None
    after: JsonValue = None
    personal: Kind | Literal["text"] | None = None  # "text" is prose that may mention people
    estimate: bool = False  # we computed it, and Magento may come to another figure


class Content(Data):
    """A field of HTML in full, where its `Change` holds only a fingerprint.

    The guard compares the two texts, and the console shows them.
    """

    field: str
    before: str = ""
    after: str = ""
    is_email: bool = False  # a template, whose wording stands in directives


class Step(Data):
    does: str  # in words, for when a plan fails midway: "create the invoice"
    request: StoreRequest
    fields: Sequence[str] = ()  # in a plan of several steps, the changes that this one makes
    gateway: bool = False  # money may have moved even if Magento saved nothing


class ToolCall(Data):
    tool: str
    arguments: Mapping[str, JsonValue] = {}
    from_result: Mapping[str, str] = {}  # for an inverse: arguments to take from `Observed.result`, by key


class Sum(Data):
    """In the store's base currency."""

    amount: Decimal
    currency: str


class Row(Data):
    """One row of a job, which becomes a change of its own. It is skipped if its `changes` no longer hold."""

    label: str
    call: ToolCall
    entities: Sequence[str]
    changes: Sequence[Change]


class Batch(Data):
    """Stands in a plan for rows that are kept in a table. The tool gives only `expected_rows`."""

    expected_rows: int
    listed: bool = False  # until then the counts are those so far
    rows: int = 0
    unchanged: int = 0
    rejected: int = 0
    fields: Mapping[str, int] = {}  # the rows that change each
    seconds: float = 0
    changed: int | None = None  # when it has ended: the rows that took effect
    not_followed_up: str | None = None  # why


class Plan(Data):
    """Personal data belongs only in a `Change` that is marked as such, in requests, `inverse` and `facts`."""

    summary: str
    entities: Sequence[str]  # what is locked while it applies, such as "order 000000042"
    changes: Sequence[Change] = ()
    contents: Sequence[Content] = ()
    effects: Sequence[str] = ()  # side effects in words: "E-mails the customer."
    warnings: Sequence[str] = ()
    steps: Sequence[Step] = ()
    rows: Sequence[Row] = ()  # instead of steps, for a job
    batch: Batch | None = None  # instead of either
    listed_records: int = 0  # in one request, which approval rules count as rows
    rejected_rows: Sequence[str] = ()  # each names the row and the cause
    inverse: ToolCall | None = None
    final_because: str | None = None  # with no inverse: why it cannot be undone
    facts: Mapping[str, JsonValue] = {}  # what the read-back needs to find the entity again
    further_areas: Sequence[FieldArea] = ()  # rights follow the fields, whichever tool sets them
    concerns: Sequence[Concern] = ()
    new_code: Sequence[str] = ()  # in words. The pipeline finds it, and asks for the design right.
    value: Sum | None = None  # the money that it moves or commits
    price_cut_percent: Decimal = Decimal()  # the largest
    price_rise_percent: Decimal = Decimal()

    @property
    def is_empty(self) -> bool:
        return not self.steps and not self.rows and not self.batch

    @property
    def row_count(self) -> int:
        return self.batch.rows if self.batch else len(self.rows) or self.listed_records


@dataclass(frozen=True)
class Sent:
    """What a read-back is told. It may run long afterwards, in another process, with answers missing."""

    change_id: str
    facts: Mapping[str, Any]
    answers: Sequence[Any]  # Magento's, to the steps that it answered

    def marks(self, text: str | None) -> bool:
        """Whether this text ends in the `stamp` of this change. One that only mentions it does not."""
        return (text or "").endswith(stamp().replace(CHANGE_ID, self.change_id))


class Observed(Data):
    """What the store shows now."""

    values: Mapping[str, JsonValue] = {}  # by `Change.field`, in the same form
    happened: bool | None = None  # where the values cannot tell, as when a document must carry our stamp
    result: Mapping[str, JsonValue] = {}  # ids and numbers of what was made; never personal data
    notes: Sequence[str] = ()
    answer: JsonValue = None  # of a raw read that had to be confirmed; only its own connection sees it


def stamp(text: str | None = None) -> str:
    """A comment that ends with the change's id, by which a read-back knows its own document."""
    return f"{text} [Storehand {CHANGE_ID}]" if text else f"[Storehand {CHANGE_ID}]"


def answer_to(step: int) -> str:
    """Stands, in a later step's path or body, for the id that an earlier step answered with."""
    return f"{_PLACEHOLDER}answer{step}~"


def filled(request: StoreRequest, change_id: str, answers: Sequence[Any]) -> StoreRequest:
    # Some routes answer with the new id, and others with the whole record.
    ids = (each.get("id") if isinstance(each, Mapping) else each for each in answers)
    known = {CHANGE_ID: change_id} | {answer_to(step): str(each) for step, each in enumerate(ids)}

    def fill(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: fill(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [fill(each) for each in value]
        if isinstance(value, str) and _PLACEHOLDER in value:
            for placeholder, actual in known.items():
                value = value.replace(placeholder, actual)
        return value

    return replace(request, path=fill(request.path), body=fill(request.body))


def differences(
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    personal: Mapping[str, Kind | Literal["text"]] | None = None,
) -> list[Change]:
    """A change for each field of `after` that is not as in `before`."""
    return [
        Change(field=field, before=before.get(field), after=value, personal=(personal or {}).get(field))
        for field, value in after.items()
        if value != before.get(field)
    ]
