from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step, answer_to
from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.magento.routes import products
from server.tools.kit.results import quantity
from server.tools.kit.tool import Toolset
from server.tools.products import (
    asking,
    drafts,
    families,
    forms,
    matrix,
    parts,
    specials,
    traces,
    values,
)
from server.tools.products.drafts import Draft
from server.tools.products.families import LINKS, OPTIONS, Family
from server.tools.products.matrix import Matrix
from server.tools.products.overrides import website_ids
from server.tools.products.saving import RIGHT, product_entity, save_request
from server.tools.products.values import Stored

tools = Toolset("products")

_ATTACHED = "variants attached"
_TAX_CLASS = "tax_class_id"
_OF_THE_PARENT = ("name", "url_key", "visibility", "attribute_set", "categories", "websites")


async def _family_now(store: StoreReader, sent: Sent) -> Observed:
    sku, children = sent.facts["sku"], sent.facts["children"]
    found = await traces.traces_of(store, [*children, sku])
    shown: dict[str, Any] = dict.fromkeys([*map(_field, children), *sent.facts["parent_fields"]])
    for child in children.keys() & found.keys():
        held = values.stored_values(found[child].record)
        shown[_field(child)] = _outline(store.model, held, children[child], found[child].quantity)
    linked = parts.extension(found[sku].record, LINKS) if sku in found else []
    shown[_ATTACHED] = sum(found[child].record["id"] in linked for child in children if child in found)
    if not sent.facts["parent_fields"]:
        found.pop(sku, None)  # it was there before, so an undo leaves it
    elif sku in found:
        await traces.learn_places(store, found[sku])
        shown |= found[sku].fields(store.model, sent.facts["codes"])
    return Observed(values=shown, result=traces.fingerprints(found))


@tools.write(
    "Create a product in variants",
    right=RIGHT,
    read_back=_family_now,
    routes=[*drafts.ROUTES, products.SAVE],
    may_use=traces.MAY_USE,
)
async def create_product_variants(store: StoreReader, args: Matrix) -> Plan:
    """Launch a product in sizes, colours or other options: a configurable product and a child for each
    combination, as one change with one undo. Prices, weight and quantity are each child's. The other values
    are the parent's. With add_to_existing, add variants to a product that has some."""
    axes, asked = await matrix.axes_of(store, args), await asking.by_code(store, args)
    if twice := axes.keys() & asked.keys():
        raise ToolError(f"{min(twice)} is in options, so leave it out of attributes.")
    family = await _existing(store, args, list(axes)) if args.add_to_existing else None
    sku = family.sku if family else args.sku
    set_id = (
        family.parent["attribute_set_id"] if family else await drafts.set_named(store, args.attribute_set)
    )
    child_form = await forms.form_of(store, set_id, "virtual" if args.virtual else "simple", [*axes, *asked])
    parent_form = child_form.for_type("configurable")
    for code in axes:
        families.check_varies(child_form, code)

    cells = await matrix.cells_of(store, child_form, sku, axes, args)
    cells = [each for each in cells if not family or not family.child_with(each.stored)]
    if not cells:
        return Plan(summary=f"{sku} has all of these variants already", entities=[product_entity(sku)])
    matrix.check_skus(sku, cells)
    await drafts.check_unused(store, [*(each.sku for each in cells), *([] if family else [sku])])

    own = {code: given for code, given in asked.items() if family or _is_a_childs(store.model, code)}
    for_children = await asking.to_store(store, child_form, own)
    rest = await asking.to_store(store, parent_form, {code: asked[code] for code in asked if code not in own})
    parent = family or await _parent(store, args, set_id, parent_form, rest, list(axes))
    if isinstance(parent, Family):
        websites, held = website_ids(parent.parent), values.stored_values(parent.parent)
    else:
        websites, held = list(parent.websites), dict(parent.stored)
    handed_down = {"name", _TAX_CLASS, *child_form.required()} - {"price"}
    shared = {code: value for code, value in held.items() if code in handed_down} | for_children
    children = [_child(store.model, each, set_id, child_form, shared, websites) for each in cells]
    return _plan(store.model, parent, children, parent_form, list(axes))


async def _existing(store: StoreReader, args: Matrix, codes: list[str]) -> Family:
    if given := [name for name in _OF_THE_PARENT if getattr(args, name) is not None]:
        raise ToolError(f"With add_to_existing the parent stays as it is, so leave out {', '.join(given)}.")
    family = await families.family_of(store, args.sku)
    if not family.codes:
        raise ToolError(
            f"{family.sku} varies by nothing yet. Give it a first variant with add_configurable_child."
        )
    if set(codes) != set(family.codes):
        raise ToolError(f"{family.sku} varies by {', '.join(family.codes)}. Give exactly those in options.")
    return family


