"""What a product save does to a configurable product's options and children."""

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.scoped import value_in

OPTION = {
    **integers("id position product_id"),
    **texts("attribute_id label"),
    "is_use_default": bool,
    "values": ListOf("ConfigurableProduct\\Api\\Data\\OptionValueInterface", {"value_index": int}),
}
OPTIONS = ListOf("ConfigurableProduct\\Api\\Data\\OptionInterface", OPTION)


def save_links(shop: Shop, product: Row, sent: Row) -> None:
    """`sent` holds extension attributes. An option's values are not stored: they follow from the children."""
    if product["type_id"] != "configurable":
        return
    data = product["_type_data"]
    options = sent.get("configurable_product_options", data.get("configurable_product_options", []))
    links = sent.get("configurable_product_links", data.get("configurable_product_links", []))
    codes = [code_of(shop, option) for option in options]
    children = [_child(shop, each) for each in links]
    _check_children(children, codes)
    for code in codes:
        product["_values"][ADMIN_STORE].pop(code, None)
    data["configurable_product_links"] = sorted(links)
    data["configurable_product_options"] = [
        {
            "id": option.get("id") or shop.next_id("configurable_option"),
            "attribute_id": option["attribute_id"],
            "label": option.get("label"),
            "position": option.get("position") or 0,
            "values": _values(shop, code, children),
            "product_id": product["id"],
        }
        for option, code in zip(options, codes, strict=True)
    ]


def code_of(shop: Shop, option: Row) -> str:
    for code, attribute in shop.attributes.items():
        if str(attribute["attribute_id"]) == option["attribute_id"]:
            return code
    message = 'The attribute with a "%1" attributeCode doesn\'t exist. Verify the attribute and try again.'
    raise NotFound(message, option["attribute_id"])


def _child(shop: Shop, product_id: int) -> Row:
    if product_id not in shop.products:
        raise NotFound("The product that was requested doesn't exist. Verify the product and try again.")
    return shop.products[product_id]


def _check_children(children: list[Row], codes: list[str]) -> None:
    seen: dict[tuple[str, ...], int] = {}
    for child in children if codes else ():
        combination = tuple(value_in(child, ADMIN_STORE, code) for code in codes)
        if None in combination:
            message = 'Product with id "%1" does not contain required attribute "%2".'
            raise MagentoError(message, child["id"], codes[combination.index(None)])
        if combination in seen:
            message = 'Products "%1" and "%2" have the same set of attribute values.'
            raise MagentoError(message, str(child["id"]), str(seen[combination]))
        seen[combination] = child["id"]


def _values(shop: Shop, code: str, children: list[Row]) -> list[Row]:
    used = {value_in(child, ADMIN_STORE, code) for child in children}
    return [{"value_index": int(each)} for each in shop.attributes[code]["_options"] if each in used]
