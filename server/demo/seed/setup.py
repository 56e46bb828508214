"""Websites, currencies, taxes, customer groups, warehouses, and ways to ship and pay."""

from decimal import Decimal

from server.demo.shop import Row, Shop
from server.demo.subjects.payments import CARD
from server.demo.subjects.stock import DEFAULT_SOURCE
from server.demo.subjects.taxes import RETAIL_CUSTOMER, TAXABLE_GOODS

GERMAN_VIEW = 2
EUROPEAN_SOURCE = "leipzig"
WHOLESALE = 2


def add_to(shop: Shop) -> None:
    _add_stores(shop)
    _add_taxes(shop)
    _add_warehouses(shop)
    _add_checkout_methods(shop)
    for group_id, code in enumerate(("NOT LOGGED IN", "General", "Wholesale", "Retailer")):
        shop.customer_groups[group_id] = {"id": group_id, "code": code, "tax_class_id": RETAIL_CUSTOMER}
        shop.last_ids["customer_group"] = group_id


def _add_stores(shop: Shop) -> None:
    for key, code, name, group_code, group_name in (
        (0, "admin", "Admin", "default", "Default"),
        (1, "base", "Fernhollow US", "fernhollow_us", "Fernhollow Outfitters"),
        (2, "europe", "Fernhollow Europe", "fernhollow_eu", "Fernhollow Outfitters Europe"),
    ):
        shop.websites[key] = {"id": key, "code": code, "name": name, "default_group_id": key}
        shop.store_groups[key] = {
            "id": key,
            "website_id": key,
            "root_category_id": 2 if key else 0,
            "default_store_id": key,
            "name": group_name,
            "code": group_code,
        }
    for key, code, name, website_id, locale, currency, url in (
        (1, "default", "Default Store View", 1, "en_US", "USD", None),
        (0, "admin", "Admin", 0, "en_US", "USD", None),
        (GERMAN_VIEW, "de", "Deutsch", 2, "de_DE", "EUR", "https://de.fernhollow.example/"),
        (3, "eu_en", "English (Europe)", 2, "en_IE", "EUR", "https://eu.fernhollow.example/"),
    ):
        shop.views[key] = {
            "id": key,
            "code": code,
            "name": name,
            "website_id": website_id,
            "store_group_id": website_id,
            "is_active": 1,
            "_locale": locale,
            "_currency": currency,
            "_timezone": "America/Chicago",
            "_base_url": url,
        }
    shop.currency_rates = {"USD": Decimal(1), "EUR": Decimal("0.92")}


def _add_taxes(shop: Shop) -> None:
    for key, name, kind in (
        (TAXABLE_GOODS, "Taxable Goods", "PRODUCT"),
        (RETAIL_CUSTOMER, "Retail Customer", "CUSTOMER"),
    ):
        shop.tax_classes[key] = {"class_id": key, "class_name": name, "class_type": kind}
    shop.tax_rates = [
        {
            "id": shop.next_id("tax_rate"),
            "code": code,
            "tax_country_id": code[:2],
            "tax_region_id": region_id,
            "tax_postcode": "*",
            "rate": Decimal(rate),
        }
        for code, region_id, rate in (("US-IL", 23, "6.25"), ("US-WI", 64, "5"), ("DE-VAT", 0, "19"))
    ]


def _add_checkout_methods(shop: Shop) -> None:
    for code, title, method, per_item, minimum in (
        ("flatrate", "Flat Rate", "Fixed", 5, 0),
        ("freeshipping", "Free Shipping", "Free", 0, 150),
    ):
        shop.carriers[code] = {
            "code": code,
            "title": title,
            "method_title": method,
            "price_per_item": Decimal(per_item),
            "minimum_subtotal": Decimal(minimum),
        }
    for code, title in (
        ("checkmo", "Check / Money order"),
        ("banktransfer", "Bank Transfer Payment"),
        (CARD, "Credit Card"),
    ):
        shop.payment_methods[code] = {"code": code, "title": title}


def _add_warehouses(shop: Shop) -> None:
    shop.stocks[1] = _stock(1, "Default Stock", DEFAULT_SOURCE, "base")
    if shop.multi_source:
        shop.stocks[2] = _stock(2, "Europe Stock", EUROPEAN_SOURCE, "europe")
        shop.sources[DEFAULT_SOURCE] = _source(DEFAULT_SOURCE, "Default Source", "US", "60607")
        shop.sources[EUROPEAN_SOURCE] = _source(EUROPEAN_SOURCE, "Leipzig Warehouse", "DE", "04109")


def _stock(stock_id: int, name: str, source: str, website: str) -> Row:
    return {"stock_id": stock_id, "name": name, "_sources": [source], "_websites": [website], "_reserved": {}}


def _source(code: str, name: str, country: str, postcode: str) -> Row:
    return {
        "source_code": code,
        "name": name,
        "enabled": True,
        "description": name,
        "latitude": 0,
        "longitude": 0,
        "country_id": country,
        "postcode": postcode,
        "use_default_carrier_config": True,
        "carrier_links": [],
        "extension_attributes": {"is_pickup_location_active": False, "frontend_name": ""},
    }
