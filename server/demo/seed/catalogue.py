"""Builds the categories and products, and counts their stock."""

import re
from datetime import date, timedelta
from decimal import Decimal
from itertools import product as combinations
from random import Random
from typing import Any

from server.demo.seed import goods
from server.demo.seed.attributes import CLOTHING_SET, GEAR_SET, option_id
from server.demo.seed.setup import EUROPEAN_SOURCE, GERMAN_VIEW, WHOLESALE
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects import stock
from server.demo.subjects.categories import add_category
from server.demo.subjects.products import ALL_GROUPS, add_product, product_by_sku

_IMAGE_ROLES = ["image", "small_image", "thumbnail"]
_ENOUGH_FOR_A_YEAR = Decimal(1_000_000)


def add_to(shop: Shop, today: date) -> None:
    catalogue = _Catalogue(shop)
    catalogue.add_simple_products()
    catalogue.add_intangible_products()
    for row in goods.CONFIGURABLE:
        catalogue.add_configurable(*row)
    catalogue.add_bundle()
    catalogue.add_grouped()
    _add_offers(shop, today)
    _link(shop, "SH-200", "related", "SH-230", "SH-240")
    _link(shop, "PK-100", "upsell", "PK-110")
    _link(shop, "PK-100", "crosssell", "KT-360", "A/B 1")
    for product in _stocked(shop):
        for source in _sources(shop, product):
            stock.set_quantity(shop, product["sku"], source, _ENOUGH_FOR_A_YEAR, in_stock=True)


def count_stock(shop: Shop, random: Random) -> None:
    """Sets today's levels. Open orders keep their reservations, and there is enough to ship them."""
    for product in _stocked(shop):
        reserved = max(each["_reserved"].get(product["id"], 0) for each in shop.stocks.values())
        for source in _sources(shop, product):
            spare = {goods.SOLD_OUT: 0, goods.NEARLY_SOLD_OUT: 3}.get(product["sku"], random.randint(20, 140))
            stock.set_quantity(shop, product["sku"], source, Decimal(reserved + spare), in_stock=spare > 0)


def _stocked(shop: Shop) -> list[Row]:
    return [product for product in shop.products.values() if product["type_id"] in stock.STOCKED_TYPES]


def _sources(shop: Shop, product: Row) -> list[str]:
    in_europe = shop.multi_source and product["sku"] != goods.US_ONLY
    return [stock.DEFAULT_SOURCE, EUROPEAN_SOURCE] if in_europe else [stock.DEFAULT_SOURCE]


