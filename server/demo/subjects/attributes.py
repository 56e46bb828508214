"""Product attributes, their options, and attribute sets."""

from server.demo.rest.criteria import Columns, columns, search
from server.demo.rest.errors import NotFound, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, column, visible

ATTRIBUTES = "Magento_Catalog::attributes_attributes"
_COLUMNS = """
    attribute_id attribute_code frontend_input frontend_label backend_type is_user_defined is_required
    is_unique is_visible is_searchable is_filterable is_comparable is_visible_on_front default_value
"""


@route("GET", "products/attributes", ATTRIBUTES)
def search_attributes(call: Call) -> Row:
    known = Columns(_COLUMNS.split(), _column)
    return search(call, call.shop.attributes.values(), known, lambda row: _show(row, call.store_id))


@route("GET", "products/attributes/:attributeCode", ATTRIBUTES)
def get_attribute(call: Call) -> Row:
    return _show(_attribute(call), call.store_id)


@route("GET", "products/attributes/:attributeCode/options", ATTRIBUTES)
def list_options(call: Call) -> list[Row]:
    return _options(_attribute(call), call.store_id)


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
    return [_show(each, call.store_id) for code, each in call.shop.attributes.items() if code in codes]


def _attribute(call: Call) -> Row:
    """By code, or by id."""
    wanted = call.arg("attributeCode", str)
    for attribute in call.shop.attributes.values():
        if wanted in (attribute["attribute_code"], str(attribute["attribute_id"])):
            return attribute
    raise NotFound(
        'The attribute with a "%1" attributeCode doesn\'t exist. Verify the attribute and try again.', wanted
    )


def _column(attribute: Row, name: str) -> object:
    return column(attribute, "default_frontend_label" if name == "frontend_label" else name)


def _show(attribute: Row, store_id: int) -> Row:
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
