"""The arguments that choose products, for a search and for a change of many."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among, containing
from server.magento.model import Attribute
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.magento.routes.companion.products import SEARCH
from server.tools.kit.args import Amount, Args, Sku, Text
from server.tools.products import lean, levels
from server.tools.products.values import PARENT_TYPES, STATUSES, VISIBILITIES, Status, Visibility

ROUTES = (catalog.PRODUCTS,)
MAY_USE = (*levels.ROUTES, SEARCH)

_MOST_WORDS = 6
_MOST_ALTERNATIVES = 20
_DATE = len("2026-03-31")
_FLAGS = {"true": "1", "1": "1", "false": "0", "0": "0"}
_CHOSEN = ("select", "multiselect", "boolean")
# Magento lists these as attributes but keeps their values elsewhere, so a filter fails or matches wrongly.
_NOT_FILTERED = {
    "category_ids": "Use `category`.",
    "quantity_and_stock_status": "Use `in_stock`, `min_quantity` or `max_quantity`.",
    **dict.fromkeys(("tier_price", "media_gallery", "gallery"), "get_product shows it."),
}


class Bounds(Args):
    min: Text | None = None
    max: Text | None = None
    contains: Text | None = None


def _in_one_sentence(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Rather than a complaint for each form that the value could have had."""
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(
            f"give a label, a list of up to {_MOST_ALTERNATIVES}, null, or an object with `min`, `max` or "
            "`contains`"
        ) from None


_Alternatives = Annotated[list[Text], Field(min_length=1, max_length=_MOST_ALTERNATIVES)]
Wanted = Annotated[Text | bool | _Alternatives | Bounds | None, WrapValidator(_in_one_sentence)]


