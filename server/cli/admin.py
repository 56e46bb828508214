"""`storehand admin`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

import typer

from server.access import admins
from server.access.admins import Admin
from server.access.roles import OWNER
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.output import counted, moment, note, print_table
from server.cli.prompts import new_password
from server.keyring import Keyring

T = TypeVar("T")

cli = new_cli(name="admin", help="Manage the admins who sign in to the console.")

PasswordStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input, instead of asking.")
]


@cli.command()
def add(
    name: str,
    role: Annotated[str, typer.Option(help="What they, and the clients they pair, may do.")] = OWNER,
    password_stdin: PasswordStdin = False,
) -> None:
    """Add an admin."""
    password = new_password(from_stdin=password_stdin)
    admin = on_database(lambda at: admins.add_admin(at.db, at.config, name, password, role))
    print(f"Added {admin.name}, with the role {admin.role.name}.")


@cli.command("list")
def list_admins() -> None:
    """List the admins."""
    print_table(
        ("Name", "Role", "State", "TOTP", "Added"),
        (
            (
                *(each.name, each.role.name, _state(each)),
                *("Magento's" if each.actor else "on" if each.has_totp else "off", moment(each.created_at)),
            )
            for each in on_database(lambda at: admins.list_admins(at.db))
        ),
    )


@cli.command()
def password(name: str, password_stdin: PasswordStdin = False) -> None:
    """Set a new password, and lift a sign-in lock. Their connections are kept."""
    new = new_password(from_stdin=password_stdin)
    _on_admin(name, lambda at, admin: admins.set_password(at.db, at.config, admin, new))
    print("Changed the password, and signed them out of the console.")


@cli.command()
def role(name: str, role: str) -> None:
    """Give an admin another role. It holds for their connections at once."""
    _on_admin(name, lambda at, admin: admins.set_role(at.db, at.config, admin, role))
    print(f"Their role is now {role}.")


@cli.command()
def totp(name: str, off: Annotated[bool, typer.Option("--off", help="Stop asking.")] = False) -> None:
    """Ask for an authenticator app's code at sign-in. Prints a new secret, in place of any earlier one."""
    if off:
        _on_admin(name, lambda at, admin: admins.disable_totp(at.db, at.config, admin))
        print("Their password alone now signs them in.")
        return
    setup = _on_admin(
        name, lambda at, admin: admins.enable_totp(at.db, at.config, Keyring.of(at.settings), admin)
    )
    print(f"secret: {setup.secret}\nuri: {setup.uri}")
    note("Enter either in an authenticator app now: they cannot be shown again.")


@cli.command()
def disable(name: str) -> None:
    """Shut an admin out, and end their connections and tokens."""
    ended = _on_admin(name, lambda at, admin: admins.set_active(at.db, at.config, admin, False))
    print(f"Disabled the admin, and ended {counted(ended, 'connection')}.")


@cli.command()
def enable(name: str) -> None:
    """Let a disabled admin sign in again. Their clients must pair anew."""
    _on_admin(name, lambda at, admin: admins.set_active(at.db, at.config, admin, True))
    print("Enabled the admin.")


@cli.command()
def remove(name: str) -> None:
    """Remove an admin, and end their connections and tokens. The audit log keeps their name.

    One of Magento's can sign in again from there: to keep them out, use `disable`.
    """
    ended = _on_admin(name, lambda at, admin: admins.remove_admin(at.db, at.config, admin))
    print(f"Removed the admin, and ended {counted(ended, 'connection')}.")


def _state(admin: Admin) -> str:
    return "disabled" if not admin.active else f"barred: {admin.barred}" if admin.barred else "enabled"


def _on_admin(name: str, work: Callable[[Installation, Admin], Awaitable[T]]) -> T:
    async def find_and_work(at: Installation) -> T:
        return await work(at, await admins.get_admin(at.db, name))

    return on_database(find_and_work)
