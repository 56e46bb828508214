"""How the store has set returns up: its four lists of choices, and each view's policy."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import Route
from server.tools.returns import EXTENSION, routes
from server.tools.returns.routes import Table

_LONGEST_ID = 10


def setup_routes(*tables: Table) -> list[Route]:
    return [routes.SETUP, *(each.search for each in tables)]


@dataclass(frozen=True)
class Setup:
    choices: Mapping[Table, Sequence[Record] | None]  # None where the integration may not read them
    policies: Mapping[int, Record] = field(default_factory=dict)  # by view; only the companion knows them

    @classmethod
    async def read(cls, store: StoreReader, *tables: Table, counted: bool = False) -> Self:
        """The companion also tells an admin who may work on returns but not edit the lists."""
        if not EXTENSION.offers(store.model, routes.SETUP):
            return cls(dict(zip(tables, await together(*map(partial(_rows, store), tables)), strict=True)))
        found = await store.get(routes.SETUP(query={"counted": "1"} if counted else {}))
        return cls(
            {table: [each for each in found["choices"] if each["table"] == table.name] for table in tables},
            {each["store_id"]: each for each in found["policies"]},
        )

    def row(self, table: Table, row_id: int | None) -> Record | None:
        return next((each for each in self.choices[table] or () if each["entity_id"] == row_id), None)

    def code(self, table: Table, row_id: int | None) -> str | None:
        row = self.row(table, row_id)
        return row["code"] if row else None

    def label(self, table: Table, row_id: int | None) -> str | None:
        """With the code, where two have the same label."""
        if (row := self.row(table, row_id)) is None:
            return f"{table.noun} {row_id}" if row_id else None
        is_alone = sum(each["label"] == row["label"] for each in self.choices[table] or ()) == 1
        return row["label"] if is_alone else f"{row['label']} ({row['code']})"

    def labels(self, rma: Record) -> dict[str, str | None]:
        """A return's status, reason and resolution type."""
        return {table.name: self.label(table, rma.get(f"{table.name}_id")) for table in routes.OF_A_RETURN}

    def argument(self, table: Table, row_id: int) -> str:
        """What names this row in an inverse."""
        return self.code(table, row_id) or str(row_id)

    def id_of(self, table: Table, name: str) -> int:
        """By its code, its label or its id."""
        if (rows := self.choices[table]) is None:
            if name.isascii() and name.isdecimal() and len(name) < _LONGEST_ID:
                return int(name)
            module_neutral = table.right.partition("::")[2]
            raise ToolError(
                f"The {table.noun} {name!r} cannot be looked up, since the Magento integration lacks the "
                f"RMA permission {module_neutral}. Give its id instead."
            )
        for key in ("code", "label", "entity_id"):
            found = [each for each in rows if str(each[key]).casefold() == name.casefold()]
            if len(found) > 1:
                codes = ", ".join(each["code"] for each in found)
                raise ToolError(f"More than one {table.noun} is called {name!r}. Give its code: {codes}.")
            if found:
                return int(found[0]["entity_id"])
        active = [each["code"] for each in rows if each["is_active"]]
        raise ToolError(f"There is no {table.noun} {name!r}. {suggest(name, active)}")

    def switched_off(self, chosen: Sequence[tuple[Table, int | None]]) -> list[str]:
        """Warnings."""
        rows = ((table, self.row(table, row_id)) for table, row_id in dict.fromkeys(chosen))
        return [
            f"The {table.noun} {row['label']!r} is inactive, so the store no longer offers it."
            for table, row in rows
            if row and not row["is_active"]
        ]

    def is_enabled(self, view_id: int) -> bool | None:
        """Whether shoppers see returns and are e-mailed about them; None if that is not known."""
        return self.policies[view_id]["enabled"] if view_id in self.policies else None


async def _rows(store: StoreReader, table: Table) -> list[Record] | None:
    if EXTENSION.offers(store.model, table.search):
        with suppress(MissingPermission):
            criteria = Criteria().sorted_by("sort_order").sorted_by("entity_id")
            return await store.search_all(table.search, criteria)
    return None
