"""Finding a rule and its codes, and a rule's values as a merchant reads them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria, Filter, containing
from server.magento.model import StoreModel, View
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import promotions
from server.tools.kit.args import Args, Text
from server.tools.kit.results import quantity
from server.tools.promotions import nodes
from server.tools.promotions.wording import Wording, learn_names

RIGHT = "Magento_SalesRule::quote"
ROUTES = [promotions.RULES, promotions.RULE, promotions.COUPONS]
NO_COUPON, WITH_COUPON = "NO_COUPON", "SPECIFIC_COUPON"
TYPED, GENERATED = 0, 1  # a coupon's `type`
FREE_SHIPPING = {"0": "no", "1": "matching_items", "2": "whole_shipment"}
_MOST_SUGGESTED = 50

Status = Literal["live", "scheduled", "ended", "inactive"]


class OneRule(Args):
    rule: Text
    """Its id or name."""


@dataclass(frozen=True)
class Kind:
    """Cart rules or catalog rules. Magento gives both the same fields for when, where and for whom."""

    noun: str
    many: Route
    one: Route

    @property
    def in_tool_names(self) -> str:
        return self.noun.replace(" ", "_")


CART = Kind("cart price rule", promotions.RULES, promotions.RULE)


async def find_rule(store: StoreReader, name: str, kind: Kind = CART) -> Record:
    if name.isdecimal() and (rule := await store.find(kind.one(name))):
        return dict(rule)
    named = await rules_named(store, name, kind)
    if len(named) > 1:
        ids = ", ".join(str(each["rule_id"]) for each in named)
        raise ToolError(f"Several {kind.noun}s are called {name!r}. Give the id of one: {ids}.")
    if not named:
        criteria = Criteria(fields="name").sorted_by("rule_id", descending=True)
        newest = await store.search(kind.many, criteria, _MOST_SUGGESTED)
        hint = suggest(name, (each["name"] for each in newest.items if each))
        raise ToolError(f"No {kind.noun} {name!r}. {hint} search_{kind.in_tool_names}s lists them.")
    return named[0]


async def rules_named(store: StoreReader, name: str, kind: Kind = CART) -> list[Record]:
    return await store.search_all(kind.many, Criteria().where("name", name).sorted_by("rule_id"))


async def complete(store: StoreReader, *rules: Record) -> list[Record]:
    """Each with its own code as `coupon` and `coupon_code`, which REST keeps apart. Names are learnt too."""
    await learn_names(store, list(rules))
    coded = [each["rule_id"] for each in rules if coupon_kind(each) == "one code"]
    found = await search_among(store, promotions.COUPONS, "rule_id", coded, Criteria().where("is_primary", 1))
    own = {each["rule_id"]: each for each in found}
    coupons = (own.get(rule["rule_id"], {}) for rule in rules)
    return [
        rule | {"coupon": coupon, "coupon_code": coupon.get("code")}
        for rule, coupon in zip(rules, coupons, strict=True)
    ]


async def whole_rule(store: StoreReader, name: str) -> Record:
    return (await complete(store, await find_rule(store, name)))[0]


async def count_codes(store: StoreReader, rule: Record, *, used: bool = False) -> int:
    of_rule = Criteria(fields="coupon_id").where("rule_id", rule["rule_id"])
    criteria = of_rule.where("times_used", 0, "gt") if used else of_rule
    return (await store.search(promotions.COUPONS, criteria, 1)).total


def rule_entity(rule_id: int, kind: Kind = CART) -> str:
    return f"{kind.noun} {rule_id}"


def title(rule: Record) -> str:
    return f"{rule.get('name') or ''!r} (id {rule['rule_id']})"


def coupon_kind(rule: Record) -> str:
    if rule["coupon_type"] == NO_COUPON:
        return "not needed"
    return "generated codes" if rule["use_auto_generation"] or rule["coupon_type"] == "AUTO" else "one code"


def today(model: StoreModel) -> str:
    """Where the store's views lie in several time zones, a day lasts until it has ended in all of them."""
    now = datetime.now(UTC)
    return str(min((now.astimezone(model.zone(view)).date() for view in model.views), default=now.date()))


