"""A field ties one value of a node to the attribute, style or content in which Page Builder keeps it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from server.layouts.parts import Part, escaped, unescaped
from server.layouts.values import FLAG, Form

Values = Mapping[str, Any]
Place = str | Callable[[Values], str]  # the names of parts, with spaces between


class Condition(NamedTuple):
    description: str
    holds: Callable[[Values], Any]


@dataclass(frozen=True)
class Field:
    form: Form
    place: Place  # it is read from the first of them
    read: Callable[[Part], Any]  # None if it is not set
    write: Callable[[Part, Any], None] = lambda part, value: None  # unless the type's skeleton does
    default: Any = None
    required: bool = False
    only: Condition | None = None
    as_stored: bool = False  # it is shown even if it could not be written

    def places(self, values: Values) -> list[str]:
        return (self.place if isinstance(self.place, str) else self.place(values)).split()

    def only_if(self, description: str, holds: Callable[[Values], Any]) -> "Field":
        return replace(self, only=Condition(description, holds))

    def only_with(self, other: str) -> "Field":
        return self.only_if(f"`{other}`", lambda values: values[other])


class Surroundings(NamedTuple):
    """What a node's markup depends on, besides its values."""

    anchor: str  # its `id` attribute
    children: Sequence[tuple[str, str, str]]  # the type, the anchor and the name of each
    lined: bool  # columns stand in a line inside their group


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    stored_as: str  # its `data-content-type`
    about: str
    fields: Mapping[str, Field]
    skeleton: Callable[[Values, Surroundings], Part]
    appearances: Sequence[str] = ("default",)  # the first is the default
    slot: Callable[[Values], str] | None = None  # the part that holds its children
    holds: Sequence[str] = ()
    needs_children: bool = False
    check: Callable[[Values], str | None] = lambda values: None
    doubt: Callable[[Values], str | None] = lambda values: None  # allowed, but seldom meant
    implied: Callable[[Values], Values] = lambda values: {}  # what the editor would set, given the rest
    example: Mapping[str, Any] = field(default_factory=dict)

    def complete(self, values: Values) -> dict[str, Any]:
        defaults = {name: each.default for name, each in self.fields.items()}
        return {"appearance": self.appearances[0], **defaults, **values}

    def applies(self, name: str, values: Values) -> bool:
        only = self.fields[name].only
        return not only or bool(only.holds(self.complete(values)))

    def build(self, given: Values, around: Surroundings) -> Part:
        values = self.complete(given)
        main = self.skeleton(values, around)
        own = {"data-content-type": self.stored_as, "data-appearance": values["appearance"]}
        main.attributes = {**own, **main.attributes}
        parts = list(main.walk())
        for name, each in self.fields.items():
            if values[name] is not None and self.applies(name, values):
                places = each.places(values)
                for part in (part for part in parts if part.name in places):
                    each.write(part, values[name])
        return main


def attribute(form: Form, place: Place, name: str, default: Any = None) -> Field:
    def write(part: Part, value: Any) -> None:
        part.attributes[name] = escaped(str(value))

    return Field(form, place, lambda part: unescaped(part.attributes.get(name, "")) or None, write, default)


def switch(place: Place, name: str, *, default: bool = False, on: str = "true", off: str = "false") -> Field:
    def write(part: Part, value: bool) -> None:
        part.attributes[name] = on if value else off

    return Field(FLAG, place, lambda part: part.attributes.get(name) == on, write, default)


def css(form: Form, place: Place, name: str, default: Any = None) -> Field:
    def write(part: Part, value: Any) -> None:
        part.style[name] = value if isinstance(value, str) else f"{value}px"

    return Field(form, place, lambda part: part.style.get(name), write, default)


def content(
    form: Form,
    place: Place,
    *,
    load: Callable[[str], str] = unescaped,
    dump: Callable[[str], str] = escaped,
    required: bool = False,
) -> Field:
    def write(part: Part, value: str) -> None:
        part.html = dump(value)

    return Field(form, place, lambda part: load(part.html) or None, write, required=required, as_stored=True)
