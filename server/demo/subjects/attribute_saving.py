"""Creating, editing and deleting product attributes and their options, and putting them in sets."""

import re
from collections.abc import Iterable

from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import MagentoError, NotFound, no_such_entity
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.attributes import ATTRIBUTES, named_attribute, show_attribute

_SETS = "Magento_Catalog::sets"
_TEXT_FLAGS = """
    is_searchable is_visible_in_advanced_search is_comparable is_used_for_promo_rules is_visible_on_front
    used_in_product_listing is_unique
"""
_FLAGS = """
    is_wysiwyg_enabled is_html_allowed_on_front used_for_sort_by is_filterable is_filterable_in_search
    is_used_in_grid is_visible_in_grid is_filterable_in_grid is_required
"""
_LABEL = {"store_id": int, "label": str}
_OPTION = {
    **texts("label value"),
    "sort_order": int,
    "is_default": bool,
    "store_labels": ListOf("Eav\\Api\\Data\\AttributeOptionLabelInterface", _LABEL),
}
_ATTRIBUTE = {
    **texts(f"attribute_code frontend_input default_frontend_label default_value scope {_TEXT_FLAGS}"),
    **integers("attribute_id position"),
    **dict.fromkeys(_FLAGS.split(), bool),
    "apply_to": [str],
    "extension_attributes": {"is_pagebuilder_enabled": bool},
    "frontend_labels": ListOf("Eav\\Api\\Data\\AttributeFrontendLabelInterface", _LABEL),
    "options": ListOf("Eav\\Api\\Data\\AttributeOptionInterface", _OPTION),
}
_BACKEND_TYPES = {
    **dict.fromkeys(("select", "boolean"), "int"),
    **dict.fromkeys(("multiselect", "textarea"), "text"),
    **dict.fromkeys(("text", "media_image"), "varchar"),
    **dict.fromkeys(("date", "datetime"), "datetime"),
    "price": "decimal",
}
_SOURCES = {"select": "Table", "boolean": "Boolean"}
_GROUPS = ("Product Details", "Content", "Images", "Search Engine Optimization", "Advanced Pricing")
_SYSTEM = "The system attribute can't be deleted."
_LOCKED = "This attribute is used in configurable products."


@route("POST", "products/attributes", ATTRIBUTES)
def create_attribute(call: Call) -> Row:
    sent, shop = call.arg("attribute", _ATTRIBUTE), call.shop
    code, kind, options = sent.get("attribute_code", ""), sent.get("frontend_input"), sent.pop("options", ())
    if not re.fullmatch(r"[a-z][a-z_0-9]{0,60}", code):
        raise _invalid("attribute_code", code)
    if kind not in _BACKEND_TYPES:
        raise _invalid("frontend_input", kind)
    if code in shop.attributes:
        raise MagentoError("%1 already exists.", "Attribute with the same code")
    source = _SOURCES.get(kind)
    attribute = shop.attributes[code] = {
        **dict.fromkeys(_TEXT_FLAGS.split(), "0"),
        **dict.fromkeys(_FLAGS.split(), False),
        "attribute_id": shop.next_id("attribute"),
        "entity_type_id": "4",
        "backend_type": _BACKEND_TYPES[kind],
        "source_model": source and f"Magento\\Eav\\Model\\Entity\\Attribute\\Source\\{source}",
        "scope": "global",
        "is_user_defined": True,
        "is_visible": True,
        "position": 0,
        "frontend_labels": [],
        "validation_rules": [],
        "extension_attributes": {"is_pagebuilder_enabled": False},
        "_options": {"1": {ADMIN_STORE: "Yes"}, "0": {ADMIN_STORE: "No"}} if kind == "boolean" else {},
    }
    _apply(attribute, sent)
    if options:
        added = [(_add_option(shop, attribute, each), each.get("is_default")) for each in options]
        attribute["default_value"] = ",".join(value for value, is_default in added if is_default)
    return show_attribute(attribute, call.store_id)


@route("PUT", "products/attributes/:attributeCode", ATTRIBUTES)
def save_attribute(call: Call) -> Row:
    sent = call.arg("attribute", _ATTRIBUTE)
    if not sent.get("attribute_id"):  # Magento takes it for a new one
        raise _invalid("frontend_input", sent.get("frontend_input"))
    attribute, fixed = named_attribute(call), ("attribute_id", "attribute_code", "frontend_input", "options")
    _apply(attribute, {name: value for name, value in sent.items() if name not in fixed})
    return show_attribute(attribute, call.store_id)


@route("DELETE", "products/attributes/:attributeCode", ATTRIBUTES)
def delete_attribute(call: Call) -> bool:
    attribute, shop = named_attribute(call), call.shop
    code = attribute["attribute_code"]
    if not attribute["is_user_defined"]:
        raise MagentoError(_SYSTEM)
    if _is_locked(attribute, shop.products.values()):
        raise MagentoError(_LOCKED)
    _clear(code, shop.products.values())
    for each in shop.attribute_sets.values():
        each["_attributes"] = [other for other in each["_attributes"] if other != code]
    del shop.attributes[code]
    return True


