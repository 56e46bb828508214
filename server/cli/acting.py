"""The admin in whose name a command acts, and the grants that it is given."""

from collections.abc import Iterable
from typing import Annotated

import typer

from server import app
from server.access import admins, standing
from server.access.caller import Caller, in_person, local_caller
from server.access.grants import parse_grants
from server.cli.database import Installation
from server.errors import OperatorError
from server.magento.client import StoreClient

AdminOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The admin whose role applies. Default: the only local one."),
]
ScopeOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GRANT", help="read, personal_data, write:AREA or all; repeat, or use commas. Default: read."
    ),
]
ForScripts = Annotated[
    bool, typer.Option("--for-scripts", help="Let `confirm` alone apply a change that can be undone.")
]


async def acting_admin(at: Installation, name: str | None, scopes: Iterable[str]) -> Caller:
    return await admin_or_operator(at, await _only_admin(at) if name is None else name, scopes)


async def admin_or_operator(at: Installation, name: str | None, scopes: Iterable[str]) -> Caller:
    caller = await local_caller(at.db, name, parse_grants(scopes, at.config.scopes))
    admin = await as_magento_has_it(at, caller)
    return in_person(admin, caller.grants, caller.policy) if admin else caller


async def as_magento_has_it(at: Installation, caller: Caller) -> admins.Admin | None:
    """None unless the caller is a Magento admin whose standing was due to be checked."""
    if not caller.is_due:
        return None
    try:
        async with StoreClient(app.store_address(at.settings)) as client:
            await standing.check(at.db, at.config, client, caller.admin_id)
    except standing.StandingUnknown as unknown:
        raise OperatorError(str(unknown)) from None
    admin = await admins.admin_by_id(at.db, caller.admin_id)
    if admin is None or admin.barred:
        raise OperatorError(f"{caller.admin} cannot act: {admin.barred if admin else 'they were removed'}.")
    return admin


async def _only_admin(at: Installation) -> str:
    """Magento's own do not count, or the first to sign in would break every command that relies on this."""
    match [admin.name for admin in await admins.list_admins(at.db) if admin.active and not admin.actor]:
        case [name]:
            return name
        case []:
            raise OperatorError(
                "There is no active admin: add one with `storehand admin add`, or give --admin."
            )
        case names:
            raise OperatorError(f"Say with --admin who this is for: {', '.join(names)}.")
