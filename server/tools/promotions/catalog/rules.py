"""Reading catalog price rules."""

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.kit.pages import Page
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.promotions import lookup, trees
from server.tools.promotions.catalog import applying, impact, preview, records
from server.tools.promotions.rules import NameSearch

tools = Toolset("promotions")


class CatalogRuleSummary(Result):
    id: int
    name: str
    status: lookup.Status
    first_day: str | None
    last_day: str | None
    discount: str
    conditions: str
    priority: int
    stop_further_rules: bool


class CatalogRule(CatalogRuleSummary):
    description: str | None
    websites: list[str]
    customer_groups: list[str]
    keys: list[str] | None
    """What `conditions` is made of, for update_catalog_price_rule."""
    notes: list[str]


@tools.read("Search catalog price rules", right=records.RIGHT, routes=[catalog_rules.RULES])
async def search_catalog_price_rules(store: StoreReader, args: NameSearch) -> Page[CatalogRuleSummary]:
    """Find the sales and markdowns that lower prices on product pages with no coupon, newest first, with
    their discounts and conditions in words."""
    criteria = lookup.newest_first(args.name, args.status, store.model)
    found = await store.search(catalog_rules.RULES, criteria, args.page_size, args.offset)
    rules = await records.complete(store, *found.items)
    return Page[CatalogRuleSummary].of(
        args, [CatalogRuleSummary(**_shown(each, store.model)) for each in rules], found.total
    )


@tools.read("Get a catalog price rule", right=records.RIGHT, routes=[*records.ROUTES, *preview.ROUTES])
async def get_catalog_price_rule(store: StoreReader, args: lookup.OneRule) -> CatalogRule:
    """Show a catalog price rule in full: its conditions in words, how many products it matches, the rules
    that stack with it or stop it, and whether prices are up to date. Start here when a sale does not show."""
    rule = await records.whole_rule(store, args.rule)
    found, index = await impact.if_any(store, rule, {}), await store.get(catalog_rules.INDEX())
    notes = _about_coverage(rule, found) + [
        f"It has a condition that this store no longer offers, and that Magento may skip: {each}."
        for each in rule.get(records.UNKNOWN, ())
    ]
    if index["status"] != "valid":
        notes += [
            "The rule index is not up to date, so shoppers may see older prices.",
            *applying.obstacles(index),
        ]
    return CatalogRule(
        **_shown(rule, store.model), keys=trees.keys_of(rule, records.TREE) or None, notes=notes
    )


def _about_coverage(rule: Record, found: Record | None) -> list[str]:
    if not rule["website_ids"] or not rule["customer_group_ids"]:
        return ["It lacks a website or a customer group, so no product gets it."]
    if found is None:
        return ["Magento cannot evaluate it. Check it in the admin panel, or switch it off."]
    store_wide = [preview.STORE_WIDE] if impact.is_store_wide(rule, found) else []
    return [*store_wide, impact.coverage(found), *impact.leaks(found), *impact.meetings(rule, found)]


def _shown(rule: Record, model: StoreModel) -> Record:
    return records.values_of(rule, model) | {"id": rule["rule_id"], "status": lookup.status_of(rule, model)}
