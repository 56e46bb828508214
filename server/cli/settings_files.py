"""Puts settings into storehand.toml and the credentials file, keeping all else in them, comments too."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from server.cli.files import PRIVATE, write_whole
from server.settings import config_path, credentials_path, read_toml

_NEW_SETTINGS = """\
# Storehand's settings. The manual's docs/settings.md lists them all.
{values}
# Claude Code, and other clients that run on a user's own computer, need this:
# allow_loopback_redirects = true

# The tools that change the store are withheld until this is set:
# allow_writes = true
"""
_NEW_CREDENTIALS = "# Storehand's secrets. Back this file up, and keep it out of version control.\n{values}"
_READABLE = 0o644


def saved_settings() -> dict[str, Any]:
    return read_toml(config_path()) | read_toml(credentials_path())


def save_settings(plain: Mapping[str, str], secret: Mapping[str, str]) -> None:
    # The credentials file is read last, so a value that someone has put there must be changed there.
    there = read_toml(credentials_path())
    overridden = {name: value for name, value in plain.items() if name in there}
    _update(credentials_path(), _NEW_CREDENTIALS, {**overridden, **secret}, PRIVATE)
    path = config_path()
    _update(path, _NEW_SETTINGS, plain, path.stat().st_mode if path.exists() else _READABLE)


def _update(path: Path, template: str, values: Mapping[str, str], mode: int) -> None:
    if path.exists():
        document = tomlkit.parse(path.read_text("utf-8-sig"))
        document.update(values)
        write_whole(path, document.as_string(), mode)
    else:
        write_whole(path, template.format(values=tomlkit.dumps(values)), mode)
