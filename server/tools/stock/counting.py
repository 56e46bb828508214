"""What a source will hold after a change, and whether it is then in stock. It does no I/O."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from server.errors import ToolError
from server.magento.paging import Record
from server.tools.kit.args import Args, Sku, Text, UndoOnly
from server.tools.kit.results import quantity
from server.tools.products.levels import LARGEST_QUANTITY, Count, amount
from server.tools.stock.holding import Holding, Shelf
from server.tools.stock.settings import StockSettings, Units

NOTHING = Shelf(Decimal(), in_stock=False)


class Earlier(Args):
    """The source before the change that is being undone."""

    quantity: Decimal
    in_stock: bool
    carried_it: bool
    left_in_stock: bool | None = None  # the mark as the change left it


class StockEdit(Args):
    sku: Sku
    source: Text | None = None
    """A source's code or name. Needed if several carry the SKU."""
    quantity: Units | None = None
    """The count on hand, open orders included."""
    adjust_by: Count | None = None
    """Add this, or take off if negative."""
    in_stock: bool | None = None
    """By default it follows when the source is refilled or emptied."""
    remove: bool = False
    """Take the product off `source`."""
    settings: Annotated[StockSettings, Field(default_factory=StockSettings)]
    """For all sources. null returns one to the store's default."""
    earlier: UndoOnly[Earlier | None] = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.quantity is not None and self.adjust_by is not None:
            raise ValueError("Give quantity or adjust_by, not both")
        if self.remove and (self.concerns_a_source or not self.source):
            raise ValueError("With remove, give the source, and no quantity, adjust_by or in_stock")
        if not (self.concerns_a_source or self.settings.model_fields_set or self.earlier or self.remove):
            raise ValueError("Give quantity, adjust_by, in_stock or settings")
        return self

    @property
    def counts(self) -> bool:
        return (self.quantity, self.adjust_by) != (None, None)

    @property
    def concerns_a_source(self) -> bool:
        return self.counts or self.in_stock is not None


def shelf_after(args: StockEdit, holding: Holding, before: Shelf | None, item_after: Record) -> Shelf | None:
    """None if the source does not carry the product."""
    if args.remove or (before is None and not args.concerns_a_source):
        return None
    old = before or NOTHING
    count = args.quantity if args.quantity is not None else old.quantity + (args.adjust_by or 0)
    if args.earlier and count == args.earlier.quantity:
        marked_since = args.earlier.left_in_stock not in (None, old.in_stock)
        in_stock = old.in_stock if marked_since else args.earlier.in_stock
        return Shelf(count, in_stock) if args.earlier.carried_it else None
    _check_count(holding, old.quantity, count)
    was_empty, is_empty = (
        _is_empty(holding, old.quantity, holding.item),
        _is_empty(holding, count, item_after),
    )
    if args.in_stock is None:
        # Magento leaves a refilled product out of stock. One that was marked so with goods on hand stays.
        return Shelf(count, old.in_stock if before and was_empty == is_empty else not is_empty)
    if args.in_stock and is_empty and not args.earlier:
        raise ToolError(
            f"With {quantity(count)} on hand, {holding.sku} has nothing to sell. Give a higher quantity too, "
            "or allow backorders in `settings`."
        )
    return Shelf(count, args.in_stock and not is_empty)


def _check_count(holding: Holding, old: Decimal, new: Decimal) -> None:
    if new < min(old, Decimal()):
        raise ToolError(
            f"Only {quantity(old)} of {holding.sku} are there, too few to take {quantity(old - new)} off."
        )
    if new > LARGEST_QUANTITY:
        raise ToolError(f"Magento holds no quantity above {LARGEST_QUANTITY:,}.")
    if (new - old) % 1 and new % 1 and not holding.item.get("is_qty_decimal"):
        raise ToolError(f"{holding.sku} is sold in whole units, so its quantity cannot be {quantity(new)}.")


def _is_empty(holding: Holding, count: Decimal, item: Record) -> bool:
    if holding.is_parent or not item.get("manage_stock") or item.get("backorders"):
        return False
    # With sources, the threshold is taken off their sum, not off each.
    return count <= (0 if holding.by_source else amount(item.get("min_qty")))
