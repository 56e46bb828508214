"""`storehand migrate`."""

from server.access import admins
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.output import counted
from server.keyring import Keyring

cli = new_cli()


@cli.command()
def migrate() -> None:
    """Bring the database up to date, and seal its secrets with the current secret key."""
    on_database(_migrate)


async def _migrate(at: Installation) -> None:
    for name in at.migrated:
        print(f"Applied {name}")
    print("The database is up to date.")
    # With no earlier key this changes nothing, but proves that the current key is the right one.
    sealed = await admins.reseal(at.db, Keyring.of(at.settings))
    if at.settings.previous_secret_keys:
        print(f"Sealed {counted(sealed, 'secret')} with the current key. Now remove previous_secret_keys.")
