"""Customer accounts.

Two of a view's settings are off unless a test sets them: `_confirms_subscriptions` and `_groups_by_vat`.
"""

import re
from typing import Any

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, NotFound, invalid_attribute, no_such_entity
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import ANONYMOUS, Call, route
from server.demo.shop import DEFAULT_STORE, Row, Shop, column, visible
from server.demo.subjects import addresses
from server.demo.subjects.addresses import ADDRESS_BOOK, DEFAULTS, MANAGE, VIEW
from server.demo.subjects.customer_groups import GENERAL

MIN_PASSWORD_LENGTH = 8
_EDITABLE = {
    **texts("email prefix firstname middlename lastname suffix dob taxvat default_billing default_shipping"),
    **integers("group_id gender store_id website_id disable_auto_group_change"),
}
_CUSTOMER = {
    **_EDITABLE,
    **texts("created_at updated_at created_in confirmation"),
    "id": int,
    "addresses": ADDRESS_BOOK,
    "extension_attributes": {"is_subscribed": bool, "assistance_allowed": int},
    "custom_attributes": object,
}
_BILLING_COLUMNS = [f"billing_{name}" for name in ("postcode", "city", "telephone", "region", "country_id")]
_COLUMNS = {*_EDITABLE, *_BILLING_COLUMNS, "entity_id", "created_at", "updated_at", "created_in", "name"}


def customer_by_id(shop: Shop, customer_id: int) -> Row:
    if customer_id not in shop.customers:
        raise no_such_entity("customerId", customer_id)
    return shop.customers[customer_id]


def show_customer(customer: Row) -> Row:
    return {
        **visible(customer),
        "addresses": [addresses.show_address(customer, each) for each in customer["_addresses"].values()],
        "extension_attributes": {"is_subscribed": customer["_is_subscribed"]},
    }


def add_customer(shop: Shop, sent: Row, store_id: int) -> Row:
    """Through `all`, or for another website, the account belongs to that website's default view."""
    view = shop.views.get(sent.get("store_id") or store_id or DEFAULT_STORE, shop.views[DEFAULT_STORE])
    website = shop.websites.get(sent.get("website_id") or view["website_id"])
    if website is None:
        raise NotFound(f"The website with id {sent['website_id']} that was requested wasn't found.")
    if view["website_id"] != website["id"]:
        view = shop.views[shop.store_groups[website["default_group_id"]]["default_store_id"]]
    blank = {
        "id": None,
        "group_id": GENERAL,
        "created_at": shop.now,
        "created_in": view["name"],
        "disable_auto_group_change": 0,
        "_addresses": {},
        "_is_subscribed": False,
    }
    return _save(shop, blank, {**sent, "store_id": view["id"], "website_id": website["id"]})


@route("GET", "customers/search", VIEW)
def search_customers(call: Call) -> Row:
    known = Columns(_COLUMNS, _column, invalid_attribute)
    return search(call, call.shop.customers.values(), known, lambda each: _show_listed(call.shop, each))


@route("GET", "attributeMetadata/customer", VIEW)
def get_account_form(call: Call) -> list[Row]:
    needed = ("email", "firstname", "lastname", "group_id", "website_id")
    return [
        {"attribute_code": name, "required": name in needed, "visible": name in needed} for name in _EDITABLE
    ]


@route("GET", "customers/:customerId", VIEW)
def get_customer(call: Call) -> Row:
    return show_customer(_customer(call))


@route("GET", "customers/:customerId/billingAddress", MANAGE)
def get_billing_address(call: Call) -> Row | list[Row]:
    return _default_address(_customer(call), "default_billing")


@route("GET", "customers/:customerId/shippingAddress", MANAGE)
def get_shipping_address(call: Call) -> Row | list[Row]:
    return _default_address(_customer(call), "default_shipping")


@route("GET", "customers/:customerId/confirm", MANAGE)
def get_confirmation_status(call: Call) -> str:
    _customer(call)
    return "account_confirmation_not_required"


@route("POST", "customers", ANONYMOUS)
def create_customer(call: Call) -> Row:
    sent, password = call.arg("customer", _CUSTOMER), call.optional("password", str)
    if password is not None and len(password) < MIN_PASSWORD_LENGTH:
        raise MagentoError(
            "The password needs at least %1 characters. Create a new password and try again.",
            str(MIN_PASSWORD_LENGTH),
        )
    customer = add_customer(call.shop, sent, call.store_id)
    call.shop.send_email("new_account", customer["email"])
    return show_customer(customer)


@route("PUT", "customers/:customerId", MANAGE)
def update_customer(call: Call) -> Row:
    sent = call.put_entity("customer", _CUSTOMER, "id")
    if not sent.get("id"):
        return show_customer(add_customer(call.shop, sent, call.store_id))
    return show_customer(_save(call.shop, customer_by_id(call.shop, sent["id"]), sent))


@route("DELETE", "customers/:customerId", "Magento_Customer::delete")
def delete_customer(call: Call) -> bool:
    """Orders and carts stay, without the customer's id and without a new `updated_at`."""
    shop, customer_id = call.shop, _customer(call)["id"]
    email = shop.customers.pop(customer_id)["email"]
    for cart in shop.carts.values():
        if cart["_customer_id"] == customer_id:
            cart["_customer_id"], cart["_email"], cart["_billing"]["email"] = None, email, email
    for order in shop.orders.values():
        if order.get("customer_id") == customer_id:
            del order["customer_id"]
    return True


