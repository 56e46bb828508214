"""What a rule is given, checked and turned into Magento's fields. Magento itself checks almost nothing."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, WithJsonSchema, model_validator

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.addresses import Line
from server.tools.kit.args import PLAIN, Args, Text
from server.tools.promotions import clauses, lookup, nodes, trees
from server.tools.promotions.clauses import Form


def _day(text: str) -> str:
    try:
        valid = re.fullmatch(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text).year >= 1970
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("a rule goes by whole days, so give a date such as 2026-03-31")
    return text


def typeable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("a code must be one line that a shopper can type")
    return text


Day = Annotated[str, AfterValidator(_day)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Size = Annotated[Decimal, Field(ge=0, lt=10**8, decimal_places=4), PLAIN, WithJsonSchema({"type": "string"})]
_Few = Annotated[int, Field(ge=1, le=10_000)]
_Names = Annotated[list[Text], Field(min_length=1, max_length=300)]

_ACTIONS = {
    "percent_off": "by_percent",
    "amount_off_each": "by_fixed",
    "amount_off_cart": "cart_fixed",
    "get_free": "buy_x_get_y",
}
# Magento's field, and what clears it: a null leaves a field as it is.
CLEARABLE: dict[str, tuple[str, Any]] = {
    "description": ("description", ""),
    "first_day": ("from_date", ""),
    "last_day": ("to_date", ""),
    "max_discounted_quantity": ("discount_qty", 0),
    "uses_per_coupon": ("uses_per_coupon", 0),
    "uses_per_customer": ("uses_per_customer", 0),
}
_PLAIN = {
    "name": "name",
    "active": "is_active",
    "discount_shipping": "apply_to_shipping",
    "priority": "sort_order",
    "stop_further_rules": "stop_rules_processing",
}
TREES = {"conditions": nodes.CART_TREE, "applies_to": nodes.ITEM_TREE}


class CommonFields(Args):
    name: Annotated[Line, Field(min_length=1)] | None = None
    description: Annotated[str, Field(max_length=5000)] | None = None
    active: StrictBool | None = None
    first_day: Day | None = None
    last_day: Day | None = None
    """Both days count, in the store's time zone."""
    websites: _Names | None = None
    customer_groups: _Names | None = None
    """Guests are `NOT LOGGED IN`."""
    priority: Count | None = None
    """The lowest number is applied first."""
    stop_further_rules: StrictBool | None = None

    def refuse_several(self, discounts: Iterable[str]) -> None:
        if len(given := [name for name in discounts if getattr(self, name) is not None]) > 1:
            raise ValueError(f"A rule has one discount, so give only one of {' and '.join(given)}")


class RuleFields(CommonFields):
    label: Line | None = None
    """What shoppers see beside the discount."""
    percent_off: Annotated[Size, Field(le=100)] | None = None
    amount_off_each: Size | None = None
    amount_off_cart: Size | None = None
    buy: _Few | None = None
    get_free: _Few | None = None
    """With `buy`: so many more of the same item are free."""
    max_discounted_quantity: _Few | None = None
    """On each line of the cart."""
    discount_shipping: StrictBool | None = None
    free_shipping: Literal["no", "matching_items", "whole_shipment"] | None = None
    conditions: Form | None = None
    """Which carts qualify: {"min_subtotal": "50", "country": ["US", "CA"], "category": "Bags"}. All keys must
    hold; a list means any of. Keys: min_subtotal, max_subtotal, min_quantity, max_quantity, country; sku,
    category, attribute_set or an attribute's code (the cart has such an item); min_matching_quantity or
    min_matching_subtotal (of those items). `not_` before country or an item's key forbids it."""
    applies_to: Form | None = None
    """Which items get the discount, by sku, category or attribute: {"color": "Red", "not_sku": "A1"}."""
    coupon_code: Annotated[Text, AfterValidator(typeable)] | None = None
    """The one code that shoppers must enter."""
    generated_coupons: StrictBool | None = None
    """Instead, they must enter a code from generate_coupons."""
    uses_per_coupon: Count | None = None
    uses_per_customer: Count | None = None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        self.refuse_several(_ACTIONS)
        if (self.buy is None) != (self.get_free is None):
            raise ValueError("Give `buy` and `get_free` together")
        if (self.get_free or 0) > (self.buy or 0):
            raise ValueError("Magento gives no discount when `get_free` is more than `buy`")
        if self.coupon_code and self.generated_coupons:
            raise ValueError("A rule takes `coupon_code` or `generated_coupons`, not both")
        return self


async def plain_fields(store: StoreReader, args: CommonFields) -> Record:
    """Magento's fields for those of the given arguments that do not depend on the rest of the rule."""
    given = {name: getattr(args, name) for name in args.model_fields_set}
    edits = {field: given[name] for name, field in _PLAIN.items() if given.get(name) is not None}
    edits |= {field: given[name] or empty for name, (field, empty) in CLEARABLE.items() if name in given}
    if args.websites:
        edits["website_ids"] = sorted({await website_id(store, each) for each in args.websites})
    if args.customer_groups:
        edits["customer_group_ids"] = sorted(
            {await names.customer_group(store, g) for g in args.customer_groups}
        )
    return edits


