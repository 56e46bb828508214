"""An order's state machine. Magento decides the state in two places, and they do not always agree."""

from server.demo.money import NOTHING, Money
from server.demo.rest.errors import NotFound
from server.demo.shop import Row, Shop
from server.demo.subjects import order_lines

FROZEN = ("holded", "payment_review", "canceled")
FINISHED = ("complete", "closed")


def by_id(table: dict[int, Row], entity_id: int) -> Row:
    if entity_id not in table:
        raise NotFound("The entity that was requested doesn't exist. Verify the entity and try again.")
    return table[entity_id]


def add_amounts(row: Row, **amounts: Money) -> None:
    for name, amount in amounts.items():
        row[name] = row[name] + amount if name in row else amount


def refundable(order: Row) -> Money:
    left: Money = order.get("total_paid", NOTHING) - order.get("total_refunded", NOTHING)
    return left


def can_invoice(order: Row) -> bool:
    return order["state"] not in FROZEN + FINISHED and any(map(order_lines.to_invoice, order["items"]))


def can_ship(order: Row) -> bool:
    return order["state"] not in FROZEN and any(map(order_lines.to_ship, order["items"]))


def can_refund(order: Row) -> bool:
    """What was withheld as a fee does not count as money left to refund."""
    left = refundable(order).shown
    return order["state"] not in (*FROZEN, "closed") and left not in (
        0,
        order.get("adjustment_negative", NOTHING).shown,
    )


def set_state(order: Row, state: str) -> None:
    order.update(state=state, status="pending" if state == "new" else state)


def resolved_state(order: Row, *, in_progress: bool = False) -> str:
    """Magento's StateResolver. It takes a complete order that still has goods to ship back to "new"."""
    if in_progress and order["state"] == "new":
        return "processing"
    if order["state"] not in FROZEN and not can_invoice(order) and not can_ship(order):
        if can_refund(order) or not order["grand_total"]:
            return "complete"
        if order.get("total_refunded"):
            return "closed"
    return "processing" if order["state"] == "processing" else "new"


def save(shop: Shop, order: Row, *, changed: bool = True) -> None:
    """Each save checks the state again. `updated_at` moves only if the order's own row changed."""
    state = order["state"]
    if state in ("processing", "complete") and not can_invoice(order):
        if not can_refund(order) and not can_ship(order) and not order["is_virtual"]:
            set_state(order, "closed")
        elif state == "processing" and (not can_ship(order) or _looks_shipped(order)):
            set_state(order, "complete")
    if changed or order["state"] != state:
        order["updated_at"] = shop.now


def add_history(shop: Shop, order: Row, comment: str | None, **columns: object) -> None:
    order["status_histories"].append(
        {
            "comment": comment,
            "created_at": shop.now,
            "entity_id": shop.next_id("order_history"),
            "is_customer_notified": None,
            "is_visible_on_front": 0,
            "parent_id": order["entity_id"],
            "status": order["status"],
            **columns,
        }
    )


def _looks_shipped(order: Row) -> bool:
    """A bundle's parts are counted as well as the bundle, so a partly shipped order can pass."""
    shipped = sum(line["qty_shipped"] for line in order["items"])
    refunded = sum(line["qty_refunded"] for line in order["items"] if line["product_type"] == "simple")
    return bool(shipped and order["total_qty_ordered"] <= shipped + refunded)
