"""The admin's side of pairing: find a request by its code, then approve or deny it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from oauth.clients import Client, SecondApproval, existing_client, get_client
from oauth.config import Config
from oauth.connections import ConnectionFilter
from oauth.credentials import digest
from oauth.database import Connection
from oauth.errors import InvalidValue, LockedOut, NotApprovable, NotFound, WrongCode
from oauth.events import Event
from oauth.throttle import Throttle, address_key
from oauth.urls import is_loopback, redirect_host
from oauth.values import checked_name, checked_scopes

CODE_LIFETIME = timedelta(minutes=10)
TIME_TO_COLLECT = timedelta(minutes=5)  # the least that the browser has to fetch a decision

_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # no 0, O, 1 or I
_WRONG_CODES = Throttle("wrong_pairing_codes", 5, timedelta(minutes=15), LockedOut)
_OVER = "This request has expired or has already been decided. Connect again from the client."


@dataclass(frozen=True, kw_only=True)
class PendingRequest:
    id: UUID
    client: Client
    redirect_uri: str
    requested_scopes: Sequence[str]
    address: str
    user_agent: str
    created_at: datetime
    expires_at: datetime

    @property
    def redirect_host(self) -> str:
        return redirect_host(self.redirect_uri)

    @property
    def redirects_to_loopback(self) -> bool:
        """If so, any program on the requester's computer could be behind the client's name."""
        return is_loopback(self.redirect_uri)

    def began_at(self, address: str) -> bool:
        return address_key(address) == address_key(self.address)


def pairing_code(browser_key: str) -> str:
    """Derived from the browser's cookie, so that the page can show it again although we store only a hash."""
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest(f"pairing code {browser_key}")[:8])


async def find_request(
    db: Connection, config: Config, code: str, *, subject: str, address: str | None
) -> PendingRequest:
    """Raises `WrongCode` or `LockedOut`. Call it outside a transaction: a rollback forgives the guess."""
    code_hash = digest("".join(filter(str.isalnum, code)).upper())
    async with db.transaction():
        await _WRONG_CODES.check(db, subject)
        # A right code forgives nothing, since anyone can begin a request and so know one.
        if request := await _pending(db, "pairing_code_hash", code_hash):
            return request
        left = await _WRONG_CODES.count(db, subject)
        if not left:
            await config.audit(db, Event("pairing_locked_out", subject, address=address))
    minutes = _WRONG_CODES.window // timedelta(minutes=1)
    outlook = f"Tries left: {left}." if left else f"You can try again in {minutes} minutes."
    raise WrongCode(f"No request is waiting with that code: it is mistyped, expired or used. {outlook}")


async def get_request(db: Connection, request_id: UUID) -> PendingRequest:
    """For a later step of a review. The requester knows the id too, so it is no proof of having the code."""
    if request := await _pending(db, "id", request_id):
        return request
    raise NotFound(_OVER)


async def why_not_approvable(db: Connection, client: Client, subject: str) -> str | None:
    """Asked at the review, at the approval and when the code is redeemed."""
    if not client.may_be_approved_by(subject):
        return "Only chosen admins may approve this client, and you are not one of them."
    if client.second_approval is SecondApproval.REFUSE and await _connections(db, client, subject):
        return "This client allows each admin one connection, and you have one. Revoke it first."
    return None


async def would_replace(db: Connection, client: Client, subject: str) -> int:
    """How many of the admin's connections a new one would end."""
    return await _connections(db, client, subject) if client.second_approval is SecondApproval.REPLACE else 0


def areas_to_approve(client: Client, chosen: Collection[str] | None) -> Sequence[str] | None:
    """By default all that the client may use now. What it is allowed later does not reach the connection."""
    if chosen is None:
        return client.areas
    if client.areas is not None and (beyond := set(chosen).difference(client.areas)):
        raise InvalidValue(f"This client may not use the area {min(beyond)[:64]!r}.")
    return sorted(set(chosen))


async def approve(
    db: Connection,
    config: Config,
    request_id: UUID,
    *,
    subject: str,
    scopes: Iterable[str],
    profile: str | None,
    for_scripts: bool,
    address: str | None,
    areas: Collection[str] | None = None,
) -> None:
    """Grant exactly `scopes`, whatever the client asked for."""
    granted = checked_scopes(config, scopes)
    profile = None if profile is None else checked_name(profile)
    async with db.transaction():
        client, origin = await _decide(db, request_id, "approved")
        if why := await why_not_approvable(db, client, subject):
            raise NotApprovable(why)
        await db.execute(
            """UPDATE oauth_requests SET subject = $2, scopes = $3, profile = $4, for_scripts = $5
               WHERE id = $1""",
            *(request_id, subject, granted, profile, for_scripts),
        )
        detail: dict[str, object] = dict(origin, scopes=granted, profile=profile, for_scripts=for_scripts)
        if (kept_to := areas_to_approve(client, areas)) is not None:
            await db.execute("INSERT INTO oauth_approved_areas VALUES ($1, $2)", request_id, kept_to)
            detail["areas"] = kept_to
        await config.audit(db, client.event("pairing_approved", subject, address, **detail))


async def deny(
    db: Connection, config: Config, request_id: UUID, *, subject: str, address: str | None
) -> None:
    async with db.transaction():
        client, origin = await _decide(db, request_id, "denied")
        await config.audit(db, client.event("pairing_denied", subject, address, **origin))


async def _connections(db: Connection, client: Client, subject: str) -> int:
    return await ConnectionFilter(client_id=client.id, subject=subject).count(db)


async def _pending(db: Connection, column: str, value: bytes | UUID) -> PendingRequest | None:
    row = await db.fetchrow(
        f"""SELECT id, client_id, redirect_uri, requested_scopes, address, user_agent, created_at, expires_at
            FROM oauth_requests WHERE {column} = $1 AND stage = 'pending' AND expires_at > now()""",
        value,
    )
    if row is None:
        return None
    columns = dict(row)
    client = await get_client(db, columns.pop("client_id"))
    return PendingRequest(client=client, **columns) if client and not client.disabled else None


async def _decide(db: Connection, request_id: UUID, stage: str) -> tuple[Client, dict[str, str]]:
    """Move a request on from pending, once. Returns its client, and where it came from for the audit log."""
    # The client before the request, which is the order in which deleting it takes them.
    await db.execute(
        """SELECT FROM oauth_clients WHERE id = (SELECT client_id FROM oauth_requests WHERE id = $1)
           FOR KEY SHARE""",
        request_id,
    )
    row = await db.fetchrow(
        """UPDATE oauth_requests r
           SET stage = $2, pairing_code_hash = NULL, expires_at = greatest(expires_at, now() + $3)
           FROM oauth_clients c
           WHERE r.id = $1 AND stage = 'pending' AND expires_at > now() AND c.id = client_id AND NOT disabled
           RETURNING client_id, redirect_uri, address""",
        *(request_id, stage, TIME_TO_COLLECT),
    )
    if row is None:
        raise NotFound(_OVER)
    client = await existing_client(db, row["client_id"])
    return client, {"redirect_uri": row["redirect_uri"], "began_at": row["address"]}
