"""Our copy of a Magento admin or integration and of their role, and the end of their connections."""

from datetime import datetime

from pydantic import BaseModel, Field

import oauth
from server.access import admins
from server.access.admins import Admin
from server.access.roles import MAGENTO_PREFIX
from server.db.connection import Connection
from server.magento.acting import Actor

_SIGN_IN_AGAIN = "Magento has changed the password, reset two-factor, or locked or deactivated the account"


class Standing(BaseModel):
    """What the companion says of an account."""

    account: str = Field(pattern=r"^[a-z]+-[0-9]+$")
    name: str
    created_at: str
    stamp: str = Field(pattern=r"^[0-9a-f]*$")
    barred: str | None = None
    role_id: int
    role_name: str
    resources: list[str]


async def clock(db: Connection) -> datetime:
    """Read before Magento is asked: its answer is at least this fresh, whichever machine put the question."""
    now: datetime = await db.fetchval("SELECT clock_timestamp()")
    return now


async def admit(db: Connection, config: oauth.Config, standing: Standing, asked_at: datetime) -> Admin | None:
    """For an account that is not barred and has just proven itself. The first time, it is added.

    None if a later answer has overtaken this one, and ended what the account proved itself with.
    """
    async with db.transaction():
        role = await _copy_role(db, config, standing, asked_at)
        identity = (standing.account, standing.created_at)
        if added := await db.fetchval(
            """INSERT INTO admins (magento_account, magento_created_at, name, role, stamp, checked_at)
               VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING id""",
            *(*identity, _name(standing), role, standing.stamp, asked_at),
        ):
            detail = {"role": role, "magento_account": standing.account}
            await config.audit(db, oauth.Event("admin_added", added, detail=detail))
        admin_id = await db.fetchval(
            "SELECT id FROM admins WHERE magento_account = $1 AND magento_created_at = $2", *identity
        )
        await follow(db, config, admin_id, standing, asked_at)
        admin = await admins.admin_by_id(db, admin_id)
    return admin if admin and admin.actor == Actor(standing.account, standing.stamp) else None


async def follow(
    db: Connection, config: oauth.Config, admin_id: str, standing: Standing, asked_at: datetime
) -> None:
    """Bring an admin's row up to date, unless it already holds the answer to a later question."""
    async with db.transaction():
        # The role first, as in `admit`: renaming one locks its admins.
        role = None if standing.barred else await _copy_role(db, config, standing, asked_at)
        known = await db.fetchrow("SELECT * FROM admins WHERE id = $1 FOR NO KEY UPDATE", admin_id)
        if known is None or known["checked_at"] >= asked_at:
            return
        same_person = known["magento_created_at"] == standing.created_at
        barred = standing.barred if same_person else "the account does not exist"
        await db.execute(
            "UPDATE admins SET barred = $2, checked_at = $3, check_failed_at = NULL WHERE id = $1",
            *(admin_id, barred, asked_at),
        )
        if barred or known["stamp"] != standing.stamp:
            await admins.sign_out(db, admin_id)
            await oauth.revoke_subject(db, config, admin_id)
            if not known["barred"]:
                detail = {"reason": barred or _SIGN_IN_AGAIN}
                await config.audit(db, oauth.Event("admin_ended_by_magento", admin_id, detail=detail))
        if barred:
            return
        await db.execute(
            "UPDATE admins SET name = $2, role = $3, stamp = $4 WHERE id = $1",
            *(admin_id, _name(standing), role, standing.stamp),
        )
        if known["role"] != role:
            detail = {"before": known["role"], "after": str(role)}
            await config.audit(db, oauth.Event("admin_role_changed", admin_id, detail=detail))


async def _copy_role(db: Connection, config: oauth.Config, standing: Standing, asked_at: datetime) -> str:
    """Returns its name. The limits that the operator has put on it stay."""
    # Magento lets two roles share a name.
    name = f"{MAGENTO_PREFIX}{_printable(standing.role_name)} #{standing.role_id}"
    resources = sorted(standing.resources)
    await db.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"role {standing.role_id}")
    known = await db.fetchrow("SELECT * FROM roles WHERE magento_id = $1", standing.role_id)
    if known and known["copied_at"] >= asked_at:
        return str(known["name"])
    await db.execute(
        """INSERT INTO roles (magento_id, name, resources, copied_at) VALUES ($1, $2, $3, $4)
           ON CONFLICT (magento_id) DO UPDATE SET name = $2, resources = $3, copied_at = $4""",
        *(standing.role_id, name, resources, asked_at),
    )
    if known is None or (known["name"], known["resources"]) != (name, resources):
        await config.audit(db, oauth.Event("role_copied", detail={"role": name, "resources": resources}))
    return name


def _name(standing: Standing) -> str:
    is_admin = standing.account.startswith("admin-")
    name = f"{MAGENTO_PREFIX if is_admin else admins.INTEGRATION_PREFIX}{_printable(standing.name)}"
    return name[: admins.LONGEST_NAME]


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in text.strip())
