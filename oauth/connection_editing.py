"""Changing a live connection. Tokens carry nothing of their own, so a change holds for them all at once."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from oauth.config import Config
from oauth.connections import ConnectionInfo, get_connection
from oauth.database import Connection
from oauth.errors import InvalidValue, NotFound
from oauth.events import Event


@dataclass(frozen=True)
class ConnectionEditor:
    """Changes it in the name of `actor`, the admin in the audit log."""

    db: Connection
    config: Config
    connection_id: UUID
    actor: str | None = None
    address: str | None = None

    async def narrow(self, *, scopes: Collection[str], areas: Collection[str] | None) -> None:
        """Keep only these. With `areas` of None, it keeps the areas that it has."""
        async with self.db.transaction():
            connection = await self._locked()
            changes: dict[str, object] = {"scopes": _within(connection.scopes, scopes, "grant")}
            if areas is not None:
                changes["approved_areas"] = _within(connection.approved_areas, areas, "area")
            await self._set(connection, "connection_narrowed", changes)

    async def mark_for_scripts(self, marked: bool) -> None:
        async with self.db.transaction():
            await self._set(await self._locked(), "connection_marked", {"for_scripts": marked})

    async def _locked(self) -> ConnectionInfo:
        if connection := await get_connection(self.db, self.connection_id):
            return connection
        raise NotFound(f"There is no live connection {self.connection_id}.")

    async def _set(self, connection: ConnectionInfo, event: str, values: dict[str, object]) -> None:
        after = {column: value for column, value in values.items() if value != getattr(connection, column)}
        if not after:
            return
        for column, value in after.items():
            await self.db.execute(
                f"UPDATE oauth_connections SET {column} = $2 WHERE id = $1", connection.id, value
            )
        before = {column: getattr(connection, column) for column in after}
        detail = {"owner": connection.subject, "before": before, "after": after}
        await self.config.audit(
            self.db, Event(event, self.actor, connection.client_name, connection.id, self.address, detail)
        )


def _within(held: Collection[str] | None, kept: Collection[str], noun: str) -> list[str]:
    if not kept:
        raise InvalidValue(f"Keep at least one {noun}, or revoke the connection.")
    if held is None:
        return sorted(set(kept))
    if beyond := set(kept).difference(held):
        raise InvalidValue(
            f"The connection does not have the {noun} {min(beyond)[:64]!r}, and can only be narrowed."
        )
    return [each for each in held if each in kept]
