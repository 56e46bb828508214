"""Find and replace, so that a small edit need not resend a long text."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated

from pydantic import Field, StrictBool, StringConstraints

from server.errors import ToolError
from server.tools.kit.args import Args

_LONGEST_QUOTED = 160
_LONGEST_RESULT = 2_000_000

# Other arguments lose the white space at their ends.
Verbatim = Annotated[str, StringConstraints(strip_whitespace=False, max_length=65_535)]


class Replacement(Args):
    find: Annotated[Verbatim, Field(min_length=1)]
    """Exact text, which must occur once."""
    replace_with: Verbatim
    everywhere: StrictBool = False
    """Lets it occur more often."""


Replacements = Annotated[list[Replacement], Field(min_length=1, max_length=50)]


def replaced(field: str, text: str, replacements: Sequence[Replacement]) -> str:
    """Each replacement works on the result of the one before."""
    for each in replacements:
        find, new = each.find, each.replace_with
        # The admin panel's forms save CR LF, which nobody who quotes the text repeats.
        if "\r\n" in text and "\r" not in find + new and (find not in text or "\n" not in find):
            find, new = find.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        count, quoted = text.count(find), repr(each.find[:_LONGEST_QUOTED])
        if not count:
            raise ToolError(f"{quoted} is not in the {field}. {_hint(each.find, text)}")
        if count > 1 and not each.everywhere:
            raise ToolError(
                f"{quoted} is in the {field} {count} times. Quote more of the text around the one that is "
                "meant, or set `everywhere`."
            )
        if len(text) + count * (len(new) - len(find)) > _LONGEST_RESULT:
            raise ToolError(f"Replacing {quoted} would make the {field} too long. Replace less.")
        text = text.replace(find, new)
    return text


def _hint(find: str, text: str) -> str:
    lines = [line.strip()[:_LONGEST_QUOTED] for line in text.splitlines()]
    wanted = find.strip()[:_LONGEST_QUOTED]
    near = [line for line in lines if wanted.casefold() in line.casefold() and line]
    near = near or get_close_matches(wanted, lines[:1000], n=1, cutoff=0.5)
    return f"The nearest line is {near[0]!r}." if near else "Read it again, and quote it exactly."
