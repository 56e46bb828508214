"""Each tool with its exposure: what the access decision says of a caller who holds every right and grant."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from server.abilities.search.profile import deletes
from server.access.caller import operator
from server.access.decision import Access, names_of, why_confirmed, why_denied
from server.access.patterns import matches
from server.access.policy import Policy, Restriction
from server.console.page import Fields
from server.runtime import Runtime
from server.tools.kit.tool import Tool
from workers.messages import Refusal

Exposure = Literal["exposed", "held", "denied", "closed", "refused"]

EXPOSURES: dict[Exposure, str] = {
    "exposed": "Exposed",
    "held": "Needs confirmation",
    "denied": "Denied",
    "closed": "Closed",
    "refused": "Never run raw",
}
SOURCES = {"tool": "Named tool", "rest": "REST", "graphql": "GraphQL", "plugin": "Plug-in"}

_LONGEST_SEARCH = 200


@dataclass(frozen=True, slots=True)
class Entry:
    tool: Tool
    exposure: Exposure
    reason: str | None
    restrictions: frozenset[Restriction]  # its own, which can be lifted here

    @property
    def access(self) -> str:
        return "delete" if deletes(self.tool) else "write" if self.tool.writes else "read"


def entry_maker(runtime: Runtime, policy: Policy) -> Callable[[Tool], Entry]:
    settings, anyone = runtime.settings, operator(runtime.oauth.scopes, policy)
    access = Access(anyone, runtime.model, settings.allow_writes, enabled_areas=settings.enabled_areas)
    return partial(_entry, runtime, access)


def _entry(runtime: Runtime, access: Access, tool: Tool) -> Entry:
    kinds: tuple[Restriction, ...] = ("denied", "confirmed")
    own = frozenset(each for each in kinds if access.policy.marks(each).keys() & names_of(tool))
    return Entry(tool, *_exposure(runtime, access, tool), own)


def _exposure(runtime: Runtime, access: Access, tool: Tool) -> tuple[Exposure, str | None]:
    if reason := access.why_withheld(tool):
        return "denied" if reason == why_denied(tool, access.policy) else "closed", reason
    if tool.only_points:
        instead = " or ".join(each.name for each in tool.stands_for if each.writes)
        return "refused", f"it points to {instead}" if instead else "it moves money"
    if matches(tool.name, runtime.settings.abilities_needing_approval):
        return "held", "a person must approve each call (STOREHAND_ABILITIES_NEEDING_APPROVAL)"
    if matches(tool.name, runtime.settings.abilities_needing_confirmation):
        return "held", "each call must be confirmed (STOREHAND_ABILITIES_NEEDING_CONFIRMATION)"
    reason = why_confirmed(tool, access.policy)
    return "held" if reason else "exposed", reason


@dataclass(frozen=True)
class Search:
    """Every word must occur, so that a bulk action touches only what its search plainly names."""

    text: str
    filters: Mapping[str, str]  # those that are set

    @classmethod
    def asked(cls, fields: Fields) -> "Search":
        if len(text := fields.one("q").strip()) > _LONGEST_SEARCH:
            raise Refusal(400, f"A search has at most {_LONGEST_SEARCH} characters.")
        return cls(text, {name: value for name in _FILTERS if (value := fields.one(name))})

    @property
    def query(self) -> dict[str, str]:
        return {**({"q": self.text} if self.text else {}), **self.filters}

    def finds(self, entry: Entry) -> bool:
        if any(_FILTERS[name](entry) != value for name, value in self.filters.items()):
            return False
        tool = entry.tool
        paths = (route.template for route in tool.routes if tool.source == "rest")
        said = " ".join((tool.name, tool.title, *paths)).casefold()
        return all(word.removeprefix("/v1/") in said for word in self.text.casefold().split())


_FILTERS: dict[str, Callable[[Entry], str | None]] = {
    "source": lambda entry: entry.tool.source,
    "area": lambda entry: entry.tool.area,
    "module": lambda entry: entry.tool.category,
    "access": lambda entry: entry.access,
    "exposure": lambda entry: entry.exposure,
}


def all_entries(runtime: Runtime, policy: Policy) -> list[Entry]:
    """The named tools first."""
    tools = sorted(runtime.abilities.values(), key=lambda tool: ("." in tool.name, tool.name))
    return list(map(entry_maker(runtime, policy), tools))


def twins_of(runtime: Runtime, tools: Sequence[Tool]) -> list[str]:
    """The other abilities that a restriction on these covers."""
    names = {tool.name for tool in tools}
    others = (each for each in runtime.unlisted.values() if each.name not in names)
    return sorted(each.name for each in others if any(named.name in names for named in each.stands_for))
