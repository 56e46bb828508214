"""A category's fields: as a merchant gives and reads them, and as Magento stores them."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from server.magento.paging import Record
from server.tools.categories.urls import UrlKey
from server.tools.kit.args import Args
from server.tools.products.values import custom_values

Display = Literal["products", "block", "products_and_block"]
ViewField = Literal[
    "name",
    "active",
    "in_menu",
    "url_key",
    "description",
    "meta_title",
    "meta_keywords",
    "meta_description",
    "display",
]
Values = dict[str, Any]  # by field; None where there is none

# Stock REST ignores a null for these, so only the companion can take a view's own value away.
TOP_LEVEL = {"name": "name", "active": "is_active", "in_menu": "include_in_menu"}
_CUSTOM = {
    "anchor": "is_anchor",
    **{code: code for code in ("url_key", "description", "meta_title", "meta_keywords", "meta_description")},
    "display": "display_mode",
}
_DISPLAYS = {"products": "PRODUCTS", "block": "PAGE", "products_and_block": "PRODUCTS_AND_PAGE"}

_Line = Annotated[str, Field(max_length=255)]
_Prose = Annotated[str, Field(max_length=65_000)]


class CategoryFields(Args):
    active: StrictBool | None = None
    in_menu: StrictBool | None = None
    anchor: StrictBool | None = None
    """Whether it also lists its subcategories' products, and offers filters."""
    url_key: UrlKey | None = None
    description: _Prose | None = None
    """HTML."""
    meta_title: _Line | None = None
    meta_keywords: _Prose | None = None
    meta_description: _Prose | None = None
    display: Display | None = None
    """What its page shows: products, its CMS block, or both."""

    def given(self) -> Values:
        values = self.model_dump(include={*TOP_LEVEL, *_CUSTOM}, exclude_none=True)
        return {field: None if value == "" else value for field, value in values.items()}


def values_of(category: Record) -> Values:
    custom = custom_values(category)
    values = {field: category.get(code) for field, code in TOP_LEVEL.items()}
    values |= {field: custom.get(code) for field, code in _CUSTOM.items()}
    display = next((word for word, mode in _DISPLAYS.items() if mode == values["display"]), values["display"])
    return values | {"anchor": str(values["anchor"]) == "1", "display": display}


def fields_among(codes: Collection[str]) -> list[str]:
    return [field for field, code in (TOP_LEVEL | _CUSTOM).items() if code in codes]


def overrides(default: Record, in_view: Record) -> Values:
    """Stock REST hides a view's own values. One that equals the default passes for inherited."""
    inherited = values_of(default)
    return {field: value for field, value in values_of(in_view).items() if value != inherited[field]}


def as_body(values: Mapping[str, Any], *, redirect: bool = False, **columns: int) -> Record:
    """Only these values: a view keeps as its own whatever it is sent."""
    custom = {_CUSTOM[field]: _stored(field, value) for field, value in values.items() if field in _CUSTOM}
    if redirect:
        custom["save_rewrites_history"] = "1"
    category = columns | {TOP_LEVEL[field]: value for field, value in values.items() if field in TOP_LEVEL}
    listed = [{"attribute_code": code, "value": value} for code, value in custom.items()]
    return {"category": category | ({"custom_attributes": listed} if listed else {})}


def _stored(field: str, value: Any) -> Any:
    if field == "anchor":
        return str(int(value))
    return _DISPLAYS.get(value, value) if field == "display" else value
