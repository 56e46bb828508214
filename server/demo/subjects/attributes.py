"""Product attributes, their options, and attribute sets."""

from server.demo.rest.criteria import Columns, columns, search
from server.demo.rest.errors import NotFound, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, column, visible

ATTRIBUTES = "Magento_Catalog::attributes_attributes"
_COLUMNS = """
    attribute_id attribute_code frontend_input frontend_label backend_type is_user_defined is_required
    is_unique is_visible is_searchable is_filterable is_comparable is_visible_on_front default_value
    attribute_set_id
"""


@route("GET", "products/attributes", ATTRIBUTES)
def search_attributes(call: Call) -> Row:
    known = Columns(_COLUMNS.split(), lambda attribute, name: _column(call.shop, attribute, name))
    return search(call, call.shop.attributes.values(), known, lambda row: show_attribute(row, call.store_id))


@route("GET", "products/attributes/:attributeCode", ATTRIBUTES)
def get_attribute(call: Call) -> Row:
    return show_attribute(named_attribute(call), call.store_id)


@route("GET", "products/attributes/:attributeCode/options", ATTRIBUTES)
def list_options(call: Call) -> list[Row]:
    return _options(named_attribute(call), call.store_id)


@route("GET", "products/attribute-sets/sets/list", "Magento_Catalog::sets")
def search_sets(call: Call) -> Row:
    known = columns("attribute_set_id attribute_set_name sort_order entity_type_id")
    return search(call, call.shop.attribute_sets.values(), known)


@route("GET", "products/attribute-sets/:attributeSetId/attributes", "Magento_Catalog::sets")
def list_attributes_of_set(call: Call) -> list[Row]:
    set_id = call.arg("attributeSetId", int)
    if set_id not in call.shop.attribute_sets:
        raise no_such_entity("attributeSetId", set_id)
    codes = call.shop.attribute_sets[set_id]["_attributes"]
    return [
        show_attribute(each, call.store_id) for code, each in call.shop.attributes.items() if code in codes
    ]


def named_attribute(call: Call) -> Row:
    """By code, or by id."""
    wanted = call.arg("attributeCode", str)
    for attribute in call.shop.attributes.values():
        if wanted.lower() in (attribute["attribute_code"].lower(), str(attribute["attribute_id"])):
            return attribute
    raise NotFound(
        'The attribute with a "%1" attributeCode doesn\'t exist. Verify the attribute and try again.', wanted
    )


def _column(shop: Shop, attribute: Row, name: str) -> object:
    if name == "attribute_set_id":
        code = attribute["attribute_code"]
        return [key for key, each in shop.attribute_sets.items() if code in each["_attributes"]]
    return column(attribute, "default_frontend_label" if name == "frontend_label" else name)


def show_attribute(attribute: Row, store_id: int) -> Row:
    return visible({**attribute, "options": _options(attribute, store_id)})


def _options(attribute: Row, store_id: int) -> list[Row]:
    options = [
        {"label": labels.get(store_id, labels[0]), "value": value}
        for value, labels in attribute["_options"].items()
    ]
    # A list that the merchant maintains begins with a blank entry.
    if attribute["is_user_defined"] and attribute["frontend_input"] in ("select", "multiselect"):
        return [{"label": " ", "value": ""}, *options]
    return options
