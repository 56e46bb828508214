"""How much of each of an order's lines may still be returned.

Only what was shipped can come back, and an open or resolved return holds its quantity. On top of that each
module has its rule, which its REST routes do not always enforce:

    MageOS_RMA    a rejected or cancelled return still counts against the quantity that was ordered
    Magenx_Rma    what was refunded cannot be returned
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from server.errors import ToolError
from server.magento.batches import for_each
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.returns import EXTENSION, FORK, routes
from server.tools.returns.lookup import lines_of, number_of
from server.tools.returns.setup import Setup
from server.tools.sales.lines import amount, in_whole_units
from server.tools.sales.quantities import label

# The statuses in which a return holds nothing. The fork's `refunded` is counted on the order instead.
RELEASED = frozenset({"rejected", "canceled_by_customer", "refunded"})
_MOST_NAMED = 5


class _Claim(NamedTuple):
    rma: str
    status: str | None
    released: bool
    line: Record


@dataclass(frozen=True)
class Returnable:
    order: Record
    claims: Sequence[_Claim]
    is_fork: bool

    @classmethod
    async def read(
        cls, store: StoreReader, order: Record, returns: Sequence[Record], setup: Setup, *, but: int = 0
    ) -> Self:
        """`but`: a return's line that is not to count."""
        lines = await for_each(returns, lambda each: lines_of(store, each["entity_id"]))
        claims = [
            _Claim(
                number_of(rma),
                setup.label(routes.STATUS, rma["status_id"]),
                setup.code(routes.STATUS, rma["status_id"]) in RELEASED,
                line,
            )
            for rma, own in zip(returns, lines, strict=True)
            for line in own
            if line["entity_id"] != but
        ]
        return cls(order, claims, EXTENSION.module_in(store.model) == FORK)

    def left(self, ordered: Record) -> int:
        claims = self._on(ordered)
        held = sum(each.line["qty_requested"] for each in claims if not each.released)
        if self.is_fork:
            limit = self._count(ordered, "ordered") - self.refunded(ordered) - held
            limit -= self._count(ordered, "canceled")
        else:
            limit = self._count(ordered, "ordered") - sum(each.line["qty_requested"] for each in claims)
        return int(max(min(self._count(ordered, "shipped") - held, limit), 0))

    def refunded(self, ordered: Record) -> int:
        return self._count(ordered, "refunded")

    def check(self, ordered: Record, qty: int) -> None:
        if qty > (left := self.left(ordered)):
            raise ToolError(
                f"{f'Only {left}' if left else 'None'} of {label(self.order, ordered)} on order "
                f"{self.order['increment_id']} can be returned: {self._figures(ordered)}"
            )

    def _figures(self, ordered: Record) -> str:
        counts = [f"{self._count(ordered, done)} {done}" for done in ("ordered", "shipped")]
        counts += [f"{refunded} refunded"] if (refunded := self.refunded(ordered)) and self.is_fork else []
        claims = [each for each in self._on(ordered) if not (each.released and self.is_fork)]
        counts += [
            f"{each.line['qty_requested']} on {each.rma} ({each.status})" for each in claims[:_MOST_NAMED]
        ]
        hint = " The extension counts rejected and cancelled returns too, until they are deleted."
        return f"{', '.join(counts)}." + hint * any(each.released for each in claims)

    def _on(self, ordered: Record) -> list[_Claim]:
        return [each for each in self.claims if each.line["order_item_id"] == ordered["item_id"]]

    def _count(self, ordered: Record, done: str) -> int:
        """The extension counts in whole units. A bundle's counter may be on its parts or on itself."""
        counter = f"qty_{done}"
        return int(max(amount(ordered, counter), amount(in_whole_units(self.order, ordered), counter)))
