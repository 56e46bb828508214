"""What a plug-in is told. These are copies, so that it can neither alter a call nor come to rely on ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class ToolInfo:
    """A tool or an ability, as an exposure rule sees it."""

    name: str
    area: str
    source: Literal["tool", "rest", "graphql", "plugin"]
    writes: bool


@dataclass(frozen=True, kw_only=True)
class Call:
    """Its arguments are not masked, and leave out those of the confirmation."""

    tool: str
    arguments: Mapping[str, Any]
    area: str | None  # None if there is no such tool
    writes: bool
    admin: str
    role: str
    client: str
    undoes: str | None = None  # the id of the change that it undoes or reverts


@dataclass(frozen=True, kw_only=True)
class ChangeInfo:
    id: str
    tool: str
    status: str
    summary: str


@dataclass(frozen=True, kw_only=True)
class Finished:
    call: Call
    ending: Literal["answered", "refused", "failed"]
    reason: str | None
    change: ChangeInfo | None  # the one that it previewed, applied or showed
    seconds: float
