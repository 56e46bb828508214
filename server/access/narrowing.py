"""Slices of the tools, chosen in the URL or, as a profile, on the review screen. They only ever narrow."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from server.access.grants import RAW_AREAS, SERVICE_AREAS
from server.magento.names import suggest
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

# Areas by profile; None for all of them. An area that has no tools on this server simply adds none.
PROFILES: Mapping[str, frozenset[str] | None] = {
    "analytics": frozenset({"reports", "sales", "customers", "carts", "promotions", "stock", "reviews"}),
    "catalog": frozenset(
        {"products", "categories", "attributes", "stock", "prices", "promotions", "reviews"}
    ),
    "content": frozenset({"cms", "design"}),
    "support": frozenset({"sales", "customers", "carts", "returns", "reviews"}),
    "ops": frozenset({"ops", "config", "platform"}),
    "all": None,
}

# A slice of tools comes with those that its own would send a client to.
_FINDERS = frozenset({"discover_abilities", "get_ability_info"})
_RUNNERS = frozenset({"read_ability", "execute_ability"})
_FOLLOWERS = frozenset({"apply_change", "get_change", "cancel_change"})


class BadNarrowing(ValueError):
    """Ignoring a typo would leave a client with far fewer tools than it meant, or with all of them."""


@dataclass(frozen=True)
class Narrowing:
    areas: frozenset[str] | None = None
    tools: frozenset[str] | None = None
    chosen: bool = False  # a slice was named, so the list shows all of it rather than the everyday tools

    def admits(self, tool: Tool) -> bool:
        return within(self.areas, tool) and (self.tools is None or tool.name in self.tools)


WHOLE = Narrowing()


def within(areas: Collection[str] | None, tool: Tool) -> bool:
    return areas is None or tool.area in areas or tool.area in SERVICE_AREAS


def parse_narrowing(query: Iterable[tuple[str, str]], catalogue: Catalogue) -> Narrowing:
    """`profile`, `domains` and `tools` combine by intersection. Other parameters are not ours to judge."""
    areas: frozenset[str] | None = None
    tools: frozenset[str] | None = None
    chosen = False
    for key, value in query:
        names = frozenset(value.replace(",", " ").split())
        if key == "profile":
            _check("profile", {value}, PROFILES)
            areas = _both(areas, PROFILES[value])
        elif key == "domains":
            _check("domain", names, sorted({tool.area for tool in catalogue.values()} | RAW_AREAS))
            areas = _both(areas, names)
        elif key == "tools":
            tools = _both(tools, _usable_slice(names, catalogue))
        else:
            continue
        chosen = True
    return Narrowing(areas, tools, chosen)


def _usable_slice(names: frozenset[str], catalogue: Catalogue) -> frozenset[str]:
    if unknown := sorted(name for name in names or {""} if name not in catalogue):
        # No suggestion: it could name a tool that the caller is not meant to know of.
        raise BadNarrowing(f"The URL names an unknown tool: {unknown[0][:64]!r}.")
    if names <= _FINDERS | _RUNNERS:
        raise BadNarrowing(
            f"The URL leaves {min(names)} nothing to reach, since only the tools that it names can be used. "
            "Name those too, or leave `tools` out."
        )
    return names.union(*(_needed_with(catalogue[name]) for name in names))


def _needed_with(tool: Tool) -> frozenset[str]:
    followers = _FOLLOWERS if tool.writes else frozenset()
    if "." not in tool.name:
        return followers
    return followers | _FINDERS | {"execute_ability" if tool.writes else "read_ability"}  # it is never listed


def _check(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    if unknown := sorted(set(names or {""}) - set(known)):
        raise BadNarrowing(
            f"The URL names an unknown {what}: {unknown[0][:64]!r}. {suggest(unknown[0], known)}"
        )


def _both(first: frozenset[str] | None, second: frozenset[str] | None) -> frozenset[str] | None:
    return second if first is None else first if second is None else first & second
