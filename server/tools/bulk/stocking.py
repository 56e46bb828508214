"""A row's quantities. It does no I/O."""

from decimal import Decimal

from server.changes.batches.kind import BatchRow, Values
from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.tools.bulk import fields
from server.tools.bulk.reading import Product
from server.tools.bulk.wishes import Wish
from server.tools.kit.results import quantity
from server.tools.products.levels import DEFAULT_SOURCE, LARGEST_QUANTITY, amount


def wanted_stock(model: StoreModel, wish: Wish, product: Product) -> Values:
    wanted: Values = {}
    on_hand = sum(amount(each.get("quantity")) for each in product.stock.values())
    if len(product.stock) > 1 and not wish.by_difference and wish.quantities == {None: on_hand}:
        return wanted  # the total, as a saved search shows it
    for named, given in wish.quantities.items():
        source = _source(model, named, product)
        held, (count, flag) = product.stock.get(source, {}), fields.stock(source)
        if count in wanted:
            raise ToolError(f"The source {source} is given twice. Give it once.")
        had = amount(held.get("quantity"))
        new = had + given if wish.by_difference else given
        if new < min(had, Decimal()):
            raise ToolError(f"Its quantity would be {quantity(new)}.")
        if new > LARGEST_QUANTITY:
            raise ToolError(f"Magento holds no quantity above {LARGEST_QUANTITY:,}.")
        wanted[count], wanted[flag] = quantity(new), held.get("in_stock", False)
        # Magento leaves a product out of stock when more arrives.
        if had <= 0 < new:
            wanted[flag] = True
        if new != had and held.get("runs_out_at") is not None and new <= held["runs_out_at"]:
            wanted[flag] = False
    return wanted


def stays_out_of_stock(row: BatchRow) -> bool:
    """Though its quantity at some source goes up."""
    after = row.before | row.after
    levels = (fields.stock(source) for name in row.after if (source := fields.source_in(name)))
    return any(amount(after[count]) > amount(row.before[count]) and not after[flag] for count, flag in levels)


def recounted(row: BatchRow, now: Values) -> Values:
    """The same differences, from the quantities as they are now."""
    after: Values = {}
    for source in {source for name in row.to_do if (source := fields.source_in(name))}:
        count, flag = fields.stock(source)
        if count not in row.to_do or now[count] == row.before[count]:
            after |= {name: row.after[name] for name in (count, flag) if name in row.to_do}
            continue
        difference = amount(row.after[count]) - amount(row.before[count])
        new = amount(now[count]) + difference
        if new < 0 and difference < 0:
            raise ToolError(f"{count} is now {now[count] or 0}, too few to take {quantity(-difference)} off.")
        after[count] = quantity(new)
        if amount(now[count]) <= 0 < new or now[flag] is None:
            after[flag] = new > 0
    return after


def _source(model: StoreModel, named: str | None, product: Product) -> str:
    if named is None:
        if len(product.stock) > 1:
            raise ToolError(f"It is stocked at {', '.join(product.stock)}. Give the `source`.")
        return next(iter(product.stock), DEFAULT_SOURCE)
    sources = model.sources or {DEFAULT_SOURCE: ""}
    for code, name in sources.items():
        if named.casefold() in (code.casefold(), name.casefold()):
            return code
    raise ToolError(f"There is no source {named!r}. {suggest(named, sources)}")
