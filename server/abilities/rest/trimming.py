"""`fields`: Magento's syntax for a part of an answer, applied here.

Magento's own filter reshapes lists, cannot go on a PUT, and could part a secret from the name it is known by.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Self

from server.errors import ToolError
from server.field_names import without_secrets
from server.magento.names import suggest

SCHEMA = {
    "type": "string",
    "maxLength": 2000,
    "description": "Only these parts of the answer: `items[sku,name],total_count`. A custom attribute goes "
    "by its code: `custom_attributes[color]`.",
}

_TOKEN = re.compile(r"[\w.-]+|\S")
_MOST_NOTED = 3
_DEEPEST = 16


@dataclass
class Selection:
    """With no parts, it selects the whole."""

    parts: dict[str, "Selection"] = field(default_factory=dict)
    met: set[str] = field(default_factory=set)

    @classmethod
    def parse(cls, text: str) -> Self:
        root = cls()
        open_: list[Selection] = [root]
        last, previous = open_[0], ","
        for token in _TOKEN.findall(text):
            expects_name = previous in ",["
            if expects_name and re.match(r"\w", token):
                last = open_[-1].parts.setdefault(token, cls())
            elif token == "[" and previous not in ",[]":
                if len(open_) == _DEEPEST:
                    raise ToolError(f"fields is nested more than {_DEEPEST} levels deep.")
                open_.append(last)
            elif token == "]" and not expects_name and len(open_) > 1:
                open_.pop()
            elif token != "," or expects_name:
                raise _malformed()
            previous = token
        if len(open_) > 1 or previous in ",[":
            raise _malformed()
        return root

    def of(self, value: Any) -> Any:
        if not self.parts or not isinstance(value, dict | list):
            return value
        if isinstance(value, dict):
            self.met |= value.keys()
            return {key: self.parts[key].of(each) for key, each in value.items() if key in self.parts}
        if value and all(map(_is_custom_attribute, value)) and not self.parts.keys() <= value[0].keys():
            self.met |= {each["attribute_code"] for each in value}
            return [each for each in value if each["attribute_code"] in self.parts]
        # A custom attribute stays whole, since its code says whether its value is personal.
        return [each if _is_custom_attribute(each) else self.of(each) for each in value]

    def misses(self) -> list[str]:
        """A sentence for each name that no record had. Magento leaves empty fields out, so it is no error."""
        absent = [name for name in self.parts if self.met and name not in self.met]
        own = [f"No record has {name[:64]!r}. {suggest(name, sorted(self.met))}" for name in absent]
        return [*own, *(each for part in self.parts.values() for each in part.misses())][:_MOST_NOTED]


def trimmed(answer: Any, fields: str | None, called: str = "") -> tuple[Any, list[str]]:
    """The answer without its secrets, cut down to `fields`, and notes on names that matched nothing."""
    answer, selection = without_secrets(answer, called), Selection.parse(fields) if fields else Selection()
    if isinstance(answer, dict):
        answer.pop("search_criteria", None)  # only an echo
    return selection.of(answer), selection.misses()


def _is_custom_attribute(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"attribute_code", "value"}


def _malformed() -> ToolError:
    return ToolError("fields: give names, commas and paired brackets, such as items[sku,name],total_count.")
