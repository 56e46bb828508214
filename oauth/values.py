"""Checks on names and scopes, before they are stored and shown to an admin."""

from collections.abc import Iterable

from oauth.config import Config
from oauth.errors import InvalidValue

LONGEST_NAME = 100


def checked_name(name: str) -> str:
    """A name that an admin typed: refused rather than altered."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InvalidValue(f"A name must be one line of 1 to {LONGEST_NAME} printable characters.")
    return name


def tidied(text: str, longest: int = LONGEST_NAME) -> str:
    """Text that a stranger sent: cut short, without the characters that hide or reorder what follows."""
    printable = "".join(character if character.isprintable() else " " for character in text[:longest])
    return " ".join(printable.split())


def checked_scopes(config: Config, scopes: Iterable[str]) -> list[str]:
    wanted = set(scopes)
    if unknown := wanted.difference(config.scopes):
        raise InvalidValue(f"There is no scope {min(unknown)!r}. Choose from: {', '.join(config.scopes)}.")
    if not wanted:
        raise InvalidValue("Grant at least one scope.")
    return supported_scopes(config, wanted)


def supported_scopes(config: Config, scopes: Iterable[str]) -> list[str]:
    wanted = set(scopes)
    return [scope for scope in config.scopes if scope in wanted]
