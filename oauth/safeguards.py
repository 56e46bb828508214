"""What holds for every client: the pairing window, the connector key and the address allow-list."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from oauth.config import Config
from oauth.credentials import Prefix, digest, new_secret
from oauth.database import Connection
from oauth.errors import InvalidValue
from oauth.events import Event
from oauth.values import Network, checked_networks

PAIRING_WINDOW = timedelta(minutes=10)


@dataclass(frozen=True, kw_only=True)
class Safeguards:
    key_made_at: datetime | None  # None: there is no connector key
    addresses: Sequence[Network] | None  # None: any
    needs_window: bool
    window_ends_at: datetime | None  # None: no window is open

    @property
    def pairing_is_closed(self) -> bool:
        """To clients that have no secret."""
        return self.needs_window and self.window_ends_at is None


async def get_safeguards(db: Connection) -> Safeguards:
    [row] = await db.fetch(
        """SELECT key_made_at, addresses, needs_window,
                  CASE WHEN window_ends_at > now() THEN window_ends_at END AS window_ends_at
           FROM oauth_safeguards"""
    )
    return Safeguards(**dict(row))


@dataclass(frozen=True)
class SafeguardEditor:
    """Changes them in the name of `actor`, the admin in the audit log."""

    db: Connection
    config: Config
    actor: str | None = None
    address: str | None = None

    async def require_window(self, required: bool) -> None:
        event = "pairing_window_required" if required else "pairing_window_waived"
        await self._set(event, "needs_window = $1, window_ends_at = NULL", required)

    async def open_window(self) -> None:
        """One that is open already starts again."""
        if not (await get_safeguards(self.db)).needs_window:
            raise InvalidValue("This server needs no window: clients may begin pairing at any time.")
        await self._set("pairing_window_opened", "window_ends_at = now() + $1", PAIRING_WINDOW)

    async def close_window(self) -> None:
        """Requests that began in it can still be approved."""
        await self._set("pairing_window_closed", "window_ends_at = NULL")

    async def new_key(self) -> str:
        """It cannot be shown again. Any earlier key stops working at once."""
        key = new_secret(Prefix.CONNECTOR_KEY)
        await self._set("connector_key_created", "key_hash = $1, key_made_at = now()", digest(key))
        return key

    async def remove_key(self) -> None:
        await self._set("connector_key_removed", "key_hash = NULL, key_made_at = NULL")

    async def allow_addresses(self, texts: Collection[str]) -> None:
        """An empty list allows every address."""
        networks = checked_networks(texts)
        written = None if networks is None else [str(network) for network in networks]
        await self._set("allowed_addresses_changed", "addresses = $1", networks, addresses=written)

    async def _set(self, event: str, assignments: str, *values: object, **detail: object) -> None:
        async with self.db.transaction():
            await self.db.execute(f"UPDATE oauth_safeguards SET {assignments}", *values)
            await self.config.audit(self.db, Event(event, self.actor, address=self.address, detail=detail))
