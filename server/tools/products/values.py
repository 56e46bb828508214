"""A product's stored values, and the labels that a merchant knows them by."""

from collections.abc import Iterable
from typing import Any, Literal

from server.errors import ToolError
from server.magento.model import Attribute, StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.results import money, quantity

Status = Literal["enabled", "disabled"]
Visibility = Literal["not_visible", "catalog", "search", "catalog_and_search"]

STATUSES: dict[Status, int] = {"enabled": 1, "disabled": 2}
VISIBILITIES: dict[Visibility, int] = {"not_visible": 1, "catalog": 2, "search": 3, "catalog_and_search": 4}
# These take their price and their stock from their parts.
PARENT_TYPES = ("configurable", "grouped", "bundle")

WORDS: dict[str, dict[Any, int]] = {"status": STATUSES, "visibility": VISIBILITIES}
# The attributes that REST keeps out of `custom_attributes`.
TOP_LEVEL = ("name", "price", "status", "visibility", "weight")

AttributeValue = str | bool | list[str]
Stored = str | None


def no_such_product(sku: str) -> ToolError:
    return ToolError(f"No product has the SKU {sku!r}. Find it with search_products.")


def word_for(stored: int | None, words: dict[Any, int]) -> str:
    """Magento stores any number that it is given, so one without a word stays a number."""
    return next((word for word, number in words.items() if number == stored), str(stored))


def own_price(product: Record) -> Any:
    """None where the price comes from the parts, which Magento reports as 0."""
    return (product.get("price") or None) if product["type_id"] in PARENT_TYPES else product.get("price")


def special_price(product: Record) -> Any:
    """None for a bundle, whose special price is a percentage."""
    return None if product["type_id"] == "bundle" else custom_values(product).get("special_price")


def special_period(product: Record) -> dict[str, Any]:
    """A special price stays stored when its days are over. They are the store's calendar days, not UTC."""
    stored = custom_values(product)
    days = stored if "special_price" in stored else {}
    return {f"special_{end}": days.get(f"special_{end}_date", "")[:10] or None for end in ("from", "to")}


def custom_values(record: Record) -> dict[str, Any]:
    listed = record.get("custom_attributes") or ()
    entries = listed.values() if isinstance(listed, dict) else listed  # `fields=` can make the list an object
    return {each["attribute_code"]: each["value"] for each in entries if each.get("value") not in (None, "")}


def stored_values(record: Record) -> dict[str, Any]:
    """Every attribute that has a value, by code."""
    top = {code: record.get(code) for code in TOP_LEVEL} | {"price": own_price(record)}
    return custom_values(record) | {code: str(value) for code, value in top.items() if value is not None}


async def learn_labels(store: StoreReader, products: Iterable[dict[str, Any]]) -> None:
    """Look up the attributes and options in these values that are newer than the model."""
    known = store.model.attributes
    await store.refresh_attributes(
        code
        for values in products
        for code, value in values.items()
        if code not in known or not all(each in known[code].options for each in _choices(known[code], value))
    )


def labelled(model: StoreModel, code: str, value: Any) -> AttributeValue:
    attribute = model.attributes.get(code)
    if attribute and attribute.input == "boolean" and str(value) in ("0", "1"):
        return str(value) == "1"
    if attribute and attribute.input == "price":
        return money(value)
    if attribute and (choices := _choices(attribute, value)):
        labels = [attribute.options.get(each, each) for each in choices]
        return labels if attribute.input == "multiselect" else labels[0]
    return [str(each) for each in value] if isinstance(value, list) else str(value)


def shown(model: StoreModel, code: str, value: Any) -> Any:
    """Any attribute's value in one spelling, so that two of them can be compared."""
    kind = model.attributes[code].input if code in model.attributes else None
    if value is None:
        return None
    if code in WORDS:
        return word_for(int(value), WORDS[code])
    if code == "price":
        return money(value)
    if code == "weight" or kind == "weight":
        return quantity(value)
    if kind == "date":
        return str(value)[:10]
    label = labelled(model, code, value)
    return sorted(label) if isinstance(label, list) else label


def _choices(attribute: Attribute, value: Any) -> list[str]:
    if attribute.input == "multiselect":
        return [str(each) for each in value] if isinstance(value, list) else str(value).split(",")
    return [str(value)] if attribute.input == "select" else []
