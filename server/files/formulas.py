"""An apostrophe keeps a spreadsheet from running a CSV cell. We add one on writing and drop it on reading."""

import re

# After a semicolon too, where a spreadsheet in a European locale begins a new cell.
_START, _FORMULA = r"(?:^|(?<=;))", r"(?=['\s\"]*[=+\-@])"
_UNGUARDED = re.compile(_START + _FORMULA)
_GUARD = re.compile(f"{_START}'{_FORMULA}")
_NEGATIVE_NUMBER = re.compile(r"-(0|[1-9][0-9]*)(\.[0-9]+)?")


def guarded(text: str) -> str:
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _UNGUARDED.sub("'", text)


def unguarded(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text
