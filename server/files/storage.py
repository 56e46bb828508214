"""Files in PostgreSQL. Each belongs to one admin, and its content never changes."""

import hashlib
import mimetypes
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import Literal

from server.access.caller import Caller
from server.db.connection import Connection
from server.errors import OperatorError, ToolError
from server.files.file import MOST_BYTES, MOST_MEGABYTES, StoredFile

Origin = Literal["upload", "search", "import"]

MOST_FILES = 500
MOST_MEGABYTES_IN_ALL = 512
_LONGEST_NAME = 120
# Python's own table, which is the same on every machine, and what it lacks in 3.11.
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".webp": "image/webp",
}
# A plan is made again when it applies, so its file must still be there.
_NEEDED = """EXISTS (SELECT FROM waiting WHERE strpos(arguments, files.id) > 0)"""
_WAITING = """WITH waiting AS MATERIALIZED (
    SELECT arguments::text FROM changes WHERE job_id IS NULL
    AND (status IN ('awaiting_approval', 'scheduled', 'queued', 'running', 'applying')
         OR status IN ('preview', 'not_applied') AND expires_at > now()))"""


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    name: str
    size: int
    origin: Origin
    personal: bool
    created_at: datetime
    needed: bool  # by a change that is still to be applied


async def save(
    db: Connection, admin_id: str, name: str, content: bytes, origin: Origin, *, personal: bool = False
) -> str:
    """Returns the file's id. The same file again keeps its id, and is kept longer."""
    name = _plain_name(name)
    if not content:
        raise ToolError(f"{name} is empty.")
    if len(content) > MOST_BYTES:
        raise ToolError(f"{name} is larger than {MOST_MEGABYTES} MB, which is the most that a file may be.")
    digest = hashlib.sha256(content).digest()
    count, size = await db.fetchrow(
        """SELECT count(*), coalesce(sum(octet_length(content)), 0) FROM files
           WHERE admin_id = $1 AND (name, digest) <> ($2, $3)""",
        *(admin_id, name, digest),
    ) or (0, 0)
    if count >= MOST_FILES or size + len(content) > MOST_MEGABYTES_IN_ALL * 1024 * 1024:
        raise ToolError(
            f"An admin may keep {MOST_FILES} files, of {MOST_MEGABYTES_IN_ALL} MB in all. Delete some on the "
            "console's Files page."
        )
    media_type = _MEDIA_TYPES.get(Path(name).suffix.lower(), "application/octet-stream")
    file_id: str = await db.fetchval(
        """INSERT INTO files (id, admin_id, name, media_type, origin, personal, digest, content)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
           ON CONFLICT (admin_id, name, digest) DO UPDATE SET created_at = now() RETURNING id""",
        *(f"file_{secrets.token_hex(8)}", admin_id, name, media_type, origin, personal, digest, content),
    )
    return file_id


async def save_local(db: Connection, caller: Caller, path: Path) -> str:
    """Stores a file of this machine for a command. Returns the `file_id` that the caller can give a tool."""
    try:
        return await save(db, caller.admin_id, path.name, _read(path), "import")
    except ToolError as error:
        raise OperatorError(str(error)) from None


async def open_for(db: Connection, caller: Caller, file_id: str) -> StoredFile:
    row = await db.fetchrow(
        """SELECT name, media_type, content, origin FROM files
           WHERE id = $1 AND admin_id = $2 AND ($3 OR NOT personal)""",
        *(file_id, caller.admin_id, caller.sees_people),
    )
    if row is None:
        raise ToolError(
            f"This connection has no file {file_id!r}: it may have expired, or be another admin's. Ask the "
            f"user to upload it on the console's Files page as {caller.admin}, and for its file_id."
        )
    return StoredFile(*row)


async def find(db: Connection, admin_ids: Sequence[str], file_id: str) -> StoredFile | None:
    row = await db.fetchrow(
        "SELECT name, media_type, content FROM files WHERE id = $1 AND admin_id = ANY($2)", file_id, admin_ids
    )
    return StoredFile(*row) if row else None


async def entries(db: Connection, admin_ids: Sequence[str]) -> list[Entry]:
    rows = await db.fetch(
        f"""{_WAITING} SELECT id, name, octet_length(content), origin, personal, created_at, {_NEEDED}
            FROM files WHERE admin_id = ANY($1) ORDER BY created_at DESC""",
        admin_ids,
    )
    return [Entry(*row) for row in rows]


async def delete(db: Connection, admin_ids: Sequence[str], file_id: str) -> bool:
    query = "DELETE FROM files WHERE id = $1 AND admin_id = ANY($2) RETURNING true"
    return bool(await db.fetchval(query, file_id, admin_ids))


async def forget_old_files(db: Connection, kept_for: timedelta) -> None:
    await db.execute(
        f"{_WAITING} DELETE FROM files WHERE created_at < now() - $1::interval AND NOT {_NEEDED}", kept_for
    )


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise OperatorError(f"Cannot read {path}: {error.strerror}.") from None


def _plain_name(name: str) -> str:
    """With no folder and nothing invisible. A long one keeps its end, which says what kind it is."""
    visible = "".join(filter(str.isprintable, " ".join(name.split())))
    return PureWindowsPath(visible).name[-_LONGEST_NAME:] or "file"
