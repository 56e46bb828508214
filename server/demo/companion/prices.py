"""What a customer group pays for a product, as a cart would work it out."""

from dataclasses import dataclass
from decimal import Decimal

from server.demo.money import ZERO
from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects import catalog_rules, pricing, stock
from server.demo.subjects.products import ALL_GROUPS, PRODUCTS, product_by_sku, variants_of
from server.demo.subjects.scoped import value_in


@route("GET", "storehand/contextual-price", PRODUCTS)
def contextual_price(call: Call) -> Row:
    shop, group, qty = (
        call.shop,
        call.optional("customerGroupId", int, 0),
        call.optional("qty", Decimal, Decimal(1)),
    )
    if not call.store_id:
        raise MagentoError("A price belongs to a store view. Put its code in the path.")
    if not 0 < qty < 10**8:
        raise MagentoError("The quantity must be above 0 and below %1.", 10**8)
    if group not in shop.customer_groups:
        raise no_such_entity("id", group)
    product, pricer = (
        product_by_sku(shop, call.arg("sku", str)),
        _Pricer(shop, call.store_id, group, call.may("Magento_CatalogRule::promo_catalog")),
    )
    members = [pricer.unit(each, qty) for each in _members(shop, product) if pricer.is_offered(each)]
    percents = pricer.percents_off(product, qty)
    return {
        "type_id": product["type_id"],
        "offered": pricer.is_offered(product),
        "own": pricer.unit(product, qty),
        "members": members,
        "member_count": len(members),
        "options": pricer.bundle_options(product, qty) + pricer.links(product),
        "priced_by_parts": pricer.is_priced_by_parts(product),
        **{f"{offer}_percent_off": percent for offer, percent in percents.items()},
        "has_custom_options": bool(product["options"]),
        "includes_tax": False,
        "display_rate": shop.currency_rates[shop.views[call.store_id]["_currency"]],
        "stale_indexes": ["catalogrule_rule", "catalog_product_price"]
        if catalog_rules.is_waiting(shop)
        else [],
    }


def _members(shop: Shop, product: Row) -> list[Row]:
    grouped = (each for each in product["product_links"] if each["link_type"] == "associated")
    return variants_of(shop, product) + [product_by_sku(shop, each["linked_product_sku"]) for each in grouped]


@dataclass(frozen=True)
class _Pricer:
    shop: Shop
    store_id: int
    group: int
    names_rules: bool

    def is_offered(self, product: Row) -> bool:
        website = self.shop.views[self.store_id]["website_id"]
        return value_in(product, self.store_id, "status") == "1" and website in product["_website_ids"]

    def is_priced_by_parts(self, product: Row) -> bool:
        return bool(product["type_id"] == "bundle" and value_in(product, self.store_id, "price_type") != "1")

    def percents_off(self, product: Row, qty: Decimal) -> dict[str, Decimal]:
        """A bundle's special price is the percentage that is left to pay."""
        if product["type_id"] != "bundle":
            return {}
        tiers = (
            Decimal(str(tier["extension_attributes"].get("percentage_value") or 0))
            for tier in product["tier_prices"]
            if tier["customer_group_id"] in (ALL_GROUPS, self.group) and qty >= tier["qty"]
        )
        special = 100 - (pricing.special_price_today(self.shop, product, self.store_id) or Decimal(100))
        return {name: off for name, off in (("special", special), ("tier", max(tiers, default=ZERO))) if off}

    def unit(self, product: Row, qty: Decimal) -> Row:
        shop, store_id = self.shop, self.store_id
        has_price = catalog_rules.has_price(product, store_id) and not self.is_priced_by_parts(product)
        regular = catalog_rules.regular_price(product, store_id) if has_price else ZERO
        offers = pricing.offers(shop, product, store_id, self.group, qty)
        if product["type_id"] == "bundle":
            percents = self.percents_off(product, qty)
            offers = visible({"rule_price": offers.get("rule_price")})
            offers |= {f"{name}_price": regular * (100 - off) / 100 for name, off in percents.items()}
        offers = {name: price for name, price in offers.items() if price < regular or name == "rule_price"}
        day = catalog_rules.today(shop, store_id)
        rules = catalog_rules.applying(
            shop, catalog_rules.indexed_rules(shop), product, store_id, self.group, day
        )
        return {
            "sku": product["sku"],
            "name": value_in(product, store_id, "name"),
            "salable": stock.is_salable(shop, product, stock.stock_of_view(shop, store_id)),
            "price": min([regular, *offers.values()]),
            "regular_price": regular,
            **offers,
            "rule_names": [each["name"] for each in rules if self.names_rules],
        }

    def bundle_options(self, bundle: Row, qty: Decimal) -> list[Row]:
        return [
            {
                "title": option["title"],
                "required": bool(option.get("required")),
                "multiple": option["type"] in ("checkbox", "multi"),
                "choices": [self._choice(bundle, link, qty) for link in option["product_links"]],
            }
            for option in bundle["_type_data"].get("bundle_product_options", ())
        ]

    def links(self, product: Row) -> list[Row]:
        if str(value_in(product, self.store_id, "links_purchased_separately")) != "1":
            return []
        own = self.unit(product, Decimal(1))
        choices = [
            {
                "item": _plain(own | {"name": link["title"]}, Decimal(str(link["price"]))),
                "qty": 1,
                "is_default": False,
            }
            for link in product["_type_data"].get("downloadable_product_links", ())
        ]
        return [{"title": "Links", "required": True, "multiple": True, "choices": choices}]

    def _choice(self, bundle: Row, link: Row, qty: Decimal) -> Row:
        each = Decimal(str(link["qty"] or 1))
        item = self.unit(product_by_sku(self.shop, link["sku"]), qty * each)
        if not self.is_priced_by_parts(bundle):
            item, own = _plain(item, Decimal(str(link["price"] or 0))), self.unit(bundle, qty)
            if link["price_type"]:
                item["price"] *= (
                    min(own[each] for each in ("regular_price", "rule_price") if each in own) / 100
                )
                item["regular_price"] *= own["regular_price"] / 100
        item["price"] *= (100 - max(self.percents_off(bundle, qty).values(), default=ZERO)) / 100
        return {"item": item, "qty": each, "is_default": bool(link.get("is_default"))}


def _plain(unit: Row, price: Decimal) -> Row:
    kept = {name: unit[name] for name in ("sku", "name", "salable")}
    return kept | {"price": price, "regular_price": price, "rule_names": []}
