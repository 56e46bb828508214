"""Writes out the module's files. In a checkout, `module` is a link to deploy/magento."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from server.errors import OperatorError
from server.magento.companion import MODULE

FILES = Path(__file__).with_name("module")


@cache
def shipped_version() -> str:
    return str(orjson.loads((FILES / "composer.json").read_bytes())["version"])


def export(folder: Path, *, overwrite: bool) -> None:
    """An earlier copy is replaced whole, since a class left over from it could break Magento's compiler."""
    folder = folder.resolve()
    try:
        if folder.exists() and any(folder.iterdir()):
            _check_replaceable(folder, overwrite)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".storehand-") as beside:
            fresh = shutil.copytree(FILES, Path(beside, "new"))
            if folder.exists():
                folder.rename(Path(beside, "old"))
            fresh.rename(folder)
    except OSError as error:
        raise OperatorError(f"Cannot write {folder}: {error.strerror or error}.") from None


def _check_replaceable(folder: Path, overwrite: bool) -> None:
    registration = folder / "registration.php"
    if not (registration.is_file() and f"'{MODULE}'".encode() in registration.read_bytes()):
        raise OperatorError(
            f"{folder} holds other files. Name a folder for the module alone, such as "
            "app/code/Storehand/Companion in Magento's root."
        )
    if FILES.resolve().is_relative_to(folder) or Path.cwd().is_relative_to(folder):
        raise OperatorError(f"{folder} is in use here, as the source or the working folder. Name another.")
    if not overwrite:
        raise OperatorError(f"{folder} already holds the module. To replace all of it, add --overwrite.")
