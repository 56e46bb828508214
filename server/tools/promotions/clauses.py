"""The small form in which conditions are given, and the node that each of its entries becomes."""

from collections.abc import Awaitable, Callable
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, WithJsonSchema

from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import Attribute
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.magento.routes.store import COUNTRIES
from server.tools.addresses import find_country
from server.tools.kit.args import Text
from server.tools.products.values import VISIBILITIES, no_such_product
from server.tools.promotions import nodes
from server.tools.promotions.nodes import Node

ROUTES = [catalog.PRODUCTS, catalog.VARIANTS, COUNTRIES]
NOT = "not_"
OTHER = "other"  # the conditions that this form cannot express
# Each key's type, attribute and operator.
THRESHOLDS = {
    "min_subtotal": (nodes.CART_TEST, "base_subtotal", ">="),
    "max_subtotal": (nodes.CART_TEST, "base_subtotal", "<="),
    "min_quantity": (nodes.CART_TEST, "total_qty", ">="),
    "max_quantity": (nodes.CART_TEST, "total_qty", "<="),
    "min_matching_subtotal": (nodes.ITEM_TOTAL, "base_row_total", ">="),
    "min_matching_quantity": (nodes.ITEM_TOTAL, "qty", ">="),
}
CART_KEYS = (*THRESHOLDS, "country", "not_country")
_ITEM_KEYS = ("sku", "category", "attribute_set", "not_sku", "not_category", "not_attribute_set")
_MOST_VALUES = 200
_LARGEST_NUMBER = 10**8


def _as_list(value: Any) -> Any:
    if isinstance(value, bool):
        return ["Yes" if value else "No"]
    return value if value is None or isinstance(value, list) else [value]


_Values = Annotated[
    Annotated[list[Text], Field(min_length=1, max_length=_MOST_VALUES)] | None,
    BeforeValidator(_as_list),
    WithJsonSchema(
        {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}, {"type": "null"}]}
    ),
]
Form = Annotated[dict[Text, _Values], Field(max_length=30)]


class Dialect(NamedTuple):
    """How one kind of tree takes the form."""

    real_key: Callable[[StoreReader, str], Awaitable[str]]
    clause: Callable[[StoreReader, str, list[str]], Awaitable[Node]]


async def real_key(store: StoreReader, key: str, *, of_cart: bool) -> str:
    """As the store spells it. An unknown one is refused."""
    own = (*(CART_KEYS if of_cart else ()), *_ITEM_KEYS, OTHER)
    if key in own:
        return key
    if key in CART_KEYS:
        raise ToolError(f"{key} is about the whole cart, so it belongs in `conditions`, not `applies_to`.")
    code = key.removeprefix(NOT)
    try:
        attribute = await names.attribute(store, code)
    except ToolError:
        hint = names.suggest(key, [*own, *store.model.attributes])
        raise ToolError(f"{key!r} is neither a kind of condition nor a product attribute. {hint}") from None
    return key.removesuffix(code) + ("category" if attribute.code == "category_ids" else attribute.code)


async def cart_clause(store: StoreReader, key: str, values: list[str]) -> Node:
    if key in THRESHOLDS:
        return nodes.comparison(*THRESHOLDS[key], _number(key, values))
    if key in CART_KEYS:
        codes = [(await find_country(store, each))["id"] for each in values]
        return _one_of(nodes.CART_TEST, "country_id", codes, negated=key.startswith(NOT))
    wanted = await item_clause(store, key.removeprefix(NOT), values)
    if not key.startswith(NOT):
        return wanted
    # Not Magento's own NOT FOUND, which 2.4.6 reads as "some other item is found".
    return nodes.group(nodes.CART_GROUP, [nodes.group(nodes.ITEM_FOUND, [wanted])], true=False)


async def item_clause(store: StoreReader, key: str, values: list[str]) -> Node:
    code, negated = key.removeprefix(NOT), key.startswith(NOT)
    among = "!()" if negated else "()"
    if code == "sku":
        return await _skus(store, values, negated=negated)
    if code == "category":
        tops = [await names.category(store, each, fresh=True) for each in values]
        # Magento itself looks below a category only if it is an anchor, and only through its index.
        ids = dict.fromkeys(str(each) for top in tops for each in store.model.subtree(top))
        return nodes.comparison(nodes.ITEM_TEST, "category_ids", among, ",".join(ids))
    if code == "attribute_set":
        sets = [str(await names.attribute_set(store, each)) for each in values]
        return _one_of(nodes.ITEM_TEST, "attribute_set_id", sets, negated=negated)
    attribute = await _usable_attribute(store, code)
    if attribute.input != "text":
        values = [each for label in values for each in await names.option_values(store, code, label)]
    if attribute.input == "multiselect":
        return nodes.comparison(nodes.ITEM_TEST, code, among, list(dict.fromkeys(values)))
    return _one_of(nodes.ITEM_TEST, code, values, negated=negated)


