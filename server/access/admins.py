"""Admins: who may sign in to the console and approve clients. Every change goes to the audit log."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self
from urllib.parse import urlsplit

import asyncpg
import pyotp

import oauth
from server.access import passwords
from server.access.roles import MAGENTO_PREFIX, ROLE_COLUMNS, Role
from server.db.connection import Connection
from server.errors import OperatorError
from server.keyring import Keyring
from server.magento.acting import Actor
from server.magento.names import suggest

LONGEST_NAME = 100
INTEGRATION_PREFIX = "integration:"

# Due after 8 s, so that with the time that a request takes, a role change holds within 10.
STANDING_COLUMNS = """a.magento_account, a.stamp,
    (a.barred IS NOT NULL OR a.checked_at < now() - interval '8 seconds') IS TRUE AS is_due"""
ADMIN_COLUMNS = f"""a.id, a.name, a.active, a.barred, a.totp_seed IS NOT NULL AS has_totp, a.created_at,
    {STANDING_COLUMNS}, {ROLE_COLUMNS}"""
ADMINS = "admins a JOIN roles r ON r.name = a.role"


@dataclass(frozen=True, kw_only=True)
class Admin:
    id: str
    name: str
    role: Role
    active: bool
    has_totp: bool
    created_at: datetime
    actor: Actor | None  # None for a local admin
    barred: str | None  # by Magento, and why
    is_due: bool  # Magento must be asked again before the role is relied on

    @classmethod
    def from_row(cls, row: asyncpg.Record) -> Self:
        columns = {**row, "role": Role.from_row(row), "actor": actor_in(row)}
        return cls(**{name: columns[name] for name in cls.__dataclass_fields__})

    @property
    def can_act(self) -> bool:
        return self.active and not self.barred


def actor_in(row: asyncpg.Record) -> Actor | None:
    return Actor(row["magento_account"], row["stamp"]) if row["magento_account"] else None


@dataclass(frozen=True)
class TotpSetup:
    """For the admin's authenticator app, in both forms. It cannot be shown again."""

    secret: str = field(repr=False)
    uri: str = field(repr=False)


@dataclass(frozen=True)
class Author:
    """Who makes a change in the console, and from where. A command has none."""

    admin_id: str | None = None
    address: str | None = None

    def event(self, name: str, about: Admin | None = None, /, **detail: object) -> oauth.Event:
        """It is filed under its author, or with none, under the admin whom it is about."""
        subject = self.admin_id or (about.id if about else None)
        named = {"admin": about.name} if about and about.id != subject else {}
        return oauth.Event(name, subject, address=self.address, detail=named | detail)


COMMAND = Author()


async def add_admin(
    db: Connection, config: oauth.Config, name: str, password: str, role: str, by: Author = COMMAND
) -> Admin:
    name = name.strip()
    if not _is_usable(name):
        raise OperatorError(f"An admin's name must be one line of 1 to {LONGEST_NAME} printable characters.")
    if name.lower().startswith((MAGENTO_PREFIX, INTEGRATION_PREFIX)):
        raise OperatorError("Such names are kept for Magento's own accounts. Choose another name.")
    password_hash = passwords.hashed(password)
    async with db.transaction():
        await _check_role(db, role)
        admin_id = await db.fetchval(
            """INSERT INTO admins (name, role, password_hash) VALUES ($1, $2, $3)
               ON CONFLICT (lower(name)) WHERE magento_account IS NULL DO NOTHING RETURNING id""",
            *(name, role, password_hash),
        )
        if admin_id is None:
            raise OperatorError(f"There is already an admin {name!r}. Choose another name.")
        added = await get_admin(db, name)
        await config.audit(db, by.event("admin_added", added, role=role))
    return added


async def find_admin(db: Connection, name: str) -> Admin | None:
    """By name in any case, active or not. Of Magento's accounts that have had the name, the latest."""
    name = name.strip()
    if not _is_usable(name):
        return None
    row = await db.fetchrow(
        f"""SELECT {ADMIN_COLUMNS} FROM {ADMINS} WHERE lower(a.name) = lower($1)
            ORDER BY a.barred IS NOT NULL, a.checked_at DESC NULLS FIRST""",
        name,
    )
    return Admin.from_row(row) if row else None


async def admin_by_id(db: Connection, admin_id: str) -> Admin | None:
    row = await db.fetchrow(f"SELECT {ADMIN_COLUMNS} FROM {ADMINS} WHERE a.id = $1", admin_id)
    return Admin.from_row(row) if row else None


async def get_admin(db: Connection, name: str) -> Admin:
    """For the operator: the error names the admins who do exist."""
    if admin := await find_admin(db, name):
        return admin
    names = [admin.name for admin in await list_admins(db)]
    raise OperatorError(f"There is no admin {name[:LONGEST_NAME]!r}. {suggest(name, names)}")


async def list_admins(db: Connection) -> list[Admin]:
    rows = await db.fetch(f"SELECT {ADMIN_COLUMNS} FROM {ADMINS} ORDER BY lower(a.name)")
    return [Admin.from_row(row) for row in rows]


async def set_password(
    db: Connection,
    config: oauth.Config,
    admin: Admin,
    password: str,
    by: Author = COMMAND,
    staying: str | None = None,
) -> None:
    """Signs the admin out and lifts a lock on their name. Their assistants and scripts keep working."""
    _check_local(admin, "password")
    password_hash = passwords.hashed(password)
    async with db.transaction():
        await _update(db, admin, "password_hash", password_hash)
        await sign_out(db, admin.id, staying)
        await passwords.SIGN_INS_BY_NAME.reset(db, await db.fetchval("SELECT lower($1)", admin.name))
        await config.audit(db, by.event("admin_password_changed", admin))


