from typing import Annotated, Literal

from pydantic import Field

from server.changes.plan import Plan
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, components
from server.tools.kit.args import Amount, Args, Sku, Text
from server.tools.kit.results import Money, Quantity, Result, quantity
from server.tools.kit.tool import Toolset, WriteTraits
from server.tools.products import values
from server.tools.products.components import editing, owner
from server.tools.products.components.kinds import Kind, Members, given, next_position, position_of
from server.tools.products.components.owner import InView, OfProduct, Position
from server.tools.products.components.surcharges import PriceType
from server.tools.products.saving import RIGHT, SAVE_ROUTES

tools = Toolset("products")

_ONE_OF = ("select", "radio")
_EDITS = WriteTraits(routes=[*SAVE_ROUTES, catalog.PRODUCTS], destructive=True, idempotent=True)
_IN_CARTS = "Carts that hold the bundle with a removed choice must choose again. Placed orders keep theirs."

OptionName = Annotated[Text, Field(description="The option's id or title.")]


class Selection(Result):
    sku: str
    quantity: Quantity
    position: int
    is_default: bool
    can_change_quantity: bool
    price: Money | None = None
    price_type: PriceType | None = None


class BundleOption(Result):
    id: int | None
    title: str | None
    type: str
    required: bool
    position: int
    selections: list[Selection]


class Bundle(Result):
    pricing: Literal["fixed", "dynamic"]
    """With `dynamic`, each selection costs what its product does."""
    items: list[BundleOption]


class Terms(Args):
    quantity: Annotated[Amount, Field(gt=0)] | None = None
    position: Position | None = None
    is_default: bool | None = None
    can_change_quantity: bool | None = None
    price: Amount | None = None
    """Each, in a fixed-price bundle."""
    price_type: PriceType | None = None


class Offered(Terms):
    sku: Sku


class OptionEdit(editing.Restorable):
    option: OptionName | None = None
    title: Text | None = None
    type: Literal["select", "radio", "checkbox", "multi"] | None = None
    required: bool | None = None
    position: Position | None = None
    selections: Annotated[list[Offered], Field(max_length=100)] | None = None
    """One that is already offered keeps the fields that are left out."""
    mode: Literal["replace", "append"] = "replace"
    """`replace` removes the selections that are not listed."""


class OneOption(OfProduct):
    option: OptionName


class OneSelection(OneOption):
    selection_sku: Sku


class NewSelection(Terms, OneSelection):
    pass


def _is_fixed(bundle: Record) -> bool:
    return str(values.custom_values(bundle).get("price_type")) == "1"


def _is_enabled(product: Record) -> bool:
    return bool(product["status"] == values.STATUSES["enabled"])


def _selection(bundle: Record, link: Record) -> Selection:
    price = {"price": link.get("price") or 0, "price_type": "percent" if link.get("price_type") else "fixed"}
    return Selection(
        sku=link["sku"],
        quantity=link.get("qty") or 0,
        position=position_of(link),
        is_default=bool(link.get("is_default")),
        can_change_quantity=bool(link.get("can_change_quantity")),
        **(price if _is_fixed(bundle) else {}),
    )


def _option(bundle: Record, option: Record) -> BundleOption:
    return BundleOption(
        id=option.get("option_id"),
        title=option.get("title"),
        type=option["type"],
        required=bool(option.get("required")),
        position=position_of(option),
        selections=[
            _selection(bundle, each) for each in sorted(option.get("product_links") or (), key=position_of)
        ],
    )


OPTIONS = Kind(
    noun="bundle option",
    tool="bundle_option",
    argument="option",
    key="bundle_product_options",
    id_key="option_id",
    show=_option,
    members=Members(noun="selection", key="product_links", id_key="id", name_key="sku", show=_selection),
    delete_last=components.DELETE_BUNDLE_OPTION,
)


@tools.read("List a bundle's options", right=RIGHT, routes=[catalog.PRODUCT])
async def list_bundle_options(store: StoreReader, args: InView) -> Bundle:
    """List a bundle's options, and the products that each offers."""
    bundle = await owner.product_of(store, args.sku, "bundle", args.store)
    items = [_option(bundle, each) for each in OPTIONS.listed(bundle)]
    return Bundle(pricing="fixed" if _is_fixed(bundle) else "dynamic", items=items)


@tools.write("Add or edit a bundle option", right=RIGHT, read_back=OPTIONS.read_back, **_EDITS)
async def save_bundle_option(store: StoreReader, args: OptionEdit) -> Plan:
    """Edit the bundle option named in `option`, or without that add one, which needs a title and selections.
    Only the fields that are given change, for all views."""
    bundle = await owner.product_of(store, args.sku, "bundle")
    old = OPTIONS.named(bundle, args.option) if args.option else None
    if args.undone:
        return await _plan(store, bundle, old, editing.taken_back(OPTIONS, old, args.undone))
    editing.check_title(OPTIONS, bundle, old, args.title)
    blank = {
        "sku": bundle["sku"],
        "type": "select",
        "required": True,
        "position": next_position(OPTIONS.listed(bundle)),
    }
    new = (old or blank) | given(
        title=args.title, type=args.type, required=args.required, position=args.position
    )
    if args.selections is not None:
        new = _offering(bundle, new, args.selections, keep_others=args.mode == "append")
    return await _plan(store, bundle, old, _checked(old, new))


@tools.write(
    "Delete a bundle option",
    right=RIGHT,
    read_back=OPTIONS.read_back,
    routes=[*SAVE_ROUTES, components.DELETE_BUNDLE_OPTION],
    destructive=True,
)
async def delete_bundle_option(store: StoreReader, args: OneOption) -> Plan:
    """Delete an option from a bundle, with its selections. The products that it offered stay."""
    bundle = await owner.product_of(store, args.sku, "bundle")
    return await _plan(store, bundle, OPTIONS.named(bundle, args.option), None)


