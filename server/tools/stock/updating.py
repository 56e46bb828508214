from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import stock as routes
from server.tools.kit.results import quantity
from server.tools.kit.tool import Toolset
from server.tools.products.levels import DEFAULT_SOURCE, amount
from server.tools.products.saving import product_entity
from server.tools.stock import holding, salable, settings
from server.tools.stock.counting import NOTHING, StockEdit, shelf_after
from server.tools.stock.holding import Holding, Shelf, holding_of
from server.tools.stock.sources import source_named

tools = Toolset("stock")

_ANY_ITEM = 1


@dataclass(frozen=True)
class _Move:
    """At one source. None where it does not carry the product."""

    source: str
    before: Shelf | None
    after: Shelf | None


def _shown(shelf: Shelf | None) -> dict[str, Any]:
    return {"quantity": shelf and quantity(shelf.quantity), "in_stock": shelf and shelf.in_stock}


async def _stock_now(store: StoreReader, sent: Sent) -> Observed:
    """The quantity is not among the values, so that sales since then do not stand in the way of an undo."""
    facts, now = sent.facts, await holding_of(store, sent.facts["sku"])
    shelf = _shown(now.shelves.get(facts["source"]))
    values = {name: settings.in_words(settings.own(now.item, name)) for name in facts["settings"]}
    happened, notes = None, []
    if shelf == facts["after"]:
        happened = True if facts["before"] != facts["after"] or now.by_source else None
    elif shelf == facts["before"]:
        happened = False
    elif len(sent.answers) == facts["steps"]:
        happened = True
        state = "in" if shelf["in_stock"] else "out of"
        notes = [
            f"The store now shows {shelf['quantity']}, {state} stock. An order or an edit may have come in."
        ]
    can_sell = {each.stock.name: quantity(each.salable) for each in await salable.supplies(store, now.sku)}
    return Observed(
        values=values | ({"in_stock": shelf["in_stock"]} if facts["marks"] else {}),
        happened=happened,
        result={"salable_by_stock": can_sell} if can_sell else {},
        notes=notes,
    )


@tools.write(
    "Change a product's stock",
    right="Magento_Catalog::catalog_inventory",
    read_back=_stock_now,
    routes=[*holding.ROUTES, routes.STOCK_ITEM_SAVE],
    may_use=[routes.SOURCE_ITEMS, routes.SOURCE_ITEMS_SAVE, routes.SOURCE_ITEMS_DELETE, *salable.ROUTES],
    destructive=True,
    everyday=True,
)
async def update_stock(store: StoreReader, args: StockEdit) -> Plan:
    """Set or adjust a SKU's quantity at a source, mark it in or out of stock, or change its stock settings.
    An undo reverses the difference. For many SKUs, use bulk_update_products."""
    now = await holding_of(store, args.sku)
    wanted = args.settings.differing_from(now.item)
    item_after = now.item | settings.as_stored(wanted)
    _check(args, now, item_after)
    source = await _source(store, args, now)
    before = now.shelves.get(source)
    is_named = args.source or len(now.shelves) <= 1
    move = _Move(source, before, shelf_after(args, now, before, item_after) if is_named else before)
    changes = differences(_shown(move.before), _shown(move.after)) + [
        Change(
            field=name, before=settings.in_words(settings.own(now.item, name)), after=settings.in_words(value)
        )
        for name, value in wanted.items()
    ]
    where = f" at {store.model.sources.get(source, source)}" if now.by_source and is_named else ""
    entities = [product_entity(now.sku)]
    if not changes:
        return Plan(summary=f"The stock of {now.sku}{where} is as asked", entities=entities)
    supplies = await salable.supplies(store, now.sku) if now.by_source and move.before != move.after else []
    steps = list(_steps_by_source(now, move, wanted) if now.by_source else _steps(now, move, wanted))
    return Plan(
        summary=f"Change the stock of {now.sku}{where}",
        entities=entities,
        changes=changes,
        effects=list(_effects(now, move)),
        warnings=[*_warnings(args, now, move, item_after), *_order_warnings(now, move, supplies)],
        steps=steps,
        inverse=_inverse(now, move, wanted),
        facts={
            "sku": now.sku,
            "source": source,
            "before": _shown(move.before),
            "after": _shown(move.after),
            "marks": args.in_stock is not None and not args.counts,
            "settings": list(wanted),
            "steps": len(steps),
        },
    )


def _check(args: StockEdit, now: Holding, item_after: Record) -> None:
    if now.is_parent and (args.counts or args.source):
        raise ToolError(
            f"{now.sku} is a {now.product['type_id']} product, which has no quantity of its own. Change its "
            "children's, or give only `in_stock` or `settings`."
        )
    if args.remove and not now.by_source:
        raise ToolError("This store has no sources to take a product off. Give `quantity: 0` instead.")
    least, most = (amount(item_after.get(f"{end}_sale_qty")) for end in ("min", "max"))
    if (args.settings.min_sale_qty or args.settings.max_sale_qty) and 0 < most < least and not args.earlier:
        raise ToolError(f"No cart could hold at least {quantity(least)} and at most {quantity(most)}.")


