"""Whether shoppers have ended up with the new prices."""

from collections.abc import Sequence
from decimal import Decimal

from server.changes.batches.kind import BatchRow
from server.magento.model import View
from server.magento.reader import StoreReader
from server.tools.products import storefront

_REINDEX = "run `bin/magento indexer:reindex catalog_product_price` and `bin/magento cache:clean full_page`"
NOT_REINDEXED = f"Still to do: the prices are saved, but listings may show the old ones until you {_REINDEX}."
NOTHING_REINDEXED = (
    "Still to do: the changes are saved, but shoppers may not see them until you run `bin/magento "
    "indexer:reindex` and `bin/magento cache:clean full_page`."
)


async def still_to_do(
    store: StoreReader, view: View | None, sample: Sequence[BatchRow], *, rules_renewed: bool
) -> list[str]:
    view = view or store.model.default_view
    if view is None or not sample:
        return []
    shown = await storefront.shown(store, view, [row.key for row in sample])
    seen = [(row, product) for row in sample if (product := shown.get(row.key.lower()))]
    notes = []
    if stale := await storefront.stale_in_listings(store, view, (product for _, product in seen)):
        notes.append(
            f"Still to do, unless cron does it within minutes: listings in {view.code} do not have the new "
            f"price of {', '.join(stale)}, and perhaps of others. To update them, {_REINDEX}."
        )
    other = [
        f"{row.key} at {product.regular_price:.2f}, not {row.done['price']}"
        for row, product in seen
        if row.done.get("price") and product.currency == view.base_currency and not product.is_parent
        if abs(product.regular_price - Decimal(row.done["price"])) >= Decimal("0.01")
    ]
    if other:
        notes.append(
            f"The storefront ({view.code}) shows {'; '.join(other[:3])}. Unless it adds tax, the website has "
            f"a price of its own, or a cache holds the old one: {_REINDEX}."
        )
    ruled = [row.key for row, product in seen if product.under_catalog_rule and "price" in row.done]
    if ruled and not rules_renewed:
        notes.append(f"Still to do, for {ruled[0]} and any like it. {storefront.STALE_RULE_PRICES}")
    return notes
