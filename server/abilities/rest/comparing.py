"""A raw write's body beside the record that the store has, field by field."""

from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any, Literal

from server.abilities.raw import personal_kind
from server.changes.plan import Change
from server.field_names import HIDDEN, snake_case, without_secrets
from server.privacy import Kind


def fields_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """Flat, as `extension_attributes.is_pickup_location_active`, with secrets hidden. A list is one value."""
    return dict(_flat(without_secrets(dict(record)), ""))


def _flat(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if snake_case(key) == "custom_attributes" and isinstance(value, list) and all(map(_has_code, value)):
            value = {each["attribute_code"]: each.get("value") for each in value}
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _has_code(value: Any) -> bool:
    return isinstance(value, dict) and "attribute_code" in value


def holds(wanted: Any, actual: Any) -> bool:
    """Magento leaves out what is empty, turns numbers into text, and adds fields to the entries of a list."""
    if wanted in (None, "", [], {}):
        return actual in (None, "", [], {})
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(holds(each, actual.get(key)) for key, each in wanted.items())
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(wanted) == len(actual) and all(map(holds, wanted, actual))
    if isinstance(wanted, str) and isinstance(actual, str):
        return wanted == actual != HIDDEN
    try:
        return _number(wanted) == _number(actual)
    except InvalidOperation:
        return False


def _number(value: Any) -> Decimal:
    return Decimal(int(value) if isinstance(value, bool) else str(value))


def change(field: str, before: Any, after: Any, *, personal: bool) -> Change:
    kind: Kind | Literal["text"] | None = personal_kind(field)
    if kind is None and personal and any(isinstance(each, str | list) for each in (before, after)):
        kind = "text"
    return Change(field=field, before=before, after=after, personal=kind)
