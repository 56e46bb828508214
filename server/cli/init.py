"""`storehand init`: no setting is written until the store and the database have both been tested."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import SecretStr

from server import app
from server.access import admins
from server.access.roles import OWNER
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.output import command_line, note, print_table
from server.cli.prompts import ask, at_terminal, confirm, new_password
from server.cli.settings_files import save_settings, saved_settings
from server.db.snapshots import save_model
from server.errors import OperatorError
from server.keyring import existing_secret_key, new_secret_key
from server.magento.client import StoreClient
from server.magento.errors import StoreError
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.permissions import missing_permissions, some_of
from server.settings import Settings, config_path, credentials_path, environment_settings, parse_settings

T = TypeVar("T")

cli = new_cli()

_KEYS = {
    "store_consumer_key": "Consumer key",
    "store_consumer_secret": "Consumer secret",
    "store_access_token": "Access token",
    "store_access_token_secret": "Access token secret",
}
_QUESTIONS = {
    "store_url": "The store's URL",
    **_KEYS,
    "public_url": "Storehand's own https URL, if it has one yet",
}
# Written too if a variable gives them, or the daemon would not find what was tested and made here.
_ALSO_KEPT = ("store_ca_file", "state_dir", "database_url")
_INTRODUCTION = """\
In Magento's admin panel, add an integration under System > Extensions > Integrations, tick its
permissions on the API tab, and activate it. Magento then shows four keys. They stay hidden as you paste.
"""


@cli.command()
def init(
    store_url: Annotated[str | None, typer.Option(metavar="URL", help="The store's base URL.")] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Storehand's own, such as https://mcp.example.com.")
    ] = None,
    admin: Annotated[str | None, typer.Option(metavar="NAME", help="Add this admin, as an owner.")] = None,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Ask nothing, and read just the admin's password.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace saved settings without asking.")
    ] = False,
) -> None:
    """Ask for a store's URL and keys, test them and write the settings.

    What a flag or a STOREHAND_* variable gives is not asked for. Without a terminal, each answer is a line
    of standard input: the URL, the four keys, Storehand's URL, the first admin's name and password.
    """
    if password_stdin and not admin:
        raise OperatorError("--password-stdin goes with --admin.")
    saved, given = saved_settings(), environment_settings(store_url=store_url, public_url=public_url)
    values = saved | given
    questions = [] if password_stdin else [name for name in _QUESTIONS if name not in given]
    if at_terminal() and _KEYS.keys() & questions:
        print(_INTRODUCTION)
    model = _until_it_works(lambda: _ask_and_test(values, questions), can_differ=bool(questions))
    values["secret_key"] = existing_secret_key(parse_settings(values)) or new_secret_key()
    settings = parse_settings(values)

    # A saved secret key is never replaced: what it has sealed would be lost.
    names = [*_QUESTIONS, *(name for name in _ALSO_KEPT if name in given), *({"secret_key"} - saved.keys())]
    changed = [name for name in names if _as_text(settings, name) != saved.get(name)]
    if not overwrite:
        _confirm_replacing([name for name in changed if name in saved])
    existing = on_database(lambda at: _keep_model(at, model), settings)
    _save(settings, changed)
    _print_next_steps(settings, has_admin=_offer_admin(settings, admin, existing) or bool(existing))


def _until_it_works(attempt: Callable[[], T], *, can_differ: bool = True) -> T:
    while True:
        try:
            return attempt()
        except (OperatorError, StoreError) as error:
            if not (can_differ and at_terminal()):
                raise
            note(str(error), "red")
            if not confirm("Try again?", default=True):
                raise typer.Exit(1) from None


def _ask_and_test(values: dict[str, Any], questions: list[str]) -> StoreModel:
    """The answers go into `values`, where they are the defaults of the next attempt."""
    for name in questions:
        if answer := ask(_QUESTIONS[name], str(values.get(name, "")), hidden=name in _KEYS):
            parse_settings({name: answer})
            values[name] = answer
        elif name == "store_url":
            break
    if "store_url" not in values:
        raise OperatorError("The store's URL is needed, such as https://shop.example.com.")
    return asyncio.run(_test_the_store(parse_settings(values)))


async def _test_the_store(settings: Settings) -> StoreModel:
    async with StoreClient(app.store_address(settings)) as client:
        if at_terminal():
            print("Asking the store...")
        model = await fetch_model(client)  # it begins with a route that guests are refused
        missing = await missing_permissions(client, model, app.declared_tools(settings))
    views = f" Store views: {', '.join(view.code for view in model.views)}." if model.views else ""
    print(f"The store accepted the keys.{views}")
    _print_missing(missing, model)
    return model


def _print_missing(missing: Mapping[str, Sequence[str]], model: StoreModel) -> None:
    if missing:
        print("The integration lacks these permissions. Tick them on its API tab, or go without:")
        print_table(("", ""), ((f"  {resource}", some_of(uses)) for resource, uses in missing.items()))
        print("After ticking, run `bin/magento cache:clean config_webservice`.")
    if model.routes is None:
        print("The store does not show its REST schema, so only the permissions to read were checked.")
    elif not missing:
        print("The integration has every permission that the tools need.")


def _confirm_replacing(names: list[str]) -> None:
    listed = ", ".join(names)
    if names and not (at_terminal() and confirm(f"Replace the saved {listed}?")):
        raise OperatorError(f"Nothing was written. To replace the saved {listed}, add --overwrite.")


async def _keep_model(at: Installation, model: StoreModel) -> list[str]:
    """Returns the names of the admins."""
    await save_model(at.db, at.settings.store()[0], model)
    return [admin.name for admin in await admins.list_admins(at.db)]


def _as_text(settings: Settings, name: str) -> str | None:
    value: str | Path | SecretStr | None = getattr(settings, name)
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return str(value.absolute()) if isinstance(value, Path) else value


def _save(settings: Settings, names: list[str]) -> None:
    if not names:
        print("The saved settings are unchanged.")
        return
    plain = {name: text for name in names if (text := _as_text(settings, name))}
    secret = {name: plain.pop(name) for name in names if isinstance(getattr(settings, name), SecretStr)}
    save_settings(plain, secret)
    print(f"Wrote {config_path()} and {credentials_path()}. Back the second up: it holds the secret key.")


def _offer_admin(settings: Settings, given: str | None, existing: list[str]) -> bool:
    """Returns whether it added one."""

    def add() -> bool:
        name = given or ask("The first admin's name (Enter to skip)")
        if not name:
            return False
        password = new_password(from_stdin=True)
        added = on_database(lambda at: admins.add_admin(at.db, at.config, name, password, OWNER), settings)
        print(f"Added the admin {added.name}, as an owner.")
        return True

    is_wanted = given.lower() not in map(str.lower, existing) if given else not existing
    return is_wanted and _until_it_works(add)


def _print_next_steps(settings: Settings, *, has_admin: bool) -> None:
    commands = [] if has_admin else [command_line("admin", "add", "NAME")]
    commands += [command_line("call", "list_stores"), command_line("serve")]
    print("\nNext:\n", *(f"  {command}" for command in commands), sep="\n")
    print(f"\nClients connect to {app.oauth_config(settings).resource}")
    if not settings.public_url:
        print("claude.ai needs an https URL that it can reach: set public_url once you have one.")
    if not settings.allow_loopback_redirects:
        print(
            f"Claude Code needs loopback redirects: set allow_loopback_redirects = true in {config_path()}."
        )
    if not settings.allow_writes:
        print("Assistants can only read until you set allow_writes = true.")
