"""Composer's versions and constraints. A constraint is a list of ranges, so two can be tested for overlap.

Stability sorts as dev < alpha < beta < RC < none < patch, which puts 2.4.6-p10 after 2.4.6-p9 and 2.4.6.
"""

import re
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

_LONGEST = 4000
_ANY_BRANCH_NUMBER = 9_999_999
_DEV, _STABLE = 0, 4
_RANKS = {"alpha": 1, "a": 1, "beta": 2, "b": 2, "rc": 3, "stable": _STABLE, "patch": 5, "pl": 5, "p": 5}

_VERSION = re.compile(
    r"v?(?P<numbers>\d{1,14}(?:\.\d{1,14}){0,3})"
    r"(?:[._-]?(?P<stability>stable|beta|b|rc|alpha|a|patch|pl|p)(?P<serial>(?:[.-]?\d++)*+))?"
    r"(?P<dev>[._-]?dev)?(?:\+\S+)?",
    re.ASCII,
)
_NUMBERED_BRANCH = re.compile(r"v?(\d{1,14}(?:\.\d{1,14}){0,2})(?:\.[x*])+[.-]?dev", re.ASCII)
_WILDCARD = re.compile(r"v?(\d{1,14}(?:\.\d{1,14}){0,2})(?:\.[x*])+", re.ASCII)
_TERM = re.compile(r"([^\s,]+) +- +([^\s,]+)|(?:(<>|!=|>=?|<=?|==?|[~^]) *)?([^\s,]+)(?: +as +[^\s,]+)?")


class Unreadable(ValueError):
    pass


@dataclass(frozen=True, order=True)
class Version:
    numbers: tuple[int, ...]  # always four
    rank: int = _STABLE
    serial: tuple[int, ...] = ()
    finished: bool = True  # false for 2.0-beta1-dev, which comes before 2.0-beta1

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `Unreadable`, as for a named branch, which is neither before nor after any release."""
        text = text.strip().lower()[:_LONGEST]
        if branch := _NUMBERED_BRANCH.fullmatch(text):
            return cls(_padded(_numbers(branch[1]), _ANY_BRANCH_NUMBER), _DEV)
        found = _VERSION.fullmatch(text)
        if not found:
            raise Unreadable(text)
        numbers = _padded(_numbers(found["numbers"]))
        if found["stability"] in (None, "stable"):
            return cls(numbers, _DEV if found["dev"] else _STABLE)
        return cls(numbers, _RANKS[found["stability"]], _numbers(found["serial"]), not found["dev"])

    @property
    def is_stable(self) -> bool:
        return self.rank >= _STABLE and self.finished

    @property
    def line(self) -> tuple[int, ...]:
        """What 2.4.7 and 2.4.7-p3 share."""
        return self.numbers[:3]


# A version, and whether the bound lies just below it (-1), on it (0) or just above it (1).
_Bound = tuple[Version, int]
_Range = tuple[_Bound, _Bound]
_FIRST: _Bound = (Version((-1,)), 0)
_LAST: _Bound = (Version((10**20,)), 0)


@dataclass(frozen=True)
class Constraint:
    ranges: tuple[_Range, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `Unreadable`."""
        if len(text) > _LONGEST:
            raise Unreadable(text[:100])
        ranges: list[_Range] = []
        for alternative in re.split(r"\|\|?", text.lower()):
            terms = [_term(*groups) for groups in _TERM.findall(alternative)]
            if not terms:
                raise Unreadable(text)
            ranges += reduce(_common, terms)
        return cls(tuple(ranges))

    def allows(self, version: Version) -> bool:
        return any(low <= (version, 0) <= high for low, high in self.ranges)

    def overlaps(self, other: "Constraint") -> bool:
        return bool(_common([*self.ranges], [*other.ranges]))


def readable(text: str | None) -> Version | None:
    try:
        return Version.parse(text or "")
    except Unreadable:
        return None


def _term(first: str, last: str, operator: str, text: str) -> list[_Range]:
    if first:
        # An upper end that leaves numbers out takes in all that begin with it.
        given = _given(last)
        whole = len(given) > 2 or not _is_plain(last)
        return _common(
            [(_from(first), _LAST)], [(_FIRST, (Version.parse(last), 0) if whole else _below(given))]
        )
    text, _, flag = text.partition("#")[0].partition("@")
    if flag not in ("", "stable", "rc", "beta", "alpha", "dev"):
        raise Unreadable(flag)
    if text.startswith("dev-"):
        return [(_FIRST, _LAST)] if operator in ("!=", "<>") else []
    if operator in ("~", "^"):
        return [(_from(text), _below(_kept_by(operator, text)))]
    if not operator and re.fullmatch(r"|v?[x*](\.[x*])*", text):
        return [(_FIRST, _LAST)]
    if not operator and (wildcard := _WILDCARD.fullmatch(text)):
        return [(_from(wildcard[1]), _below(_numbers(wildcard[1])))]
    if operator.strip("=") and flag not in ("", "stable") and _is_plain(text):
        text = f"{text}-{flag}"
    return _comparison(operator, text)


def _comparison(operator: str, text: str) -> list[_Range]:
    version, earliest = Version.parse(text), _from(text)[0]
    match operator:
        case ">=":
            return [((earliest, 0), _LAST)]
        case "<":
            return [(_FIRST, (earliest, -1))]
        case ">":
            return [((version, 1), _LAST)]
        case "<=":
            return [(_FIRST, (version, 0))]
        case "!=" | "<>":
            return [(_FIRST, (version, -1)), ((version, 1), _LAST)]
    return [((version, 0), (version, 0))]


def _kept_by(operator: str, text: str) -> tuple[int, ...]:
    """The leading numbers that `~` and `^` hold still."""
    given = _given(text)
    if operator == "~":
        return given if _NUMBERED_BRANCH.fullmatch(text) else given[:-1] or given
    return given[: next((place + 1 for place, number in enumerate(given[:3]) if number), 3)]


def _from(text: str) -> _Bound:
    """Unless a stability is named, 2.0 begins with its first development version."""
    version = Version.parse(text)
    return replace(version, rank=_DEV) if _is_plain(text) else version, 0


def _below(prefix: tuple[int, ...]) -> _Bound:
    """Just short of whatever follows every version that begins so."""
    return Version(_padded((*prefix[:-1], prefix[-1] + 1)), _DEV), -1


def _common(these: list[_Range], those: list[_Range]) -> list[_Range]:
    both = ((max(a[0], b[0]), min(a[1], b[1])) for a in these for b in those)
    return [(low, high) for low, high in both if low <= high]


def _is_plain(text: str) -> bool:
    found = _VERSION.fullmatch(text)
    return bool(found and not found["stability"] and not found["dev"])


def _given(text: str) -> tuple[int, ...]:
    if found := _VERSION.fullmatch(text) or _NUMBERED_BRANCH.fullmatch(text):
        return _numbers(found[1])
    raise Unreadable(text)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)))


def _padded(numbers: tuple[int, ...], filler: int = 0) -> tuple[int, ...]:
    return (*numbers, filler, filler, filler)[:4]
