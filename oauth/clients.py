"""Clients of all three kinds, and what an admin (the `actor` in the audit log) can do with them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Self
from urllib.parse import urlsplit
from uuid import UUID

import asyncpg

from oauth.config import Config
from oauth.connections import revoke_client_connections
from oauth.credentials import Prefix, digest, new_secret
from oauth.database import Connection
from oauth.errors import InvalidValue, NotFound
from oauth.events import Event
from oauth.urls import LONGEST_URL, is_allowed_redirect
from oauth.values import Network, checked_name, checked_redirects, tidied


class ClientKind(StrEnum):
    CREATED = "created"  # by an admin; the only kind with a secret
    DOCUMENT = "document"  # known by its metadata document
    REGISTERED = "registered"  # by itself


class SecondApproval(StrEnum):
    """What happens when an admin approves a client through which they are already connected."""

    ADD = "add"
    REPLACE = "replace"
    REFUSE = "refuse"


_CLIENTS = """
    SELECT id, kind, name, redirect_uris, areas, disabled, created_at, last_connected_at, secret_hash,
           approvers, coalesce(second_approval, 'add') AS second_approval, addresses, origins,
           needs_key IS NOT FALSE AS needs_key
    FROM oauth_clients c LEFT JOIN oauth_client_rules ON client_id = id"""
_MATCHING = "strpos(lower(name), lower($1)) > 0 OR strpos(id, $1) > 0"


@dataclass(frozen=True, kw_only=True)
class Client:
    id: str
    kind: ClientKind
    name: str
    redirect_uris: Sequence[str]
    areas: Sequence[str] | None  # None: all
    approvers: Sequence[str] | None  # None: any admin
    second_approval: SecondApproval
    addresses: Sequence[Network] | None  # None: any
    origins: Sequence[str] | None  # None: any
    needs_key: bool  # while there is a connector key
    disabled: bool
    created_at: datetime
    last_connected_at: datetime | None
    secret_hash: bytes | None = field(repr=False)

    @classmethod
    def from_row(cls, row: asyncpg.Record) -> Self:
        columns = {name: row[name] for name in cls.__dataclass_fields__}
        columns["kind"] = ClientKind(row["kind"])
        columns["second_approval"] = SecondApproval(row["second_approval"])
        return cls(**columns)

    @property
    def host(self) -> str | None:
        """Who publishes its metadata document: unlike the name, this is verified."""
        return urlsplit(self.id).hostname if self.kind is ClientKind.DOCUMENT else None

    def may_be_approved_by(self, subject: str) -> bool:
        return self.approvers is None or subject in self.approvers

    def event(
        self,
        name: str,
        subject: str | None,
        address: str | None,
        connection_id: UUID | None = None,
        /,
        **detail: object,
    ) -> Event:
        return Event(name, subject, self.name, connection_id, address, {"client_id": self.id, **detail})


async def get_client(db: Connection, client_id: str) -> Client | None:
    """Inside a transaction, the client cannot be deleted until that ends."""
    if len(client_id) > LONGEST_URL or not client_id.isprintable():
        return None
    row = await db.fetchrow(f"{_CLIENTS} WHERE id = $1 FOR KEY SHARE OF c", client_id)
    return Client.from_row(row) if row else None


async def existing_client(db: Connection, client_id: str) -> Client:
    if client := await get_client(db, client_id):
        return client
    raise NotFound(f"There is no client {client_id[:LONGEST_URL]!r}.")


async def list_clients(
    db: Connection, search: str = "", *, limit: int | None = None, offset: int = 0
) -> list[Client]:
    """Those that an admin created come first, since anybody can add to the others."""
    rows = await db.fetch(
        f"{_CLIENTS} WHERE {_MATCHING} ORDER BY kind, created_at, id LIMIT $2 OFFSET $3",
        *(tidied(search), limit, offset),
    )
    return [Client.from_row(row) for row in rows]


async def count_clients(db: Connection, search: str = "") -> int:
    return int(await db.fetchval(f"SELECT count(*) FROM oauth_clients WHERE {_MATCHING}", tidied(search)))


async def insert_client(
    db: Connection,
    kind: ClientKind,
    name: str,
    redirect_uris: Sequence[str],
    *,
    secret_hash: bytes | None = None,
    areas: Sequence[str] | None = None,
) -> Client:
    client_id = await db.fetchval(
        """INSERT INTO oauth_clients (id, kind, name, redirect_uris, secret_hash, areas)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING id""",
        *(secrets.token_hex(16), kind, name, list(dict.fromkeys(redirect_uris)), secret_hash, areas),
    )
    return await existing_client(db, client_id)


def default_redirects(config: Config) -> list[str]:
    """The allow-list without its patterns."""
    return [uri for uri in config.redirect_uris if is_allowed_redirect(config, uri)]


async def create_client(
    db: Connection,
    config: Config,
    *,
    name: str,
    redirect_uris: Sequence[str] = (),
    areas: Sequence[str] | None = None,
    actor: str | None = None,
    address: str | None = None,
) -> tuple[Client, str]:
    """The client and its secret, which cannot be shown again. By default it gets the allow-list's URIs."""
    name = checked_name(name)
    uris = checked_redirects(config, redirect_uris or default_redirects(config))
    secret = new_secret(Prefix.CLIENT_SECRET)
    async with db.transaction():
        client = await insert_client(
            db, ClientKind.CREATED, name, uris, secret_hash=digest(secret), areas=areas
        )
        await config.audit(db, client.event("client_created", actor, address, redirect_uris=list(uris)))
    return client, secret


async def set_client_disabled(
    db: Connection,
    config: Config,
    client_id: str,
    *,
    disabled: bool,
    actor: str | None = None,
    address: str | None = None,
) -> None:
    """A disabled client is refused everywhere. Its connections work again once it is enabled."""
    async with db.transaction():
        client = await lock_client(db, client_id)
        await db.execute("UPDATE oauth_clients SET disabled = $2 WHERE id = $1", client.id, disabled)
        name = "client_disabled" if disabled else "client_enabled"
        await config.audit(db, client.event(name, actor, address))


async def rotate_client_secret(
    db: Connection, config: Config, client_id: str, *, actor: str | None = None, address: str | None = None
) -> str:
    """The new secret. The old one stops working at once; connections are kept."""
    secret = new_secret(Prefix.CLIENT_SECRET)
    async with db.transaction():
        client = await lock_client(db, client_id)
        if client.kind is not ClientKind.CREATED:
            raise InvalidValue("Only a client that an admin created has a secret.")
        await db.execute("UPDATE oauth_clients SET secret_hash = $2 WHERE id = $1", client.id, digest(secret))
        await config.audit(db, client.event("client_secret_rotated", actor, address))
    return secret


async def delete_client(
    db: Connection, config: Config, client_id: str, *, actor: str | None = None, address: str | None = None
) -> None:
    """Its connections and pending requests go with it."""
    async with db.transaction():
        client = await lock_client(db, client_id)
        await revoke_client_connections(db, config, client.id, "client_deleted", actor=actor, address=address)
        await db.execute("DELETE FROM oauth_clients WHERE id = $1", client.id)
        await config.audit(db, client.event("client_deleted", actor, address))


async def lock_client(db: Connection, client_id: str) -> Client:
    """It is read after the wait, or its rules would be those from before."""
    if client_id.isprintable():
        await db.execute("SELECT FROM oauth_clients WHERE id = $1 FOR UPDATE", client_id)
    return await existing_client(db, client_id)
