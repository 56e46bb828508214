"""What a product of one set and type can hold. Magento drops any other attribute, and checks few values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog, products
from server.tools.products import values
from server.tools.products.values import AttributeValue, Stored

ROUTES = (catalog.ATTRIBUTES, products.ATTRIBUTES_OF_SET)

_IN_BRIEF = "attribute_code,default_value,is_required,is_user_defined"
_IN_DETAIL = f"{_IN_BRIEF},attribute_id,frontend_input,backend_type,scope,apply_to,is_visible"
_INPUTS = ("text", "textarea", "texteditor", "pagebuilder", "price", "weight", "date")
_CHOICES = ("boolean", "select", "multiselect")
LONGEST_VARCHAR = 255
_FLAGS = {"true": "1", "yes": "1", "1": "1", "false": "0", "no": "0", "0": "0"}
# Magento lists them as attributes, but keeps their values elsewhere.
_ELSEWHERE = {
    "category_ids": "Use assign_product_to_category.",
    "tier_price": "Use set_tier_prices.",
    "quantity_and_stock_status": "Use update_stock.",
    "sku": "A SKU can be changed only in the admin panel.",
}


@dataclass(frozen=True)
class Form:
    set_name: str
    type_id: str
    in_set: Mapping[str, Record]  # by code, in brief
    detailed: Mapping[str, Record]  # those that were asked about, and the required ones

    def for_type(self, type_id: str) -> "Form":
        return replace(self, type_id=type_id)

    def field(self, code: str) -> Record:
        """An attribute that can be written on such a product."""
        if code in _ELSEWHERE:
            raise ToolError(f"{code} cannot be set here. {_ELSEWHERE[code]}")
        if code not in self.in_set:
            raise ToolError(
                f"The attribute {code} is not in the attribute set {self.set_name!r}, so Magento would drop "
                "it. Add it to the set first, with assign_product_attribute_to_set."
            )
        found = self.detailed[code]
        if not self._applies(found):
            raise ToolError(f"A {self.type_id} product has no {code}.")
        if found.get("frontend_input") in ("media_image", "gallery"):
            raise ToolError(f"{code} is an image. Use add_product_media or update_product_media.")
        if not found.get("is_visible") or found.get("frontend_input") not in (*_INPUTS, *_CHOICES):
            raise ToolError(f"{code} is not a kind of attribute that can be set here. Use the admin panel.")
        return found

    def required(self) -> dict[str, Stored]:
        """Each with its default value, if it has one."""
        return {
            code: each.get("default_value") or None
            for code, each in self.detailed.items()
            if each.get("is_required") and each.get("is_visible") and each["backend_type"] != "static"
            if code in self.in_set and self._applies(each)
        }

    def filled_by_a_save(self) -> dict[str, Record]:
        """Those that Magento gives their default value whenever a save finds them empty."""
        return {
            code: each
            for code, each in self.in_set.items()
            if each.get("default_value") and not each.get("is_required")
            if code not in (*_ELSEWHERE, *values.TOP_LEVEL)
        }

    def _applies(self, attribute: Record) -> bool:
        return self.type_id in (attribute.get("apply_to") or [self.type_id])


async def form_of(store: StoreReader, set_id: int, type_id: str, codes: Collection[str] = ()) -> Form:
    """Read afresh: an option that was deleted a minute ago would be stored all the same."""
    wanted = Criteria(fields=_IN_DETAIL).where_any(
        [*among("attribute_code", codes), Filter("is_required", 1)]
    )
    found: list[Any] = await together(
        store.get(products.ATTRIBUTES_OF_SET(set_id, query={"fields": _IN_BRIEF})),
        store.search_all(catalog.ATTRIBUTES, wanted.sorted_by("attribute_code")),
        store.refresh_attributes(code for code in codes if _has_options(store, code)),
    )
    if set_id not in store.model.attribute_sets:
        await store.refresh("attribute_sets")
    by_code = ({each["attribute_code"]: each for each in records} for records in found[:2])
    return Form(store.model.attribute_sets.get(set_id, str(set_id)), type_id, *by_code)


async def stored_value(store: StoreReader, field: Record, given: AttributeValue | None) -> Stored:
    """The reverse of `values.shown`."""
    code, kind = field["attribute_code"], field["frontend_input"]
    if given in (None, "", []):
        return None
    if isinstance(given, list) and kind != "multiselect":
        raise ToolError(f"{code} takes one value, not a list.")
    texts = given if isinstance(given, list) else [str(given)]
    if kind == "boolean" and texts[0].lower() in _FLAGS:
        return _FLAGS[texts[0].lower()]
    if isinstance(given, bool):
        raise ToolError(f"{code} is not a Yes/No attribute, so it takes neither true nor false.")
    if kind in _CHOICES:
        return ",".join(dict.fromkeys([await _option(store, code, label) for label in texts]))
    return _plain_value(code, field["backend_type"], texts[0])


def _has_options(store: StoreReader, code: str) -> bool:
    return code not in values.WORDS and store.model.attributes[code].input in ("select", "multiselect")


async def _option(store: StoreReader, code: str, label: str) -> str:
    if number := values.WORDS.get(code, {}).get(label):
        return str(number)
    first, *others = await names.option_values(store, code, label)
    if others:
        raise ToolError(
            f"Several options of {code} are called {label!r}. Rename or delete all but one first."
        )
    return first


def _plain_value(code: str, backend: str, text: str) -> str:
    if backend == "datetime":
        try:
            return f"{date.fromisoformat(text)} 00:00:00"
        except ValueError:
            raise ToolError(f"{code} takes a day, such as 2026-03-31.") from None
    if backend == "decimal":
        if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,6})?", text):
            raise ToolError(f"{code} takes a number that is not negative, such as 19.90.")
        return f"{Decimal(text):f}"
    if backend == "int":
        if not re.fullmatch(r"-?[0-9]{1,9}", text):
            raise ToolError(f"{code} takes a whole number.")
        return str(int(text))
    if backend == "varchar" and len(text) > LONGEST_VARCHAR:
        raise ToolError(f"{code} holds at most {LONGEST_VARCHAR} characters, and this has {len(text)}.")
    return text
