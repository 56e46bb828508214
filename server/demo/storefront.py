"""The storefront's GraphQL: products by words, SKU and price, and a little more, as a guest gets it.

A product's own prices are read afresh. The price filter reads the price index, which may be stale.
"""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from graphql import GraphQLError, build_schema, graphql_sync

from server.demo import compare_lists
from server.demo.faults import SeenRequest
from server.demo.shop import BASE_CURRENCY, Row, Shop, pick
from server.demo.subjects import catalog_rules, stock
from server.demo.subjects.customer_groups import NOT_LOGGED_IN
from server.demo.subjects.pricing import special_price_today
from server.demo.subjects.products import ALL_GROUPS, variants_of
from server.demo.subjects.scoped import value_in
from workers.messages import Response

_PRODUCT = """{
    id: Int, sku: String, name: String, url_key: String, stock_status: ProductStockStatus,
    special_price: Float, price_range: PriceRange!, price_tiers: [TierPrice], categories: [CategoryTree]"""
_PLAIN_TYPES = ("Simple", "Virtual", "Downloadable", "Bundle", "Grouped")
_SCHEMA = build_schema(
    """
    type Query {
        "Search the products that shoppers can see."
        products(
            search: String, filter: ProductAttributeFilterInput, pageSize: Int = 20, currentPage: Int = 1
        ): Products
        "The active categories with these ids, or else the view's root category."
        categories(filters: CategoryFilterInput): CategoryResult
        "The view's settings."
        storeConfig: StoreConfig
    }
    input CategoryFilterInput { ids: FilterEqualTypeInput }
    type CategoryResult { total_count: Int, items: [CategoryTree] }
    type StoreConfig {
        store_code: String, locale: String, timezone: String, base_currency_code: String
        cms_home_page: String, cms_no_route: String, cms_no_cookies: String
    }
    input ProductAttributeFilterInput {
        sku: FilterEqualTypeInput, category_id: FilterEqualTypeInput, price: FilterRangeTypeInput
    }
    input FilterEqualTypeInput { eq: String, in: [String] }
    input FilterRangeTypeInput { from: String, to: String }
    type Products { total_count: Int, items: [ProductInterface] }
    enum ProductStockStatus { IN_STOCK, OUT_OF_STOCK }
    type PriceRange { minimum_price: ProductPrice! }
    type ProductPrice { regular_price: Money!, final_price: Money! }
    type Money { value: Float, currency: String }
    type TierPrice { quantity: Float, final_price: Money }
    interface CategoryInterface { id: Int, name: String }
    type CategoryTree implements CategoryInterface { id: Int, name: String }
    type ConfigurableVariant { product: SimpleProduct }
    """
    + compare_lists.SCHEMA
    + f"interface ProductInterface {_PRODUCT} }}"
    + "".join(f"type {kind}Product implements ProductInterface {_PRODUCT} }}" for kind in _PLAIN_TYPES)
    + f"type ConfigurableProduct implements ProductInterface {_PRODUCT}, variants: [ConfigurableVariant] }}"
)
_IN_CATALOG = ("2", "4")
_CENT = Decimal("0.01")


def answer(request: SeenRequest, shop: Shop) -> Response:
    code = request.headers.get("store", "default")
    views = {each["code"]: each for each in shop.views.values() if each["id"] and each["is_active"]}
    if code not in views:
        fault = {
            "message": f"Requested store is not found ({code})",
            "extensions": {"category": "graphql-input"},
        }
        return Response.json({"errors": [fault]}, 500)
    body = request.json()
    if body["query"].startswith("query IntrospectionQuery"):
        return Response.json(_introspected(body["query"]))
    root = _Storefront(shop, views[code]).resolvers()
    result = graphql_sync(_SCHEMA, body["query"], root, variable_values=body.get("variables"))
    unparsed = any(error.message.startswith("Syntax Error") for error in result.errors or ())
    shown = {name: part for name, part in result.formatted.items() if part is not None}
    return Response.json(shown, 500 if unparsed else 200)


@lru_cache(4)
def _introspected(query: str) -> Any:
    """It is slow, and never changes."""
    return graphql_sync(_SCHEMA, query).formatted


def _refusal(message: str) -> GraphQLError:
    return GraphQLError(message, extensions={"category": "graphql-input"})


