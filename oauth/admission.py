"""Whether a request with good credentials also comes from an allowed place, and with the connector key.

The SQL function `oauth_objection` decides, so that the query which finds a token can ask in the same trip.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import StrEnum
from typing import Self

from oauth.config import Config
from oauth.credentials import digest
from oauth.database import Connection
from oauth.errors import Throttled
from oauth.events import Event
from oauth.throttle import Throttle
from oauth.values import tidied
from workers.messages import Request

KEY_HEADER = "x-api-key"
REFUSED = "request_refused"  # the event

_RECORDS = Throttle("unwelcome_requests", 1, timedelta(minutes=1))


class Objection(StrEnum):
    SERVER_ADDRESSES = "server_addresses"
    CLIENT_ADDRESSES = "client_addresses"
    CLIENT_ORIGINS = "client_origins"
    CONNECTOR_KEY = "connector_key"


@dataclass(frozen=True, slots=True)
class Arrival:
    """What a request shows besides its credentials."""

    address: str | None = None
    origin: str | None = None
    key_hash: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, request: Request) -> Self:
        key = request.headers.get(KEY_HEADER)
        return cls(request.client_address, request.headers.get("origin"), digest(key) if key else None)


async def check_place(db: Connection, client_id: str | None, arrival: Arrival, whose: Event) -> None:
    """The allow-lists without the key, which clients send only along with an access token."""
    query = "SELECT objection FROM oauth_objection($1, $2, $3, NULL)"
    objection = await db.fetchval(query, client_id, arrival.address, arrival.origin)
    if objection not in (None, Objection.CONNECTOR_KEY):
        raise Unwelcome(Objection(objection), arrival, whose)


class Unwelcome(Exception):
    """For a 403. After a 401 a client would sign in again, which cannot help."""

    def __init__(self, objection: Objection, arrival: Arrival, whose: Event) -> None:
        explanations = {
            Objection.SERVER_ADDRESSES: f"The address {arrival.address} is not on the server's allow-list.",
            Objection.CLIENT_ADDRESSES: f"The address {arrival.address} is not on the client's allow-list.",
            Objection.CLIENT_ORIGINS: "The Origin is not on the client's allow-list.",
            Objection.CONNECTOR_KEY: f"The connector key is missing or wrong. Send it as {KEY_HEADER}.",
        }
        super().__init__(explanations[objection])
        origin = {} if arrival.origin is None else {"origin": tidied(arrival.origin)}
        detail = {**whose.detail, "rule": objection, **origin}
        self._event = replace(whose, address=arrival.address, detail=detail)

    async def record(self, db: Connection, config: Config) -> None:
        """Once a minute for each connection or client, so that a leaked token cannot flood the log."""
        event = self._event
        with suppress(Throttled):
            await _RECORDS.count(db, f"{event.connection_id or event.detail.get('client_id')}")
            await config.audit(db, event)
