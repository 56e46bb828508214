"""Names and addresses, as orders, customers and carts all show them."""

from server.magento.paging import Record
from server.privacy import Email, Name, Phone, Postcode, Street, TaxId
from server.tools.kit.results import Result


class Address(Result):
    name: Name | None
    company: Name | None
    street: list[Street] | None
    city: str | None
    region: str | None
    postcode: Postcode | None
    country: str | None
    phone: Phone | None
    email: Email | None
    vat_id: TaxId | None


def full_name(record: Record, prefix: str = "") -> str | None:
    parts = (record.get(f"{prefix}{part}") for part in ("firstname", "middlename", "lastname"))
    return " ".join(filter(None, parts)) or None


def address_fields(record: Record) -> Record:
    region = record.get("region")
    return {
        "name": full_name(record),
        "company": record.get("company") or None,
        "street": [line for line in record.get("street") or () if line] or None,
        "city": record.get("city"),
        # A customer's address nests the region; an order's or a cart's does not.
        "region": region.get("region") if isinstance(region, dict) else region,
        "postcode": record.get("postcode"),
        "country": record.get("country_id"),
        "phone": record.get("telephone") or None,
        "email": record.get("email"),
        "vat_id": record.get("vat_id") or None,
    }


def address(record: Record | None) -> Address | None:
    return Address(**address_fields(record)) if record else None
