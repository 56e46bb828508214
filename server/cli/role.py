"""`storehand role`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Annotated

import typer

from server import app
from server.access import admins, role_editing
from server.access.roles import EVERYTHING, PAIR_CLIENTS, Role
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.known import known_abilities, known_model
from server.cli.output import counted, print_table
from server.magento.model import StoreModel
from server.tools.extensions import dormant, for_store
from server.tools.kit.results import money

cli = new_cli(name="role", help="Manage roles: what an admin, and so their clients, may do.")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Allow = Annotated[
    list[str] | None,
    typer.Option(
        metavar="RIGHT",
        help="An ACL resource, or a tool or area for those that it needs; repeat, or use commas.",
    ),
]
Deny = Annotated[list[str] | None, typer.Option(metavar="RIGHT", help="Take a right away, named likewise.")]
Withhold = Annotated[
    list[str] | None, typer.Option(metavar="TOOL", help="Keep a tool back, whatever the rights.")
]
Offer = Annotated[list[str] | None, typer.Option(metavar="TOOL", help="Stop withholding a tool.")]
RefundLimit = Annotated[
    str | None,
    typer.Option(metavar="AMOUNT", help="What its admins may refund in a day, together; or `none`."),
]
ReadOnly = Annotated[
    bool | None, typer.Option("--read-only/--may-write", help="Whether it is kept from all writes.")
]


@dataclass(frozen=True)
class _Edit:
    allow: list[str] | None
    deny: list[str] | None
    withhold: list[str] | None
    offer: list[str] | None
    refund_limit: str | None
    read_only: bool | None

    async def of(self, role: Role, at: Installation) -> Role:
        catalogue, (abilities, model) = app.declared_tools(at.settings), await known_abilities(at)
        catalogue = for_store(catalogue, model) if model else catalogue
        role = role_editing.with_rights(role, _words(self.allow), _words(self.deny), catalogue)
        role = role_editing.with_tools(role, _words(self.withhold), _words(self.offer), abilities)
        if self.refund_limit is not None:
            role = replace(role, daily_refund_limit=role_editing.refund_limit(self.refund_limit))
        return role if self.read_only is None else replace(role, read_only=self.read_only)


@cli.command("list")
def list_roles() -> None:
    """List the roles."""

    async def rows(at: Installation) -> list[tuple[str, ...]]:
        everyone, model = await admins.list_admins(at.db), await known_model(at)
        return [
            (
                role.name,
                "all" if EVERYTHING in role.resources else counted(len(_rights(role, model)), "right"),
                "no" if role.read_only else "yes",
                _ceiling(role),
                ", ".join(admin.name for admin in everyone if admin.role.name == role.name),
            )
            for role in await role_editing.list_roles(at.db)
        ]

    print_table(("Role", "Rights", "Writes", "Refunds a day", "Admins"), on_database(rows))


@cli.command()
def show(name: Name) -> None:
    """Show a role's rights and limits. For the tools that follow from them, see `storehand check`."""
    _show(lambda at: role_editing.find_role(at.db, name))


@cli.command()
def add(
    name: Name,
    like: Annotated[str | None, typer.Option(metavar="ROLE", help="Begin as a copy of this role.")] = None,
    allow: Allow = None,
    deny: Deny = None,
    withhold: Withhold = None,
    refund_limit: RefundLimit = None,
    read_only: ReadOnly = None,
) -> None:
    """Add a role. Without --like, it begins with only the right to pair clients."""

    async def add_role(at: Installation) -> Role:
        first = await role_editing.find_role(at.db, like) if like else Role(name, frozenset({PAIR_CLIENTS}))
        role = await _Edit(allow, deny, withhold, None, refund_limit, read_only).of(
            replace(first, name=name), at
        )
        await role_editing.add_role(at.db, role)
        return role

    _show(add_role)


@cli.command("set")
def set_role(
    name: Name,
    allow: Allow = None,
    deny: Deny = None,
    withhold: Withhold = None,
    offer: Offer = None,
    refund_limit: RefundLimit = None,
    read_only: ReadOnly = None,
) -> None:
    """Change a role. It holds at once, for every connection of its admins."""

    async def change(at: Installation) -> Role:
        role = await _Edit(allow, deny, withhold, offer, refund_limit, read_only).of(
            await role_editing.find_role(at.db, name), at
        )
        await role_editing.save_role(at.db, role)
        return role

    _show(change)


@cli.command()
def remove(name: Name) -> None:
    """Remove a role that no admin has."""

    async def remove_role(at: Installation) -> None:
        await role_editing.remove_role(at.db, await role_editing.find_role(at.db, name))

    on_database(remove_role)
    print("Removed.")


def _show(work: Callable[[Installation], Awaitable[Role]]) -> None:
    async def with_model(at: Installation) -> tuple[Role, StoreModel | None]:
        return await work(at), await known_model(at)

    role, model = on_database(with_model)
    rows = [
        ("Role", role.name),
        ("Writes", "no" if role.read_only else "yes"),
        ("Refunds a day", _ceiling(role)),
    ]
    for label, names in (("Rights", _rights(role, model)), ("Withholds", role.withheld_tools)):
        rows += [("" if position else label, each) for position, each in enumerate(sorted(names))]
    print_table(("", ""), rows)


def _rights(role: Role, model: StoreModel | None) -> frozenset[str]:
    return role.resources - dormant(role.resources, model.modules) if model else role.resources


def _ceiling(role: Role) -> str:
    return "no limit" if role.daily_refund_limit is None else money(role.daily_refund_limit)


def _words(options: list[str] | None) -> list[str]:
    return " ".join(options or ()).replace(",", " ").split()
