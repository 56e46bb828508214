"""The admin in whose name a command acts, and the grants that it is given."""

from collections.abc import Iterable
from typing import Annotated

import typer

from server.access import admins
from server.access.caller import Caller, local_caller
from server.access.grants import parse_grants
from server.cli.database import Installation
from server.errors import OperatorError

AdminOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The admin whose role applies. Default: the only one.")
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
    grants = parse_grants(scopes, at.config.scopes)
    return await local_caller(at.db, await _only_admin(at) if name is None else name, grants)


async def _only_admin(at: Installation) -> str:
    match [admin.name for admin in await admins.list_admins(at.db) if admin.active]:
        case [name]:
            return name
        case []:
            raise OperatorError("There is no active admin: add one with `storehand admin add`.")
        case names:
            raise OperatorError(f"Say with --admin who this is for: {', '.join(names)}.")
