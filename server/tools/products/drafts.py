"""A product that is about to be created: its values, checked, and the request that makes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from server.changes.plan import Change, FieldArea, differences
from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.magento.routes import catalog, products
from server.tools.kit.args import Amount, Sku, Text
from server.tools.kit.results import quantity
from server.tools.products import asking, forms, specials, urls, values
from server.tools.products.levels import LARGEST_QUANTITY
from server.tools.products.saving import body_of
from server.tools.products.values import Stored

ROUTES = (catalog.PRODUCT, catalog.PRODUCTS, products.CREATE, *forms.ROUTES)
_DEFAULT_SET = 4
_DEFAULT_STOCK = 1


def is_usable(sku: str) -> bool:
    """Whether REST could name the product again."""
    return sku.isprintable() and ".." not in sku.split("/")


def _usable(sku: str) -> str:
    if not is_usable(sku):
        raise ValueError("a SKU may hold neither control characters nor `..` between slashes")
    return sku


NewSku = Annotated[Sku, AfterValidator(_usable)]
FirstQuantity = Annotated[Amount, Field(le=LARGEST_QUANTITY)]


class NewValues(asking.ProductValues):
    sku: NewSku
    attribute_set: Text | None = None
    quantity: FirstQuantity | None = None
    categories: Annotated[list[Text], Field(max_length=50)] | None = None
    websites: Annotated[list[Text], Field(max_length=50)] | None = None
    """All, if omitted."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    sku: str
    set_id: int
    form: forms.Form
    stored: Mapping[str, Stored]
    websites: Sequence[int]
    categories: Sequence[int] = ()
    quantity: Decimal | None = None

    def request(self, extension: Record | None = None) -> StoreRequest:
        # Magento's own defaults are wanted. One of the merchant's would make every new product, say, black.
        unwanted = {
            code: None for code, each in self.form.filled_by_a_save().items() if each.get("is_user_defined")
        }
        sent: dict[str, Any] = {**unwanted, **self.stored, "category_ids": list(map(str, self.categories))}
        if sent.get(specials.PRICE):
            sent[specials.FIRST_DAY] = sent.get(specials.FIRST_DAY) or ""  # or Magento fills in today
        more = {"website_ids": list(self.websites), "stock_item": self._stock_item(), **(extension or {})}
        body = body_of(sent, more, sku=self.sku, type_id=self.form.type_id, attribute_set_id=self.set_id)
        return products.CREATE(body=body, query={"fields": "id"})

    def changes(self, model: StoreModel) -> list[Change]:
        counted = {} if self.quantity is None else {"quantity": quantity(self.quantity)}
        columns = placed(model, self.form.type_id, self.set_id, self.websites, self.categories)
        return differences(
            {}, {"sku": self.sku, **columns, **asking.as_fields(model, self.stored, self.stored)} | counted
        )

    def areas(self, model: StoreModel) -> list[FieldArea]:
        others: dict[FieldArea, bool] = {
            "stock": self.quantity is not None,
            "categories": bool(self.categories),
        }
        return [*asking.areas_of(model, self.stored), *(area for area, is_set in others.items() if is_set)]

    def _stock_item(self) -> Record:
        # A parent that starts out of stock stays so, whatever its children have.
        if self.form.type_id in values.PARENT_TYPES:
            return {"is_in_stock": True}
        if self.quantity is None and self.form.type_id == "downloadable":
            return {"is_in_stock": True, "manage_stock": False, "use_config_manage_stock": False}
        amount = self.quantity or Decimal()
        return {"qty": quantity(amount), "is_in_stock": amount > 0, "is_qty_decimal": bool(amount % 1)}


def placed(
    model: StoreModel, type_id: str, set_id: int, websites: Collection[int], categories: Collection[int]
) -> dict[str, Any]:
    return {
        "product_type": type_id,
        "attribute_set": model.attribute_sets.get(set_id, set_id),
        "websites": sorted(map(model.website_code, websites)) or None,
        "categories": sorted(map(model.category_path, categories)) or None,
    }


async def set_named(store: StoreReader, name: str | None) -> int:
    return await names.attribute_set(store, name) if name else _DEFAULT_SET


async def placement(store: StoreReader, args: NewValues) -> tuple[list[int], list[int]]:
    """The ids of its websites and of its categories."""
    every = {view.website.id for view in store.model.views}
    named = {(await names.website(store, name)).id for name in args.websites or ()}
    categories = {await names.category(store, name, fresh=True) for name in args.categories or ()}
    return sorted(every if args.websites is None else named), sorted(categories)


def completed(
    form: forms.Form, sku: str, given: Mapping[str, Stored], today: str, *, except_for: Collection[str] = ()
) -> dict[str, Stored]:
    """With what every new product has. Refuses one that Magento would, or that could not be sold as meant."""
    stored: dict[str, Stored] = {code: value for code, value in given.items() if value is not None}
    if not (name := stored.get("name")):
        raise ToolError("The argument name is required.")
    required = {code: default for code, default in form.required().items() if code not in except_for}
    if form.type_id in values.PARENT_TYPES and stored.get("price_type", "0") == "0":
        required.pop("price", None)
    if "price_view" in required:
        required["price_view"] = "0"  # a bundle's price as a range, as the admin panel proposes
    usual = {
        "status": str(values.STATUSES["enabled"]),
        "visibility": str(values.VISIBILITIES["catalog_and_search"]),
        "url_key": urls.key_from(name) or urls.key_from(sku),
    }
    stored = {"name": name, **required, **usual, **stored}
    if missing := [code for code, value in stored.items() if not value]:
        raise ToolError(f"A {form.type_id} product of the set {form.set_name!r} needs {', '.join(missing)}.")
    urls.check_form(stored["url_key"] or "")
    specials.check(form.type_id, stored, stored, today)
    return stored


async def check_unused(store: StoreReader, skus: Sequence[str]) -> None:
    """Magento would overwrite the product that has the SKU."""
    if taken := await search_among(store, catalog.PRODUCTS, "sku", skus, Criteria(fields="sku")):
        raise ToolError(
            f"The SKU {taken[0]['sku']!r} is in use. Choose another, or change it with update_product."
        )


async def check_address(store: StoreReader, draft: Draft) -> None:
    if _has_page(draft):
        await urls.check_free(store, draft.stored["url_key"] or "", draft.sku, draft.websites)


def warnings(model: StoreModel, draft: Draft, *, stocked: bool) -> list[str]:
    """`stocked`: it, or one of its children, is given a quantity."""
    codes = set(map(model.website_code, draft.websites))
    elsewhere = sorted(
        code for each in model.stocks if each.id != _DEFAULT_STOCK for code in codes & {*each.websites}
    )
    sentences = {
        "It is on no website, so no shopper can see it.": not draft.websites,
        "It is in no category, so shoppers find it only by search.": _has_page(draft)
        and not draft.categories,
        f"The quantity goes to the default source, but {', '.join(elsewhere)} sells from other sources. "
        "Stock those with update_stock.": stocked and elsewhere,
    }
    return [sentence for sentence, holds in sentences.items() if holds]


def _has_page(draft: Draft) -> bool:
    return draft.stored["visibility"] != str(values.VISIBILITIES["not_visible"])
