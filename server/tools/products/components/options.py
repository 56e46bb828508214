from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from server.changes.plan import Plan
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import PLAIN, Args, Id, Text
from server.tools.kit.results import Money, Result, quantity
from server.tools.kit.tool import Toolset
from server.tools.products import values
from server.tools.products.components import editing, owner
from server.tools.products.components.kinds import Kind, Members, given, next_position, position_of, titled
from server.tools.products.components.owner import InView, OfProduct, Position
from server.tools.products.components.surcharges import PriceType
from server.tools.products.saving import RIGHT, SAVE_ROUTES

tools = Toolset("products")

OptionType = Literal[
    "field", "area", "file", "drop_down", "radio", "checkbox", "multiple", "date", "date_time", "time"
]
OptionName = Annotated[Text, Field(description="The option's id or title.")]
Extension = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,10}$")]

_WITH_VALUES = ("drop_down", "radio", "checkbox", "multiple")
_ONLY_FOR = {"values": _WITH_VALUES, "max_characters": ("field", "area"), "file_extensions": ("file",)}
_FREE = {"price": 0, "price_type": "fixed"}


class Value(Result):
    id: int | None
    title: str | None
    position: int
    price: Money
    price_type: str
    sku_suffix: str | None


class CustomOption(Result):
    id: int | None
    title: str | None
    type: str
    required: bool
    position: int
    price: Money | None = None
    price_type: str | None = None
    sku_suffix: str | None = None
    max_characters: int | None
    file_extensions: list[str] | None
    values: list[Value] | None


class CustomOptions(Result):
    items: list[CustomOption]


class Terms(Args):
    position: Position | None = None
    price: (
        Annotated[Decimal, Field(max_digits=14, decimal_places=4), PLAIN, WithJsonSchema({"type": "string"})]
        | None
    ) = None
    """Added to the product's price; may be negative."""
    price_type: PriceType | None = None
    sku_suffix: Annotated[str, Field(max_length=64)] | None = None
    """Appended to the SKU on orders."""


class ValueEdit(Terms):
    title: Text
    id: Id | None = None
    """Only to retitle a value."""


class OptionEdit(Terms, editing.Restorable):
    option: OptionName | None = None
    title: Text | None = None
    type: OptionType | None = None
    required: bool | None = None
    max_characters: Position | None = None
    """0 for no limit."""
    file_extensions: Annotated[list[Extension], Field(min_length=1, max_length=20)] | None = None
    values: Annotated[list[ValueEdit], Field(max_length=200)] | None = None
    """For drop_down, radio, checkbox and multiple. One that exists keeps the fields that are left out."""
    mode: Literal["replace", "append"] = "replace"
    """`replace` removes the values that are not listed."""


class OneOption(OfProduct):
    option: OptionName


def _price(record: Record) -> Record:
    return {
        "price": record.get("price") or 0,
        "price_type": record.get("price_type") or "fixed",
        "sku_suffix": record.get("sku") or None,
    }


def _value(product: Record, value: Record) -> Value:
    return Value(
        id=value.get("option_type_id"), title=value.get("title"), position=position_of(value), **_price(value)
    )


def _option(product: Record, option: Record) -> CustomOption:
    return CustomOption(
        id=option.get("option_id"),
        title=option.get("title"),
        type=option["type"],
        required=bool(option.get("is_require")),
        position=position_of(option),
        max_characters=option.get("max_characters") or None,
        file_extensions=(option.get("file_extension") or "").replace(",", " ").split() or None,
        values=[_value(product, each) for each in sorted(option.get("values") or (), key=position_of)]
        or None,
        **({} if option["type"] in _WITH_VALUES else _price(option)),
    )


OPTIONS = Kind(
    noun="custom option",
    tool="product_option",
    argument="option",
    key="options",
    id_key="option_id",
    show=_option,
    members=Members(noun="value", key="values", id_key="option_type_id", name_key="title", show=_value),
)


@tools.read("List a product's custom options", right=RIGHT, routes=[catalog.PRODUCT])
async def list_product_options(store: StoreReader, args: InView) -> CustomOptions:
    """List what a shopper fills in or picks on one product, such as an engraving. Not attributes."""
    product = await owner.product_of(store, args.sku, view=args.store)
    return CustomOptions(items=[_option(product, each) for each in OPTIONS.listed(product)])


@tools.write(
    "Add or edit a custom option",
    right=RIGHT,
    read_back=OPTIONS.read_back,
    routes=SAVE_ROUTES,
    destructive=True,
    idempotent=True,
)
async def save_product_option(store: StoreReader, args: OptionEdit) -> Plan:
    """Edit the custom option named in `option`, or without that add one, which needs a title and a type. Only
    the fields that are given change, for all views. It belongs to this product alone: for a field on many
    products, use create_product_attribute."""
    product = await owner.product_of(store, args.sku)
    old = OPTIONS.named(product, args.option) if args.option else None
    if args.undone:
        return await _plan(store, product, old, editing.taken_back(OPTIONS, old, args.undone))
    editing.check_title(OPTIONS, product, old, args.title)
    new = (old or _blank(product, args)) | _terms(args)
    _check_fits(product, new["type"], args)
    new |= given(
        title=args.title,
        is_require=args.required,
        max_characters=args.max_characters,
        file_extension=args.file_extensions
        and ", ".join(dict.fromkeys(map(str.lower, args.file_extensions))),
    )
    if args.values is not None:
        new["values"] = _values(OPTIONS.members_of(old), args.values, keep_others=args.mode == "append")
    if new["type"] in _WITH_VALUES and not new.get("values"):
        raise ToolError(
            f"A {new['type']} option needs at least one value. To drop it, use delete_product_option."
        )
    return await _plan(store, product, old, new)


