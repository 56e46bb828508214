"""Keeps what we answer for a Magento admin in step with Magento.

Whoever serves a request checks first if the last answer is old, so it needs no keeper. A local admin is
never due, and so costs no query here.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

import anyio
import structlog
from pydantic import ValidationError

import oauth
from server.access import admins, magento_admins
from server.access.admins import Admin
from server.access.caller import Caller
from server.access.magento_admins import Standing
from server.db.connection import Connection
from server.magento.client import StoreClient
from server.magento.errors import StoreError, Unreachable
from server.magento.routes.companion.identity import STANDING
from server.runtime import Links

log = structlog.get_logger()

Someone = TypeVar("Someone", Admin, Caller)

_GRACE = timedelta(seconds=60)  # for which the last answer stands while Magento gives no other
_PAUSE_AFTER_FAILURE = timedelta(seconds=3)
_ASKING_SECONDS = 20  # Magento is slow after its caches were cleaned


class StandingUnknown(Unreachable):
    def __init__(self, cause: str = "") -> None:
        super().__init__(f"Magento cannot confirm the admin's role just now. {cause}".strip())


async def confirmed(links: Links, who: Someone) -> Someone | None:
    """With the role as it is now, or None if their connections have ended. Raises `StandingUnknown`."""
    if not who.is_due:
        return who
    db = await links.database.connection()
    admin_id = who.id if isinstance(who, Admin) else who.admin_id
    await check(db, links.runtime.oauth, links.client, admin_id)
    admin = await admins.admin_by_id(db, admin_id)
    if admin is None or admin.barred or admin.actor != who.actor:
        return None
    return replace(who, role=admin.role, is_due=False)


async def check(db: Connection, config: oauth.Config, client: StoreClient, admin_id: str) -> None:
    """Ask Magento about one of its admins, and act on the answer. Raises `StandingUnknown`."""
    known = await db.fetchrow(
        "SELECT magento_account, checked_at, check_failed_at, clock_timestamp() FROM admins WHERE id = $1",
        admin_id,
    )
    if known is None:
        return None
    account, checked_at, failed_at, now = known
    unknown = StandingUnknown()
    if failed_at is None or now - failed_at > _PAUSE_AFTER_FAILURE:
        try:
            return await magento_admins.follow(db, config, admin_id, await _ask(client, account), now)
        except StoreError as error:
            log.warning("cannot check a Magento admin", account=account, cause=str(error))
            unknown = StandingUnknown(str(error))
        now = await db.fetchval(
            "UPDATE admins SET check_failed_at = now() WHERE id = $1 RETURNING check_failed_at", admin_id
        )
    if now is None or now - checked_at > _GRACE:
        raise unknown
    return None


async def check_the_idle(links: Links) -> None:
    """No request depends on it: it takes ended connections off the lists, and notices a passing bar."""
    db = await links.database.connection()
    idle = await db.fetch(
        """SELECT id FROM admins WHERE checked_at < now() - $1::interval AND id IN (
               SELECT subject FROM oauth_live_connections UNION SELECT admin_id FROM console_sessions)""",
        _GRACE,
    )
    with suppress(StandingUnknown):
        for (admin_id,) in idle:
            await check(db, links.runtime.oauth, links.client, admin_id)


async def _ask(client: StoreClient, account: str) -> Standing:
    try:
        with anyio.fail_after(_ASKING_SECONDS):
            return Standing.model_validate(await client.send(STANDING(account)))
    except TimeoutError:
        raise Unreachable(f"The store did not answer within {_ASKING_SECONDS} s.") from None
    except ValidationError:
        raise Unreachable("The companion's answer does not fit this version of Storehand.") from None