class _Storefront:
    def __init__(self, shop: Shop, view: Row) -> None:
        self._shop, self._view, self._id = shop, view, view["id"]

    def resolvers(self) -> Row:
        own = {"products": self.products, "categories": self.categories, "storeConfig": self.config}
        return own | compare_lists.resolvers(self._shop, self._show)

    def config(self, _: object) -> Row:
        return {
            "store_code": self._view["code"],
            "locale": self._view["_locale"],
            "timezone": self._view["_timezone"],
            "base_currency_code": BASE_CURRENCY,
            "cms_home_page": "home",
            "cms_no_route": "no-route",
            "cms_no_cookies": "enable-cookies",
        }

    def categories(self, _: object, filters: Row | None = None) -> Row:
        root = self._shop.store_groups[self._view["store_group_id"]]["root_category_id"]
        ids = (filters or {}).get("ids") or {"eq": str(root)}
        wanted = ids.get("in") or [ids.get("eq")]
        items = self._categories(each for each in self._shop.categories if str(each) in wanted)
        return {"total_count": len(items), "items": items}

    def products(self, _: object, **arguments: Any) -> Row:
        wanted, words = arguments.get("filter") or {}, (arguments.get("search") or "").lower().split()
        if not wanted and arguments.get("search") is None:
            raise _refusal("'search' or 'filter' input argument is required.")
        found = [
            product
            for product in self._named(wanted.get("sku"))
            if value_in(product, self._id, "visibility") in _IN_CATALOG
            and self._mentions(product, words)
            and self._is_listed_in(product, wanted.get("category_id"))
            and self._is_on_sale(product)
            and self._is_priced(product, wanted.get("price"))
        ]
        size, page = arguments["pageSize"], arguments["currentPage"]
        if found and page > (pages := -(-len(found) // size)):
            raise _refusal(
                f"currentPage value {page} specified is greater than the {pages} page(s) available."
            )
        items = [self._show(product) for product in found[(page - 1) * size : page * size]]
        return {"total_count": len(found), "items": items}

    def _named(self, skus: Row | None) -> list[Row]:
        if not skus:
            return list(self._shop.products.values())
        ids = {self._shop.product_ids.get(sku.lower()) for sku in skus.get("in") or [skus.get("eq", "")]}
        return [self._shop.products[each] for each in sorted(filter(None, ids), reverse=True)]

    def _mentions(self, product: Row, words: list[str]) -> bool:
        text = f"{product['sku']} {value_in(product, self._id, 'name')}".lower()
        return not words or any(word in text for word in words)

    def _categories(self, ids: Iterable[int]) -> list[Row]:
        return [
            {"id": each["id"], "name": value_in(each, self._id, "name")}
            for each in map(self._shop.categories.__getitem__, ids)
            if value_in(each, self._id, "is_active")
        ]

    def _is_on_sale(self, product: Row) -> bool:
        """Like a stock store, it does not display what is out of stock."""
        return (
            value_in(product, self._id, "status") == "1"
            and self._view["website_id"] in product["_website_ids"]
            and stock.is_salable(self._shop, product, stock.stock_of_view(self._shop, self._id))
            and (product["type_id"] in stock.STOCKED_TYPES or bool(self._parts(product)))
        )

    def _parts(self, product: Row) -> list[Row]:
        """Those on sale. The cheapest sets the price, and a bundle needs one for each required option."""

        def on_sale(skus: list[str]) -> list[Row]:
            return list(filter(self._is_on_sale, self._named({"in": skus}))) if skus else []

        if product["type_id"] == "bundle":
            options = product["_type_data"].get("bundle_product_options", ())
            offered = [on_sale([link["sku"] for link in each["product_links"]]) for each in options]
            whole = all(
                parts or not each.get("required") for each, parts in zip(options, offered, strict=True)
            )
            return [part for parts in offered for part in parts] if whole else []
        grouped = [
            each["linked_product_sku"]
            for each in product["product_links"]
            if each["link_type"] == "associated"
        ]
        return on_sale([each["sku"] for each in variants_of(self._shop, product)] + grouped)

    def _is_listed_in(self, product: Row, wanted: Row | None) -> bool:
        """An anchor lists its subcategories' products too."""
        if not wanted:
            return True
        ids = wanted.get("in") or [wanted.get("eq")]
        return any(
            int(above) == own or value_in(self._shop.categories[int(above)], self._id, "is_anchor") == "1"
            for own in product["_categories"]
            for above in self._shop.categories[own]["path"].split("/")
            if above in ids
        )

    def _is_priced(self, product: Row, bounds: Row | None) -> bool:
        if not bounds:
            return True
        indexed = [
            each | {"_values": self._shop.stale_prices.get(each["id"], each["_values"])}
            for each in self._parts(product) or [product]
        ]
        lowest = min(
            price for each in indexed for price in (self._prices(each)[0], *self._tiers(each).values())
        )
        return Decimal(bounds.get("from") or 0) <= lowest <= Decimal(bounds.get("to") or "Infinity")

    def _tiers(self, product: Row) -> dict[Decimal, Decimal]:
        return {
            tier["qty"]: Decimal(str(tier["value"]))
            for tier in product["tier_prices"]
            if tier["customer_group_id"] in (ALL_GROUPS, NOT_LOGGED_IN)
        }

    def _prices(self, product: Row) -> tuple[Decimal, Decimal]:
        """Final and regular."""
        regular = Decimal(value_in(product, self._id, "price") or 0)
        special = special_price_today(self._shop, product, self._id)
        by_rules = catalog_rules.indexed_price(self._shop, product, self._id, NOT_LOGGED_IN)
        offers = (regular, special, by_rules, self._tiers(product).get(Decimal(1)))
        return min(each for each in offers if each is not None), regular

    def _money(self, amount: Decimal) -> Row:
        currency = self._view["_currency"]
        value = (amount * self._shop.currency_rates[currency]).quantize(_CENT)
        return {"value": float(value), "currency": currency}

    def _show(self, product: Row) -> Row:
        parts = self._parts(product)
        final, regular = min(map(self._prices, parts or [product]))
        special = special_price_today(self._shop, product, self._id)
        return {
            "__typename": f"{product['type_id'].title()}Product",
            **pick(product, "id", "sku"),
            **{code: value_in(product, self._id, code) for code in ("name", "url_key")},
            "stock_status": "IN_STOCK",
            "special_price": None if special is None else self._money(special)["value"],
            "price_range": {
                "minimum_price": {"regular_price": self._money(regular), "final_price": self._money(final)}
            },
            "price_tiers": [
                {"quantity": float(quantity), "final_price": self._money(price)}
                for quantity, price in self._tiers(product).items()
            ],
            "categories": self._categories(product["_categories"]),
            "variants": [{"product": self._show(part) | {"__typename": "SimpleProduct"}} for part in parts],
        }
