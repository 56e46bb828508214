"""Shows an edit of a long text in a preview, where two whole copies would bury what changed."""

import hashlib
import re
from difflib import SequenceMatcher

_LONGEST_SHOWN = 200
_LONGEST_LINE = 300
_CONTEXT = 40
_MOST_CHARACTERS = 12_000
_MOST_PLACES = 40
# Matching is quadratic at worst. Past this many pairs of lines, the whole middle counts as one place.
_MOST_PAIRS = 1_000_000


def in_brief(text: str) -> str:
    """For a `Change`: a short text itself, or a fingerprint by which an undo knows a long one."""
    if len(text) <= _LONGEST_SHOWN and "\n" not in text:
        return text
    return f"{len(text):,} characters, fingerprint {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def text_diff(field: str, before: str, after: str) -> list[str]:
    """For a plan's effects: an entry for each place that differs. None if `in_brief` shows both texts."""
    if in_brief(before) == before and in_brief(after) == after:
        return []
    places = _places(before, after)
    entries: list[str] = []
    room = _MOST_CHARACTERS
    for line, old, new in places[:_MOST_PLACES]:
        old, new = _near_the_difference(old, new)
        share = max(room // 2, room - min(len(old), len(new)))
        entries.append(
            "\n".join([f"{field}, line {line}:", *_marked("-", old, share), *_marked("+", new, share)])
        )
        room -= len(entries[-1])
        if room <= _LONGEST_LINE:
            break
    left_out = len(places) - len(entries)
    return [*entries, f"{field} also changes in {left_out} more places, not shown."] if left_out else entries


def _places(before: str, after: str) -> list[tuple[int, str, str]]:
    """The line in `before`, what goes, and what comes."""
    old, new = _pieces(before), _pieces(after)
    if len(old) * len(new) > _MOST_PAIRS:
        return [(before.count("\n", 0, _shared(before, after)) + 1, before, after)] if before != after else []
    return [
        ("".join(old[:i]).count("\n") + 1, "".join(old[i:j]), "".join(new[k:m]))
        for kind, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def _pieces(text: str) -> list[str]:
    """Lines. Page Builder writes a page on one, so a long line is split after each tag."""
    return [
        piece
        for line in text.splitlines(keepends=True)
        for piece in (re.split(r"(?<=>)", line) if len(line) > _LONGEST_LINE else [line])
        if piece
    ]


def _near_the_difference(old: str, new: str) -> tuple[str, str]:
    if max(len(old), len(new)) <= _LONGEST_LINE:
        return old, new
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    start, end = max(start - _CONTEXT, 0), max(end - _CONTEXT, 0)
    old, new = ("…" * bool(start) + each[start : len(each) - end] + "…" * bool(end) for each in (old, new))
    return old, new


def _shared(one: str, other: str) -> int:
    """The length of their common beginning."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _marked(sign: str, text: str, room: int) -> list[str]:
    cut = [f"({len(text) - room:,} more characters, not shown)"] if len(text) > room else []
    return [*(f"{sign} {line}" for line in text[:room].splitlines()), *cut]
