"""The store as one admin may use it. Magento holds its own admins to their roles; a local one it cannot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import SkipValidation

from server.access.admins import Admin
from server.access.caller import Caller
from server.access.roles import Role
from server.magento.client import StoreClient
from server.magento.errors import AccountBarred
from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.magento.request import Route, StoreRequest


class _ModelForRole(StoreModel):
    """So that a tool leaves out an optional part that the role lacks, as it does for the integration."""

    role: SkipValidation[Role]

    def why_closed(self, route: Route) -> str | None:
        return super().why_closed(route) or self.role.why_magento_refuses([route])


@dataclass(frozen=True)
class Agent:
    client: StoreClient
    whole_model: StoreModel
    admin: Admin | Caller | None
    # Which requests the integration sends in its own name once Magento has barred the admin.
    stands_in_for: Callable[[StoreRequest], bool] = lambda request: False

    @cached_property
    def model(self) -> StoreModel:
        if self.admin is None or self.admin.actor is None:
            return self.whole_model
        facts = {name: getattr(self.whole_model, name) for name in StoreModel.model_fields}
        return _ModelForRole.model_construct(**facts, role=self.admin.role)

    async def send(self, request: StoreRequest) -> Any:
        try:
            return await self.client.send(request, self.admin.actor if self.admin else None)
        except AccountBarred:
            if not self.stands_in_for(request):
                raise
        return await self.client.send(request)

    def reader(self) -> StoreReader:
        return StoreReader(self.send, self.model, self.client.send)
