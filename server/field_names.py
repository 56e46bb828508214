"""What a field's name tells. Nothing else marks the secrets in Magento's answers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

HIDDEN = "[secret]"

_NAMES_REMEMBERED = 2048
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+")
_SECRET = re.compile(
    r"(^|_)(pass(word|wd|phrase)|secret|token|nonce|credential|signature|protect_code|confirmation"
    r"|(api|access|auth|private|licen[cs]e|secret|consumer|encryption|signing)_?key"
    r"|cc_number(_enc)?|cc_cid|cvv|initialization_vector)s?(_hash|_key|_value|_enc)?$"
    r"|^additional_information$"  # a gateway's values, tokens among them, which Magento lists without names
)
_LABELS = ("attribute_code", "attributeCode", "key", "code", "path", "name")


def snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).strip("_").lower()


@lru_cache(_NAMES_REMEMBERED)
def is_secret(field: str) -> bool:
    return bool(_SECRET.search(snake_case(field)))


def named_parts(record: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Each key, what its value is called, and the value. A `value` is called by the label beside it."""
    for key, value in record.items():
        labels = map(record.get, _LABELS) if key == "value" else ()
        yield key, next((each for each in labels if isinstance(each, str)), key), value


def without_secrets(value: Any, name: str = "") -> Any:
    if isinstance(value, str | list | dict) and value and is_secret(name):
        return HIDDEN
    if isinstance(value, dict):
        return {key: without_secrets(each, called) for key, called, each in named_parts(value)}
    return [without_secrets(each) for each in value] if isinstance(value, list) else value