OF_CARTS = Dialect(partial(real_key, of_cart=True), cart_clause)
OF_ITEMS = Dialect(partial(real_key, of_cart=False), item_clause)


def _number(key: str, values: list[str]) -> str:
    try:
        number = Decimal(values[0])
        valid = len(values) == 1 and 0 < number < _LARGEST_NUMBER and number == round(number, 4)
    except InvalidOperation:
        valid = False
    if not valid:
        raise ToolError(f"{key} takes one number above 0, such as 50 or 49.99.")
    return f"{number:f}"


def _one_of(kind: str, attribute: str, values: list[str], *, negated: bool) -> Node:
    """One test for each value. The admin panel has no "is one of" for a dropdown, and would spoil it."""
    if spaced := next((each for each in values if ", " in each or " ," in each), None):
        raise ToolError(
            f"Magento removes the spaces around a comma in a condition, so {spaced!r} would never match. "
            "Pick those products by a category instead."
        )
    tests = [
        nodes.comparison(kind, attribute, "!=" if negated else "==", each) for each in dict.fromkeys(values)
    ]
    holder = nodes.CART_GROUP if kind == nodes.CART_TEST else nodes.ITEM_GROUP
    return tests[0] if len(tests) == 1 else nodes.group(holder, tests, any_of=not negated)


async def _skus(store: StoreReader, given: list[str], *, negated: bool) -> Node:
    """Magento tries a test on a cart's line and on its variant, and one pass is enough."""
    products = await named_products(store, given)
    skus = await skus_of(store, products, with_variants=negated)
    if negated and any(each.get("visibility") == VISIBILITIES["not_visible"] for each in products):
        # A variant's parent would pass "is not". Nested, the test looks at the variant alone.
        inner = nodes.group(nodes.ITEM_GROUP, [sku_test(skus, negated=False)])
        return nodes.group(nodes.ITEM_GROUP, [inner], true=False)
    return sku_test(skus, negated=negated)


async def skus_of(store: StoreReader, products: list[Record], *, with_variants: bool) -> list[str]:
    skus = [each["sku"] for each in products]
    for parent in (each for each in products if with_variants and each["type_id"] == "configurable"):
        skus += [each["sku"] for each in await store.get(catalog.VARIANTS(parent["sku"]))]
    return skus


def sku_test(skus: list[str], *, negated: bool) -> Node:
    if any("," in each or ";" in each for each in skus):  # a list is split at both
        return _one_of(nodes.ITEM_TEST, "sku", skus, negated=negated)
    return nodes.comparison(nodes.ITEM_TEST, "sku", "!()" if negated else "()", ",".join(dict.fromkeys(skus)))


async def named_products(store: StoreReader, skus: list[str]) -> list[Record]:
    found = await search_among(
        store, catalog.PRODUCTS, "sku", skus, Criteria(fields="sku,type_id,visibility")
    )
    by_sku = {each["sku"].casefold(): each for each in found}
    for sku in skus:
        if sku.casefold() not in by_sku:
            raise no_such_product(sku)
        if by_sku[sku.casefold()]["type_id"] == "grouped":
            raise ToolError(f"{sku!r} is a grouped product, which is never in a cart itself. Name its parts.")
    return [by_sku[sku.casefold()] for sku in skus]


async def _usable_attribute(store: StoreReader, code: str) -> Attribute:
    attribute = await names.attribute(store, code, fresh=True)
    if attribute.input not in ("select", "multiselect", "boolean", "text"):
        raise ToolError(f"A condition on {code}, a {attribute.input} attribute, needs Magento's admin panel.")
    criteria = Criteria(fields="is_used_for_promo_rules").where("attribute_code", attribute.code)
    found = await store.search(catalog.ATTRIBUTES, criteria, 1)
    if not any(each.get("is_used_for_promo_rules") in ("1", True) for each in found.items):
        raise ToolError(
            f"The attribute {code} is closed to rules. Set its 'Use for Promo Rule Conditions' to Yes."
        )
    return attribute
