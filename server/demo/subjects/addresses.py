"""A customer's address book."""

from server.demo.rest.errors import MagentoError, no_such_entity, required
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible
from server.demo.subjects.directory import COUNTRIES, REGIONS

MANAGE = "Magento_Customer::manage"
DEFAULTS = ("default_billing", "default_shipping")
# The fields that an address has in the address book, in a cart and in an order.
POSTAL = {
    **texts(
        "prefix firstname middlename lastname suffix company city postcode country_id telephone fax vat_id"
    ),
    "street": [str],
    "region_id": int,
}
ADDRESS_BOOK = ListOf(
    "Customer\\Api\\Data\\AddressInterface",
    {
        **POSTAL,
        **integers("id customer_id"),
        **dict.fromkeys(DEFAULTS, bool),
        "region": {**texts("region region_code"), "region_id": int, "extension_attributes": {}},
        "extension_attributes": {},
        "custom_attributes": object,
    },
)


def missing_fields(address: Row) -> list[str]:
    needed = ("firstname", "lastname", "street", "city", "telephone", "postcode", "country_id")
    return [name for name in needed if not any(address.get(name) or "")]


def check_address_book(customer: Row, sent: list[Row]) -> None:
    """A missing region passes, even in a country that needs one."""
    for address in sent:
        if address.get("id") and address["id"] not in customer["_addresses"]:
            raise no_such_entity("addressId", address["id"])
        merged = {**customer["_addresses"].get(address.get("id"), {}), **address}
        if missing := missing_fields(merged):
            raise required(missing[0].replace("_id", "Id"))
        if merged["country_id"] not in COUNTRIES:
            raise MagentoError(
                'Invalid value of "%value" provided for the %fieldName field.',
                fieldName="countryId",
                value=merged["country_id"],
            )


def replace_address_book(shop: Shop, customer: Row, sent: list[Row]) -> None:
    """Addresses that are not listed are deleted, and with them their places as defaults."""
    book = {}
    for address in sent:
        address_id = address.get("id") or shop.next_id("customer_address")
        saved = {**customer["_addresses"].get(address_id, {}), **pick(address, *POSTAL)}
        if region := address.get("region"):
            saved.update(
                region=region.get("region"), region_id=region.get("region_id") or address.get("region_id")
            )
        book[address_id] = {**saved, "id": address_id, "customer_id": customer["id"]}
        for default in DEFAULTS:
            if address.get(default):
                customer[default] = str(address_id)
            elif address.get(default) is False and customer.get(default) == str(address_id):
                customer[default] = None
    customer["_addresses"] = book
    _forget_deleted_defaults(customer)


def default_address(customer: Row, default: str) -> Row | None:
    address: Row | None = customer["_addresses"].get(int(customer.get(default) or 0))
    return address


def show_address(customer: Row, address: Row) -> Row:
    known = REGIONS.get(address.get("region_id") or 0)
    region = {
        "region_code": known["code"] if known else address.get("region"),
        "region": known["name"] if known else address.get("region"),
        "region_id": address.get("region_id") or 0,
    }
    flags = {default: True for default in DEFAULTS if customer.get(default) == str(address["id"])}
    return visible({**address, "region": region, "region_id": address.get("region_id") or None, **flags})


@route("GET", "customers/addresses/:addressId", MANAGE)
def get_address(call: Call) -> Row:
    customer, address_id = _owner(call)
    return show_address(customer, customer["_addresses"][address_id])


@route("DELETE", "addresses/:addressId", MANAGE)
def delete_address(call: Call) -> bool:
    customer, address_id = _owner(call)
    del customer["_addresses"][address_id]
    _forget_deleted_defaults(customer)
    return True


def _owner(call: Call) -> tuple[Row, int]:
    address_id = call.arg("addressId", int)
    for customer in call.shop.customers.values():
        if address_id in customer["_addresses"]:
            return customer, address_id
    raise no_such_entity("addressId", address_id)


def _forget_deleted_defaults(customer: Row) -> None:
    for default in DEFAULTS:
        if default_address(customer, default) is None:
            customer.pop(default, None)
