"""Tax classes and rates, and the rate for an address. Prices exclude tax, and shipping is not taxed."""

from decimal import Decimal

from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import MagentoError, no_such_entity, required
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects.directory import REGIONS

TAXABLE_GOODS = 2
RETAIL_CUSTOMER = 3
TAX_CLASS = {"class_id": int, **texts("class_name class_type"), "extension_attributes": {}}
TAX_RATE = {
    **integers("id tax_region_id zip_is_range zip_from zip_to"),
    **texts("tax_country_id region_name tax_postcode code"),
    "rate": Decimal,
    "titles": ListOf("Tax\\Api\\Data\\TaxRateTitleInterface", texts("store_id value")),
    "extension_attributes": {},
}

_MANAGE = "Magento_Tax::manage_tax"


def rate_for(shop: Shop, address: Row) -> Row | None:
    for rate in shop.tax_rates:
        in_region = rate["tax_region_id"] in (0, address.get("region_id"))
        if rate["tax_country_id"] == address.get("country_id") and in_region:
            return rate
    return None


@route("GET", "taxClasses/search", _MANAGE)
def search_classes(call: Call) -> Row:
    return search(call, call.shop.tax_classes.values(), columns("class_id class_name class_type"))


@route("GET", "taxClasses/:taxClassId", _MANAGE)
def get_class(call: Call) -> Row:
    return _class(call.shop, call.arg("taxClassId", int))


@route("POST", "taxClasses", _MANAGE)
def create_class(call: Call) -> int | str:
    return _save_class(call.shop, call.arg("taxClass", TAX_CLASS))


@route("PUT", "taxClasses/:classId", _MANAGE)
def update_class(call: Call) -> int | str:
    return _save_class(call.shop, call.put_entity("taxClass", TAX_CLASS, "class_id"))


@route("DELETE", "taxClasses/:taxClassId", _MANAGE)
def delete_class(call: Call) -> bool:
    class_id = get_class(call)["class_id"]
    if class_id in (TAXABLE_GOODS, RETAIL_CUSTOMER):
        raise MagentoError(
            "You cannot delete this tax class because it is used in Tax Rules. You have to delete the rules "
            "it is used in first."
        )
    del call.shop.tax_classes[class_id]
    return True


@route("GET", "taxRates/search", _MANAGE)
def search_rates(call: Call) -> Row:
    known = columns("code rate tax_country_id tax_region_id tax_postcode")
    return search(call, call.shop.tax_rates, known, _show_rate)


@route("GET", "taxRates/:rateId", _MANAGE)
def get_rate(call: Call) -> Row:
    return _show_rate(_rate(call.shop, call.arg("rateId", int)))


@route("POST", "taxRates", _MANAGE)
@route("PUT", "taxRates", _MANAGE)
def save_rate(call: Call) -> Row:
    """What is left out of an update is not kept."""
    shop, sent = call.shop, visible(call.arg("taxRate", TAX_RATE))
    rate = _rate(shop, sent["id"]) if sent.get("id") else {}
    for name, called in (("tax_country_id", "country_id"), ("code", "code"), ("rate", "percentage_rate")):
        if name not in sent:
            raise required(called)
    if not (sent.get("tax_postcode") or sent.get("zip_is_range")):
        raise required("postcode")
    if any(each["code"] == sent["code"] and each is not rate for each in shop.tax_rates):
        raise MagentoError("%1 already exists.", "Code")
    if not rate:
        shop.tax_rates.append(rate)
    rate_id = rate.get("id") or shop.next_id("tax_rate")
    rate.clear()
    rate.update({"tax_region_id": 0, **sent, "id": rate_id})
    return _show_rate(rate)


@route("DELETE", "taxRates/:rateId", _MANAGE)
def delete_rate(call: Call) -> bool:
    call.shop.tax_rates.remove(_rate(call.shop, call.arg("rateId", int)))
    return True


def _class(shop: Shop, class_id: int) -> Row:
    if class_id not in shop.tax_classes:
        raise no_such_entity("class_id", class_id)
    return shop.tax_classes[class_id]


def _save_class(shop: Shop, sent: Row) -> int | str:
    """A new id comes back as text."""
    own = _class(shop, sent["class_id"]) if sent.get("class_id") else None
    fields = {name: sent.get(name) for name in ("class_name", "class_type")}
    for name in (name for name, value in fields.items() if not value):
        raise required(name)
    if any(fields.items() <= each.items() and each is not own for each in shop.tax_classes.values()):
        raise MagentoError("A class with the same name already exists for ClassType %1.", sent["class_type"])
    if own:
        own.update(fields)
        return int(own["class_id"])
    class_id = RETAIL_CUSTOMER + shop.next_id("tax_class")
    shop.tax_classes[class_id] = {"class_id": class_id, **fields}
    return str(class_id)


def _rate(shop: Shop, rate_id: int) -> Row:
    for rate in shop.tax_rates:
        if rate["id"] == rate_id:
            return rate
    raise no_such_entity("taxRateId", rate_id)


def _show_rate(rate: Row) -> Row:
    region = REGIONS.get(rate["tax_region_id"], {}).get("code")
    return visible({"titles": [], **rate, "region_name": region})
