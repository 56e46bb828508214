"""What an admin can give a client, worked out by the same decision that will judge its calls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import oauth
from server.access.caller import Caller
from server.access.decision import Access
from server.access.grants import PERSONAL_DATA, READ, write_grant
from server.console.page import Visit
from server.tools.kit.tool import Tool


@dataclass(frozen=True)
class Offer:
    access: Access
    catalogue: Sequence[Tool]
    known_grants: Sequence[str]

    @classmethod
    def of(cls, visit: Visit, request: oauth.PendingRequest) -> Self:
        runtime, admin, client = visit.runtime, visit.admin, request.client
        caller = Caller(
            admin_id=admin.id,
            admin=admin.name,
            role=admin.role,
            connection_id=request.id,
            client=client.name,
            grants=frozenset(),
            areas=None if client.areas is None else frozenset(client.areas),
            policy=visit.policy,
        )
        access = Access(caller, runtime.model, runtime.settings.allow_writes)
        return cls(access, list(runtime.abilities.values()), runtime.oauth.scopes)

    def kept_to(self, areas: Iterable[str] | None) -> Self:
        if areas is None:
            return self
        caller = replace(self.access.caller, areas=frozenset(areas))
        return replace(self, access=replace(self.access, caller=caller))

    def tools(self, grants: Iterable[str], profile: str | None = None) -> list[Tool]:
        caller = replace(self.access.caller, grants=frozenset(grants), profile=profile)
        return list(filter(replace(self.access, caller=caller).opens, self.catalogue))

    def grants(self, profile: str | None = None) -> list[str]:
        """Those that would give the client something. Any other would wake up when the role grew."""
        tools = self.tools(self.known_grants, profile)
        useful = {READ, *(write_grant(tool.area) for tool in tools if tool.writes)}
        if any(tool.shows_people for tool in tools):
            useful.add(PERSONAL_DATA)
        return [grant for grant in self.known_grants if grant in useful]
