"""A customer's address book."""

from server.demo.rest.errors import MagentoError, no_such_entity, required
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible
from server.demo.subjects.directory import COUNTRIES, REGIONS

VIEW = "Magento_Customer::customer"
MANAGE = "Magento_Customer::manage"
DEFAULTS = ("default_billing", "default_shipping")
STREET_LINES = 2
_WITHOUT_POSTCODES = ("GB", "IE")
_LABELS = {
    "firstname": "First Name",
    "lastname": "Last Name",
    "street": "Street Address",
    "city": "City",
    "telephone": "Phone Number",
    "postcode": "Zip/Postal Code",
    "country_id": "Country",
}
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
    excused = ["postcode"] if address.get("country_id") in _WITHOUT_POSTCODES else []
    return [name for name in _LABELS if name not in excused and not any(address.get(name) or "")]


def edited(row: Row, sent: Row, *names: str) -> Row:
    """A null leaves a field as it is, and "" clears it."""
    given = {name: value for name, value in pick(sent, *names).items() if value is not None}
    return {**row, **{name: None if value == "" else value for name, value in given.items()}}


def check_address_book(customer: Row, sent: list[Row] | None) -> None:
    """A save that lists no addresses checks those that there are. A missing region always passes."""
    for address in customer["_addresses"].values() if sent is None else sent:
        if address.get("id") and address["id"] not in customer["_addresses"]:
            raise no_such_entity("addressId", address["id"])
        stored = customer["_addresses"].get(address.get("id"))
        merged = edited(stored or {}, address, *POSTAL)
        if missing := missing_fields(merged):
            if stored and not stored.get(missing[0]):
                raise MagentoError(f'"{_LABELS[missing[0]]}" is a required value.')
            raise required(missing[0].replace("_id", "Id"))
        if len(merged["street"]) > STREET_LINES:
            raise MagentoError(f'"Street Address" cannot contain more than {STREET_LINES} lines.')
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
        saved = edited(customer["_addresses"].get(address_id, {}), address, *POSTAL, "custom_attributes")
        if region := address.get("region"):
            region_id = region.get("region_id") or address.get("region_id") or None
            saved.update(region=None if region_id else region.get("region"), region_id=region_id)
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


@route("GET", "attributeMetadata/customerAddress", VIEW)
def get_address_form(call: Call) -> list[Row]:
    needed = _LABELS.keys() - {"postcode"}
    return [
        {
            "attribute_code": name,
            "required": name in needed,
            "visible": name not in ("prefix", "middlename", "suffix", "fax"),
            "multiline_count": STREET_LINES if name == "street" else 0,
        }
        for name in POSTAL
    ]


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