async def as_stored(store: StoreReader, args: RuleFields, rule: Record) -> Record:
    """Magento's fields for the arguments that were given, and `coupon_code`."""
    edits = await plain_fields(store, args) | _discount(args, rule) | _coupon(args, rule)
    if "label" in args.model_fields_set:
        edits["store_labels"] = labelled(args.label or "")
    if args.free_shipping:
        stored = {word: number for number, word in lookup.FREE_SHIPPING.items()}
        edits["simple_free_shipping"] = stored[args.free_shipping]
    for name, field in TREES.items():
        if name in args.model_fields_set:
            dialect = clauses.OF_CARTS if field == nodes.CART_TREE else clauses.OF_ITEMS
            edits[field] = await trees.edited(store, rule, field, getattr(args, name), dialect)
    return edits


async def for_everyone(store: StoreReader, args: CommonFields) -> Record:
    """What a new rule starts from."""
    if args.last_day and args.last_day < (today := lookup.today(store.model)):
        raise ToolError(f"The rule would have ended already: in the store it is {today}.")
    if not args.customer_groups:
        await store.refresh("customer_groups")
    return {
        "website_ids": sorted({view.website.id for view in store.model.views}),
        "customer_group_ids": sorted(store.model.customer_groups),
    }


def labelled(text: str) -> list[Record]:
    """The label for all views. Those of single views are left out, and so stay."""
    return [{"store_id": 0, "store_label": text}]


async def website_id(store: StoreReader, code: str) -> int:
    def known() -> dict[str, int]:
        return {view.website.code.casefold(): view.website.id for view in store.model.views}

    if code.casefold() not in known():
        await store.refresh("views")
    if code.casefold() not in known():
        raise ToolError(f"No website {code!r}. {names.suggest(code, known())}")
    return known()[code.casefold()]


def check_reach(rule: Record) -> None:
    first, last = rule.get("from_date"), rule.get("to_date")
    if first and last and first > last:
        raise ToolError(f"The rule would end ({last}) before it begins ({first}).")
    if not rule["website_ids"] or not rule["customer_group_ids"]:
        raise ToolError(
            "Magento saves no rule without `websites` and `customer_groups`, so give what it lacks. Until "
            "then it applies to nobody."
        )


async def check_name_is_free(store: StoreReader, rule: Record, kind: lookup.Kind) -> None:
    for other in await lookup.rules_named(store, rule["name"], kind):
        if other["rule_id"] != rule.get("rule_id"):
            raise ToolError(f"The {kind.noun} {lookup.title(other)} exists. Choose another name.")


async def check(store: StoreReader, rule: Record, changed: set[str], *, undoing: bool = False) -> None:
    """Only what has changed is held against a rule, so that a faulty one can still be switched off."""
    check_reach(rule)
    if "coupon_code" in changed and rule["coupon_code"]:
        await _check_code_is_free(store, rule)
    if undoing:
        return
    if "name" in changed:
        await check_name_is_free(store, rule, lookup.CART)
    if "uses_per_coupon" in changed and rule["uses_per_coupon"] and rule["coupon_type"] == lookup.NO_COUPON:
        raise ToolError("`uses_per_coupon` limits nothing without `coupon_code` or `generated_coupons`.")


async def _check_code_is_free(store: StoreReader, rule: Record) -> None:
    for taken in await store.search_all(promotions.COUPONS, Criteria().where("code", rule["coupon_code"])):
        if taken["coupon_id"] != rule["coupon"].get("coupon_id"):
            raise ToolError(f"Rule {taken['rule_id']} has the code {taken['code']!r}. Choose another.")


def _discount(args: RuleFields, rule: Record) -> Record:
    for name, action in _ACTIONS.items():
        if (amount := getattr(args, name)) is not None:
            # Under other discounts the same field holds the size of a set, which stays.
            step = args.buy or (0 if rule.get("simple_action") == "buy_x_get_y" else rule["discount_step"])
            return {"simple_action": action, "discount_amount": float(amount), "discount_step": step}
    return {}


def _coupon(args: RuleFields, rule: Record) -> Record:
    kind = lookup.coupon_kind(rule)
    if args.coupon_code or (args.generated_coupons and kind != "generated codes"):
        coupon_type = lookup.WITH_COUPON
    elif (kind == "one code" and "coupon_code" in args.model_fields_set) or (
        kind == "generated codes" and args.generated_coupons is False
    ):
        coupon_type = lookup.NO_COUPON
    else:
        return {}
    generated = bool(args.generated_coupons)
    return {"coupon_type": coupon_type, "use_auto_generation": generated, "coupon_code": args.coupon_code}
