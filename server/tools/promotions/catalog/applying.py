"""The index through which rules reach shoppers: when it is rebuilt, and having that done."""

from pydantic import StrictBool

from server.changes.plan import Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.kit.args import Args
from server.tools.kit.tool import Toolset
from server.tools.promotions import lookup, stacking
from server.tools.promotions.catalog.records import KIND, RIGHT

tools = Toolset("promotions")

_CRON_IS_LATE_AFTER = 15 * 60  # it is due every minute


class Application(Args):
    now: StrictBool = False
    """Rebuild the prices in this call, instead of leaving it to Magento's cron. Only for small catalogues."""


def when_shoppers_see_it(index: Record) -> str:
    mode = "Update by Schedule" if index["scheduled"] else "Update on Save"
    return (
        "Shoppers see it when Magento's cron has rebuilt the rule index, usually within minutes. That holds "
        f"in either indexer mode; this store's is {mode}."
    )


def obstacles(index: Record) -> list[str]:
    if index["status"] == "suspended":
        return ["The indexer catalogrule_rule is suspended, and cron leaves a suspended indexer alone."]
    if index.get("seconds_since_cron", _CRON_IS_LATE_AFTER) < _CRON_IS_LATE_AFTER:
        return []
    way_out = " apply_catalog_price_rules with `now: true` does not need it." if _is_small(index) else ""
    return [f"Magento's cron has not run its indexing job lately, and prices wait for that.{way_out}"]


def _is_small(index: Record) -> bool:
    return bool(index["product_count"] <= index["most_products_at_once"])


def _mark(index: Record) -> str:
    return f"{index['status']} {index.get('updated_at')}"


async def _applied(store: StoreReader, sent: Sent) -> Observed:
    """An index that was waiting already shows no trace of being marked again."""
    index = await store.get(catalog_rules.INDEX())
    is_as_asked = index["status"] == ("valid" if sent.facts["now"] else "invalid")
    happened = sent.answers or (is_as_asked and (not sent.facts["now"] or _mark(index) != sent.facts["mark"]))
    return Observed(happened=True if happened else None, result={"rule_index": index["status"]})


@tools.write(
    "Apply catalog price rules",
    right=RIGHT,
    read_back=_applied,
    routes=[KIND.many, catalog_rules.INDEX, catalog_rules.APPLY],
    idempotent=True,
)
async def apply_catalog_price_rules(store: StoreReader, args: Application) -> Plan:
    """Have Magento work out all catalog rules' sale prices again, like the Apply Rules button. Use it when a
    rule's discount is not showing on the storefront, or still shows after the rule has ended."""
    index = await store.get(catalog_rules.INDEX())
    if args.now and not _is_small(index):
        raise ToolError(
            f"The store has {index['product_count']:,} products, and `now` is for up to "
            f"{index['most_products_at_once']:,}. Leave it out, and cron does the work."
        )
    if args.now and index["status"] == "working":
        raise ToolError("Magento is rebuilding the rule index at this moment. Try again when that is over.")
    live = await store.search_all(KIND.many, lookup.newest_first(None, "live", store.model))
    in_force = f"The live rules are {stacking.named(live)}." if live else "No rule is live."
    at_once = "Shoppers see the prices at once. The pages of all products and categories leave the cache."
    return Plan(
        summary="Apply the catalog price rules" + (" now" if args.now else ""),
        entities=["the catalog rule index"],
        effects=[in_force, at_once if args.now else when_shoppers_see_it(index)],
        warnings=[] if args.now else obstacles(index),
        steps=[Step(does="apply the rules", request=catalog_rules.APPLY(body={"now": args.now}))],
        final_because="Prices follow the rules. To change them, change a rule.",
        facts={"now": args.now, "mark": _mark(index)},
    )
