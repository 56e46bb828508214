"""Overrides name abilities by shell patterns, such as `tax.*`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Only a dotted name can, so that `*` leaves the named tools alone."""
    return "." in name and any(fnmatchcase(name, pattern) for pattern in patterns)
