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
from server.tools.products.levels import DEFAULT_SOURCE, amount


def wanted_stock(model: StoreModel, wish: Wish, product: Product) -> Values:
    wanted: Values = {}
    for named, given in wish.quantities.items():
        source = _source(model, named, product)
        held, (count, flag) = product.stock.get(source, {}), fields.stock(source)
        had = amount(held.get("quantity"))
        new = had + given if wish.by_difference else given
        if new < min(had, Decimal()):
            raise ToolError(f"Its quantity would be {quantity(new)}.")
        wanted[count], wanted[flag] = quantity(new), held.get("in_stock", False)
        # Magento leaves a product out of stock when more arrives.
        if had <= 0 < new:
            wanted[flag] = True
        if new != had and held.get("runs_out_at") is not None and new <= held["runs_out_at"]:
            wanted[flag] = False
    return wanted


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
