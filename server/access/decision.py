"""The one decision: may this caller use this tool? Listing and calling both ask it, every time."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from server.access.caller import Caller
from server.access.grants import PERSONAL_DATA, READ, SERVICE_AREAS, write_grant
from server.access.narrowing import PROFILES, WHOLE, Narrowing, within
from server.access.policy import UNRESTRICTED, Policy, Restriction
from server.changes.plan import FieldArea
from server.magento.model import StoreModel
from server.tools.kit.tool import Tool, WriteTool

_FIELD_RIGHTS: dict[FieldArea, str] = {
    "products": "Magento_Catalog::products",
    "prices": "Magento_Catalog::products",
    "stock": "Magento_Catalog::catalog_inventory",
    "categories": "Magento_Catalog::categories",
}


def as_if_in(area: FieldArea, tool: Tool) -> Tool:
    """A tool that sets fields of another area is also judged as a tool of that one."""
    return replace(tool, area=area, right=_FIELD_RIGHTS[area])


def why_area_is_off(tool: Tool, enabled: Collection[str]) -> str | None:
    if within(enabled or None, tool):
        return None
    return f"the area {tool.area} is switched off (STOREHAND_ENABLED_AREAS)"


def names_of(tool: Tool) -> tuple[str, ...]:
    """A restriction from before the companion was installed names an extension's route by our guess."""
    return (tool.name, *tool.guessed_names)


def why_denied(tool: Tool, policy: Policy) -> str | None:
    return _why_marked(tool, policy, "denied", "has denied it") if policy.denied else None


def why_confirmed(tool: Tool, policy: Policy) -> str | None:
    """Why each call must be confirmed by a second one, even on a connection for scripts."""
    return _why_marked(tool, policy, "confirmed", "wants each call confirmed") if policy.confirmed else None


def can_be_confirmed(tool: Tool) -> bool:
    """Not the tools through which others are run, confirmed or withdrawn."""
    return isinstance(tool, WriteTool) or not (tool.writes or tool.name == "read_ability")


def _why_marked(tool: Tool, policy: Policy, restriction: Restriction, did: str) -> str | None:
    for name in names_of(tool):
        if admin := policy.marks(restriction).get(name):
            return f"{admin} {did} in the catalogue"
    for named in tool.stands_for:
        if reason := _why_marked(named, policy, restriction, did):
            return f"it stands for {named.name}, and {reason}"
    return None


@dataclass(frozen=True)
class Access:
    caller: Caller
    model: StoreModel
    allow_writes: bool
    narrowing: Narrowing = WHOLE
    enabled_areas: Collection[str] = ()  # for `as_if_in`, which no exposure rule has seen

    @property
    def policy(self) -> Policy:
        return self.caller.policy

    @property
    def unrestricted(self) -> "Access":
        """As it would be if the catalogue denied nothing."""
        return replace(self, caller=replace(self.caller, policy=UNRESTRICTED))

    def why_withheld(self, tool: Tool) -> str | None:
        """The first reason against it, for the audit log and the operator. The caller is never told."""
        if tool.denied_because:
            return tool.denied_because
        if reason := why_denied(tool, self.policy):
            return reason
        if self.enabled_areas and (reason := why_area_is_off(tool, self.enabled_areas)):
            return reason
        if tool.writes and not self.allow_writes:
            return "writes are switched off (STOREHAND_ALLOW_WRITES)"
        if tool.writes and self.caller.role.read_only:
            return f"the role {self.caller.role.name} only reads"
        if reason := self._why_not_theirs(tool):
            return reason
        if grant := self._missing_grant(tool):
            return f"the connection lacks the grant {grant}"
        if not self.narrowing.admits(tool):
            return "the URL narrows it out"
        closed = next(filter(None, map(self.model.why_closed, tool.routes)), None)
        return closed or self.caller.role.why_magento_refuses(tool.routes)

    def allows(self, tool: Tool) -> bool:
        return self.why_withheld(tool) is None

    def opens(self, tool: Tool) -> bool:
        """For the admin who weighs a grant: whether the caller could get anything done with it."""
        return not tool.only_points and self.allows(tool)

    def lists(self, tool: Tool) -> bool:
        return (tool.everyday or self.narrowing.chosen or bool(self.caller.profile)) and self.allows(tool)

    def shows_changes_of(self, tool: Tool) -> bool:
        """History needs no grant to write, and stays readable with writes switched off."""
        return self._why_not_theirs(tool) is None

    def _why_not_theirs(self, tool: Tool) -> str | None:
        caller, role = self.caller, self.caller.role
        for right in (tool.right, *tool.more_rights):
            if right and not role.holds(right):
                return f"the role {role.name} lacks {right}"
        if not role.withheld_tools.isdisjoint(names_of(tool)):
            return f"the role {role.name} withholds it"
        if not within(caller.areas, tool):
            return f"the client may not use the area {tool.area}"
        if caller.profile and not within(PROFILES.get(caller.profile, frozenset()), tool):
            return f"it is outside the connection's profile, {caller.profile}"
        for named in tool.stands_for:
            if reason := self._why_not_theirs(named):
                return f"it stands for {named.name}, and {reason}"
        return None

    def _missing_grant(self, tool: Tool) -> str | None:
        grants = self.caller.grants
        if READ not in grants:
            return READ  # a preview reads too
        if tool.needs_personal_data and PERSONAL_DATA not in grants:
            return PERSONAL_DATA
        if not tool.writes:
            return None
        if tool.area in SERVICE_AREAS:
            return (
                None if any(grant.startswith(write_grant("")) for grant in grants) else write_grant("<area>")
            )
        return None if write_grant(tool.area) in grants else write_grant(tool.area)