@route("POST", "products/attributes/:attributeCode/options", ATTRIBUTES)
def add_option(call: Call) -> str:
    attribute, sent = _with_options(call), call.arg("option", _OPTION)
    label = sent.get("label", "").strip().casefold()
    if any(label in (value, each[ADMIN_STORE].casefold()) for value, each in attribute["_options"].items()):
        raise MagentoError('Admin store attribute option label "%1" is already exists.', sent["label"])
    value = _add_option(call.shop, attribute, sent)
    _replace_default(attribute, value if sent.get("is_default") else "")
    return value


@route("DELETE", "products/attributes/:attributeCode/options/:optionId", ATTRIBUTES)
def delete_option(call: Call) -> bool:
    attribute, value = _with_options(call), call.arg("optionId", str)
    code = attribute["attribute_code"]
    if attribute["_options"].pop(value, None) is None:
        raise NotFound('The "%1" attribute doesn\'t include an option with "%2" ID.', code, value)
    _replace_default(attribute, "")
    for values in (each for product in call.shop.products.values() for each in product["_values"].values()):
        if left := [each for each in (values.pop(code, None) or value).split(",") if each != value]:
            values[code] = ",".join(left)
    return True


@route("GET", "products/attribute-sets/groups/list", _SETS)
def search_groups(call: Call) -> Row:
    groups = [group for set_id in call.shop.attribute_sets for group in _groups(set_id)]
    return search(call, groups, columns("attribute_group_id attribute_group_name attribute_set_id"))


@route("POST", "products/attribute-sets/attributes", _SETS)
def assign_attribute(call: Call) -> str:
    attribute_set, group_id = _set(call), call.arg("attributeGroupId", str)
    call.arg("sortOrder", int)
    if all(each["attribute_group_id"] != group_id for each in _groups(attribute_set["attribute_set_id"])):
        raise MagentoError("The attribute group doesn't belong to the attribute set.")
    if (code := named_attribute(call)["attribute_code"]) not in attribute_set["_attributes"]:
        attribute_set["_attributes"].append(code)
    return str(call.shop.next_id("entity_attribute"))


@route("DELETE", "products/attribute-sets/:attributeSetId/attributes/:attributeCode", _SETS)
def unassign_attribute(call: Call) -> bool:
    attribute_set, attribute = _set(call), named_attribute(call)
    code, set_id = attribute["attribute_code"], attribute_set["attribute_set_id"]
    if code not in attribute_set["_attributes"]:
        raise MagentoError('The "%1" attribute wasn\'t found in the "%2" attribute set.', code, set_id)
    if not attribute["is_user_defined"]:
        raise MagentoError(_SYSTEM)
    products = [each for each in call.shop.products.values() if each["attribute_set_id"] == set_id]
    if _is_locked(attribute, products):
        raise MagentoError("Attribute '%1' is locked. %2", code, _LOCKED)
    _clear(code, products)
    attribute_set["_attributes"].remove(code)
    return True


def _apply(attribute: Row, sent: Row) -> None:
    """Magento saves just the record that was sent, and fills two of its gaps with nothing."""
    if labels := sent.pop("frontend_labels", None):
        attribute["frontend_labels"] = [each for each in labels if each["store_id"] and each["label"]]
    attribute |= {"apply_to": []} | sent
    if sent.get("is_searchable") != "1":
        attribute["is_visible_in_advanced_search"] = "0"


def _add_option(shop: Shop, attribute: Row, sent: Row) -> str:
    value = str(shop.next_id("option"))
    by_view = {each["store_id"]: each["label"] for each in sent.get("store_labels") or ()}
    attribute["_options"][value] = {ADMIN_STORE: sent["label"].strip()} | by_view
    return value


def _replace_default(attribute: Row, value: str) -> None:
    """Saving one option forgets that another was the default."""
    if value or attribute.get("default_value"):
        attribute["default_value"] = value


def _with_options(call: Call) -> Row:
    attribute = named_attribute(call)
    if attribute["frontend_input"] not in ("select", "multiselect", "boolean"):
        raise MagentoError('The "%1" attribute doesn\'t work with options.', attribute["attribute_code"])
    return attribute


def _set(call: Call) -> Row:
    set_id = call.arg("attributeSetId", int)
    if set_id not in call.shop.attribute_sets:
        raise no_such_entity("attributeSetId", set_id)
    return call.shop.attribute_sets[set_id]


def _groups(set_id: int) -> list[Row]:
    return [
        {"attribute_group_id": f"{set_id}{index}", "attribute_group_name": name, "attribute_set_id": set_id}
        for index, name in enumerate(_GROUPS)
    ]


def _is_locked(attribute: Row, products: Iterable[Row]) -> bool:
    axes = (axis for each in products for axis in each["_type_data"].get("configurable_product_options", ()))
    return any(int(axis["attribute_id"]) == attribute["attribute_id"] for axis in axes)


def _clear(code: str, products: Iterable[Row]) -> None:
    for product in products:
        for values in product["_values"].values():
            values.pop(code, None)


def _invalid(field: str, value: object) -> MagentoError:
    message = 'Invalid value of "%value" provided for the %fieldName field.'
    return MagentoError(message, fieldName=field, value=value)
