"""Finds the installed plug-ins. A broken one stops the start: running without its guards could cost money."""

import importlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points

from server.errors import OperatorError
from server.magento.names import suggest
from server.plugins.plugin import Parts, Plugin, parts_of
from server.plugins.tools import Mistake

GROUP = "storehand.plugins"

_LONGEST_CAUSE = 300


@cache
def load(disabled: frozenset[str]) -> Mapping[str, Parts]:
    """In the order of their names. One that is disabled is not even imported."""
    found = sorted(entry_points(group=GROUP), key=lambda each: each.name)
    names = [each.name for each in found]
    if unknown := sorted(disabled - {*names}):
        raise OperatorError(
            f"STOREHAND_DISABLED_PLUGINS names {unknown[0]!r}, which is not installed. "
            f"{suggest(unknown[0], names) if names else 'No plug-in is.'}"
        )
    loaded: dict[str, Parts] = {}
    for entry in (each for each in found if each.name not in disabled):
        with blaming(entry.name):
            if entry.name in loaded:
                raise Mistake("two installed packages use this name")
            plugin = entry.load()
            if not isinstance(plugin, Plugin):
                raise Mistake(f"{entry.value} is a {type(plugin).__name__}, not a server.api.Plugin")
            loaded[entry.name] = parts_of(plugin)
    return loaded


def look_again() -> None:
    """For a reload: packages may have come and gone. A module that has been imported stays as it is."""
    importlib.invalidate_caches()
    load.cache_clear()


@contextmanager
def blaming(plugin: str) -> Iterator[None]:
    """Whatever goes wrong in the block is that plug-in's fault, and is said in one line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        text = str(error) if isinstance(error, Mistake) else f"{type(error).__name__}: {error}"
        cause = " ".join(text.split())[:_LONGEST_CAUSE].rstrip(".")
        raise OperatorError(
            f"The plug-in {plugin} is broken: {cause}. Fix it, or name it in STOREHAND_DISABLED_PLUGINS."
        ) from None
