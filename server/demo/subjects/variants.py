"""Attaching a child to a configurable product, and detaching one. Either saves the parent."""

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row
from server.demo.subjects.product_saving import save_product
from server.demo.subjects.products import PRODUCTS, product_by_sku, variants_of
from server.demo.subjects.scoped import value_in
from server.demo.subjects.variant_links import code_of


@route("POST", "configurable-products/:sku/child", PRODUCTS)
def add_child(call: Call) -> bool:
    parent = product_by_sku(call.shop, call.arg("sku", str))
    child = product_by_sku(call.shop, call.arg("childSku", str))
    children = [each["id"] for each in variants_of(call.shop, parent)]
    if child["id"] in children:
        raise MagentoError("The product is already attached.")
    options = parent["_type_data"].get("configurable_product_options")
    if not options:
        raise MagentoError("The parent product doesn't have configurable product options.")
    codes = {each["id"]: code_of(call.shop, each) for each in options}
    for code in codes.values():
        if not value_in(child, ADMIN_STORE, code):
            message = (
                'The child product doesn\'t have the "%1" attribute value. Verify the value and try again.'
            )
            raise MagentoError(message, code)
    # On the way, each option loses a label of its own to the attribute's.
    labels = {key: call.shop.attributes[code]["default_frontend_label"] for key, code in codes.items()}
    relabelled = [each | {"label": labels[each["id"]]} for each in options]
    _save(
        call,
        parent,
        configurable_product_links=[*children, child["id"]],
        configurable_product_options=relabelled,
    )
    return True


@route("DELETE", "configurable-products/:sku/children/:childSku", PRODUCTS)
def remove_child(call: Call) -> bool:
    parent = product_by_sku(call.shop, call.arg("sku", str))
    if parent["type_id"] != "configurable":
        raise MagentoError('The product with the "%1" SKU isn\'t a configurable product.', parent["sku"])
    children = variants_of(call.shop, parent)
    remaining = [each["id"] for each in children if each["sku"] != call.arg("childSku", str)]
    if len(remaining) == len(children):
        raise NotFound("The option that was requested doesn't exist. Verify the entity and try again.")
    _save(call, parent, configurable_product_links=remaining)
    return True


def _save(call: Call, parent: Row, **extension: object) -> None:
    save_product(call.shop, call.store_id, {"sku": parent["sku"], "extension_attributes": extension})