class ProductFilter(Args):
    query: Text | None = None
    """Words that must all be in the name or the SKU."""
    skus: Annotated[list[Sku], Field(min_length=1, max_length=100)] | None = None
    type: Literal["simple", "virtual", "downloadable", "configurable", "bundle", "grouped"] | None = None
    status: Status | None = None
    visibility: Visibility | None = None
    category: Text | None = None
    """An id, name or path (`Women/Tops`). Its subcategories count."""
    min_price: Amount | None = None
    max_price: Amount | None = None
    in_stock: bool | None = None
    min_quantity: levels.Count | None = None
    max_quantity: levels.Count | None = None
    attributes: (
        Annotated[dict[Text, Wanted], Field(max_length=8), WithJsonSchema({"type": "object"})] | None
    ) = None
    """By code: a label (`{"color": "Blue"}`), a list of alternatives, null for empty, or an object with
    `min`, `max` or `contains`."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for name in ("price", "quantity"):
            least, most = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if least is not None and most is not None and least > most:
                raise ValueError(f"min_{name} ({least}) is above max_{name} ({most})")
        return self

    @property
    def by_price(self) -> bool:
        return (self.min_price, self.max_price) != (None, None)

    @property
    def by_stock(self) -> bool:
        """`criteria_for` does not cover this, as stock REST cannot; `matching` and `lean_search` do."""
        return (self.in_stock, self.min_quantity, self.max_quantity) != (None, None, None)

    def admits(self, level: levels.Level) -> bool:
        return (
            self.in_stock in (None, level.in_stock)
            and (self.min_quantity is None or level.quantity >= self.min_quantity)
            and (self.max_quantity is None or level.quantity <= self.max_quantity)
        )


def lean_search(
    store: StoreReader, wanted: ProductFilter, codes: Sequence[str] = (), parts: Sequence[lean.Part] = ()
) -> lean.Search | None:
    """None without the companion. Give its `page` the criteria from `criteria_for`."""
    if not store.model.offers(SEARCH):
        return None
    return lean.Search(store, codes, parts, wanted.in_stock, wanted.min_quantity, wanted.max_quantity)


async def matching(
    store: StoreReader, wanted: ProductFilter, criteria: Criteria, scope: str, *, most: int
) -> list[Record]:
    """Every product that the filter admits. `criteria` is from `criteria_for`, with any fields and order.

    Its fields must include `id`, `sku` and `type_id`. It refuses to go through more than `most` products.
    """
    criteria = criteria.sorted_by("entity_id")
    total = (await store.search(catalog.PRODUCTS, replace(criteria, fields="id"), 1, 0, scope)).total
    if total > most:
        why = " before stock is looked at, which Magento cannot filter on" if wanted.by_stock else ""
        raise ToolError(f"{total:,} products match{why}, and the limit is {most:,}. Narrow the filter.")
    products = await store.search_all(catalog.PRODUCTS, criteria, scope) if total else []
    if not wanted.by_stock:
        return products
    found = await levels.levels_of(store, products)
    return [each for each in products if wanted.admits(found[each["id"]])]


async def criteria_for(store: StoreReader, wanted: ProductFilter, fields: str | None = None) -> Criteria:
    criteria = (
        Criteria(fields=fields)
        .where("type_id", wanted.type)
        .where("status", wanted.status and STATUSES[wanted.status])
        .where("visibility", wanted.visibility and VISIBILITIES[wanted.visibility])
        .where("price", wanted.min_price, "gteq")
        .where("price", wanted.max_price, "lteq")
    )
    # What is left of a long query is matched as one phrase.
    for word in (wanted.query or "").split(maxsplit=_MOST_WORDS - 1):
        criteria = criteria.where_any([containing("name", word), containing("sku", word)])
    if wanted.skus:
        criteria = criteria.where_any(among("sku", wanted.skus))
    if wanted.category:
        top = await names.category(store, wanted.category)
        # Magento's filter finds direct members only.
        criteria = criteria.where_any(among("category_id", store.model.subtree(top)))
    for code, value in (wanted.attributes or {}).items():
        for alternatives in await _having(store, code, value):
            criteria = criteria.where_any(alternatives)
    if wanted.by_stock:
        criteria = criteria.where("type_id", ",".join(PARENT_TYPES), "nin")
    return with_own_price(criteria) if wanted.by_price else criteria


def with_own_price(criteria: Criteria) -> Criteria:
    """A parent would come first as the cheapest, or match by a stored price that Magento never charges."""
    return criteria.where("price", 0, "gteq").where("type_id", "configurable,grouped", "nin")


async def _having(store: StoreReader, code: str, value: Wanted) -> list[list[Filter]]:
    attribute = await names.attribute(store, code)
    if instead := _NOT_FILTERED.get(attribute.code):
        raise ToolError(f"Magento cannot search by {attribute.code}. {instead}")
    if value is None:
        return [[Filter(attribute.code, 1, "null")]]
    if isinstance(value, Bounds):
        return [[each] for each in _within(attribute, value)]
    choices = value if isinstance(value, list) else [value]
    return [[each for choice in choices for each in await _equal_to(store, attribute, choice)]]


def _within(attribute: Attribute, bounds: Bounds) -> list[Filter]:
    code = attribute.code
    if attribute.input in _CHOSEN:
        raise ToolError(f"{code} is chosen from options, so give a label or a list of labels.")
    for end in filter(None, (bounds.min, bounds.max)):
        _check_form(attribute, end)
    # A bare date is its midnight, which would leave the last day out.
    last = f"{bounds.max} 23:59:59" if _is_dated(attribute) and len(bounds.max or "") == _DATE else bounds.max
    filters = [Filter(code, bounds.min, "gteq"), Filter(code, last, "lteq")]
    filters += [containing(code, bounds.contains)] if bounds.contains else []
    if given := [each for each in filters if each.value is not None]:
        return given
    raise ToolError(f"Give `min`, `max` or `contains` for {code}.")


def _is_dated(attribute: Attribute) -> bool:
    return attribute.input in ("date", "datetime")


def _check_form(attribute: Attribute, text: str) -> None:
    """The database would take any other text for zero, and match by that."""
    if attribute.input in ("price", "weight") and not re.fullmatch(r"-?\d+(\.\d+)?", text):
        raise ToolError(f"{attribute.code} holds numbers, and {text!r} is not one. Write it as 1234.5.")
    if _is_dated(attribute) and not re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?", text):
        raise ToolError(f"{attribute.code} holds dates, and {text!r} is not one. Write it as 2026-03-31.")


async def _equal_to(store: StoreReader, attribute: Attribute, value: str | bool) -> list[Filter]:
    code = attribute.code
    if attribute.input == "boolean":
        word = str(value).casefold()
        yes = _FLAGS.get(word) or (await names.option_values(store, code, word))[0]
        # A product that was never given a value reads as No.
        return [Filter(code, yes)] + ([Filter(code, 1, "null")] if yes == "0" else [])
    if attribute.input in _CHOSEN:
        condition: Literal["eq", "finset"] = "eq" if attribute.input == "select" else "finset"
        return [
            Filter(code, option, condition) for option in await names.option_values(store, code, str(value))
        ]
    _check_form(attribute, str(value))
    return [Filter(code, value)]
