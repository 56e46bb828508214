"""The store's answer, shown by what each field really is, whatever alias the caller gave it."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field, SerializationInfo, field_serializer

from server.abilities.graphql.operation import Selected
from server.abilities.raw import personal_kind, shown_as
from server.field_names import is_secret
from server.privacy import FreeText, Mask
from server.tools.kit.results import Result

_MOST_ERRORS = 5
_LONGEST_ERROR = 300
_IDENTIFYING = re.compile(r"(^|_)(u?id|sku|code|status)$")
_NO_PROSE = re.compile(r"[\w=-]{1,64}")


class Answer(Result):
    result: Any = None
    """The field's value. It is left out if that was null."""
    errors: list[FreeText] | None = None
    """Parts of the selection that the store could not answer."""
    selected: Any = Field(None, exclude=True)

    @field_serializer("result")
    def _safe(self, value: Any, info: SerializationInfo) -> Any:
        return _shown(value, self.selected, info.context if isinstance(info.context, Mask) else None)


def _shown(value: Any, selected: Selected, mask: Mask | None) -> Any:
    if not selected.parts or is_secret(selected.name):
        return shown_as(selected.name, value, mask)
    if isinstance(value, dict):
        return {key: _shown(value[key], part, mask) for key, part in selected.parts.items() if key in value}
    return [_shown(each, selected, mask) for each in value] if isinstance(value, list) else None


def errors_in(answer: Mapping[str, Any]) -> list[str]:
    """Each once, although a field that fails does so for every item of a list."""
    sentences = dict.fromkeys(
        f"{'.'.join(step for step in each.get('path') or () if isinstance(step, str))}: {each.get('message')}"
        for each in answer.get("errors") or ()
    )
    return [each.removeprefix(": ")[:_LONGEST_ERROR] for each in sentences][:_MOST_ERRORS]


def harmless_parts(selected: Selected) -> dict[str, Any]:
    """The keys that a change's outcome may show, which is never masked: ids, codes, numbers and flags."""
    return {
        key: harmless_parts(part) if part.parts else None
        for key, part in selected.parts.items()
        if not (personal_kind(part.name) or is_secret(part.name))
        and (not part.is_text or _IDENTIFYING.search(part.name))
    }


def only(parts: Mapping[str, Any] | None, value: Any) -> Any:
    if isinstance(value, list):
        return [only(parts, each) for each in value]
    if isinstance(value, dict):
        return {key: only(inner, value[key]) for key, inner in (parts or {}).items() if key in value}
    return None if isinstance(value, str) and not _NO_PROSE.fullmatch(value) else value
