"""Reads and changes the roles. Every request reads its caller's afresh, so an edit holds at once."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from server import audit
from server.access import roles
from server.access.admins import COMMAND, Author
from server.access.rights import OUR_RIGHTS
from server.access.roles import EVERYTHING, OWNER, ROLE_COLUMNS, Role
from server.db.connection import Connection
from server.errors import OperatorError
from server.magento.names import suggest
from server.tools.extensions import in_every_fork
from server.tools.kit.catalogue import Catalogue

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")


async def list_roles(db: Connection) -> list[Role]:
    return [Role.from_row(row) for row in await db.fetch(f"SELECT {ROLE_COLUMNS} FROM roles r ORDER BY name")]


async def find_role(db: Connection, name: str) -> Role:
    known = {role.name: role for role in await list_roles(db)}
    if name not in known:
        raise OperatorError(f"There is no role {name[:80]!r}. {suggest(name, known)}")
    return known[name]


async def add_role(db: Connection, role: Role, by: Author = COMMAND) -> None:
    if not _NAME.fullmatch(role.name):
        raise OperatorError(
            "A role's name has up to 40 small letters, digits, - and _, and begins with a letter."
        )
    async with db.transaction():
        insert = "INSERT INTO roles (name, resources) VALUES ($1, '{}') ON CONFLICT DO NOTHING RETURNING name"
        if not await db.fetchval(insert, role.name):
            raise OperatorError(
                f"There is already a role {role.name}. Change that one, or choose another name."
            )
        await _store(db, role, "role_added", by)


async def save_role(db: Connection, role: Role, by: Author = COMMAND) -> None:
    if role.name == OWNER and (EVERYTHING not in role.resources or role.read_only):
        raise OperatorError(f"The role {OWNER} keeps every right. Add a role with fewer instead.")
    async with db.transaction():
        await _store(db, role, "role_changed", by)


async def remove_role(db: Connection, role: Role, by: Author = COMMAND) -> None:
    if role.is_magentos:
        raise OperatorError(f"{role.name} is Magento's role. Remove it there.")
    if role.name == OWNER:
        raise OperatorError(f"The role {OWNER} cannot be removed.")
    async with db.transaction():
        await db.execute("SELECT FROM roles WHERE name = $1 FOR UPDATE", role.name)
        if holders := await db.fetchval(
            "SELECT string_agg(name, ', ') FROM admins WHERE role = $1", role.name
        ):
            raise OperatorError(f"Give another role to {holders} first.")
        await db.execute("DELETE FROM roles WHERE name = $1", role.name)
        await audit.record(db, by.event("role_removed", role=role.name))


def with_rights(role: Role, allow: Iterable[str], deny: Iterable[str], catalogue: Catalogue) -> Role:
    """Each word is an ACL resource, or a tool or an area, which stands for the resources that it needs."""
    allowed, denied = _rights(allow, catalogue), _rights(deny, catalogue)
    if role.is_magentos and (allowed or denied):
        raise OperatorError(
            f"Magento decides the rights of {role.name}: change them under System > Permissions > User "
            "Roles. Here it can only be limited, with --withhold, --read-only and --refund-limit."
        )
    resources = role.resources | allowed
    if denied and EVERYTHING in resources - denied:
        raise OperatorError(
            f"{role.name} holds {EVERYTHING}, which covers every right. Withhold tools instead."
        )
    if absent := sorted(each for each in deny if roles.RESOURCE.fullmatch(each) and each not in resources):
        raise OperatorError(f"{role.name} does not hold {absent[0]}. {suggest(absent[0], sorted(resources))}")
    return replace(role, resources=resources - denied)


def with_tools(role: Role, withhold: Iterable[str], offer: Iterable[str], catalogue: Catalogue) -> Role:
    for name in {*withhold, *offer} - catalogue.keys() - role.withheld_tools:
        raise OperatorError(f"There is no tool {name!r}. {suggest(name, catalogue)}")
    return replace(role, withheld_tools=(role.withheld_tools | {*withhold}) - {*offer})


def refund_limit(text: str) -> Decimal | None:
    if text.lower() == "none":
        return None
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,2})?", text):
        raise OperatorError("Give the refund limit in the base currency, such as 500 or 1250.50, or `none`.")
    return Decimal(text)


def _rights(words: Iterable[str], catalogue: Catalogue) -> frozenset[str]:
    found: set[str] = set()
    for word in words:
        tools = [tool for tool in catalogue.values() if word in (tool.name, tool.area)]
        if not tools and not roles.RESOURCE.fullmatch(word):
            known = sorted({*OUR_RIGHTS, *catalogue, *(tool.area for tool in catalogue.values())})
            raise OperatorError(f"{word!r} is no ACL resource, tool or area. {suggest(word, known)}")
        needed = [each for tool in tools for each in (tool.right, *tool.more_rights) if each]
        found.update(*map(in_every_fork, needed if tools else [word]))
    return frozenset(found)


async def _store(db: Connection, role: Role, event: str, by: Author) -> None:
    resources, withheld = sorted(role.resources), sorted(role.withheld_tools)
    await db.execute(
        """UPDATE roles SET resources = CASE WHEN magento_id IS NULL THEN $2 ELSE resources END,
                            withheld_tools = $3, read_only = $4, daily_refund_limit = $5
           WHERE name = $1""",
        *(role.name, resources, withheld, role.read_only, role.daily_refund_limit),
    )
    limit = None if role.daily_refund_limit is None else str(role.daily_refund_limit)
    detail = {
        "resources": resources,
        "withheld": withheld,
        "read_only": role.read_only,
        "refund_limit": limit,
    }
    await audit.record(db, by.event(event, role=role.name, **detail))
