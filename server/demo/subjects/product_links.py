"""Links from one product to another, written one at a time and without saving the product."""

from decimal import Decimal

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row
from server.demo.subjects.products import links_in, product_by_sku

_CATALOG = "Magento_Catalog::catalog"
_TYPES = {"related": 1, "crosssell": 5, "upsell": 4, "associated": 3}
_LINK = {
    **texts("sku link_type linked_product_sku linked_product_type"),
    "position": int,
    "extension_attributes": {"qty": Decimal},
}


@route("GET", "products/links/types", _CATALOG)
def list_link_types(call: Call) -> list[Row]:
    return [{"code": code, "name": name} for name, code in _TYPES.items()]


@route("PUT", "products/:sku/links", _CATALOG)
def save_link(call: Call) -> bool:
    sent = call.put_entity("entity", _LINK, "sku")
    product, other = (product_by_sku(call.shop, sent.get(name, "")) for name in ("sku", "linked_product_sku"))
    if (kind := sent.get("link_type")) not in _TYPES:
        raise MagentoError("The linked products data is invalid. Verify the data and try again.")
    link = {
        "sku": product["sku"],
        "link_type": kind,
        "linked_product_sku": other["sku"],
        "linked_product_type": other["type_id"],
        "position": sent.get("position") or 0,
    }
    if kind == "associated":
        qty = (sent.get("extension_attributes") or {}).get("qty") or 0
        link["extension_attributes"] = {"qty": int(qty) if qty == int(qty) else qty}
    links = [*_without(product, kind, other["sku"]), link]
    product["product_links"] = sorted(
        links, key=lambda e: (list(_TYPES).index(e["link_type"]), e["position"])
    )
    return True


@route("DELETE", "products/:sku/links/:type/:linkedProductSku", _CATALOG)
def delete_link(call: Call) -> bool:
    sku, kind, linked = (call.arg(name, str) for name in ("sku", "type", "linkedProductSku"))
    product = product_by_sku(call.shop, sku)
    remaining = _without(product, kind, linked)
    if all(each in remaining for each in links_in(call.shop, product, call.store_id)):
        raise NotFound("Product %1 doesn't have linked %2 as %3", sku, linked, kind)
    product["product_links"] = remaining
    return True


def _without(product: Row, kind: str, sku: str) -> list[Row]:
    return [
        each
        for each in product["product_links"]
        if (each["link_type"], each["linked_product_sku"]) != (kind, sku)
    ]
