"""The content types, for an assistant that is about to build a layout."""

from typing import Annotated, Any

import orjson
from pydantic import Field

from server.errors import ToolError
from server.layouts import fields, limits, rules
from server.layouts.types import KINDS
from server.layouts.types.shared import look
from server.magento.names import suggest
from server.magento.reader import StoreReader
from server.tools.kit.args import Args, Text
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("cms")

_COMMON = look()
_NOTES = [
    'A node is {"type": …, its fields, "children": […]}. A field that is left out has its default.',
    "Plain text is shown as typed. In `html`, {{media url=…}} and {{store url=…}} work; scripts and other "
    "directives need the design right.",
    "Pictures must be in the media folder, as those of products are. With the companion module, "
    "search_media_gallery_assets finds others and upload_media_gallery_asset adds them.",
    'Headings take the theme\'s colour. For another, use a text: <h2><span style="color: #ffffff;">…',
    'A node of type "unknown" is an extension\'s, or stray HTML. It can be kept, moved or removed.',
    f"At most {limits.MOST_NODES:,} nodes, {limits.MOST_LEVELS} levels and {limits.MOST_CHARACTERS:,} "
    "characters of markup.",
]


class TypeSelection(Args):
    types: Annotated[list[Text], Field(max_length=len(KINDS))] | None = None
    """Only these."""


class ContentType(Result):
    type: str
    about: str
    goes_in: list[str]
    holds: list[str] | None
    fields: dict[str, str]
    example: dict[str, Any]


class ContentTypes(Result):
    items: list[ContentType]
    common_fields: dict[str, str]
    """Every type but column_line has these too."""
    notes: list[str]


@tools.read("List Page Builder's content types", right=None)
async def pagebuilder_list_types(store: StoreReader, args: TypeSelection) -> ContentTypes:
    """The elements of a Page Builder layout (rows, columns, banners, sliders, product lists and so on), with
    their fields, nesting rules and an example each. Read it before building a layout."""
    if unknown := [name for name in args.types or () if name not in KINDS]:
        raise ToolError(f"There is no content type {unknown[0]!r}. {suggest(unknown[0], KINDS)}")
    return ContentTypes(
        items=[_described(KINDS[name]) for name in args.types or KINDS],
        common_fields={name: _in_words(field) for name, field in _COMMON.items()},
        notes=_NOTES,
    )


def _described(kind: fields.Kind) -> ContentType:
    own = {name: each for name, each in kind.fields.items() if not _is_common(name, each)}
    return ContentType(
        type=kind.name,
        about=kind.about,
        goes_in=rules.parents_of(kind.name),
        holds=list(kind.holds) or None,
        fields={name: _in_words(each) for name, each in own.items()},
        example={"type": kind.name, **kind.example},
    )


def _is_common(name: str, field: fields.Field) -> bool:
    return name in _COMMON and _in_words(field) == _in_words(_COMMON[name])


def _in_words(field: fields.Field) -> str:
    words = [field.form.description, *["required"] * field.required]
    words += [f"default {orjson.dumps(field.default).decode()}"] if field.default else []
    return "; ".join(words + ([f"with {field.only.description}"] if field.only else []))
