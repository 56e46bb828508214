"""A routine is a list of steps, of which a connection is given those that it can carry out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from server.access.decision import as_if_in
from server.changes.plan import FieldArea
from server.session import Session

TOOL = re.compile(r"\{(\w+)\}")


class Need(Enum):
    OPTIONAL = auto()
    ESSENTIAL = auto()  # without it the routine is not offered
    ALTERNATIVE = auto()  # one of these is enough


@dataclass(frozen=True)
class Step:
    text: str  # names its tools in braces, and their arguments in backticks
    need: Need = Need.OPTIONAL
    sets: Sequence[FieldArea] = ()  # fields of other areas, whose rights it needs too

    @property
    def tools(self) -> list[str]:
        return TOOL.findall(self.text)

    def is_possible(self, session: Session) -> bool:
        if any(map(session.why_withheld, self.tools)):
            return False
        writers = (tool for name in self.tools if (tool := session.runtime.abilities[name]).writes)
        return all(session.access.allows(as_if_in(area, tool)) for tool in writers for area in self.sets)


@dataclass(frozen=True)
class Argument:
    name: str
    description: str
    required: bool = False


@dataclass(frozen=True, kw_only=True)
class Routine:
    name: str
    title: str
    description: str
    arguments: Sequence[Argument]
    opening: str
    steps: Sequence[Step]
    closing: str

    def steps_for(self, session: Session) -> list[Step]:
        """Empty if the connection cannot carry the routine out."""
        possible = [step for step in self.steps if step.is_possible(session)]
        lacking = {step.need for step in self.steps if step not in possible}
        no_way = Need.ALTERNATIVE in lacking - {step.need for step in possible}
        return [] if no_way or Need.ESSENTIAL in lacking else possible
