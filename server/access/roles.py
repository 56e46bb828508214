"""Roles: sets of Magento ACL resource ids, which may also withhold single tools."""

from dataclasses import dataclass
from typing import Self

import asyncpg

EVERYTHING = "Magento_Backend::all"
OWNER = "owner"

# Rights over Storehand itself.
PAIR_CLIENTS = "Storehand_Companion::pair"
MANAGE_CONNECTIONS = "Storehand_Companion::connections"
APPROVE_CHANGES = "Storehand_Companion::approve"
OPERATIONS = "Storehand_Companion::ops"

ROLE_COLUMNS = "r.name AS role, r.resources, r.withheld_tools"


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    resources: frozenset[str]
    withheld_tools: frozenset[str] = frozenset()

    @classmethod
    def from_row(cls, row: asyncpg.Record) -> Self:
        return cls(row["role"], frozenset(row["resources"]), frozenset(row["withheld_tools"]))

    def holds(self, resource: str) -> bool:
        return EVERYTHING in self.resources or resource in self.resources
