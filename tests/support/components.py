"""Throw-away products with images, options, bundle options or downloads, on both stores."""

import secrets
import struct
import zlib
from base64 import b64encode
from contextlib import suppress

from server.magento.errors import NotFound
from tests.support.shop import unique

_WITH_COLOUR = 9  # an attribute set whose `color` has a default, which a careless save fills in
ROLES = ["image", "small_image", "thumbnail"]


def encoded(content):
    return b64encode(content).decode()


def png(width=1, height=1):
    """Another colour each time."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"\0" + secrets.token_bytes(3)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def image(label, roles=(), position=1):
    content = {"base64_encoded_data": encoded(png()), "type": "image/png", "name": f"{unique()}.png"}
    entry = {"media_type": "image", "label": label, "position": position, "disabled": False}
    return entry | {"types": list(roles), "content": content}


def wrapping(**more):
    values = [
        {"title": title, "sort_order": place, "price": price, "price_type": "fixed"}
        for place, (title, price) in enumerate((("Red", 0), ("Gold", 2)), 1)
    ]
    return {
        "title": "Wrap",
        "type": "drop_down",
        "sort_order": 1,
        "is_require": False,
        "values": values,
    } | more


def bundle_option(title, *skus, position=1):
    terms = {"qty": 1, "is_default": False, "price": 3, "price_type": 0, "can_change_quantity": 0}
    links = [{"sku": sku, "position": place, **terms} for place, sku in enumerate(skus, 1)]
    return {"title": title, "type": "select", "required": True, "position": position, "product_links": links}


def download(title, slot="link"):
    content = {"file_data": encoded(title.encode()), "name": f"{unique()}.txt"}
    terms = {"price": 4, "is_shareable": 2, "number_of_downloads": 0} if slot == "link" else {}
    return {"title": title, "sort_order": 1, f"{slot}_type": "file", f"{slot}_file_content": content, **terms}


class Workshop:
    def __init__(self, shop):
        self.shop, self._made = shop, []

    async def product(self, type_id="simple", attributes=(), extension=(), in_stock=True, **fields):
        sku = unique("parts-")
        stock = {"qty": 5 * in_stock, "is_in_stock": in_stock}
        custom = {"color": None, **dict(attributes)}
        product = {
            "sku": sku,
            "name": sku,
            "price": 10,
            "attribute_set_id": _WITH_COLOUR,
            "type_id": type_id,
            "custom_attributes": [{"attribute_code": code, "value": each} for code, each in custom.items()],
            "extension_attributes": {"website_ids": [1], "stock_item": stock, **dict(extension)},
            **fields,
        }
        if "options" in fields:
            product["options"] = [each | {"product_sku": sku} for each in fields["options"]]
        await self.shop.send("POST", "products", body={"product": product})
        self._made.append(sku)
        return sku

    async def pair(self):
        """For members: a change of a shared product's stock would reach their parent."""
        return await self.product(), await self.product()

    async def bundle(self, *options, fixed=True):
        return await self.product(
            "bundle", {"price_type": int(fixed), "price_view": 0}, {"bundle_product_options": list(options)}
        )

    async def downloadable(self, links=("Guide",), samples=()):
        lists = {
            "downloadable_product_links": [download(each) for each in links],
            "downloadable_product_samples": [download(each, "sample") for each in samples],
        }
        return await self.product("downloadable", {"links_purchased_separately": 1}, lists)

    async def link(self, sku, kind, *others):
        for place, other in enumerate(others, 1):
            link = {"sku": sku, "link_type": kind, "linked_product_sku": other, "position": place}
            await self.shop.send("PUT", "products/{}/links", sku, body={"entity": link})

    async def look(self, sku, scope="all"):
        """The whole product, with its attributes by code."""
        product = await self.shop.send("GET", "products/{}", sku, scope=scope)
        del product["updated_at"]
        custom = {each["attribute_code"]: each["value"] for each in product.pop("custom_attributes")}
        return product | product.pop("extension_attributes") | {"attributes": custom}

    async def clear(self):
        for sku in reversed(self._made) if not self.shop.store.demo else ():
            with suppress(NotFound):
                await self.shop.send("DELETE", "products/{}", sku)


def changed(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


def differing(before, after):
    """The parts and attributes in which two looks at a product differ."""
    first, second = ({**each, **each["attributes"], "attributes": None} for each in (before, after))
    return {name for name in first | second if (first.get(name) or None) != (second.get(name) or None)}