@tools.write(
    "Delete a custom option", right=RIGHT, read_back=OPTIONS.read_back, routes=SAVE_ROUTES, destructive=True
)
async def delete_product_option(store: StoreReader, args: OneOption) -> Plan:
    """Delete a custom option from a product, with its values."""
    product = await owner.product_of(store, args.sku)
    return await _plan(store, product, OPTIONS.named(product, args.option), None)


def _blank(product: Record, args: OptionEdit) -> Record:
    is_dynamic = (
        product["type_id"] == "bundle" and str(values.custom_values(product).get("price_type")) != "1"
    )
    if is_dynamic or product["type_id"] == "grouped":
        raise ToolError(
            f"{product['sku']} is priced by its parts, and Magento shows no custom options on such a product."
        )
    if args.type is None:
        raise ToolError("A new custom option needs a type, such as field or drop_down.")
    if args.type == "file" and not args.file_extensions:
        raise ToolError("A file option lets shoppers upload to the store, so it needs file_extensions.")
    return {
        "product_sku": product["sku"],
        "type": args.type,
        "is_require": False,
        "sort_order": next_position(OPTIONS.listed(product)),
        **({} if args.type in _WITH_VALUES else _FREE),
    }


def _check_fits(product: Record, kind: str, args: OptionEdit) -> None:
    if args.type not in (None, kind):
        raise ToolError(
            f"It is a {kind} option, and carts rely on that. Delete it, and add one of the new type."
        )
    for name, types in _ONLY_FOR.items():
        if getattr(args, name) is not None and kind not in types:
            raise ToolError(f"A {kind} option has no {name}. Leave that out.")
    if kind in _WITH_VALUES and _terms(args).keys() - {"sort_order"}:
        raise ToolError(f"A {kind} option has its prices and SKU suffixes on its values. Give them there.")
    in_percent = any(each.price_type == "percent" for each in (args, *(args.values or ())))
    if in_percent and product["type_id"] == "configurable":
        raise ToolError(
            "A configurable product has no price of its own to take a percentage of. Give a fixed price."
        )


def _terms(terms: Terms) -> Record:
    price = None if terms.price is None else quantity(terms.price)
    return given(sort_order=terms.position, price=price, price_type=terms.price_type, sku=terms.sku_suffix)


def _values(stored: list[Record], edits: list[ValueEdit], *, keep_others: bool) -> list[Record]:
    """Carts refer to a value by its id, so one that stays keeps it."""
    by_id = {each["option_type_id"]: each for each in stored}
    edited: dict[int, Record] = {}
    added: list[Record] = []
    for edit in edits:
        if edit.id and edit.id not in by_id:
            raise ToolError(
                f"The option has no value with the id {edit.id}. {suggest(str(edit.id), map(str, by_id))}"
            )
        old = by_id[edit.id] if edit.id else next(iter(titled(stored, edit.title)), None)
        fields = {"title": edit.title, **_terms(edit)}
        if old is None:
            added.append({"sort_order": next_position([*stored, *added]), **_FREE, **fields})
        elif edited.setdefault(old["option_type_id"], _FREE | old | fields) != _FREE | old | fields:
            raise ToolError(f"The value {old['title']!r} is listed twice. List each once.")
    result = [*((by_id | edited) if keep_others else edited).values(), *added]
    for edit in edits:
        if len(titled(result, edit.title)) > max(1, len(titled(stored, edit.title))):
            raise ToolError(f"Two values would be titled {edit.title!r}. Give each a title of its own.")
    return result


async def _plan(store: StoreReader, product: Record, old: Record | None, new: Record | None) -> Plan:
    effects, warnings = [], []
    if new is None or editing.removed_members(OPTIONS, old, new):
        effects.append(
            "Carts that hold a removed choice lose it or must choose again. Placed orders keep theirs."
        )
    if new and new["is_require"] and not (old and old["is_require"]):
        effects.append("Carts that hold the product without this option must choose again.")
        if product["type_id"] not in values.PARENT_TYPES:
            warnings.append(
                "Magento refuses this if the product is a variant, or part of a bundle or a group."
            )
    if new and not new.get("values"):
        new = {name: value for name, value in new.items() if name != "values"}
    # Magento lowers this flag only with the last option, and while it is up no bundle offers the product.
    remaining = [*(each for each in OPTIONS.listed(product) if each is not old), *([new] if new else [])]
    is_free = product["type_id"] in ("simple", "virtual") and not any(
        each["is_require"] for each in remaining
    )
    flags = {"required_options": "0"} if is_free else {}
    return await editing.plan_for(
        store, OPTIONS, product, old, new, effects=effects, warnings=warnings, attributes=flags
    )
