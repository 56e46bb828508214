"""What Magento says that a rule covers, in words."""

from decimal import Decimal

from server.magento.errors import NotFound, Refused
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.kit.results import money
from server.tools.promotions import nodes, stacking
from server.tools.promotions.catalog import conditions, records

_ALL = Decimal(100)
_NEARLY_ALL = 0.9
_MOST_NAMED = 5


async def of(store: StoreReader, rule: Record, edits: Record) -> Record:
    """Of the stored rule with these edits, or of a new one."""
    sent = records.sendable(edits) | ({"rule_id": rule["rule_id"]} if "rule_id" in rule else {})
    body = {"rule": sent, "skus": conditions.excluded_skus(rule)}
    return dict(await store.get(catalog_rules.IMPACT(body=body)))


async def if_any(store: StoreReader, rule: Record, edits: Record) -> Record | None:
    """None for a rule that Magento cannot evaluate, which must still be seen, switched off and deleted."""
    try:
        return await of(store, rule, edits)
    except Refused as refusal:
        if type(refusal) not in (Refused, NotFound):
            raise
        return None


def is_store_wide(rule: Record, impact: Record) -> bool:
    """By its conditions, or in fact: the root category restricts nothing either."""
    takes_nearly_all = impact["match_count"] > _NEARLY_ALL * impact["examined_count"]
    return takes_nearly_all or not nodes.restricts(nodes.tree_of(rule, records.TREE))


def largest_cut(rule: Record, impact: Record) -> Decimal:
    """In percent. An amount is set against the cheapest product that matches, a price against the dearest."""
    amount = Decimal(str(rule["discount_amount"]))
    lowest, highest = (Decimal(str(impact.get(f"{end}_price", 0))) for end in ("lowest", "highest"))
    match rule["simple_action"]:
        case "by_percent":
            return amount
        case "to_percent":
            return _ALL - amount
        case "by_fixed" if lowest:
            return round(_ALL * amount / max(lowest, amount), 1)
        case "to_fixed" if highest:
            return round(_ALL * max(highest - amount, Decimal()) / highest, 1)
    return _ALL  # an extension's discount, or nothing matches yet: either may come to anything


def coverage(impact: Record) -> str:
    matched, whole = impact["match_count"], impact["catalog_count"]
    if not matched:
        return "It matches no product now."
    at_least = "at least " if impact["examined_count"] < whole else ""
    return f"It matches {at_least}{matched:,} of {whole:,} products, counting each variant."


def prices(rule: Record, impact: Record, model: StoreModel, *, once_active: bool = False) -> list[str]:
    if not impact["samples"]:
        return []
    website = min(rule["website_ids"])
    group = min(rule["customer_group_ids"])
    currency = model.base_currency(next((each for each in model.views if each.website.id == website), None))
    listed = "; ".join(
        f"{each['sku']} stays at {money(each['after'])}"
        if each["before"] == each["after"]
        else f"{each['sku']} from {money(each['before'])} to {money(each['after'])}"
        for each in impact["samples"]
    )
    whose = f"for {model.customer_groups.get(group, group)} on {model.website_code(website)}"
    return [f"Some prices{' once it is active,' if once_active else ''} {whose}, in {currency}: {listed}."]


def leaks(impact: Record) -> list[str]:
    if not (skus := impact["matching_skus"]):
        return []
    more = f" and {len(skus) - _MOST_NAMED} more" if skus[_MOST_NAMED:] else ""
    return [
        f"Despite `not_sku`, it covers {', '.join(skus[:_MOST_NAMED])}{more}: a variant gets the rule when "
        "its configurable product passes. Exclude that product, or list the wanted variants in `sku`."
    ]


def meetings(rule: Record, impact: Record) -> list[str]:
    """About the rules that share a product, a website, a group and a day with it."""
    return [
        f"On {each['shared_count']:,} of its products, {_meeting(rule, each['rule'])} "
        f"{stacking.named([each['rule']])}."
        for each in impact["overlaps"]
        if stacking.overlap(rule, each["rule"])
    ]


def _meeting(rule: Record, other: Record) -> str:
    """Of two with one priority, Magento applies the older first."""
    first = min(rule, other, key=lambda each: (each["sort_order"], each.get("rule_id", float("inf"))))
    if first["stop_rules_processing"]:
        return "this rule comes first and stops" if first is rule else "this rule is stopped by the earlier"
    return "this discount is followed by that of" if first is rule else "this discount is given on top of"
