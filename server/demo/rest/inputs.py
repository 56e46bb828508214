"""Turns request data into typed arguments, as loosely and as strictly as Magento does.

A shape is `str`, `int`, `bool` or `Decimal`; `object` for anything; a list of one of those;
a dict of shapes for an entity; or a `ListOf` entities.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from server.demo.rest.errors import InternalError, MagentoError
from server.demo.rest.settings import InputLimits

Shape = Any
NUMBER = re.compile(r"\s*[+-]?([0-9]{1,18}(\.[0-9]*)?|\.[0-9]+)([eE]-?[0-9])?")


@dataclass(frozen=True, slots=True)
class ListOf:
    interface: str  # below \Magento, for the message about a list that is too long
    entity: Mapping[str, Shape]


class _WrongType(MagentoError):
    pass


def texts(names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), str)


def integers(names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), int)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=\w)(?=[A-Z])", "_", name).lower()


def nested(query: Mapping[str, str]) -> dict[str, Any]:
    """PHP's reading of a query: `a[b][0]=c` is `{"a": {"b": {"0": "c"}}}`."""
    tree: dict[str, Any] = {}
    for name, value in query.items():
        *parents, leaf = name.replace("]", "").split("[")
        node = tree
        for key in parents:
            if not isinstance(node.get(key), dict):
                node[key] = {}
            node = node[key]
        node[leaf or str(len(node))] = value
    return tree


def convert(value: Any, shape: Shape, limits: InputLimits | None) -> Any:
    if isinstance(shape, dict):
        return _entity(value, shape, limits)
    if value is None or shape is object:
        return value
    if isinstance(shape, ListOf):
        members = _members(value)
        if limits and len(members) > limits.max_list_items:
            raise MagentoError(
                'Maximum items of type "%type" is %max',
                type=f"\\Magento\\{shape.interface}",
                max=limits.max_list_items,
            )
        return [_entity(member, shape.entity, limits) for member in members]
    if isinstance(shape, list):
        if not isinstance(value, dict | list):
            raise _wrong_type("string", "string[]" if shape == [str] else "int[]")
        return [_scalar(member, shape[0]) for member in _members(value)]
    return _scalar(value, shape)


def _members(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _entity(value: Any, shapes: Mapping[str, Shape], limits: InputLimits | None) -> dict[str, Any]:
    entity = {}
    for sent_name, member in value.items() if isinstance(value, dict) else ():
        name = snake_case(sent_name)
        if name not in shapes:
            raise InternalError
        try:
            entity[name] = convert(member, shapes[name], limits)
        except _WrongType as error:
            raise _WrongType(f'Error occurred during "{sent_name}" processing. {error}') from None
    return entity


def _scalar(value: Any, kind: type) -> Any:
    expected = {str: "string", Decimal: "float"}.get(kind, kind.__name__)
    if isinstance(value, dict | list):
        raise _wrong_type("array", expected)
    text = ("1" if value else "") if isinstance(value, bool) or value is None else str(value)
    if kind is str:
        return text
    if kind is bool:
        return text.lower() in ("1", "true", "on", "yes")
    if isinstance(value, bool) or not NUMBER.fullmatch(text):
        raise _wrong_type(text, expected)
    return kind(Decimal(text))


def _wrong_type(value: str, expected: str) -> _WrongType:
    return _WrongType(
        f'The "{value}" value\'s type is invalid. The "{expected}" type was expected. Verify and try again.'
    )
