"""What the preview of a new, edited or deleted catalog rule says besides its fields.

What depends on the catalogue goes among the warnings. A change of the effects would void the plan, and a sale
that is approved or scheduled must not be dropped because a product was added meanwhile.
"""

from decimal import Decimal

from server.changes.plan import Plan
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.kit.results import quantity
from server.tools.promotions import lookup, risks
from server.tools.promotions.catalog import applying, conditions, impact, records
from server.tools.promotions.preview import NOTABLE_CUT, TIMING, when

ROUTES = [catalog_rules.IMPACT, catalog_rules.INDEX]
STORE_WIDE = "The rule is store-wide: it covers all or nearly all that it does not exclude."


async def assessed(
    store: StoreReader, plan: Plan, before: Record | None, after: Record, edits: Record
) -> Plan:
    model, changed = store.model, {each.field for each in plan.changes}
    if changed <= {"name", "description"}:
        return plan
    ran, runs = bool(before and lookup.runs(before, model)), lookup.runs(after, model)
    effects = [when(after, model, records.KIND)] if changed & TIMING else []
    plan = plan.model_copy(update={"effects": effects})
    if ran and not runs:
        return await ended(store, plan, after)

    # An inactive rule is tried as it would be once it is switched on.
    found = await (impact.of if runs or not before else impact.if_any)(
        store, after, edits | {"is_active": True}
    )
    if found is None:
        return plan
    more = risks.gives_more(before and _as_giving(before), _as_giving(after), model)
    store_wide = more and impact.is_store_wide(after, found)
    cut = impact.largest_cut(after, found) if more else Decimal()
    warnings = [
        *([STORE_WIDE] if store_wide else []),
        impact.coverage(found),
        *impact.prices(after, found, model, once_active=not after["is_active"]),
        *impact.leaks(found),
        *impact.meetings(after, found),
        *(conditions.warnings(after, model) if "conditions" in changed else []),
    ]
    if cut > NOTABLE_CUT and after["simple_action"] != "by_percent" and found["match_count"]:
        warnings.append(f"On some of its products, that is up to {quantity(cut)}% off.")
    currencies = sorted({view.base_currency for view in lookup.views_of(after, model)})
    if len(currencies) > 1 and after["simple_action"].endswith("fixed"):
        warnings.append(f"The amount counts in each website's base currency: {', '.join(currencies)}.")
    concerns = ["store_wide_discount"] if store_wide else []
    plan = plan.model_copy(update={"warnings": warnings, "concerns": concerns, "price_cut_percent": cut})
    return await _with_timing(store, plan) if runs else plan


async def ended(store: StoreReader, plan: Plan, rule: Record) -> Plan:
    """For a rule that ran until now."""
    if found := await impact.if_any(store, rule, {"is_active": False}):
        said = [impact.coverage(found), *impact.prices(rule, found, store.model)]
        plan = plan.model_copy(update={"warnings": [*plan.warnings, *said]})
    return await _with_timing(store, plan)


async def _with_timing(store: StoreReader, plan: Plan) -> Plan:
    index = await store.get(catalog_rules.INDEX())
    return plan.model_copy(
        update={
            "effects": [*plan.effects, applying.when_shoppers_see_it(index)],
            "warnings": [*plan.warnings, *applying.obstacles(index)],
        }
    )


def _as_giving(rule: Record) -> Record:
    """Where the amount is what remains of the price, a lower one gives more."""
    is_remainder = rule["simple_action"].startswith("to_")
    return rule | {"discount_amount": -rule["discount_amount"]} if is_remainder else rule
