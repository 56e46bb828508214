"""A Magento admin's or integration's token as the Bearer token.

At first sight Magento says whose it is, and it becomes a static token of that account: hashed, listed,
revocable, and ended with the account's standing. After that it costs the store no more than any connection.
"""

import re
from datetime import timedelta

import oauth
from server.access import magento_admins
from server.access.magento_admins import Standing
from server.access.roles import PAIR_CLIENTS, Role
from server.access.standing import StandingUnknown
from server.magento.errors import NotFound, StoreError
from server.magento.routes.companion.identity import TOKEN_HOLDER
from server.runtime import Links

# An integration's, or an admin's JSON Web Token. None of our own looks like either, so none reaches Magento.
# Each has one spelling here, or a revoked token could come back in another: Magento ignores the case of the
# first kind, and the spare bits in the last character of Base64.
_BASE64 = r"(?:[\w-]{4}){0,250}(?:[\w-][AQgw]|[\w-]{2}[AEIMQUYcgkosw048])?"
_SHAPE = re.compile(rf"[a-z0-9]{{32}}|(?=eyJ){_BASE64}(?:\.{_BASE64}){{2,4}}", re.ASCII)

_NEW_BY_ADDRESS = oauth.Throttle("magento_tokens_by_address", 20, timedelta(minutes=10))
_NEW_IN_ALL = oauth.Throttle("magento_tokens", 60, timedelta(minutes=1))


def as_ours(token: str) -> str | None:
    """What its connection is found by. No header can hold this, so it stops working with the setting."""
    return f"magento\n{token}" if _SHAPE.fullmatch(token) else None


async def connect(links: Links, token: str, address: str) -> None:
    """Give a new token its connection, if it deserves one.

    Raises `Unwelcome`, `Throttled` and `StandingUnknown`.
    """
    db, config, ours = await links.database.connection(), links.runtime.oauth, as_ours(token)
    seen = "SELECT true FROM magento_tokens WHERE token_hash = $1"
    if ours is None or await db.fetchval(seen, oauth.digest(ours)):
        return
    await oauth.check_place(db, None, oauth.Arrival(address), oauth.Event(oauth.REFUSED, None))
    await _NEW_BY_ADDRESS.count(db, oauth.address_key(address))
    await _NEW_IN_ALL.count(db, "")
    asked_at = await magento_admins.clock(db)
    try:
        holder = await links.client.send(TOKEN_HOLDER(body={"token": token}))
    except NotFound:
        return
    except StoreError as error:
        raise StandingUnknown(str(error)) from None
    standing = Standing.model_validate(holder["standing"])
    # It takes the place of pairing, so it takes that right.
    if standing.barred or not Role("", frozenset(standing.resources)).holds(PAIR_CLIENTS):
        reason = standing.barred or f"the role lacks {PAIR_CLIENTS}"
        detail = {"magento_account": standing.account, "reason": reason}
        await config.audit(db, oauth.Event("magento_token_refused", address=address, detail=detail))
        return
    seconds = holder.get("seconds_left")
    lifetime = (
        None if seconds is None else min(timedelta(seconds=max(seconds, 1)), config.connection_lifetime)
    )
    async with db.transaction():
        admin = await magento_admins.admit(db, config, standing, asked_at)
        if (
            admin
            and admin.can_act
            and await db.fetchval(
                """INSERT INTO magento_tokens VALUES ($1, now() + make_interval(secs => $2))
               ON CONFLICT DO NOTHING RETURNING true""",
                *(oauth.digest(ours), seconds),
            )
        ):
            await oauth.create_static_token(
                db,
                config,
                subject=admin.id,
                name="Magento token",
                scopes=config.scopes,
                lifetime=lifetime,
                token=ours,
                address=address,
            )
