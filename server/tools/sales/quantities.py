"""The `items` argument: which of an order's lines go into an invoice, a shipment or a credit memo.

A merchant names lines as the order shows them. Magento wants the ones that count for the document:

    line                      invoice, credit memo    shipment
    configurable              the line                the line
    bundle at a fixed price   the line                the line, or its parts if it ships separately
    bundle priced by parts    its parts               the same
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, NamedTuple, Self

from pydantic import Field, WithJsonSchema, model_validator

from server.changes.plan import Change
from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import PLAIN, Args, Id, Text
from server.tools.kit.results import quantity
from server.tools.sales import lines
from server.tools.sales.lines import amount, parts_of, top_lines

_MOST_LISTED = 10
_SHIPS_SEPARATELY = "1"

Qty = Annotated[
    Decimal, Field(gt=0, max_digits=12, decimal_places=4), PLAIN, WithJsonSchema({"type": "number"})
]


class Item(Args):
    sku: Text | None = None
    item_id: Id | None = None
    """Instead of sku."""
    qty: Qty | None = None
    """Default: all that is left."""

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if self.sku is None and self.item_id is None:
            raise ValueError("give its sku or its item_id")
        return self


Items = Annotated[list[Item], Field(min_length=1, max_length=200)]


class Portion(NamedTuple):
    """So much of a line that counts."""

    line: Record
    qty: Decimal


@dataclass(frozen=True)
class Action:
    verb: str
    done: str  # the line's counter is `qty_<done>`
    left: Callable[[Record], Decimal]
    counted_parts: Callable[[Record, Record], list[Record]]  # of an order's line; none if it counts itself


INVOICING = Action("invoice", "invoiced", lines.invoiceable, lines.priced_parts)
REFUNDING = Action("refund", "refunded", lines.refundable, lines.priced_parts)


async def shipping(store: StoreReader, *orders: Record) -> Action:
    """For orders with a bundle, this reads `catalog.PRODUCTS`."""
    separately = await _shipped_separately(store, orders)

    def counted_parts(order: Record, line: Record) -> list[Record]:
        parts = parts_of(order, line) if line.get("product_id") in separately else []
        return [part for part in parts if not part.get("is_virtual")]

    return Action("ship", "shipped", lines.shippable, counted_parts)


def choose(order: Record, items: Sequence[Item] | None, action: Action) -> list[Portion]:
    """In the order's own sequence. Without `items` it is all that is left, which may be nothing."""
    counting = [each for line in top_lines(order) for each in action.counted_parts(order, line) or [line]]
    if items is None:
        return [Portion(line, left) for line in counting if (left := action.left(line))]
    chosen: dict[int, Decimal] = {}
    for item in items:
        for line, qty in _portions(order, item, action):
            if line["item_id"] in chosen:
                raise ToolError(f"`items` has {label(order, line)} twice. Name it once, with the whole qty.")
            chosen[line["item_id"]] = qty
    return [Portion(line, chosen[line["item_id"]]) for line in counting if line["item_id"] in chosen]


def request_items(portions: Sequence[Portion]) -> list[Record]:
    return [{"order_item_id": line["item_id"], "qty": quantity(qty)} for line, qty in portions]


def quantity_changes(order: Record, portions: Sequence[Portion], action: Action) -> list[Change]:
    """A change of each line's counter, such as "PK-100 shipped" from 0 to 2."""
    return [
        Change(
            field=_counter_name(order, line, action.done),
            before=quantity(before := amount(line, f"qty_{action.done}")),
            after=quantity(before + qty),
        )
        for line, qty in portions
    ]


def counters(order: Record, done: str) -> Mapping[str, int | float]:
    """For a read-back: every line's "invoiced", "shipped" or "refunded", named as in `quantity_changes`."""
    return {_counter_name(order, line, done): quantity(amount(line, f"qty_{done}")) for line in _named(order)}


def label(order: Record, line: Record) -> str:
    """The SKU, with the line's id if the order has the SKU twice."""
    is_alone = sum(each["sku"] == line["sku"] for each in _named(order)) <= 1
    return str(line["sku"]) if is_alone else f"{line['sku']} (item_id {line['item_id']})"


def _counter_name(order: Record, line: Record, done: str) -> str:
    return f"{label(order, line)} {done}"