@tools.write("Add a product to a bundle option", right=RIGHT, read_back=OPTIONS.read_back, **_EDITS)
async def add_bundle_selection(store: StoreReader, args: NewSelection) -> Plan:
    """Offer one more product in a bundle's option. To edit one that is offered, use save_bundle_option."""
    bundle = await owner.product_of(store, args.sku, "bundle")
    old = OPTIONS.named(bundle, args.option)
    offered = Offered(sku=args.selection_sku, **args.model_dump(include=set(Terms.model_fields)))
    new = _offering(bundle, old, [offered], keep_others=True)
    plan = await _plan(store, bundle, old, _checked(old, new))
    if not plan.is_empty and len(new["product_links"]) == len(OPTIONS.members_of(old)):
        raise ToolError(f"{old['title']!r} already offers {offered.sku}. Edit it with save_bundle_option.")
    return plan


@tools.write("Remove a product from a bundle option", right=RIGHT, read_back=OPTIONS.read_back, **_EDITS)
async def remove_bundle_selection(store: StoreReader, args: OneSelection) -> Plan:
    """Stop offering one product in a bundle's option."""
    bundle = await owner.product_of(store, args.sku, "bundle")
    old = OPTIONS.named(bundle, args.option)
    links = [each for each in OPTIONS.members_of(old) if each["sku"].lower() != args.selection_sku.lower()]
    if links == OPTIONS.members_of(old):
        hint = suggest(args.selection_sku, (each["sku"] for each in links))
        return Plan(
            summary=f"{old['title']!r} does not offer {args.selection_sku}. {hint}",
            entities=owner.entities(bundle),
        )
    return await _plan(store, bundle, old, _checked(old, old | {"product_links": links}))


def _offering(bundle: Record, option: Record, offered: list[Offered], *, keep_others: bool) -> Record:
    wanted = {each.sku.lower(): each for each in offered}
    if len(wanted) < len(offered):
        raise ToolError("A SKU is listed twice. List each once, with its quantity.")
    if not _is_fixed(bundle) and any(each.price is not None or each.price_type for each in offered):
        raise ToolError(
            f"{bundle['sku']} costs what its parts do, so a selection has no price. Leave that out."
        )
    links = [each for each in OPTIONS.members_of(option) if keep_others or each["sku"].lower() in wanted]
    for each in offered:
        if all(link["sku"].lower() != each.sku.lower() for link in links):
            if _is_fixed(bundle) and each.price is None:
                raise ToolError(
                    f"{bundle['sku']} has a fixed price, so {each.sku} needs a price: 0 if it is included."
                )
            blank = {"qty": 1, "is_default": False, "can_change_quantity": 0, "price": 0, "price_type": 0}
            links.append({"sku": each.sku, "position": next_position(links), **blank})
    if option["type"] in _ONE_OF and any(each.is_default for each in offered):
        links = [link | {"is_default": False} for link in links]
    return option | {"product_links": [link | _terms(wanted.get(link["sku"].lower())) for link in links]}


def _terms(terms: Terms | None) -> Record:
    if terms is None:
        return {}
    return given(
        qty=terms.quantity and quantity(terms.quantity),
        position=terms.position,
        is_default=terms.is_default,
        can_change_quantity=None if terms.can_change_quantity is None else int(terms.can_change_quantity),
        price=None if terms.price is None else quantity(terms.price),
        price_type=terms.price_type and int(terms.price_type == "percent"),
    )


def _checked(old: Record | None, new: Record) -> Record:
    links = OPTIONS.members_of(new)
    if not links and (old is None or OPTIONS.members_of(old)):
        raise ToolError("An option needs at least one selection. To drop it, use delete_bundle_option.")
    if new["type"] in _ONE_OF and sum(bool(each.get("is_default")) for each in links) > 1:
        raise ToolError(
            f"A {new['type']} option can have only one default. Set is_default on just one selection."
        )
    return new


async def _plan(store: StoreReader, bundle: Record, old: Record | None, new: Record | None) -> Plan:
    added = await owner.products_of(
        store, [each["sku"] for each in OPTIONS.members_of(new) if "id" not in each]
    )
    warnings = owner.if_out_of_stock(bundle) if added else []
    for child in added.values():
        owner.check_member(child, bundle)
        warnings += owner.why_unseen(child, bundle, on_its_own=False)
    if new and added:
        spelt = [each | {"sku": added.get(each["sku"].lower(), each)["sku"]} for each in new["product_links"]]
        new = new | {"product_links": spelt}
    others = [each for each in OPTIONS.listed(bundle) if each is not old]
    removed = {each["sku"] for each in editing.removed_members(OPTIONS, old, new)}
    if new and (
        shared := sorted(removed & {link["sku"] for each in others for link in OPTIONS.members_of(each)})
    ):
        warnings.append(
            f"Another option still offers {', '.join(shared)}, but Magento will forget that: a later "
            f"change of its price or stock reaches {bundle['sku']} in lists only after a reindex."
        )
    if (
        new
        and new["required"]
        and len(added) == len(new["product_links"])
        and not any(map(_is_enabled, added.values()))
    ):
        warnings.append(
            f"{bundle['sku']} cannot be bought while this required option offers nothing that is enabled."
        )
    if not (new or others):
        warnings.append(f"With no options, {bundle['sku']} cannot be bought.")
    effects = [_IN_CARTS] if removed else []
    if new and new["required"] and not (old and old["required"]):
        effects.append("Carts that hold the bundle without this option must choose again.")
    return await editing.plan_for(store, OPTIONS, bundle, old, new, effects=effects, warnings=warnings)
