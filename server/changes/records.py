"""The `changes` table: one record for a plan, from its preview to its outcome."""

import base64
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import asyncpg
import orjson
from pydantic import BaseModel, Json

from server.changes.plan import Data, Plan, Sent
from server.changes.rules import Approval
from server.changes.timing import Timing
from server.changes.verdict import Attempt, Status
from server.db.connection import Connection

# Times are the database's, so that machines agree.
_COLUMNS = "*, expires_at < now() AS overdue"
_WAITING = (Status.PREVIEW, Status.AWAITING_APPROVAL)


class ChangeRecord(Data):
    id: str
    status: Status
    tool: str
    authority: str
    arguments: Json[dict[str, Any]]
    call_digest: str
    likeness: str
    plan: Json[Plan]
    connection_id: UUID
    admin_id: str
    admin: str
    role: str
    client: str
    undoes: str | None
    undone_by: str | None
    replaced_by: str | None
    job_id: str | None
    approval: Json[Approval] | None
    decided_by: str | None
    attempts: int
    attempt: Json[Attempt] | None
    reason: str | None
    cancel_requested: bool
    created_at: datetime
    expires_at: datetime
    overdue: bool
    settle_at: datetime | None
    finished_at: datetime | None
    apply_at: datetime | None
    revert_at: datetime | None
    authorised: bool
    alert: str | None
    setbacks: int

    @property
    def timing(self) -> Timing:
        return Timing(self.apply_at, self.revert_at)

    @property
    def took_effect(self) -> bool:
        if self.plan.batch:
            return bool(self.plan.batch.changed)  # a cancelled one too
        return self.status in (Status.APPLIED, Status.PARTLY_APPLIED)

    @property
    def sent(self) -> Sent:
        return Sent(self.id, self.plan.facts, self.attempt.answers if self.attempt else ())


@dataclass(frozen=True)
class FromNow:
    """A column's value: the database's time, this much later."""

    later: timedelta = timedelta()


Value = str | int | Decimal | UUID | Sequence[str] | Mapping[str, Any] | BaseModel | datetime | FromNow | None


def new_id() -> str:
    """Letters mostly, so that it is not taken for a phone or card number in masked text."""
    return "ch_" + base64.b32encode(secrets.token_bytes(10)).decode().lower()


async def insert(db: Connection, **columns: Value) -> ChangeRecord:
    expressions, values = _parameters(columns)
    query = (
        f"INSERT INTO changes ({', '.join(columns)}) VALUES ({', '.join(expressions)}) RETURNING {_COLUMNS}"
    )
    return _record((await db.fetch(query, *values))[0])


async def update(
    db: Connection, change: ChangeRecord, only_if: Collection[Status] = (), /, **columns: Value
) -> ChangeRecord | None:
    """None if someone else has moved the change on: to a later attempt, or out of the expected status."""
    rows = await _update(db, change, only_if, columns, _COLUMNS)
    return _record(rows[0]) if rows else None


async def touch(db: Connection, change: ChangeRecord, /, **columns: Value) -> bool:
    """`update`, for a caller that does not need the record read again."""
    return bool(await _update(db, change, (), columns, "id"))


async def _update(
    db: Connection,
    change: ChangeRecord,
    only_if: Collection[Status],
    columns: Mapping[str, Value],
    returning: str,
) -> list[asyncpg.Record]:
    expressions, values = _parameters(columns)
    assignments = ", ".join(f"{name} = {each}" for name, each in zip(columns, expressions, strict=True))
    last = len(values)
    return await db.fetch(
        f"""UPDATE changes SET {assignments}
            WHERE id = ${last + 1} AND attempts = ${last + 2} AND status = ANY(${last + 3}::text[])
            RETURNING {returning}""",
        *(*values, change.id, change.attempts, list(only_if or [change.status])),
    )


async def select(db: Connection, condition: str, *values: Any) -> list[ChangeRecord]:
    """`condition` is our own SQL, from `WHERE` on."""
    return [
        _record(row) for row in await db.fetch(f"SELECT {_COLUMNS} FROM changes WHERE {condition}", *values)
    ]


async def find(db: Connection, change_id: str) -> ChangeRecord | None:
    return next(iter(await select(db, "id = $1", change_id)), None)


async def again(db: Connection, change: ChangeRecord) -> ChangeRecord:
    return await find(db, change.id) or change


def as_json(value: BaseModel | Mapping[str, Any]) -> str:
    return value.model_dump_json() if isinstance(value, BaseModel) else orjson.dumps(value).decode()


def _record(row: asyncpg.Record) -> ChangeRecord:
    expired = {"status": Status.EXPIRED} if row["overdue"] and row["status"] in _WAITING else {}
    return ChangeRecord.model_validate(dict(row) | expired)


def _parameters(columns: Mapping[str, Value]) -> tuple[list[str], list[Any]]:
    expressions = [
        f"now() + ${number}::interval" if isinstance(value, FromNow) else f"${number}"
        for number, value in enumerate(columns.values(), 1)
    ]
    return expressions, [_stored(value) for value in columns.values()]


def _stored(value: Value) -> Any:
    if isinstance(value, FromNow):
        return value.later
    return as_json(value) if isinstance(value, BaseModel | Mapping) else value