def status_of(rule: Record, model: StoreModel) -> Status:
    if not rule["is_active"]:
        return "inactive"
    day = today(model)
    if (rule.get("to_date") or day) < day:
        return "ended"
    return "scheduled" if (rule.get("from_date") or day) > day else "live"


def runs(rule: Record, model: StoreModel) -> bool:
    """Now or later, without anyone touching it again."""
    return status_of(rule, model) in ("live", "scheduled")


def unexpired(criteria: Criteria, model: StoreModel) -> Criteria:
    return criteria.where_any([Filter("to_date", "", "null"), Filter("to_date", today(model), "gteq")])


def newest_first(name: str | None, status: Status | None, model: StoreModel) -> Criteria:
    criteria = Criteria().sorted_by("rule_id", descending=True)
    if name:
        criteria = criteria.where_any([containing("name", name)])
    if status in (None, "inactive"):
        return criteria.where("is_active", status and 0)
    criteria, day = criteria.where("is_active", 1), today(model)
    if status == "ended":
        return criteria.where("to_date", day, "lt")
    if status == "scheduled":
        return criteria.where("from_date", day, "gt")
    begun = [Filter("from_date", "", "null"), Filter("from_date", day, "lteq")]
    return unexpired(criteria, model).where_any(begun)


def views_of(rule: Record, model: StoreModel) -> list[View]:
    return [view for view in model.views if view.website.id in rule["website_ids"]]


def wording_for(rule: Record, model: StoreModel) -> Wording:
    currencies = {view.base_currency for view in views_of(rule, model)}
    return Wording(model, currencies.pop() if len(currencies) == 1 else None)


def label_of(rule: Record) -> str:
    return next((each["store_label"] for each in rule.get("store_labels") or () if not each["store_id"]), "")


def common_values(rule: Record, model: StoreModel) -> dict[str, Any]:
    """Those that both kinds of rule have."""
    return {
        "name": rule.get("name"),
        "description": rule.get("description") or None,
        "active": rule["is_active"],
        "first_day": rule.get("from_date") or None,
        "last_day": rule.get("to_date") or None,
        "websites": [model.website_code(each) for each in sorted(rule["website_ids"])],
        "customer_groups": [model.customer_groups.get(g, str(g)) for g in sorted(rule["customer_group_ids"])],
        "priority": rule["sort_order"],
        "stop_further_rules": rule["stop_rules_processing"],
    }


def values_of(rule: Record, model: StoreModel) -> dict[str, Any]:
    words = wording_for(rule, model)
    return common_values(rule, model) | {
        "label": label_of(rule) or None,
        "discount": _discount(rule, words),
        "max_discounted_quantity": quantity(rule.get("discount_qty") or 0) or None,
        "discount_shipping": rule["apply_to_shipping"],
        "free_shipping": FREE_SHIPPING.get(str(rule.get("simple_free_shipping")), "no"),
        "conditions": words.carts(nodes.tree_of(rule, nodes.CART_TREE)),
        "applies_to": words.items(nodes.tree_of(rule, nodes.ITEM_TREE)),
        "coupon": coupon_kind(rule),
        "coupon_code": rule.get("coupon_code"),
        "uses_per_coupon": rule["uses_per_coupon"] or None,
        "uses_per_customer": rule["uses_per_customer"] or None,
    }


def _discount(rule: Record, words: Wording) -> str:
    amount, step = rule["discount_amount"], rule["discount_step"]
    steps = f", counted in sets of {step}" if step > 1 else ""
    match rule.get("simple_action"):
        case "by_percent" | "by_fixed" | "cart_fixed" | None if not amount:
            return "none"
        case "by_percent":
            return f"{quantity(amount)}% off{steps}"
        case "by_fixed":
            return f"{words.amount(amount)} off each item{steps}"
        case "cart_fixed":
            return f"{words.amount(amount)} off the cart"
        case "buy_x_get_y":
            return f"buy {step} of an item, get {quantity(amount)} more of it free"
        case other:
            return f"an extension's discount: {other}, amount {quantity(amount)}, step {step}"
