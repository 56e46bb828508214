"""Files that the commands write."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from server.errors import OperatorError

PRIVATE = 0o600


def remove(path: Path) -> None:
    try:
        path.resolve().unlink(missing_ok=True)
    except OSError as error:
        raise OperatorError(f"Cannot replace {path}: {error.strerror}.") from None


def write_whole(path: Path, text: str, mode: int) -> None:
    """A reader finds the old file or the new one, never a part. A file that is replaced keeps its owner."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".storehand-") as folder:
            draft = Path(folder, target.name)
            with draft.open("w", encoding="utf-8") as file:
                print(text, end="", file=file, flush=True)
                os.fsync(file.fileno())
            draft.chmod(mode)
            with suppress(FileNotFoundError, PermissionError):
                old = target.stat()
                os.chown(draft, old.st_uid, old.st_gid)
            draft.replace(target)
    except OSError as error:
        raise OperatorError(f"Cannot write {path}: {error.strerror}.") from None
