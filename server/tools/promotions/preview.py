"""What the preview of a new or edited rule says besides its fields."""

from decimal import Decimal

from server.changes.plan import Plan
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.results import quantity
from server.tools.promotions import lookup, nodes, risks, stacking, trees
from server.tools.promotions.clauses import NOT
from server.tools.promotions.fields import TREES
from server.tools.promotions.wording import Wording

TIMING = {"active", "first_day", "last_day"}
_MEETING = {"priority", "stop_further_rules", "coupon", "websites", "customer_groups", *TREES, *TIMING}
NOTABLE_CUT = 50


async def assessed(store: StoreReader, plan: Plan, before: Record | None, after: Record) -> Plan:
    model, changed = store.model, {each.field for each in plan.changes}
    more = risks.gives_more(before, after, model)
    store_wide = more and risks.is_store_wide(after)
    cut = await risks.largest_cut(store, after) if more else Decimal()
    warnings = [*([_store_wide(after)] if store_wide else []), *plan.warnings]
    if cut > NOTABLE_CUT and after.get("simple_action") != "by_percent":
        warnings.append(f"On the cheapest purchase that may qualify, that is up to {quantity(cut)}% off.")
    if changed & TREES.keys():
        warnings += _about_conditions(after, changed, model)
    if "uses_per_customer" in changed and after["uses_per_customer"] and 0 in after["customer_group_ids"]:
        warnings.append("`uses_per_customer` does not limit guests.")
    if "free_shipping" in changed and after["simple_free_shipping"] == "2":
        warnings.append("Magento's Flat Rate method ignores `whole_shipment`. It follows `matching_items`.")
    currencies = sorted({view.base_currency for view in lookup.views_of(after, model)})
    if len(currencies) > 1 and changed & {"websites", "discount", "conditions"}:
        warnings.append(f"Any amount counts in each website's base currency: {', '.join(currencies)}.")
    if changed & _MEETING and (before is None or lookup.runs(after, model)):
        warnings += await stacking.meetings(store, after)
    return plan.model_copy(
        update={
            "effects": [*([when(after, model)] if changed & TIMING else []), *plan.effects],
            "warnings": warnings,
            "concerns": ["store_wide_discount"] if store_wide else [],
            "price_cut_percent": cut,
        }
    )


def _store_wide(rule: Record) -> str:
    who = "everyone" if rule["coupon_type"] == lookup.NO_COUPON else "anyone who has a code"
    return f"The rule is store-wide: it covers all that it does not exclude, for {who} in its groups."


def when(rule: Record, model: StoreModel, kind: lookup.Kind = lookup.CART) -> str:
    status, taker = lookup.status_of(rule, model), "cart" if kind is lookup.CART else "product"
    if status == "inactive":
        return f"It is inactive, so no {taker} gets it until update_{kind.in_tool_names} sets `active`."
    if status == "ended":
        return f"Its last day, {rule['to_date']}, is over, so no {taker} gets it."
    zones = ", ".join(sorted({view.timezone for view in lookup.views_of(rule, model)}))
    soonest = "at once" if kind is lookup.CART else "from today"
    begins = f"from the start of {rule['from_date']}" if status == "scheduled" else soonest
    ends = f"to the end of {rule['to_date']}" if rule.get("to_date") else "with no end"
    names_a_day = status == "scheduled" or rule.get("to_date")
    return f"It applies {begins}, {ends}{f' ({zones})' if names_a_day else ''}."


def about_others(argument: str, parts: trees.Parts, words: Wording) -> list[str]:
    return [
        f"In `{argument}`, this stays and must hold too: {words.of(part)}. `other: null` removes it."
        for key, part in parts.items()
        if trees.is_other(key)
    ]


def _about_conditions(rule: Record, changed: set[str], model: StoreModel) -> list[str]:
    parts = {name: trees.parts_of(rule, field) for name, field in TREES.items()}
    cart, items, words = parts["conditions"], parts["applies_to"], lookup.wording_for(rule, model)
    warnings = [each for name in TREES if name in changed for each in about_others(name, parts[name], words)]
    if any(map(trees.is_wanted_item, cart)) and not items and rule["discount_amount"]:
        warnings.append("One matching item earns the discount on all items. `applies_to` would limit that.")
    if "not_country" in cart:
        warnings.append("A cart with no address yet meets `not_country`, so it may lose the discount later.")
    if any(key.startswith(NOT) for key in items):
        warnings.append(
            "Magento discounts an item if either it or one of its parts passes. So an excluded category or "
            "attribute must be on a configurable product and on its variants, and a bundle is excluded only "
            "together with all of its parts."
        )
    warnings += [
        f"{key}: No misses the products that have no value. `not_{key}: Yes` covers those too."
        for key, part in (cart | items).items()
        if key in model.attributes
        and model.attributes[key].input == "boolean"
        and nodes.values_of(part) == ["0"]
    ]
    return warnings
