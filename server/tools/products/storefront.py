"""What a guest sees of products, and how to bring that up to date after the batch price routes.

Those routes write past the indexers. With indexers on "update on save", listings, price filters and cached
pages then keep the old price until `refresh` is sent. With "update by schedule", cron sees to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import StoreRequest, graphql_query
from server.magento.routes import prices
from server.tools.products.values import PARENT_TYPES

REFRESH = prices.TIER_PRICES_DELETE
REFRESH_SECONDS_A_SKU = 0.005
# A tier that no product has: nothing off, from the largest quantity that Magento's column holds.
NO_TIER = {
    "customer_group": "all groups",
    "website_id": 0,
    "quantity": 99_999_999,
    "price_type": "discount",
    "price": 0,
}
STALE_RULE_PRICES = (
    "With indexers on 'update on save', a product under a catalog price rule keeps the rule price of its old "
    "base price until it is saved, Magento's daily cron job runs, or someone chooses Apply Rules under "
    "Marketing > Catalog Price Rule."
)

_SKUS_A_QUERY = 100
_MOST_PROBED = 5
_CENT = Decimal("0.01")
_PRODUCTS = """
query ($skus: [String], $size: Int) {
  products(filter: {sku: {in: $skus}}, pageSize: $size) {
    items { ...shown ... on ConfigurableProduct { variants { product { ...shown } } } }
  }
}
fragment shown on ProductInterface {
  __typename sku name url_key stock_status special_price price_tiers { quantity final_price { value } }
  price_range { minimum_price { regular_price { value } final_price { value currency } } }
}
"""
_PRICED = """
query ($sku: String, $from: String, $to: String) {
  products(filter: {sku: {eq: $sku}, price: {from: $from, to: $to}}) { items { sku } }
}
"""


@dataclass(frozen=True, kw_only=True)
class Shown:
    """Prices are in the view's display currency. A parent's are those of its cheapest choice."""

    sku: str
    name: str | None
    url_key: str | None
    in_stock: bool
    regular_price: Decimal
    final_price: Decimal
    lowest_price: Decimal  # at any quantity
    currency: str
    is_parent: bool
    under_catalog_rule: bool  # neither its special price nor a tier explains its discount


def refresh(skus: Iterable[str]) -> StoreRequest:
    """Reindexes the prices of these products and their parents, in search too, and purges their cached pages.

    It changes nothing: Magento reindexes whatever a tier deletion names, even if no tier matches. The answer
    can be ignored. It leaves catalog rule prices as they are, which only a save of the product renews.
    """
    return REFRESH(body={"prices": [{"sku": sku, **NO_TIER} for sku in dict.fromkeys(skus)]})


async def shown(store: StoreReader, view: View, skus: Sequence[str]) -> dict[str, Shown]:
    """By SKU in lower case, those that the view lists, and the variants of the configurable ones among them.

    The others are left out: disabled, hidden, or out of stock unless the store displays those. Raises a
    `StoreError` if the store has no GraphQL.
    """
    found: dict[str, Shown] = {}
    for start in range(0, len(skus), _SKUS_A_QUERY):
        variables = {"skus": skus[start : start + _SKUS_A_QUERY], "size": _SKUS_A_QUERY}
        answer = await store.get(graphql_query(_PRODUCTS, variables, view.code))
        for item in filter(None, answer["products"]["items"]):
            variants = (each["product"] for each in item.get("variants") or ())
            found |= {each["sku"].lower(): _shown(each) for each in (item, *variants)}
    return found


async def stale_in_listings(store: StoreReader, view: View, products: Iterable[Shown]) -> list[str]:
    """Of the first few products, the SKUs that a price filter does not find at the price that they show.

    Give it no variants, which no filter finds. The index is in the base currency and ignores how tax is
    displayed, so this is a reason to warn, not proof.
    """
    comparable = [each for each in products if not each.is_parent and each.currency == view.base_currency]

    async def is_found(product: Shown) -> bool:
        bounds = {"from": str(max(product.lowest_price - _CENT, 0)), "to": str(product.final_price + _CENT)}
        answer = await store.get(graphql_query(_PRICED, {"sku": product.sku, **bounds}, view.code))
        return bool(answer["products"]["items"])

    found = await together(*map(is_found, comparable[:_MOST_PROBED]))
    return [each.sku for each, is_there in zip(comparable, found, strict=False) if not is_there]


def _shown(item: Record) -> Shown:
    cheapest = item["price_range"]["minimum_price"]
    regular, final = _amount(cheapest["regular_price"]), _amount(cheapest["final_price"])
    tiers = {each["quantity"]: _amount(each["final_price"]) for each in item["price_tiers"] or ()}
    special = None if item["special_price"] is None else Decimal(str(item["special_price"]))
    explained = min(each for each in (regular, special, tiers.get(1)) if each is not None)
    is_parent = item["__typename"].removesuffix("Product").lower() in PARENT_TYPES
    return Shown(
        sku=item["sku"],
        name=item["name"],
        url_key=item["url_key"],
        in_stock=item["stock_status"] == "IN_STOCK",
        regular_price=regular,
        final_price=final,
        lowest_price=min([final, *tiers.values()]),
        currency=cheapest["final_price"]["currency"],
        is_parent=is_parent,
        under_catalog_rule=not is_parent and final < explained - _CENT,
    )


def _amount(money: Record) -> Decimal:
    return Decimal(str(money["value"] or 0))
