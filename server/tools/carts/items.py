"""Putting things in a cart, changing their quantity and taking them out. None of these takes a price."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts, catalog
from server.tools.carts.availability import STOCK_ROUTES, check_stock
from server.tools.carts.configuring import Configured, configure, is_hidden, product_for_sale
from server.tools.carts.lines import is_alike, lines_of, options_of, product_of, qty_of
from server.tools.carts.lookup import MANAGE, Cart, OneCart, open_cart
from server.tools.kit.args import Id, Sku, Text, UndoOnly
from server.tools.kit.results import quantity
from server.tools.kit.tool import Toolset
from server.tools.sales.quantities import Qty

tools = Toolset("carts")

_ROUTES = (carts.CART, carts.ITEMS, carts.COUPON)
_LINE = ("sku", "product_type", "product_option")
_Answer = Annotated[str, Field(max_length=2000)]


class NewItem(OneCart):
    sku: Sku
    """A variant's own SKU needs no options."""
    qty: Qty = Decimal(1)
    options: Annotated[dict[Text, _Answer | list[_Answer]], Field(max_length=50)] | None = None
    """By label, as get_product shows them: {"Size": "M"}. A bundle's option takes SKUs, and has its
    default if left out. Links that are sold singly go under "Downloads"."""
    part_qty: dict[Sku, Annotated[int, Field(ge=1, le=10_000)]] | None = None
    """By SKU, for a bundle's parts whose quantity the buyer may set."""
    as_it_was: UndoOnly[dict[str, Any] | None] = None


class OneItem(OneCart):
    sku: Text | None = None
    """As get_cart shows it."""
    item_id: Id | None = None
    """Instead of sku."""


class ChangedItem(OneItem):
    qty: Qty
    """The new quantity."""


class RemovedItem(OneItem):
    leaving: UndoOnly[Decimal] = Decimal()  # what the line held before an addition


async def _lines_now(store: StoreReader, sent: Sent) -> list[Record] | None:
    """None once the cart has become an order."""
    return await store.find(carts.ITEMS(sent.facts["cart_id"], scope=sent.facts["scope"]))


async def _added(store: StoreReader, sent: Sent) -> Observed:
    lines = await _lines_now(store, sent)
    if lines is None:
        return Observed()
    alike = [each for each in lines if is_alike(each, sent.facts["line"])]
    result = {}
    for line in alike:
        before = sent.facts["before"].get(str(line["item_id"]), 0)
        if quantity(line["qty"]) > before:
            result = {"item_id": line["item_id"], "sku": line["sku"], "qty_before": before}
    values = {sent.facts["field"]: quantity(qty_of(*alike))}
    return Observed(values=values, result=result, notes=await _coupon_notes(store, sent))


async def _quantity_now(store: StoreReader, sent: Sent) -> Observed:
    lines = await _lines_now(store, sent)
    if lines is None:
        return Observed()
    held = qty_of(*(each for each in lines if each["item_id"] == sent.facts["item_id"]))
    return Observed(values={sent.facts["field"]: quantity(held)}, notes=await _coupon_notes(store, sent))


async def _coupon_notes(store: StoreReader, sent: Sent) -> list[str]:
    coupon, request = sent.facts["coupon"], carts.COUPON(sent.facts["cart_id"], scope=sent.facts["scope"])
    if not coupon or await store.find(request):
        return []
    return [f"The coupon {coupon} no longer applies, so Magento has removed it. An undo will not restore it."]


@tools.write(
    "Add a product to a cart",
    right=MANAGE,
    read_back=_added,
    routes=[*_ROUTES, carts.ADD_ITEM, catalog.PRODUCT, catalog.PRODUCTS],
    may_use=[*STOCK_ROUTES, catalog.VARIANTS],
)
async def add_cart_item(store: StoreReader, args: NewItem) -> Plan:
    """Add a simple, virtual, downloadable, configurable or bundle product to a cart, at the store's price.
    If it is already there with the same options, its quantity grows."""
    cart = await open_cart(store, args.cart_id)
    product, lines = await product_for_sale(store, cart, args.sku), await lines_of(store, cart)
    if args.as_it_was:
        new = Configured(product, args.as_it_was)
    else:
        new = await configure(store, cart, product, args.options or {}, args.part_qty or {})
    alike = [each for each in lines if is_alike(each, new.line)]
    before, sku = qty_of(*alike), new.line["sku"]
    others = [each for each in lines if each not in alike]
    warnings = await check_stock(store, cart, [new.line | {"qty": before + args.qty}], others)
    if is_hidden(new.product):
        warnings.append(f"Shoppers cannot buy {sku} by itself. If it is a variant, add its parent instead.")
    change = _quantity_change(sku, before, before + args.qty)
    options = [Change(field="options", after=new.in_words, personal="text")] if new.in_words else []
    item = {"quote_id": cart.id, "sku": new.product["sku"], "qty": quantity(args.qty)}
    item |= {"product_option": new.line["product_option"]} if options_of(new.line) else {}
    return Plan(
        summary=f"Add {quantity(args.qty)} of {sku} to cart {cart.id}",
        entities=[cart.entity],
        changes=[change, *options],
        effects=_effects(cart),
        warnings=warnings,
        steps=[Step(does="add the product", request=cart.request(carts.ADD_ITEM, body={"cartItem": item}))],
        inverse=ToolCall(
            tool="remove_cart_item",
            arguments={"cart_id": cart.id},
            from_result={"item_id": "item_id", "leaving": "qty_before"},
        ),
        facts=await _facts(store, cart, change)
        | {"line": new.line, "before": {str(each["item_id"]): quantity(each["qty"]) for each in alike}},
    )