class _Catalogue:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        top = add_category(shop, 0, {"name": "Root Catalog"})
        root = add_category(shop, top["id"], {"name": "Default Category", "is_active": True})
        self.category_ids = {"": root["id"]}
        for path, german in goods.CATEGORIES:
            parent, _, name = path.rpartition("/")
            values = {
                "name": name,
                "is_active": path != goods.INACTIVE_CATEGORY,
                "include_in_menu": True,
                "is_anchor": "1",
                "url_key": _slug(name),
                "url_path": "/".join(map(_slug, path.split("/"))),
            }
            category = add_category(shop, self.category_ids[parent], values)
            category["_values"][GERMAN_VIEW] = {"name": german}
            self.category_ids[path] = category["id"]

    def add_simple_products(self) -> None:
        for sku, name, german, price, weight, category, materials in goods.SIMPLE:
            self._add(
                sku,
                "simple",
                (name, german),
                category,
                price=price,
                weight=weight,
                cost=_decimal_text(Decimal(price) * Decimal("0.4")),
                material=self._options("material", materials),
                activity=self._options("activity", "Camping" if "Camp" in category else "Hiking Camping"),
                waterproof=str(int(materials == "Nylon")),
                status="2" if sku == goods.DISABLED else "1",
            )

    def add_intangible_products(self) -> None:
        for sku, type_id, name, german, price in goods.INTANGIBLE:
            product = self._add(
                sku, type_id, (name, german), "Guides & Courses", price=price, tax_class_id="0"
            )
            if type_id == "downloadable":
                link = {
                    "id": self.shop.next_id("download_link"),
                    "title": f"{name} (PDF)",
                    "sort_order": 1,
                    "is_shareable": 2,
                    "price": 0,
                    "number_of_downloads": 0,
                    "link_type": "file",
                    "link_file": f"/g/d/{_slug(name)}.pdf",
                    "sample_type": None,
                }
                product["_type_data"] = {"downloadable_product_links": [link]}
                self.shop.stock_items[product["id"]].update(manage_stock=False, use_config_manage_stock=False)

    def add_configurable(
        self, sku: str, name: str, german: str, price: str, category: str, materials: str, colours: str
    ) -> None:
        variants = [
            self._add(
                f"{sku}-{size}-{colour}",
                "simple",
                (f"{name}-{size}-{colour}", f"{german}-{size}-{colour}"),
                category,
                price=str(Decimal(price) + (4 if size == "XL" else 0)),
                weight="1",
                visibility="1",
                color=self._options("color", colour),
                size=self._options("size", size),
            )
            for size, colour in combinations(goods.SIZES, colours.split())
        ]
        material = self._options("material", materials)
        parent = self._add(sku, "configurable", (name, german), category, material=material, has_options="1")
        options = [
            {
                "id": self.shop.next_id("configurable_option"),
                "attribute_id": str(self.shop.attributes[code]["attribute_id"]),
                "label": code.title(),
                "position": position,
                "values": [{"value_index": int(option_id(self.shop, code, label))} for label in labels],
                "product_id": parent["id"],
            }
            for position, (code, labels) in enumerate((("size", goods.SIZES), ("color", colours.split())))
        ]
        parent["_type_data"] = {
            "configurable_product_options": options,
            "configurable_product_links": [variant["id"] for variant in variants],
        }

    def add_bundle(self) -> None:
        """Priced by its parts, and shipped together."""
        values = dict.fromkeys(("price_type", "sku_type", "shipment_type"), "0")
        values |= dict.fromkeys(("has_options", "required_options"), "1")
        names = ("Camp Kitchen Kit", "Lagerküchen-Set")
        bundle = self._add("KIT-800", "bundle", names, "Gear/Camp/Kitchen", **values)
        parts = (("Stove", 1, ("KT-300", "KT-310")), ("Pot", 1, ("KT-320",)), ("Mugs", 2, ("KT-330",)))
        bundle["_type_data"]["bundle_product_options"] = [
            {
                "option_id": option,
                "title": title,
                "required": title != "Mugs",
                "type": "radio",
                "position": option,
                "sku": bundle["sku"],
                "product_links": [
                    self._selection(option, place, sku, qty) for place, sku in enumerate(skus, 1)
                ],
            }
            for option, (title, qty, skus) in enumerate(parts, 1)
        ]

    def add_grouped(self) -> None:
        self._add("SET-900", "grouped", ("Cold Morning Set", "Set für kalte Morgen"), "Clothing/Accessories")
        _link(
            self.shop, "SET-900", "associated", "AC-500", "AC-510", "AC-520", extension_attributes={"qty": 1}
        )

    def _selection(self, option: int, position: int, sku: str, qty: int) -> Row:
        return {
            "id": str(self.shop.next_id("bundle_selection")),
            "sku": sku,
            "option_id": option,
            "qty": qty,
            "position": position,
            "is_default": position == 1,
            "price": Decimal(product_by_sku(self.shop, sku)["_values"][ADMIN_STORE]["price"]),
            "price_type": None,
            "can_change_quantity": 0,
        }

    def _options(self, code: str, labels: str) -> str:
        return ",".join(option_id(self.shop, code, label) for label in labels.split())

    def _add(self, sku: str, type_id: str, names: tuple[str, str], category: str, **values: str) -> Row:
        name, german = names
        slug = _slug(name)
        image = f"/{slug[0]}/{slug[1]}/{slug}.jpg"
        usual = {
            "name": name,
            **dict.fromkeys(_IMAGE_ROLES, image),
            "url_key": slug,
            "required_options": "0",
            "has_options": "0",
            "tax_class_id": "2",
            "description": f"<p>The <strong>{name}</strong> is made for long days outside.</p>",
        }
        entry = {
            "id": self.shop.next_id("media"),
            "media_type": "image",
            "label": name,
            "position": 1,
            "disabled": False,
            "types": list(_IMAGE_ROLES),
            "file": image,
        }
        product = add_product(
            self.shop,
            sku,
            type_id,
            usual | values,
            attribute_set_id=CLOTHING_SET if category.startswith("Clothing") else GEAR_SET,
            media_gallery_entries=[entry],
            _website_ids=[1] if sku == goods.US_ONLY else [1, 2],
            _categories={self.category_ids[category]: 0},
        )
        product["_values"][GERMAN_VIEW] = {"name": german}
        return product


def _add_offers(shop: Shop, today: date) -> None:
    """One special price with no end, one running, and one that is over."""
    for sku, price, start, end in (
        ("PK-120", 59, -60, None),
        ("SH-210", 55, -7, 14),
        ("TL-420", 69, -90, -60),
    ):
        values = product_by_sku(shop, sku)["_values"][ADMIN_STORE]
        values["special_price"] = _decimal_text(Decimal(price))
        values["special_from_date"] = f"{today + timedelta(days=start)} 00:00:00"
        if end is not None:
            values["special_to_date"] = f"{today + timedelta(days=end)} 00:00:00"
    product_by_sku(shop, "AC-510")["tier_prices"] = [
        {"customer_group_id": ALL_GROUPS, "qty": 3, "value": 14, "extension_attributes": {"website_id": 0}},
        {
            "customer_group_id": WHOLESALE,
            "qty": 10,
            "value": 12,
            "extension_attributes": {"percentage_value": 25, "website_id": 0},
        },
    ]


def _link(shop: Shop, sku: str, link_type: str, *targets: str, **extra: Any) -> None:
    product_by_sku(shop, sku)["product_links"] += [
        {
            "sku": sku,
            "link_type": link_type,
            "linked_product_sku": target,
            "linked_product_type": product_by_sku(shop, target)["type_id"],
            "position": position,
            **extra,
        }
        for position, target in enumerate(targets, 1)
    ]


def _decimal_text(amount: Decimal) -> str:
    return f"{amount:.6f}"


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower().replace("é", "e"))
