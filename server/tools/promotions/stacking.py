"""How a rule meets the other running rules in one cart."""

from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.promotions import lookup

_MOST_COMPARED = 100
_MOST_NAMED = 5
_NO_COUPON = 1  # as the column holds it
_FIELDS = (
    "rule_id,name,from_date,to_date,website_ids,customer_group_ids,"
    "sort_order,stop_rules_processing,coupon_type"
)


async def meetings(store: StoreReader, rule: Record) -> list[str]:
    """Sentences about the rules that share a website, a group and a day with it."""
    criteria = lookup.unexpired(Criteria(fields=_FIELDS).where("is_active", 1), store.model)
    if rule["coupon_type"] != lookup.NO_COUPON:  # a cart takes one code
        criteria = criteria.where("coupon_type", _NO_COUPON)
    found = await store.search(
        promotions.RULES, criteria.sorted_by("sort_order").sorted_by("rule_id"), _MOST_COMPARED
    )
    by_sentence: dict[str, list[Record]] = {}
    for other in found.items:
        if other["rule_id"] != rule.get("rule_id") and overlap(rule, other):
            by_sentence.setdefault(_meeting(rule, other), []).append(other)
    sentences = [
        f"In a cart that qualifies for both, {sentence}: {named(others)}."
        for sentence, others in by_sentence.items()
    ]
    if found.total > len(found.items):
        sentences.append(f"It was compared with the first {len(found.items)} of {found.total} running rules.")
    return sentences


def overlap(rule: Record, other: Record) -> bool:
    pair = (rule, other)
    begins = max(each.get("from_date") or "" for each in pair)
    return all(begins <= (each.get("to_date") or begins) for each in pair) and all(
        set(rule[ids]) & set(other.get(ids) or ()) for ids in ("website_ids", "customer_group_ids")
    )


def _meeting(rule: Record, other: Record) -> str:
    first, second = sorted((rule, other), key=lambda each: each["sort_order"])
    if first["sort_order"] == second["sort_order"]:
        if first["stop_rules_processing"] or second["stop_rules_processing"]:
            return "Magento's order decides whether one stops the other, as it has the same priority as"
    elif first["stop_rules_processing"]:
        return "this rule comes first and stops" if first is rule else "this rule is stopped by the earlier"
    return "this discount is given on top of"


def named(rules: list[Record]) -> str:
    titles = [
        f"{lookup.title(each)} at priority {each['sort_order']}"
        + ("" if each.get("coupon_type", lookup.NO_COUPON) == lookup.NO_COUPON else " with its coupon")
        for each in rules[:_MOST_NAMED]
    ]
    return ", ".join(titles) + (f" and {len(rules) - _MOST_NAMED} more" if rules[_MOST_NAMED:] else "")