async def set_role(
    db: Connection, config: oauth.Config, admin: Admin, role: str, by: Author = COMMAND
) -> None:
    """Sessions and connections read the role on every request, so it holds for them at once."""
    _check_local(admin, "role")
    async with db.transaction():
        await _check_role(db, role)
        await _update(db, admin, "role", role)
        await config.audit(db, by.event("admin_role_changed", admin, before=admin.role.name, after=role))


async def set_active(
    db: Connection, config: oauth.Config, admin: Admin, active: bool, by: Author = COMMAND
) -> int:
    """Returns how many connections it revoked. They do not come back with the admin."""
    async with db.transaction():
        await _update(db, admin, "active", active)
        await config.audit(db, by.event("admin_activated" if active else "admin_deactivated", admin))
        if active:
            return 0
        await sign_out(db, admin.id)
        return await oauth.revoke_subject(db, config, admin.id, actor=by.admin_id, address=by.address)


async def remove_admin(db: Connection, config: oauth.Config, admin: Admin, by: Author = COMMAND) -> int:
    """Returns how many connections it revoked."""
    async with db.transaction():
        await _update(db, admin, "active", False)
        revoked = await oauth.revoke_subject(db, config, admin.id, actor=by.admin_id, address=by.address)
        # Before the row goes, since the entry copies the name from it.
        await config.audit(db, by.event("admin_removed", admin))
        await db.execute("DELETE FROM admins WHERE id = $1", admin.id)
    return revoked


def totp_setup(config: oauth.Config, admin: Admin, secret: str | None = None) -> TotpSetup:
    """By default with a new seed. Nothing is stored."""
    secret = secret or pyotp.random_base32()
    # The host tells several stores apart in one app.
    account = f"{admin.name} at {urlsplit(config.public_url).hostname}".replace(":", " ")
    return TotpSetup(secret, pyotp.TOTP(secret).provisioning_uri(account, issuer_name="Storehand"))


async def enable_totp(db: Connection, config: oauth.Config, keyring: Keyring, admin: Admin) -> TotpSetup:
    """A new seed, in place of any earlier one."""
    setup = totp_setup(config, admin)
    await store_totp(db, config, admin, keyring.seal(setup.secret))
    return setup


async def store_totp(
    db: Connection,
    config: oauth.Config,
    admin: Admin,
    sealed_seed: str,
    spent_step: int = 0,
    by: Author = COMMAND,
    staying: str | None = None,
) -> None:
    """Sessions that began without it end."""
    _check_local(admin, "second factor")
    async with db.transaction():
        await _update(db, admin, "totp_seed", sealed_seed)
        await _update(db, admin, "totp_last_step", spent_step)
        await sign_out(db, admin.id, staying)
        await config.audit(db, by.event("admin_totp_enabled", admin))


async def disable_totp(db: Connection, config: oauth.Config, admin: Admin, by: Author = COMMAND) -> None:
    _check_local(admin, "second factor")
    async with db.transaction():
        await _update(db, admin, "totp_seed", None)
        await config.audit(db, by.event("admin_totp_disabled", admin))


async def reseal(db: Connection, keyring: Keyring) -> int:
    """Seal every TOTP seed with the current secret key, all or none, and return how many there are."""
    async with db.transaction():
        rows = await db.fetch("SELECT id, name, totp_seed FROM admins WHERE totp_seed IS NOT NULL FOR UPDATE")
        for admin_id, name, sealed in rows:
            try:
                seed = keyring.unseal(sealed)
            except OperatorError as error:
                raise OperatorError(f"{error} If it is lost, turn off TOTP for the admin {name!r}.") from None
            await db.execute("UPDATE admins SET totp_seed = $2 WHERE id = $1", admin_id, keyring.seal(seed))
    return len(rows)


async def sign_out(db: Connection, admin_id: str, staying: str | None = None) -> None:
    """`staying` is the token of the session in which the admin has just proven themselves."""
    await db.execute(
        "DELETE FROM console_sessions WHERE admin_id = $1 AND token_hash IS DISTINCT FROM $2",
        *(admin_id, oauth.digest(staying) if staying else None),
    )


def _check_local(admin: Admin, what: str) -> None:
    if admin.actor:
        raise OperatorError(f"{admin.name} is Magento's account. Change the {what} in Magento.")


def _is_usable(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable()


async def _check_role(db: Connection, role: str) -> None:
    if role.startswith(MAGENTO_PREFIX):
        raise OperatorError(
            "Only Magento gives out its roles. Copy this one with `storehand role add --like`."
        )
    local = "SELECT name FROM roles WHERE magento_id IS NULL ORDER BY name FOR KEY SHARE"
    known = [name for (name,) in await db.fetch(local)]
    if role not in known:
        raise OperatorError(f"There is no role {role[:LONGEST_NAME]!r}. {suggest(role, known)}")


async def _update(db: Connection, admin: Admin, column: str, value: object) -> None:
    if not await db.fetchval(f"UPDATE admins SET {column} = $2 WHERE id = $1 RETURNING id", admin.id, value):
        raise OperatorError(f"The admin {admin.name!r} has been removed.")
