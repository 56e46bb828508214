"""Roles: sets of Magento ACL resource ids, which may also withhold single tools."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import asyncpg

from server.magento.request import Route
from server.magento.routes.store import VIEWS

EVERYTHING = "Magento_Backend::all"
OWNER = "owner"
MAGENTO_PREFIX = "magento:"  # of the names of Magento's own admins and roles
RESOURCE = re.compile(r"[A-Za-z0-9]+_[A-Za-z0-9]+::[\w-]+")

# Rights over Storehand itself.
PAIR_CLIENTS = "Storehand_Companion::pair"
MANAGE_CONNECTIONS = "Storehand_Companion::connections"
APPROVE_CHANGES = "Storehand_Companion::approve"
REPORTS = "Storehand_Companion::reports"
OPERATIONS = "Storehand_Companion::ops"
MANAGE_CLIENTS = "Storehand_Companion::clients"
SEE_HISTORY = "Storehand_Companion::history"
SEE_JOBS = "Storehand_Companion::jobs"
READ_AUDIT_LOG = "Storehand_Companion::audit"
MANAGE_CATALOGUE = "Storehand_Companion::catalogue"
MANAGE_ADMINS = "Storehand_Companion::admins"
MANAGE_ROLES = "Storehand_Companion::roles"
MANAGE_TOKENS = "Storehand_Companion::tokens"
SEE_HEALTH = "Storehand_Companion::health"
STOP_WRITES = "Storehand_Companion::stop"

ROLE_COLUMNS = "r.name AS role, r.resources, r.withheld_tools, r.read_only, r.daily_refund_limit"


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    resources: frozenset[str]
    withheld_tools: frozenset[str] = frozenset()
    read_only: bool = False
    daily_refund_limit: Decimal | None = None

    @classmethod
    def from_row(cls, row: asyncpg.Record) -> Self:
        resources, withheld = frozenset(row["resources"]), frozenset(row["withheld_tools"])
        return cls(row["role"], resources, withheld, row["read_only"], row["daily_refund_limit"])

    @property
    def is_magentos(self) -> bool:
        return self.name.startswith(MAGENTO_PREFIX)

    def holds(self, resource: str) -> bool:
        return EVERYTHING in self.resources or resource in self.resources

    def lacks_for(self, routes: Iterable[Route]) -> list[str]:
        """What Magento would miss. It knows nothing of a local role, and asks only the integration."""
        if not self.is_magentos:
            return []
        # Only the store model reads the views, and it does so as the integration.
        asked = (each for one in routes if one != VIEWS for each in (one.resource, one.finer_resource))
        needed = {each.strip() for resources in asked if resources for each in resources.split(",")}
        return sorted(each for each in needed if not self.holds(each))

    def why_magento_refuses(self, routes: Iterable[Route]) -> str | None:
        lacking = self.lacks_for(routes)
        return f"the role {self.name} lacks {', '.join(lacking)}, which REST asks for" if lacking else None
