"""A cart's lines, and the products behind them. A line names neither its product's id nor its own SKU."""

from decimal import Decimal

from server.magento.criteria import Criteria, among
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts, catalog
from server.tools.carts.lookup import Cart
from server.tools.products.parts import extension

Goods = list[tuple[str, Decimal]]  # stocked SKUs, each with a quantity

_MOST_CANDIDATES = 50
_LONGEST_SKU = 64


async def lines_of(store: StoreReader, cart: Cart) -> list[Record]:
    """With their options, which the cart's own record leaves out."""
    lines: list[Record] = await store.get(cart.request(carts.ITEMS))
    return lines


def qty_of(*lines: Record) -> Decimal:
    return sum((Decimal(str(line["qty"])) for line in lines), Decimal())


def options_of(line: Record) -> Record:
    return (line.get("product_option") or {}).get("extension_attributes") or {}


def is_alike(line: Record, other: Record) -> bool:
    """Whether they are one product with the same options."""
    return _identity(line) == _identity(other)


async def product_of(store: StoreReader, cart: Cart, line: Record) -> Record | None:
    """The product that was added to make this line, if it can be found."""
    if line["product_type"] == "configurable":
        variant = await store.find(catalog.PRODUCT(line["sku"], scope=cart.scope))
        return variant and await parent_of(store, cart, variant, line.get("name"))
    if not _has_composed_sku(line):
        product: Record | None = await store.find(catalog.PRODUCT(line["sku"], scope=cart.scope))
        return product
    chosen = _option_ids(options_of(line).get("bundle_options"), options_of(line).get("custom_options"))
    for product in await _products(store, cart, _beginning(line["sku"])):
        if chosen <= _option_ids(extension(product, "bundle_product_options"), product.get("options")):
            return product
    return None


async def parent_of(
    store: StoreReader, cart: Cart, variant: Record, name: str | None = None
) -> Record | None:
    """REST has no way up from a variant, so the likely parents are tried: by name, then by SKU."""
    searches = [Criteria().where("name", name)] if name else []
    for criteria in [*searches, _beginning(variant["sku"])]:
        for product in await _products(store, cart, criteria.where("type_id", "configurable")):
            children: list[object] = [*extension(product, "configurable_product_links")]
            if variant["id"] in children:
                return product
    return None


async def goods_in(store: StoreReader, cart: Cart, line: Record) -> Goods:
    """What the line takes from stock. Empty if its product cannot be found."""
    if line["product_type"] == "configurable" or not _has_composed_sku(line):
        return [(line["sku"], qty_of(line))]
    product = await product_of(store, cart, line)
    if product is None or line["product_type"] != "bundle":
        return [(product["sku"], qty_of(line))] if product else []
    chosen = {each["option_id"]: each for each in options_of(line).get("bundle_options") or ()}
    return [
        (link["sku"], qty_of(line) * _part_qty(link, choice))
        for option in extension(product, "bundle_product_options")
        if (choice := chosen.get(option["option_id"]))
        for link in option["product_links"]
        if int(link["id"]) in map(int, choice["option_selections"])
    ]


def _part_qty(link: Record, choice: Record) -> Decimal:
    return Decimal(
        str((link.get("can_change_quantity") and choice.get("option_qty")) or link.get("qty") or 1)
    )


def _has_composed_sku(line: Record) -> bool:
    """Magento appends the SKUs of a bundle's parts and of custom options to the product's own."""
    return line["product_type"] == "bundle" or bool(_custom_values(line))


def _custom_values(line: Record) -> list[tuple[str, str]]:
    # A storefront also sends the options that were left blank.
    given = options_of(line).get("custom_options") or ()
    return sorted(
        (str(each["option_id"]), each["option_value"]) for each in given if each.get("option_value")
    )


def _identity(line: Record) -> list[object]:
    options = options_of(line)
    parts = (part for each in options.get("bundle_options") or () for part in each["option_selections"])
    is_composed = line["product_type"] != "configurable" and _has_composed_sku(line)
    return [
        line["product_type"],
        None if is_composed else line["sku"].casefold(),  # the ids of options belong to one product
        sorted(map(int, parts)),
        sorted(map(int, (options.get("downloadable_option") or {}).get("downloadable_links") or ())),
        _custom_values(line),
    ]


def _option_ids(bundle: list[Record] | None, custom: list[Record] | None) -> set[tuple[str, int]]:
    kinds = {"bundle": bundle, "custom": custom}
    return {(kind, int(each["option_id"])) for kind, options in kinds.items() for each in options or ()}


def _beginning(sku: str) -> Criteria:
    """Products whose SKU is this one, or its start up to a hyphen."""
    ends = [end for end, letter in enumerate(f"{sku}-") if letter == "-" and 0 < end <= _LONGEST_SKU]
    return Criteria().where_any(among("sku", [sku[:end] for end in ends] or [sku]))


async def _products(store: StoreReader, cart: Cart, criteria: Criteria) -> list[Record]:
    found = await store.search(
        catalog.PRODUCTS, criteria.sorted_by("sku"), _MOST_CANDIDATES, scope=cart.scope
    )
    return found.items