@tools.write(
    "Change a quantity in a cart",
    right=MANAGE,
    read_back=_quantity_now,
    routes=[*_ROUTES, carts.UPDATE_ITEM],
    may_use=STOCK_ROUTES,
    destructive=True,
    idempotent=True,
)
async def update_cart_item(store: StoreReader, args: ChangedItem) -> Plan:
    """Set the quantity of a line in a cart. For other options, remove the line and add the product again."""
    cart = await open_cart(store, args.cart_id)
    lines = await lines_of(store, cart)
    return await _set_quantity(store, cart, lines, _line_named(cart, lines, args), args.qty)


@tools.write(
    "Remove a line from a cart",
    right=MANAGE,
    read_back=_quantity_now,
    routes=[*_ROUTES, carts.REMOVE_ITEM, catalog.PRODUCT, catalog.PRODUCTS],
    may_use=[*STOCK_ROUTES, carts.UPDATE_ITEM],
    destructive=True,
)
async def remove_cart_item(store: StoreReader, args: RemovedItem) -> Plan:
    """Take a whole line out of a cart."""
    cart = await open_cart(store, args.cart_id)
    lines = await lines_of(store, cart)
    line = _line_named(cart, lines, args)
    if args.leaving:
        return await _set_quantity(store, cart, lines, line, args.leaving)
    product = await product_of(store, cart, line)
    obstacle = _why_it_cannot_return(line, product)
    change = _quantity_change(line["sku"], qty_of(line), Decimal())
    again: Record = {"cart_id": cart.id, "sku": product and product["sku"], "qty": str(qty_of(line))}
    again["as_it_was"] = {name: line[name] for name in _LINE if name in line}
    return Plan(
        summary=f"Remove {line['sku']} from cart {cart.id}",
        entities=[cart.entity],
        changes=[change],
        effects=_effects(cart),
        steps=[Step(does="remove the line", request=cart.request(carts.REMOVE_ITEM, line["item_id"]))],
        inverse=None if obstacle else ToolCall(tool="add_cart_item", arguments=again),
        final_because=obstacle,
        facts=await _facts(store, cart, change) | {"item_id": line["item_id"]},
    )


async def _set_quantity(
    store: StoreReader, cart: Cart, lines: list[Record], line: Record, qty: Decimal
) -> Plan:
    sku, item_id = line["sku"], line["item_id"]
    if qty == qty_of(line):
        return Plan(summary=f"Cart {cart.id} already holds {quantity(qty)} of {sku}", entities=[cart.entity])
    others = [each for each in lines if each is not line]
    change = _quantity_change(sku, qty_of(line), qty)
    # Without its options, the line keeps both them and its id.
    body = {"cartItem": {"quote_id": cart.id, "qty": quantity(qty)}}
    return Plan(
        summary=f"Set the quantity of {sku} in cart {cart.id} to {quantity(qty)}",
        entities=[cart.entity],
        changes=[change],
        effects=_effects(cart),
        warnings=await check_stock(store, cart, [line | {"qty": qty}], others),
        steps=[Step(does="set the quantity", request=cart.request(carts.UPDATE_ITEM, item_id, body=body))],
        inverse=ToolCall(
            tool="update_cart_item",
            arguments={"cart_id": cart.id, "item_id": item_id, "qty": str(qty_of(line))},
        ),
        facts=await _facts(store, cart, change) | {"item_id": item_id},
    )


def _line_named(cart: Cart, lines: list[Record], args: OneItem) -> Record:
    if args.sku is None and args.item_id is None:
        raise ToolError("Name the line by its sku or its item_id. get_cart shows both.")
    found = [
        each
        for each in lines
        if args.item_id in (None, each["item_id"])
        and (args.sku or each["sku"]).casefold() == each["sku"].casefold()
    ]
    if len(found) > 1:
        ids = ", ".join(str(each["item_id"]) for each in found)
        raise ToolError(f"Cart {cart.id} has several lines of {args.sku}. Give one item_id: {ids}.")
    if found:
        return found[0]
    if args.item_id is None and args.sku:
        raise ToolError(
            f"Cart {cart.id} has no {args.sku!r}. {suggest(args.sku, (each['sku'] for each in lines))}"
        )
    raise ToolError(f"Cart {cart.id} has no such line {args.item_id}. See get_cart.")


def _why_it_cannot_return(line: Record, product: Record | None) -> str | None:
    if product is None:
        return "The product that the line was made from cannot be found."
    uploads = {str(each["option_id"]) for each in product.get("options") or () if each["type"] == "file"}
    if any(str(each["option_id"]) in uploads for each in options_of(line).get("custom_options") or ()):
        return "The line holds a file that the shopper uploaded."
    return None


def _quantity_change(sku: str, before: Decimal, after: Decimal) -> Change:
    return Change(field=f"quantity of {sku}", before=quantity(before), after=quantity(after))


def _effects(cart: Cart) -> list[str]:
    seen = ["The customer sees this in their own cart on the storefront."] if cart.account else []
    return ["Magento prices the cart again; get_cart shows its totals.", *seen]


async def _facts(store: StoreReader, cart: Cart, change: Change) -> dict[str, Any]:
    return cart.facts | {"field": change.field, "coupon": await store.get(cart.request(carts.COUPON)) or None}