async def _source(store: StoreReader, args: StockEdit, now: Holding) -> str:
    if args.source:
        return await source_named(store, args.source)
    if len(now.shelves) > 1 and args.concerns_a_source:
        counts = ", ".join(f"{code} ({quantity(each.quantity)})" for code, each in now.shelves.items())
        raise ToolError(f"{now.sku} is stocked at {counts}. Give the `source`.")
    return next(iter(now.shelves), DEFAULT_SOURCE)


def _steps(now: Holding, move: _Move, wanted: Record) -> Iterator[Step]:
    sent, after = settings.as_stored(wanted), move.after or NOTHING
    if move.before != move.after:
        sent["is_in_stock"] = after.in_stock
    if after.quantity != (move.before or NOTHING).quantity:
        sent["qty"] = quantity(after.quantity)
    yield Step(
        does="save the stock", request=routes.STOCK_ITEM_SAVE(now.sku, _ANY_ITEM, body={"stockItem": sent})
    )


def _steps_by_source(now: Holding, move: _Move, wanted: Record) -> Iterator[Step]:
    shelves = {move.source: move.after} if move.after and move.before != move.after else {}
    if wanted:
        request = routes.STOCK_ITEM_SAVE(now.sku, _ANY_ITEM, body={"stockItem": settings.as_stored(wanted)})
        yield Step(does="save the settings", request=request, fields=list(wanted))
        # That save judges the default source by itself, and may mark it out of stock.
        if (default := now.shelves.get(DEFAULT_SOURCE)) and default.in_stock:
            shelves = {DEFAULT_SOURCE: default} | shelves
    rows = [
        {
            "sku": now.sku,
            "source_code": code,
            "quantity": quantity(each.quantity),
            "status": int(each.in_stock),
        }
        for code, each in shelves.items()
    ]
    if rows:
        yield Step(
            does="save the source's stock", request=routes.SOURCE_ITEMS_SAVE(body={"sourceItems": rows})
        )
    if move.before and not move.after:
        body = {"sourceItems": [{"sku": now.sku, "source_code": move.source}]}
        yield Step(does="take it off the source", request=routes.SOURCE_ITEMS_DELETE(body=body))


def _effects(now: Holding, move: _Move) -> Iterator[str]:
    if move.after and not move.before:
        yield f"Assigns {now.sku} to the source {move.source}."
    if move.before and not move.after:
        yield f"Takes {now.sku} off the source {move.source}."
    if move.before and move.before.in_stock and not (move.after or NOTHING).in_stock:
        elsewhere = any(each.in_stock for code, each in now.shelves.items() if code != move.source)
        where = " where no other source supplies it" if elsewhere else ""
        yield f"Shoppers cannot buy it{where}. Most stores hide what is out of stock."


def _warnings(args: StockEdit, now: Holding, move: _Move, item_after: Record) -> Iterator[str]:
    after = move.after or NOTHING
    if not item_after.get("manage_stock") and move.before != move.after:
        yield "Stock is not managed for this product, so it stays on sale whatever its quantity."
    elif after.quantity > (move.before or NOTHING).quantity and not after.in_stock and args.in_stock is None:
        yield "It stays marked out of stock. To sell it, add `in_stock: true`."
    if args.remove and move.before and len(now.shelves) == 1:
        yield "No other source carries it."
    if not now.is_enabled:
        yield "The product is disabled, so shoppers cannot buy it."


def _order_warnings(now: Holding, move: _Move, supplies: list[salable.Supply]) -> Iterator[str]:
    supplied = [each for each in supplies if move.source in each.sources]
    if supplies and not supplied:
        yield f"No website sells from {move.source}: the source is disabled, or in no website's stock."
    before, after = (each.quantity if each and each.in_stock else 0 for each in (move.before, move.after))
    for supply in supplied if now.is_enabled and now.item.get("manage_stock") and after < before else ():
        left, reserved = supply.on_hand(now.held) + after - before, supply.reserved(now.held, now.item)
        if reserved and left < reserved:
            yield (
                f"Open orders hold {quantity(reserved)} in {supply.stock.name}, which would have "
                f"{quantity(left)} to ship. Magento refuses a shipment of more."
            )


def _inverse(now: Holding, move: _Move, wanted: Record) -> ToolCall:
    before, after = move.before or NOTHING, move.after or NOTHING
    arguments: Record = {"sku": now.sku, "settings": {name: settings.own(now.item, name) for name in wanted}}
    if move.before != move.after or len(now.shelves) <= 1:
        earlier = {
            "quantity": str(before.quantity),
            "in_stock": before.in_stock,
            "carried_it": bool(move.before),
            "left_in_stock": after.in_stock,
        }
        arguments |= {"earlier": earlier, **({"source": move.source} if now.by_source else {})}
    if before.quantity != after.quantity or bool(move.before) != bool(move.after):
        arguments["adjust_by"] = str(before.quantity - after.quantity)
    # A mark that only followed the quantity follows it again.
    if before.in_stock != after.in_stock and (now.is_parent or min(before.quantity, after.quantity) > 0):
        arguments["in_stock"] = before.in_stock
    return ToolCall(tool="update_stock", arguments=arguments)