def _is_a_childs(model: StoreModel, code: str) -> bool:
    return code == "weight" or bool(asking.areas_of(model, [code]))


async def _parent(
    store: StoreReader,
    args: Matrix,
    set_id: int,
    form: forms.Form,
    given: Mapping[str, Stored],
    axes: list[str],
) -> Draft:
    websites, categories = await drafts.placement(store, args)
    stored = drafts.completed(form, args.sku, given, specials.today_in(store.model.zone()), except_for=axes)
    draft = Draft(
        sku=args.sku, set_id=set_id, form=form, stored=stored, websites=websites, categories=categories
    )
    await drafts.check_address(store, draft)
    return draft


def _child(
    model: StoreModel,
    cell: matrix.Cell,
    set_id: int,
    form: forms.Form,
    shared: Mapping[str, Stored],
    websites: list[int],
) -> Draft:
    name = f"{shared['name']}-{cell.suffix}"
    if len(name) > forms.LONGEST_VARCHAR:
        raise ToolError(
            f"With its labels, a variant's name has more than {forms.LONGEST_VARCHAR} characters."
        )
    hidden = {"name": name, "visibility": str(values.VISIBILITIES["not_visible"])}
    stored = drafts.completed(
        form, cell.sku, {**shared, **hidden, **cell.stored}, specials.today_in(model.zone())
    )
    return Draft(
        sku=cell.sku, set_id=set_id, form=form, stored=stored, websites=websites, quantity=cell.quantity
    )


def _plan(
    model: StoreModel, parent: Draft | Family, children: list[Draft], form: forms.Form, axes: list[str]
) -> Plan:
    """The parent comes last, so that shoppers see nothing until all of it is there."""
    new_ids = [answer_to(step) for step in range(len(children))]
    stocked = any(each.quantity for each in children)
    if isinstance(parent, Family):
        last = save_request(parent.parent, form, {}, extension={LINKS: [*parent.child_ids, *new_ids]})
        created, own_changes, codes = children, [], []
        summary = f"Add {len(children)} variants to {parent.sku}"
        warnings = [*parent.stock_warnings(), *drafts.warnings(model, children[0], stocked=stocked)]
    else:
        last = parent.request(
            {LINKS: new_ids, OPTIONS: families.options_for(model, axes, children[0].stored)}
        )
        created, own_changes, codes = [parent, *children], parent.changes(model), list(parent.stored)
        summary = f"Create {parent.sku} in {len(children)} variants"
        warnings = drafts.warnings(model, parent, stocked=stocked)
    if empty := sum(not each.quantity for each in children):
        warnings.append(f"Shoppers cannot buy {empty} of the variants until they have stock: update_stock.")

    zone, first = model.zone(), children[0]
    today = specials.today_in(zone)
    outlined = {each.sku: [code for code in each.stored if code not in _OF_THE_PARENT] for each in children}
    parent_fields = [each.field for each in own_changes]
    return Plan(
        summary=summary,
        entities=[product_entity(each) for each in (parent.sku, *outlined)],
        changes=[
            *own_changes,
            *(
                Change(
                    field=_field(each.sku),
                    after=_outline(model, each.stored, outlined[each.sku], each.quantity),
                )
                for each in children
            ),
            Change(field=_ATTACHED, before=0, after=len(children)),
        ],
        effects=[
            f"The variants are {first.form.type_id} products with no page of their own, named like "
            f"{first.stored['name']!r}.",
            *specials.effects(first.form.type_id, first.stored, first.stored, zone),
        ],
        warnings=[
            *warnings,
            *{
                text: None
                for each in children
                for text in specials.warnings("simple", each.stored, each.stored, today)
            },
        ],
        steps=[
            *(
                Step(does=f"create {each.sku}", request=each.request(), fields=[_field(each.sku)])
                for each in children
            ),
            Step(
                does=f"save {parent.sku} with its variants", request=last, fields=[*parent_fields, _ATTACHED]
            ),
        ],
        inverse=traces.deletion_of(parent.sku),
        facts={
            "sku": parent.sku,
            "children": dict(outlined),
            "parent_fields": list(parent_fields),
            "codes": list(codes),
        },
        further_areas=sorted({area for each in created for area in each.areas(model)}),
        price_cut_percent=max(specials.discount("simple", each.stored, today) for each in children),
    )


def _field(sku: str) -> str:
    return f"variant {sku}"


def _outline(
    model: StoreModel, held: Mapping[str, Any], codes: Sequence[str], amount: Decimal | float | None
) -> dict[str, Any]:
    return asking.as_fields(model, held, codes) | {"quantity": quantity(amount or 0)}
