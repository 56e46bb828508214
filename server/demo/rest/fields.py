"""`fields=`, with the shapes that PHP's arrays give it: null for an empty list, [] for an empty record."""

import re
from typing import Any

from server.demo.rest.errors import InternalError

Selection = dict[str, "Selection | None"]


def only_fields(value: Any, fields: str | None) -> Any:
    if not fields or not isinstance(value, dict | list):
        return value
    selection = _parse(fields)
    return [] if selection is None else _apply(value, selection)


def _parse(fields: str) -> Selection | None:
    if not re.fullmatch(r"[\w\[\],]+", fields, re.ASCII):
        return None
    stack: list[Selection] = [{}]
    name = ""
    for token in re.findall(r"\w+|[\[\]]", fields):
        if token == "[":
            inner: Selection = {}
            stack[-1][name] = inner
            stack.append(inner)
        elif token == "]":
            stack.pop()
            if not stack:
                return None
        else:
            name = token
            stack[-1][name] = None
    return stack[0] if len(stack) == 1 else None


def _apply(value: dict[str, Any] | list[Any], selection: Selection) -> Any:
    if not value:
        return None
    if isinstance(value, list):
        return [_record(member, selection) for member in value]
    return _record(value, selection)


def _record(record: Any, selection: Selection) -> Any:
    if not isinstance(record, dict):
        raise InternalError
    kept = {}
    for name, value in record.items():
        if name not in selection:
            continue
        inner = selection[name]
        if inner is None or not isinstance(value, dict | list):
            kept[name] = value
        elif name == "custom_attributes":
            kept[name] = _custom_attributes(list(value), inner)
        else:
            kept[name] = _apply(value, inner)
    return kept or []


def _custom_attributes(attributes: list[Any], selection: Selection) -> Any:
    """Picked by code. They keep their old indexes, so a list with a gap is sent as an object."""
    kept = {}
    for index, attribute in enumerate(attributes):
        whole = attribute["attribute_code"] in selection
        if picked := {key: value for key, value in attribute.items() if whole or key in selection}:
            kept[index] = picked
    if list(kept) == list(range(len(kept))):
        return list(kept.values())
    return {str(index): attribute for index, attribute in kept.items()}
