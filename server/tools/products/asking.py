"""The arguments that give a product's values, whether it is new or not, and what they come to."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from server.changes.plan import FieldArea
from server.errors import ToolError
from server.magento import names
from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.tools.kit.args import Amount, Args, Text
from server.tools.products import forms, values
from server.tools.products.values import AttributeValue, Stored

_OWN_ARGUMENTS = (
    *("name", "status", "visibility", "weight", "url_key"),
    *("price", "special_price", "special_from", "special_to"),
)
_CODES = {"special_from": "special_from_date", "special_to": "special_to_date"}
_FIELDS = {code: name for name, code in _CODES.items()}
DESIGN = {
    *("custom_design", "custom_design_from", "custom_design_to", "page_layout", "options_container"),
    *("custom_layout", "custom_layout_update_file"),
}
_MOST_ATTRIBUTES = 100


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("give a day such as 2026-03-31, with no time") from None


Day = Annotated[str, AfterValidator(_day)]
Codes = Annotated[list[Text], Field(max_length=_MOST_ATTRIBUTES)]


class ProductValues(Args):
    name: Text | None = None
    price: Amount | None = None
    special_price: Amount | None = None
    special_from: Day | None = None
    special_to: Day | None = None
    """Its last day, by the store's calendar."""
    status: values.Status | None = None
    visibility: values.Visibility | None = None
    weight: Amount | None = None
    url_key: Text | None = None
    attributes: Annotated[dict[Text, AttributeValue | None], Field(max_length=_MOST_ATTRIBUTES)] | None = None
    """By code, with option labels: {"color": "Red"}."""

    def further_rights(self) -> set[str]:
        designs = DESIGN & {name.casefold() for name, _ in self.given()}
        return {"Magento_Catalog::edit_product_design"} if designs else set()

    def given(self) -> list[tuple[str, AttributeValue | None]]:
        own = ((name, getattr(self, name)) for name in _OWN_ARGUMENTS)
        texts = [
            (name, each if isinstance(each, str) else f"{each:f}") for name, each in own if each is not None
        ]
        return [*texts, *(self.attributes or {}).items()]


async def code_of(store: StoreReader, name: str) -> str:
    return (await names.attribute(store, _CODES.get(name, name))).code


def field_of(code: str) -> str:
    """What a change calls an attribute: the name of its argument."""
    return _FIELDS.get(code, code)


async def by_code(store: StoreReader, args: ProductValues) -> dict[str, AttributeValue | None]:
    asked: dict[str, AttributeValue | None] = {}
    for name, value in args.given():
        if (code := await code_of(store, name)) in asked:
            raise ToolError(f"{field_of(code)} is given twice. Give it once.")
        asked[code] = value
    return asked


async def to_store(
    store: StoreReader,
    form: forms.Form,
    asked: Mapping[str, AttributeValue | None],
    held: Mapping[str, Stored] | None = None,
) -> dict[str, Stored]:
    return {
        code: await forms.stored_value(store, form.field(code), given, (held or {}).get(code))
        for code, given in asked.items()
    }


def as_fields(model: StoreModel, stored: Mapping[str, Any], codes: Iterable[str]) -> dict[str, Any]:
    return {field_of(code): values.shown(model, code, stored.get(code)) for code in codes}


def areas_of(model: StoreModel, codes: Iterable[str]) -> list[FieldArea]:
    prices = (code in _FIELDS or model.attributes[code].input == "price" for code in codes)
    return ["prices"] if any(prices) else []


def check_editable(codes: Iterable[str]) -> None:
    """Magento would save the switch, and sell the bundle at prices that nobody has set, such as 0."""
    if "price_type" in codes:
        raise ToolError(
            "Whether a bundle's price is fixed or dynamic is settled when it is created, as in the admin "
            "panel. Create a new bundle instead."
        )
