"""`storehand token`."""

from datetime import timedelta
from typing import Annotated
from uuid import UUID

import typer

import oauth
from server.access import admins
from server.cli import new_cli
from server.cli.acting import AdminOption, ForScripts, ScopeOption, acting_admin
from server.cli.database import Installation, on_database
from server.cli.known import with_known_grants
from server.cli.output import moment, print_table

cli = new_cli(
    name="token", help="Create static tokens for scripts; list and revoke every kind of connection."
)


@cli.command()
def create(
    admin: AdminOption = None,
    scope: ScopeOption = None,
    name: Annotated[str, typer.Option(help="What the lists and the audit log call it.")] = "script",
    days: Annotated[
        int | None, typer.Option(min=1, max=3650, help="How long it lasts. Default: until revoked.")
    ] = None,
    for_scripts: ForScripts = False,
) -> None:
    """Print a new static token, and nothing else. It cannot be shown again."""

    async def create_token(at: Installation) -> str:
        caller = await acting_admin(await with_known_grants(at), admin, scope or ())
        return await oauth.create_static_token(
            at.db,
            at.config,
            subject=caller.admin_id,
            name=name,
            scopes=caller.grants,
            for_scripts=for_scripts,
            lifetime=timedelta(days=days) if days else None,
        )

    print(on_database(create_token))


@cli.command("list")
def list_tokens() -> None:
    """List the static tokens and the paired clients that can connect."""

    async def rows(at: Installation) -> list[tuple[str, ...]]:
        names = {admin.id: admin.name for admin in await admins.list_admins(at.db)}
        every_grant = {*(await with_known_grants(at)).config.scopes}
        return [
            (
                *(str(each.id), each.client_name, _kind(each), names.get(each.subject, "")),
                "all" if every_grant.issubset(each.scopes) else ", ".join(each.scopes),
                *(moment(each.last_used_at), moment(each.ends_at)),
            )
            for each in await oauth.list_connections(at.db)
        ]

    print_table(("ID", "Name", "Kind", "Admin", "Grants", "Last used", "Ends"), on_database(rows))


@cli.command()
def revoke(
    connection: Annotated[UUID, typer.Argument(metavar="ID", help="From `storehand token list`.")],
) -> None:
    """End a static token or a paired client's connection, at once."""
    on_database(lambda at: oauth.revoke_connection(at.db, at.config, connection))
    print("Revoked.")


def _kind(connection: oauth.ConnectionInfo) -> str:
    kind = "static" if connection.is_static else "paired"
    return f"{kind}, for scripts" if connection.for_scripts else kind
