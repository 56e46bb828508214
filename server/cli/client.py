"""`storehand client`."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Literal, TypeVar

import typer

import oauth
from server import app
from server.access import admins
from server.access.grants import RAW_AREAS
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.output import counted, moment, note, print_table
from server.errors import OperatorError
from server.magento.names import suggest
from server.settings import load_settings

cli = new_cli(name="client", help="Manage OAuth clients, their rules, and the safeguards for all of them.")

ClientId = Annotated[str, typer.Argument(metavar="ID", help="From `storehand client list`.")]

T = TypeVar("T")


def _listed(metavar: str, what: str, words: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=f"{what}; repeat, or use commas. {words}"
    )
    return option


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
    areas = parse_areas(area) if area else None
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
def show(client: ClientId) -> None:
    """Show a client's rules."""

    async def describe(at: Installation) -> dict[str, str]:
        found = await oauth.existing_client(at.db, client)
        names = {admin.id: admin.name for admin in await admins.list_admins(at.db)}
        approvers = found.approvers and [names.get(each, "a removed admin") for each in found.approvers]
        return {
            "Name": found.name,
            "Kind": found.kind,
            "State": "disabled" if found.disabled else "enabled",
            "Callbacks": _joined(found.redirect_uris),
            "Approvers": _joined(approvers),
            "Areas": _joined(found.areas, "all"),
            "Second approval": found.second_approval,
            "Addresses": _joined(found.addresses),
            "Origins": _joined(found.origins),
            "Connector key": "needed, while there is one" if found.needs_key else "not needed",
            "Connections": str(await oauth.ConnectionFilter(client_id=found.id).count(at.db)),
        }

    print_table(("", ""), _on_client(client, describe).items())


@cli.command("set")
def set_rules(
    client: ClientId,
    approver: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="An admin who may approve it; repeat for more. `any` for every one."
        ),
    ] = None,
    area: Annotated[list[str] | None, _listed("AREA", "An area of tools", "`all` for no limit.")] = None,
    second_approval: Annotated[
        oauth.SecondApproval | None, typer.Option(help="When an admin who is connected approves it again.")
    ] = None,
    address: Annotated[
        list[str] | None, _listed("NETWORK", "Where it may call from", "`any` for no limit.")
    ] = None,
    origin: Annotated[
        list[str] | None, _listed("URL", "A browser's origin", "`none` for no browser, `any` for no limit.")
    ] = None,
    key: Annotated[
        bool | None, typer.Option("--key/--no-key", help="Whether it must send the connector key.")
    ] = None,
    redirect_uri: Annotated[list[str] | None, typer.Option(help="A callback; repeat for more.")] = None,
) -> None:
    """Change a client's rules. Each list replaces the one before, and a rule that is not named stays."""
    changes = oauth.RuleChanges()
    if area:
        changes["areas"] = None if area == ["all"] else parse_areas(area)
    if second_approval:
        changes["second_approval"] = second_approval
    if address:
        changes["addresses"] = _addresses(address)
    if origin:
        changes["origins"] = _origins(origin)
    if key is not None:
        changes["needs_key"] = key
    if redirect_uri:
        changes["redirect_uris"] = redirect_uri
    if not changes and not approver:
        raise OperatorError("Name a rule to change. See `storehand client set --help`.")
    ended = _on_client(client, lambda at: _save(at, client, changes, approver))
    print("Saved the rules.")
    if ended:
        print(f"Ended {counted(ended, 'connection')} of admins who may no longer approve it.")


@cli.command()
def disable(client: ClientId) -> None:
    """Refuse a client everywhere. Its connections work again once it is enabled."""
    _on_client(client, lambda at: oauth.set_client_disabled(at.db, at.config, client, disabled=True))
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


@cli.command()
def window(
    action: Annotated[Literal["require", "open", "close", "waive"] | None, typer.Argument()] = None,
) -> None:
    """Let clients without a secret begin pairing only in a 10-minute window: require one, then open it."""

    async def act(at: Installation) -> oauth.Safeguards:
        editor = oauth.SafeguardEditor(at.db, at.config)
        if action == "open":
            await editor.open_window()
        elif action == "close":
            await editor.close_window()
        elif action:
            await editor.require_window(action == "require")
        return await oauth.get_safeguards(at.db)

    now = on_database(act)
    if not now.needs_window:
        print("No window is needed: any client may begin pairing at any time.")
    elif now.window_ends_at:
        print(f"The pairing window is open until {moment(now.window_ends_at)}.")
    else:
        print("The pairing window is closed. Open it with `storehand client window open`.")


@cli.command("key")
def connector_key(action: Annotated[Literal["new", "remove"] | None, typer.Argument()] = None) -> None:
    """Print a new connector key, which every paired client must then send as x-api-key, or remove it."""
    if action == "new":
        print(on_database(lambda at: oauth.SafeguardEditor(at.db, at.config).new_key()))
        note(
            f"It cannot be shown again. Paired clients are refused until they send it as {oauth.KEY_HEADER}."
        )
    elif action == "remove":
        on_database(lambda at: oauth.SafeguardEditor(at.db, at.config).remove_key())
        print("Removed the connector key.")
    else:
        made_at = on_database(lambda at: oauth.get_safeguards(at.db)).key_made_at
        print(f"The connector key was made {moment(made_at)}." if made_at else "There is no connector key.")


@cli.command()
def addresses(
    networks: Annotated[
        list[str] | None,
        typer.Argument(help="Addresses or networks, or `any`. Without them, shows the list."),
    ] = None,
) -> None:
    """Set where any token, a static one too, may be used from."""

    async def allow(at: Installation) -> oauth.Safeguards:
        if networks:
            await oauth.SafeguardEditor(at.db, at.config).allow_addresses(_addresses(networks))
        return await oauth.get_safeguards(at.db)

    print(f"Allowed addresses: {_joined(on_database(allow).addresses)}")


def _on_client(client_id: str, work: Callable[[Installation], Awaitable[T]]) -> T:
    async def run(at: Installation) -> T:
        await oauth.know_built_in(at.db, client_id)
        return await work(at)

    return on_database(run)


def _joined(entries: Iterable[object] | None, unlimited: str = "any") -> str:
    return unlimited if entries is None else ", ".join(map(str, entries)) or "none"


def _split(words: list[str]) -> list[str]:
    """An empty word stays, and is refused: an unset shell variable must not lift a limit."""
    return [name.strip() for word in words for name in word.split(",")]


async def _save(
    at: Installation, client: str, changes: oauth.RuleChanges, approvers: list[str] | None
) -> int:
    if approvers == ["any"]:
        changes["approvers"] = None
    elif approvers:
        changes["approvers"] = [(await admins.get_admin(at.db, name)).id for name in approvers]
    return await oauth.set_client_rules(at.db, at.config, client, changes)


def _origins(words: list[str]) -> list[str] | None:
    return None if words == ["any"] else [] if words == ["none"] else _split(words)


def _addresses(words: list[str]) -> list[str]:
    return [] if words == ["any"] else _split(words)


def parse_areas(words: list[str]) -> list[str]:
    settings = load_settings()
    declared = {tool.area for tool in app.declared_tools(settings).values()}
    known = sorted(declared | RAW_AREAS | app.plugins(settings).source_areas)
    named = sorted(set(_split(words)))
    if unknown := [name for name in named if name not in known]:
        raise OperatorError(f"There is no area {unknown[0]!r}. {suggest(unknown[0], known)}")
    return named
