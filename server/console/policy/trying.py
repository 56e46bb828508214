"""A read tool's arguments as a form, and its call as the admin who fills that in."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import orjson

from server.access.caller import in_person
from server.access.grants import PERSONAL_DATA, READ
from server.calls import Answer, call_tool
from server.console.page import Visit
from server.session import Session, UnknownTool
from server.tools.kit.pages import Savable
from server.tools.kit.schemas import Schema
from server.tools.kit.tool import Tool

_PREFIX = "argument."


@dataclass(frozen=True, kw_only=True)
class Argument:
    name: str
    kind: Literal["text", "number", "choice", "lines", "json"]
    required: bool
    about: str
    choices: dict[str, Any]  # by their text in the form

    @property
    def field(self) -> str:
        return _PREFIX + self.name

    def value(self, text: str) -> Any:
        """What cannot be read is passed on as text, for the tool to refuse in its own words."""
        if self.kind == "lines":
            return [line.strip() for line in text.splitlines() if line.strip()]
        if self.kind in ("number", "json"):
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(text)
        return self.choices.get(text, text)


def arguments_of(tool: Tool) -> list[Argument]:
    """The required ones first, and those for paging last."""
    found = _arguments(tool.input_schema())
    return sorted(found, key=lambda each: (not each.required, each.name in Savable.model_fields))


def _arguments(schema: Schema) -> Iterator[Argument]:
    for name, field in schema.get("properties", {}).items():
        listed = field.get("enum") or ([True, False] if field.get("type") == "boolean" else [])
        default = f"Default: {_as_text(field['default'])}." if field.get("default") else ""
        yield Argument(
            name=name,
            kind="choice" if listed else _kind(field),
            required=name in schema.get("required", ()),
            about=f"{field.get('description', '')} {default}".strip(),
            choices={_as_text(each): each for each in listed},
        )


def _kind(field: Schema) -> Literal["text", "number", "lines", "json"]:
    types = _types(field)
    if "string" in types:
        return "text"  # so that an order's 000000042 stays as typed
    if types and types <= {"integer", "number"}:
        return "number"
    return "lines" if types == {"array"} and "string" in _types(field.get("items", {})) else "json"


def _types(field: Schema) -> set[str]:
    said = (branch.get("type", ()) for branch in field.get("anyOf", [field]))
    return {name for each in said for name in ([each] if isinstance(each, str) else each)}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def session_of(visit: Visit, *, sees_people: bool) -> Session:
    """With no grant to write, so that not even `read_ability` leads to one."""
    grants = [READ, PERSONAL_DATA] if sees_people else [READ]
    caller = replace(in_person(visit.admin, grants, visit.policy), client="console")
    session = Session(visit.links, caller, address=visit.address)
    session.is_person = True
    return session


async def run(visit: Visit, tool: Tool) -> Answer:
    session = session_of(visit, sees_people=bool(visit.fields.one("personal_data")))
    texts = ((each, visit.fields.one(each.field).strip()) for each in arguments_of(tool))
    given = {each.name: each.value(text) for each, text in texts if text}
    # Before the call, so that no read goes unrecorded. An argument's value may be personal.
    await visit.audit("tool_tried", tool=tool.name, arguments=[*given], masked=not session.caller.sees_people)
    try:
        return await call_tool(session, tool.name, given)
    except UnknownTool:
        return Answer(error=f"It was not run: {session.why_withheld(tool.name)}.")
