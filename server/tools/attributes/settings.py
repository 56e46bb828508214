"""An attribute's settings: as a merchant gives and reads them, and as Magento stores them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.request import StoreRequest
from server.magento.routes import attributes
from server.tools.attributes.lookup import WITH_OPTIONS, options_of
from server.tools.kit.args import Args, Text

Settings = dict[str, Any]

_FLAGS = {
    "required": "is_required",
    "filterable": "is_filterable",
    "filterable_in_search": "is_filterable_in_search",
    "sortable": "used_for_sort_by",
}
# Magento takes and gives these as "0" or "1".
_TEXT_FLAGS = {
    "unique": "is_unique",
    "searchable": "is_searchable",
    "in_advanced_search": "is_visible_in_advanced_search",
    "comparable": "is_comparable",
    "on_product_page": "is_visible_on_front",
    "in_listings": "used_in_product_listing",
    "in_price_rules": "is_used_for_promo_rules",
}
FLAGS = _FLAGS | _TEXT_FLAGS
_FILTERABLE = ("select", "multiselect", "boolean", "price")
# A save that leaves these out resets them.
_ALWAYS_SENT = ("attribute_id", "apply_to", "is_searchable", "is_visible_in_advanced_search")
_INDEXED = {"searchable", "in_advanced_search", "filterable", "filterable_in_search", "sortable"}

ViewLabels = Annotated[dict[Text, Annotated[str, Field(max_length=255)]], Field(max_length=200)]


class AttributeSettings(Args):
    labels: ViewLabels = Field(default_factory=dict)
    """By store view. "" returns a view to the default label."""
    scope: Literal["global", "website", "store"] | None = None
    """Where a product's value may differ. Variants need `global`."""
    required: StrictBool | None = None
    unique: StrictBool | None = None
    searchable: StrictBool | None = None
    in_advanced_search: StrictBool | None = None
    filterable: StrictBool | None = None
    """On category pages."""
    filterable_in_search: StrictBool | None = None
    sortable: StrictBool | None = None
    comparable: StrictBool | None = None
    on_product_page: StrictBool | None = None
    in_listings: StrictBool | None = None
    in_price_rules: StrictBool | None = None
    default_options: Annotated[list[Text], Field(max_length=100)] | None = None
    """Labels: one at most for a select. Magento gives them to any product that it saves without a value."""

    def given(self) -> Settings:
        return self.model_dump(include={"label", "scope", *FLAGS}, exclude_none=True)


def settings_of(attribute: Record) -> Settings:
    flags = {name: attribute.get(code) in (True, "1") for name, code in FLAGS.items()}
    return {"label": attribute.get("default_frontend_label"), "scope": attribute.get("scope"), **flags}


def view_labels_of(attribute: Record) -> dict[int, str]:
    return {each["store_id"]: each["label"] for each in attribute.get("frontend_labels") or ()}


def default_ids(attribute: Record) -> list[str]:
    stored = (attribute.get("default_value") or "").split(",")
    return [each for each in options_of(attribute) if each in stored]


def values_of(attribute: Record, model: StoreModel) -> Settings:
    """Everything that a change can show of it."""
    options = options_of(attribute) if attribute.get("frontend_input") in WITH_OPTIONS else {}
    return settings_of(attribute) | {
        **as_view_values({view.id: "" for view in model.views} | view_labels_of(attribute), model),
        "input": attribute.get("frontend_input"),
        "options": list(options.values()) or None,
        "default_options": [options[each] for each in default_ids(attribute) if each in options] or None,
    }


def as_view_values(labels: Mapping[int, str], model: StoreModel) -> Settings:
    return {f"label in {model.view_code(view_id)}": label or None for view_id, label in labels.items()}


def as_stored(settings: Mapping[str, Any]) -> Record:
    codes = {"label": "default_frontend_label", "scope": "scope"} | FLAGS
    return {codes[name]: str(int(each)) if name in _TEXT_FLAGS else each for name, each in settings.items()}


def saving(attribute: Record, stored: Record) -> StoreRequest:
    """Never with `options`: that would erase their labels in the views, their order and the default."""
    kept = {name: attribute[name] for name in (*_ALWAYS_SENT, "extension_attributes") if attribute.get(name)}
    return attributes.SAVE(attribute["attribute_code"], body={"attribute": kept | stored})


def check_settings(kind: str, asked: Settings, after: Settings) -> None:
    if kind not in _FILTERABLE and (asked.get("filterable") or asked.get("filterable_in_search")):
        raise ToolError(f"Shoppers can filter only by these inputs: {', '.join(_FILTERABLE)}. It is {kind}.")
    if asked.get("in_advanced_search") and not after.get("searchable"):
        raise ToolError("`in_advanced_search` needs `searchable: true`.")


def chosen_defaults(kind: str, labels: list[str], options: Mapping[str, str]) -> list[str]:
    """The keys of the options with these labels, in the options' order."""
    if kind != "multiselect" and len(labels) > 1:
        raise ToolError("Only a multiselect can have several default options.")
    keys = {label.casefold(): key for key, label in reversed(list(options.items()))}
    if unknown := next((label for label in labels if label.casefold() not in keys), None):
        raise ToolError(f"The attribute has no option {unknown!r}. {suggest(unknown, options.values())}")
    chosen = {keys[label.casefold()] for label in labels}
    return [key for key in options if key in chosen]


def effects_of(changed: Settings) -> list[str]:
    effects = {
        "required": "A product that lacks a value cannot be saved until it gets one.",
        "unique": "A product that shares its value with another cannot be saved until that changes.",
        "default_options": "A product without a value gets the default whenever it is next saved.",
    }
    index = "Search and filters follow once Magento has rebuilt its search index, usually by cron."
    return [
        *(effect for name, effect in effects.items() if changed.get(name)),
        *([index] if _INDEXED & changed.keys() else []),
    ]
