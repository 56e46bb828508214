"""The secret key, and the separate keys derived from it for each use."""

import base64
import hashlib
import hmac
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from server.errors import OperatorError
from server.settings import SHORTEST_KEY, Settings

_KEY_FILE = "secret.key"


class Keyring:
    def __init__(self, current: str, previous: Sequence[str] = ()) -> None:
        self._current = current
        sealing = (base64.urlsafe_b64encode(_derive(key, "sealing")) for key in (current, *previous))
        self._sealer = MultiFernet([Fernet(key) for key in sealing])

    @classmethod
    def of(cls, settings: Settings) -> "Keyring":
        key = existing_secret_key(settings) or _kept_key(settings.state_dir)
        return cls(key, [each.get_secret_value() for each in settings.previous_secret_keys])

    def key_for(self, purpose: str) -> bytes:
        return _derive(self._current, purpose)

    def seal(self, secret: str) -> str:
        return self._sealer.encrypt(secret.encode()).decode()

    def unseal(self, sealed: str) -> str:
        try:
            return self._sealer.decrypt(sealed).decode()
        except InvalidToken:
            raise OperatorError(
                "A stored secret was sealed with another key: add that one to STOREHAND_PREVIOUS_SECRET_KEYS."
            ) from None


def new_secret_key() -> str:
    return secrets.token_urlsafe(32)


def existing_secret_key(settings: Settings) -> str | None:
    """The key that is already in use here, if any."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    return _kept_key(settings.state_dir) if os.access(settings.state_dir / _KEY_FILE, os.F_OK) else None


@cache  # every masked call asks for the same key
def _derive(key: str, purpose: str) -> bytes:
    return hmac.digest(key.encode(), purpose.encode(), hashlib.sha256)


def _kept_key(state_dir: Path) -> str:
    """A key in the state folder, for a single machine that was set up without `init`."""
    path = state_dir / _KEY_FILE
    try:
        if not path.exists():
            state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Linked into place whole, so that processes which start together end up with the same key.
            with tempfile.NamedTemporaryFile("w", dir=state_dir) as draft, suppress(FileExistsError):
                print(new_secret_key(), file=draft, flush=True)
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        key = path.read_text("utf-8", "replace").strip()
    except OSError as error:
        raise OperatorError(f"Cannot use {path}: {error.strerror}. Set STOREHAND_SECRET_KEY.") from None
    if len(key) < SHORTEST_KEY:
        raise OperatorError(f"{path} is too short to be the secret key: restore it from a backup.")
    return key
