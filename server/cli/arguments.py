"""A tool's arguments, from the words of a command line."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import orjson

from server.errors import OperatorError

Schema = dict[str, Any]


def parse_arguments(words: Sequence[str], input_schema: Callable[[], Schema]) -> dict[str, Any]:
    """One JSON object, or `key=value` pairs, typed by the schema so that `order=000000042` stays text."""
    if not words:
        return {}
    if len(words) == 1 and words[0] == "-":
        return _json_object(sys.stdin.buffer.read())
    if len(words) == 1 and words[0].lstrip().startswith(("{", "[")):
        return _json_object(words[0])
    given: dict[str, list[str]] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not (key and equals):
            raise OperatorError(f"Cannot read {word!r}: give one JSON object, or KEY=VALUE pairs.")
        given.setdefault(key, []).append(text)
    fields = input_schema().get("properties", {})
    return {key: _argument(key, texts, fields.get(key, {})) for key, texts in given.items()}


def _json_object(text: str | bytes) -> dict[str, Any]:
    try:
        arguments = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise OperatorError(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise OperatorError("The arguments must be a JSON object.")
    return arguments


def _argument(key: str, texts: list[str], field: Schema) -> Any:
    branches = field.get("anyOf", [field])
    if a_list := next((branch for branch in branches if branch.get("type") == "array"), None):
        whole = _decoded(texts[0]) if len(texts) == 1 else None
        return whole if isinstance(whole, list) else [_value(each, a_list.get("items", {})) for each in texts]
    if len(texts) > 1:
        raise OperatorError(f"{key} is given more than once, but does not take a list.")
    return _value(texts[0], field)


def _value(text: str, field: Schema) -> Any:
    types = {branch.get("type", "string") for branch in field.get("anyOf", [field])}
    is_object = "object" in types and text.startswith("{")
    return text if "string" in types and not is_object else _decoded(text)


def _decoded(text: str) -> Any:
    """What is not JSON is left as text, for the tool to refuse in its own words."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    return text
