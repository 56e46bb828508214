"""Console sessions: begun by a password and perhaps a TOTP code, or by Magento. Only a hash is stored."""

import hmac
import time
from datetime import timedelta

import pyotp
import structlog

import oauth
from server.access import passwords
from server.access.admins import ADMIN_COLUMNS, ADMINS, Admin
from server.console.cookie import Cookie
from server.db.connection import Connection
from server.errors import OperatorError
from server.keyring import Keyring
from server.runtime import Runtime

log = structlog.get_logger()

IDLE_LIMIT = timedelta(hours=1)
LIFETIME = timedelta(hours=12)

_SIGN_INS_BY_ADDRESS = oauth.Throttle("sign_ins_by_address", 30, timedelta(minutes=15))


async def begin(
    db: Connection, runtime: Runtime, *, name: str, password: str, code: str, address: str
) -> Cookie | None:
    """The new session's cookie, or None, with the same work done whatever was wrong. Raises `Throttled`."""
    # Counted before the check and outside any transaction, so that parallel guesses each cost an attempt.
    await count_attempt(db, address)
    [(name_key, admin_id, password_hash, seed)] = await db.fetch(
        """SELECT typed, id, password_hash, totp_seed
           FROM lower($1) typed LEFT JOIN admins ON lower(name) = typed AND magento_account IS NULL""",
        name.strip(),
    )
    await passwords.SIGN_INS_BY_NAME.count(db, name_key)

    right_password = passwords.matches(password, password_hash)
    step = totp_step(runtime.keyring, seed, code) if seed else None
    cookie = Cookie.new(runtime)
    async with db.transaction():
        # It locks the admin's row, so a change of password or standing either stops this or ends it after.
        began = await db.fetchval(
            """WITH proven AS (
                   UPDATE admins SET totp_last_step = coalesce($5, totp_last_step)
                   WHERE $1 AND id = $2 AND active AND password_hash = $3
                     AND (totp_seed IS NULL OR totp_seed = $4 AND totp_last_step < $5)
                   RETURNING id)
               INSERT INTO console_sessions (token_hash, admin_id, expires_at)
               SELECT $6, id, now() + $7 FROM proven RETURNING true""",
            *(right_password, admin_id, password_hash, seed, step, oauth.digest(cookie.token), IDLE_LIMIT),
        )
        if began:
            await passwords.SIGN_INS_BY_NAME.reset(db, name_key)
        # Never the name as typed: that may be a password in the wrong field.
        event = oauth.Event("signed_in" if began else "sign_in_failed", admin_id, address=address)
        await runtime.oauth.audit(db, event)
    return cookie if began else None


async def count_attempt(db: Connection, address: str) -> None:
    """Raises `Throttled`."""
    await _SIGN_INS_BY_ADDRESS.count(db, oauth.address_key(address))


async def begin_for(db: Connection, runtime: Runtime, admin: Admin, address: str) -> Cookie:
    """For an admin whom Magento has just vouched for, in the transaction that has locked their row."""
    cookie = Cookie.new(runtime)
    await db.execute(
        "INSERT INTO console_sessions (token_hash, admin_id, expires_at) VALUES ($1, $2, now() + $3)",
        *(oauth.digest(cookie.token), admin.id, IDLE_LIMIT),
    )
    await runtime.oauth.audit(db, oauth.Event("signed_in", admin.id, address=address))
    return cookie


async def resume(db: Connection, cookie: Cookie) -> Admin | None:
    """The session's admin, with their role as we know it now."""
    row = await db.fetchrow(
        f"""UPDATE console_sessions s SET expires_at = least(now() + $2, s.created_at + $3) FROM {ADMINS}
            WHERE token_hash = $1 AND least(expires_at, s.created_at + $3) > now()
              AND a.id = admin_id AND a.active
            RETURNING {ADMIN_COLUMNS}""",
        *(oauth.digest(cookie.token), IDLE_LIMIT, LIFETIME),
    )
    return Admin.from_row(row) if row else None


async def end(db: Connection, cookie: Cookie) -> None:
    await db.execute("DELETE FROM console_sessions WHERE token_hash = $1", oauth.digest(cookie.token))


def totp_step(keyring: Keyring, sealed_seed: str, code: str) -> int | None:
    """The time step that the code belongs to. RFC 6238 §5.2: one step of drift, and each step once."""
    try:
        totp = pyotp.TOTP(keyring.unseal(sealed_seed))
    except OperatorError as error:
        log.error("cannot check an admin's TOTP code", cause=str(error))
        return None
    typed, now = "".join(code.split()).encode(), int(time.time()) // totp.interval
    steps = (now + 1, now, now - 1)
    return next(
        (step for step in steps if hmac.compare_digest(totp.generate_otp(step).encode(), typed)), None
    )
