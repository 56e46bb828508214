"""Customer groups."""

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, no_such_entity, required
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects.taxes import RETAIL_CUSTOMER

GROUP = "Magento_Customer::group"
NOT_LOGGED_IN = 0
GENERAL = 1
_GROUP = {
    **integers("id tax_class_id"),
    **texts("code tax_class_name"),
    "extension_attributes": {"exclude_website_ids": [int]},
}
_COLUMNS = {"id": "id", "customer_group_id": "id", "code": "code", "customer_group_code": "code"} | {
    name: name for name in ("tax_class_id", "tax_class_name")
}


@route("GET", "customerGroups/search", GROUP)
def search_groups(call: Call) -> Row:
    groups = [_show(call.shop, group) for group in call.shop.customer_groups.values()]
    return search(call, groups, Columns(_COLUMNS, lambda group, name: group[_COLUMNS[name]]))


@route("GET", "customerGroups/:id", GROUP)
def get_group(call: Call) -> Row:
    return _show(call.shop, _group(call.shop, call.arg("id", int)))


@route("GET", "customerGroups/default", GROUP)
@route("GET", "customerGroups/default/:storeId", GROUP)
def get_default_group(call: Call) -> Row:
    return _show(call.shop, call.shop.customer_groups[GENERAL])


@route("GET", "customerGroups/:id/permissions", GROUP)
def is_read_only(call: Call) -> bool:
    return _group(call.shop, call.arg("id", int))["id"] in (NOT_LOGGED_IN, GENERAL)


@route("POST", "customerGroups", GROUP)
def create_group(call: Call) -> Row:
    return _save(call.shop, call.arg("group", _GROUP))


@route("PUT", "customerGroups/:id", GROUP)
def update_group(call: Call) -> Row:
    return _save(call.shop, call.put_entity("group", _GROUP, "id"))


@route("DELETE", "customerGroups/:id", GROUP)
def delete_group(call: Call) -> bool:
    group_id = _group(call.shop, call.arg("id", int))["id"]
    if group_id in (NOT_LOGGED_IN, GENERAL):
        raise MagentoError("Cannot delete group.")
    del call.shop.customer_groups[group_id]
    for customer in call.shop.customers.values():
        if customer["group_id"] == group_id:
            customer.update(group_id=GENERAL, updated_at=call.shop.now)
    return True


def _group(shop: Shop, group_id: int) -> Row:
    if group_id not in shop.customer_groups:
        raise no_such_entity("id", group_id)
    return shop.customer_groups[group_id]


def _save(shop: Shop, sent: Row) -> Row:
    if not sent.get("code"):
        raise required("code")
    tax_class_id = sent.get("tax_class_id") or RETAIL_CUSTOMER
    if shop.tax_classes.get(tax_class_id, {}).get("class_type") != "CUSTOMER":
        raise MagentoError(
            'Invalid value of "%value" provided for the %fieldName field.',
            fieldName="taxClassId",
            value=tax_class_id,
        )
    code = sent["code"].encode()[:32].decode(errors="ignore")
    group_id = None if sent.get("id") is None else _group(shop, sent["id"])["id"]
    if any(
        each["code"].lower() == code.lower() and each["id"] != group_id
        for each in shop.customer_groups.values()
    ):
        raise MagentoError("Customer Group already exists.")
    if group_id is None:
        group_id = shop.next_id("customer_group")
    group = shop.customer_groups.setdefault(group_id, {"id": group_id})
    group.update(code=code, tax_class_id=tax_class_id)
    excluded = sent.get("extension_attributes", {}).get("exclude_website_ids")
    if excluded is not None and group_id != NOT_LOGGED_IN:
        known = [each for each in excluded if each in shop.websites]
        group["extension_attributes"] = {"exclude_website_ids": known} if known else None
    return _show(shop, group)


def _show(shop: Shop, group: Row) -> Row:
    return {**visible(group), "tax_class_name": shop.tax_classes[group["tax_class_id"]]["class_name"]}
