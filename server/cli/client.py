"""`storehand client`."""

from typing import Annotated

import typer

import oauth
from server import app
from server.access.grants import RAW_AREAS
from server.cli import new_cli
from server.cli.database import on_database
from server.cli.output import moment, note, print_table
from server.errors import OperatorError
from server.magento.names import suggest
from server.settings import load_settings

cli = new_cli(name="client", help="Manage OAuth clients.")

ClientId = Annotated[str, typer.Argument(metavar="ID", help="From `storehand client list`.")]


@cli.command()
def create(
    name: str,
    redirect_uri: Annotated[
        list[str] | None, typer.Option(help="A callback; repeat for more. Default: all of the allow-list.")
    ] = None,
    area: Annotated[
        list[str] | None, typer.Option(help="Limit it to this area of tools; repeat, or use commas.")
    ] = None,
) -> None:
    """Create a client, and print its id and its secret."""
    areas = _areas(area) if area else None
    client, secret = on_database(
        lambda at: oauth.create_client(
            at.db, at.config, name=name, redirect_uris=redirect_uri or (), areas=areas
        )
    )
    print(f"client_id: {client.id}\nclient_secret: {secret}")
    note("The secret cannot be shown again.")


@cli.command("list")
def list_clients() -> None:
    """List the clients."""
    print_table(
        ("ID", "Name", "Kind", "State", "Areas", "Last connected"),
        (
            (
                *(each.id, each.name, each.kind, "disabled" if each.disabled else "enabled"),
                *(", ".join(each.areas or ["all"]), moment(each.last_connected_at)),
            )
            for each in on_database(lambda at: oauth.list_clients(at.db))
        ),
    )


@cli.command()
def disable(client: ClientId) -> None:
    """Refuse a client everywhere. Its connections work again once it is enabled."""
    on_database(lambda at: oauth.set_client_disabled(at.db, at.config, client, disabled=True))
    print("Disabled the client.")


@cli.command()
def enable(client: ClientId) -> None:
    """Accept a disabled client again."""
    on_database(lambda at: oauth.set_client_disabled(at.db, at.config, client, disabled=False))
    print("Enabled the client.")


@cli.command()
def rotate(client: ClientId) -> None:
    """Print a new secret. The old one stops working at once; connections are kept."""
    print(on_database(lambda at: oauth.rotate_client_secret(at.db, at.config, client)))


@cli.command()
def delete(client: ClientId) -> None:
    """Delete a client, and end its connections."""
    on_database(lambda at: oauth.delete_client(at.db, at.config, client))
    print("Deleted the client and ended its connections.")


def _areas(words: list[str]) -> list[str]:
    settings = load_settings()
    declared = {tool.area for tool in app.declared_tools(settings).values()}
    known = sorted(declared | RAW_AREAS | app.plugins(settings).source_areas)
    named = sorted({name.strip() for word in words for name in word.split(",")})
    if unknown := [name for name in named if name not in known]:
        raise OperatorError(f"There is no area {unknown[0]!r}. {suggest(unknown[0], known)}")
    return named
