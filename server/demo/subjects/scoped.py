"""Attribute values of products and categories: a global set, which each view may override."""

from typing import Any

from server.demo.shop import ADMIN_STORE, Row


def values_in(entity: Row, store_id: int) -> Row:
    return {**entity["_values"][ADMIN_STORE], **entity["_values"].get(store_id, {})}


def value_in(entity: Row, store_id: int, code: str) -> Any:
    by_store = entity["_values"]
    return by_store[store_id if code in by_store.get(store_id, ()) else ADMIN_STORE].get(code)


def custom_attributes(values: Row) -> list[Row]:
    return [{"attribute_code": code, "value": value} for code, value in values.items() if value is not None]