@route("POST", "customers/isEmailAvailable", ANONYMOUS)
def is_email_available(call: Call) -> bool:
    """A stock store says yes to every address, so as not to reveal who has an account."""
    call.arg("customerEmail", str)
    return True


@route("PUT", "customers/password", ANONYMOUS)
def send_password_reset(call: Call) -> bool:
    email, template = call.arg("email", str), call.arg("template", str)
    website_id = call.optional("websiteId", int, call.shop.views[call.store_id]["website_id"])
    customer = _by_email(call.shop, email, website_id)
    if customer is None:
        raise NotFound(
            "No such entity with %fieldName = %fieldValue, %field2Name = %field2Value",
            fieldName="email",
            fieldValue=email,
            field2Name="websiteId",
            field2Value=website_id,
        )
    if template not in ("email_reset", "email_reminder"):
        raise MagentoError(
            'Invalid value of "%value" provided for the %fieldName field. '
            "Possible values: %template1 or %template2.",
            value=template,
            fieldName="template",
            template1="email_reminder",
            template2="email_reset",
        )
    call.shop.send_email(template, customer["email"])
    return True


def _customer(call: Call) -> Row:
    return customer_by_id(call.shop, call.arg("customerId", int))


def _by_email(shop: Shop, email: str, website_id: int) -> Row | None:
    on_website = (each for each in shop.customers.values() if each["website_id"] == website_id)
    return next((each for each in on_website if each["email"].lower() == email.lower()), None)


def _show_listed(shop: Shop, customer: Row) -> Row:
    """A search finds a subscription by its e-mail address alone, whichever website it is on."""
    namesakes = (each for each in shop.customers.values() if each["email"] == customer["email"])
    subscribed = any(each["_is_subscribed"] for each in namesakes)
    return show_customer(customer) | {"extension_attributes": {"is_subscribed": subscribed}}


def _default_address(customer: Row, default: str) -> Row | list[Row]:
    address = addresses.default_address(customer, default)
    return addresses.show_address(customer, address) if address else []


def _column(customer: Row, name: str) -> Any:
    if name in _BILLING_COLUMNS:
        billing = addresses.default_address(customer, "default_billing")
        if billing is None:
            return None
        value = addresses.show_address(customer, billing).get(name.removeprefix("billing_"))
        return value["region"] if isinstance(value, dict) else value
    if name == "name":
        return f"{customer['firstname']} {customer['lastname']}"
    return column(customer, "id" if name == "entity_id" else name)


def _save(shop: Shop, before: Row, sent: Row) -> Row:
    """What is not sent stays as it was, the address book and the newsletter flag included."""
    customer = addresses.edited(before, sent, *_EDITABLE, "custom_attributes")
    customer["updated_at"] = shop.now
    _check(shop, customer, sent)
    customer["id"] = customer["id"] or shop.next_id("customer")
    if sent.get("addresses") is not None:
        addresses.replace_address_book(shop, customer, sent["addresses"])
    settings = shop.views[customer["store_id"]]
    billing = addresses.default_address(customer, "default_billing")
    if settings.get("_groups_by_vat") and billing and not customer["disable_auto_group_change"]:
        customer["group_id"] = GENERAL  # no VAT number here is valid
    if before["id"] and customer["email"] != before["email"]:
        _follow_new_email(shop, customer, before["email"])
    subscribed = sent.get("extension_attributes", {}).get("is_subscribed")
    if subscribed and not customer["_is_subscribed"] and settings.get("_confirms_subscriptions"):
        shop.send_email("confirm_subscription", customer["email"])
    elif subscribed is not None and subscribed != customer["_is_subscribed"]:
        customer["_is_subscribed"] = subscribed
        shop.send_email("subscribed" if subscribed else "unsubscribed", customer["email"])
    shop.customers[customer["id"]] = customer
    return customer


def _follow_new_email(shop: Shop, customer: Row, old: str) -> None:
    """Unlike the admin panel, REST tells nobody of the change itself."""
    for order in shop.orders.values():
        if (order.get("customer_id"), order.get("customer_email")) == (customer["id"], old):
            order["customer_email"] = customer["email"]
    if customer["_is_subscribed"]:
        shop.send_email("subscribed", customer["email"])


def _check(shop: Shop, customer: Row, sent: Row) -> None:
    if not customer.get("email"):
        raise MagentoError("The customer email is missing. Enter and try again.")
    if not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", customer["email"]):
        raise MagentoError('"Email" is not a valid email address.')
    for name, label in (("firstname", "First Name"), ("lastname", "Last Name")):
        if not customer.get(name):
            raise MagentoError(f'"{label}" is a required value.')
        if not re.fullmatch(r"[\w,.'\u2019`\s-]+", customer[name]):
            raise MagentoError(f"{label} is not valid!")
    if customer["group_id"] not in shop.customer_groups:
        raise MagentoError("The specified customer group id does not exist.")
    holder = _by_email(shop, customer["email"], customer["website_id"])
    if holder and holder["id"] != customer["id"]:
        raise MagentoError("A customer with the same email address already exists in an associated website.")
    for default in DEFAULTS:
        if sent.get(default) and sent[default] not in map(str, customer["_addresses"]):
            raise MagentoError(
                "The %fieldName value is invalid. Set the correct value and try again.", fieldName=default
            )
    addresses.check_address_book(customer, sent.get("addresses"))