def _named(order: Record) -> list[Record]:
    """All lines but a configurable's child, which repeats its SKU."""
    bundles = {line["item_id"] for line in order["items"] if line.get("product_type") == "bundle"}
    return [line for line in order["items"] if (line.get("parent_item_id") or None) in (None, *bundles)]


def _portions(order: Record, item: Item, action: Action) -> list[Portion]:
    line = _find(order, item)
    parent = next((each for each in order["items"] if each["item_id"] == line.get("parent_item_id")), None)
    if parent and parent.get("product_type") != "bundle":
        line = parent
    elif parent and not action.counted_parts(order, parent):
        raise ToolError(
            f"{line['sku']} is part of the bundle {label(order, parent)}, which is only {action.done} whole. "
            "Name the bundle instead."
        )
    parts = action.counted_parts(order, line)
    if parts and item.qty is None:
        rest = [Portion(part, left) for part in parts if (left := action.left(part))]
        return rest or [Portion(line, _checked(order, line, None, Decimal(), action))]
    left = lines.whole_bundles(line, parts, action.left) if parts else action.left(line)
    qty = _checked(order, line, item.qty, left, action)
    return [Portion(part, qty * lines.per_bundle(line, part)) for part in parts] or [Portion(line, qty)]


def _checked(order: Record, line: Record, qty: Decimal | None, left: Decimal, action: Action) -> Decimal:
    name, number = label(order, line), order["increment_id"]
    if action.verb == "ship" and line.get("is_virtual"):
        raise ToolError(f"{name} is virtual, so it is never shipped. Leave it out.")
    if qty is not None and qty % 1 and not line.get("is_qty_decimal"):
        raise ToolError(f"{name} is sold in whole units, so {quantity(qty)} cannot be {action.done}.")
    if not left:
        raise ToolError(f"Order {number} has no {name} left to {action.verb}. See its lines with get_order.")
    if qty is not None and qty > left:
        raise ToolError(
            f"Order {number} has only {quantity(left)} of {name} left to {action.verb}, not {quantity(qty)}."
        )
    return qty or left


def _find(order: Record, item: Item) -> Record:
    found: list[Record]
    if item.item_id is not None:
        found = [line for line in order["items"] if line["item_id"] == item.item_id]
        if found and item.sku and not _has_sku(order, found[0], item.sku):
            raise ToolError(f"item_id {item.item_id} is {found[0]['sku']}, not {item.sku}. Give one of them.")
    else:
        matching = [line for line in _named(order) if _has_sku(order, line, item.sku or "")]
        # What was bought by itself goes before the same product inside a bundle.
        found = [line for line in matching if not line.get("parent_item_id")] or matching
    if len(found) > 1:
        ids = ", ".join(str(line["item_id"]) for line in found[:_MOST_LISTED])
        raise ToolError(
            f"Order {order['increment_id']} has {item.sku} on several lines: item_id {ids}. Tell them apart "
            "with get_order, and say which with `item_id`."
        )
    if not found:
        asked = repr(item.sku) if item.item_id is None else f"item_id {item.item_id}"
        known = [f"{line['sku']} (item_id {line['item_id']})" for line in top_lines(order)]
        listed = ", ".join(known[:_MOST_LISTED]) + (" and more" if len(known) > _MOST_LISTED else "")
        raise ToolError(f"Order {order['increment_id']} has no line with {asked}. It has {listed}.")
    return found[0]


def _has_sku(order: Record, line: Record, sku: str) -> bool:
    """On an order, a bundle's SKU may have those of its parts joined on."""
    joined = "".join(f"-{part['sku']}" for part in parts_of(order, line))
    return sku.casefold() in (line["sku"].casefold(), line["sku"].removesuffix(joined).casefold())


async def _shipped_separately(store: StoreReader, orders: Sequence[Record]) -> set[int]:
    """Product ids. REST hides how the bundle shipped when it was ordered, so this goes by how it does now.

    Where that is wrong or cannot be read, Magento refuses the shipment and says which lines it wants.
    """
    bundles = [line["product_id"] for order in orders for line in top_lines(order) if parts_of(order, line)]
    try:
        products = await search_among(store, catalog.PRODUCTS, "entity_id", bundles, Criteria())
    except MissingPermission:
        return set()
    return {
        product["id"]
        for product in products
        for each in product.get("custom_attributes") or ()
        if each["attribute_code"] == "shipment_type" and str(each["value"]) == _SHIPS_SEPARATELY
    }
