"""Reading cart price rules."""

from typing import Annotated

from pydantic import Field

from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.kit.args import Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.promotions import damage, lookup, risks, stacking, trees
from server.tools.promotions.fields import TREES

tools = Toolset("promotions")


class NameSearch(PageArgs):
    name: Text | None = None
    """A part of it."""
    status: lookup.Status | None = None


class RuleSearch(NameSearch):
    coupon_code: Annotated[Text | None, Field(description="The rule behind this code.")] = None


class RuleSummary(Result):
    id: int
    name: str | None
    status: lookup.Status
    first_day: str | None
    last_day: str | None
    discount: str
    free_shipping: str
    conditions: str
    applies_to: str
    coupon: str
    coupon_code: str | None
    priority: int
    stop_further_rules: bool
    times_used: int


class Rule(RuleSummary):
    description: str | None
    label: str | None
    view_labels: dict[str, str] | None
    max_discounted_quantity: float | None
    discount_shipping: bool
    uses_per_coupon: int | None
    uses_per_customer: int | None
    websites: list[str]
    customer_groups: list[str]
    code_count: int | None
    keys: dict[str, list[str]] | None
    """What `conditions` and `applies_to` are made of, for update_cart_price_rule."""
    notes: list[str] | None


@tools.read(
    "Search cart price rules",
    right=lookup.RIGHT,
    routes=[promotions.RULES, promotions.COUPONS],
)
async def search_cart_price_rules(store: StoreReader, args: RuleSearch) -> Page[RuleSummary]:
    """Find promotions and coupon rules, newest first, with their discounts and conditions in words."""
    criteria = lookup.newest_first(args.name, args.status, store.model)
    if args.coupon_code:
        coupons = await store.search_all(promotions.COUPONS, Criteria().where("code", args.coupon_code))
        if not coupons:
            return Page[RuleSummary].of(args, [], 0)
        criteria = criteria.where("rule_id", coupons[0]["rule_id"])
    found = await store.search(promotions.RULES, criteria, args.page_size, args.offset)
    rules = await lookup.complete(store, *found.items)
    return Page[RuleSummary].of(
        args, [RuleSummary(**_shown(each, store.model)) for each in rules], found.total
    )


@tools.read("Get a cart price rule", right=lookup.RIGHT, routes=lookup.ROUTES)
async def get_cart_price_rule(store: StoreReader, args: lookup.OneRule) -> Rule:
    """Show a cart price rule in full: its conditions in words, its limits, and the other rules that stack
    with it or stop it. Start here when a discount does not apply."""
    rule = await lookup.whole_rule(store, args.rule)
    model, needs_code = store.model, rule["coupon_type"] != lookup.NO_COUPON
    codes = await lookup.count_codes(store, rule) if needs_code else None
    notes = ["It needs a code and has none, so no cart gets it."] if codes == 0 else []
    if not rule["website_ids"] or not rule["customer_group_ids"]:
        notes.append("It lacks a website or a customer group, so no cart gets it.")
    if risks.is_store_wide(rule):
        notes.append("It is store-wide: every item and cart qualifies unless it is excluded.")
    for name, field in TREES.items():
        if why := await damage.why_locked(store, rule, field):
            notes.append(f"Its `{name}` include {why}. Only the admin panel can change them.")
    if lookup.runs(rule, model):
        notes += await stacking.meetings(store, rule)
    labels = (each for each in rule.get("store_labels") or () if each["store_id"])
    keys = {name: listed for name, field in TREES.items() if (listed := trees.keys_of(rule, field))}
    return Rule(
        **_shown(rule, model),
        view_labels={model.view_code(each["store_id"]): each["store_label"] for each in labels} or None,
        code_count=codes,
        keys=keys or None,
        notes=notes or None,
    )


def _shown(rule: Record, model: StoreModel) -> Record:
    # A queue updates the rule's own count, so its code's may be ahead.
    used = max(rule["times_used"], rule["coupon"].get("times_used") or 0)
    return lookup.values_of(rule, model) | {
        "id": rule["rule_id"],
        "status": lookup.status_of(rule, model),
        "times_used": used,
    }
