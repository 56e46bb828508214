"""The state that an order will be left in. Stores and Magento's versions differ, so it is an estimate."""

from collections.abc import Iterable, Sequence

from server.changes.plan import Change
from server.magento.paging import Record
from server.tools.sales.lines import amount, in_whole_units, invoiceable, priced_lines, shippable, top_lines
from server.tools.sales.quantities import Portion

_IN_WORDS = {"holded": "on hold", "canceled": "cancelled", "payment_review": "under payment review"}


def in_words(order: Record) -> str:
    """To follow "Order 000000042 is"."""
    state: str = order.get("state", "")
    return _IN_WORDS.get(state, state)


def with_counted(order: Record, counter: str, portions: Sequence[Portion]) -> Record:
    """The order as it will be once these are added to a counter, such as `qty_shipped`."""
    more = {line["item_id"]: qty for line, qty in portions}
    items = [
        item | {counter: amount(item, counter) + more.get(item["item_id"], 0)} for item in order["items"]
    ]
    return order | {"items": items}


def once_saved(order: Record, state: str, shipping_lines: Iterable[Record]) -> str:
    """Magento looks again at every save (Handler\\State), and finishes an order with nothing left to do."""
    if state not in ("processing", "complete") or any(map(invoiceable, priced_lines(order))):
        return state
    if any(map(shippable, shipping_lines)):
        return "complete" if _is_shipped_or_refunded(order) else state
    return "complete" if _can_refund(order) or order.get("is_virtual") else "closed"


def status_change(order: Record, state: str) -> list[Change]:
    """To the state's default status, which a store may have set to one of its own."""
    before = order.get("status")
    return [] if before == state else [Change(field="status", before=before, after=state, estimate=True)]


def _is_shipped_or_refunded(order: Record) -> bool:
    lines = [in_whole_units(order, line) for line in top_lines(order)]
    ordered, shipped, refunded = (
        sum(amount(line, counter) for line in lines)
        for counter in ("qty_ordered", "qty_shipped", "qty_refunded")
    )
    return shipped > 0 and shipped + refunded >= ordered


def _can_refund(order: Record) -> bool:
    if not amount(order, "grand_total"):
        return "total_refunded" not in order
    left = amount(order, "total_paid") - amount(order, "total_refunded")
    return left not in (0, amount(order, "adjustment_negative"))
