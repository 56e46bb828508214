"""The children of a configurable product. They are attached by saving the parent's list of them: Magento's
routes for one child reset the labels of the parent's options, and fill in its empty attributes."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento import names
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import Args, Sku, StoreName, Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.tool import Toolset
from server.tools.products import asking, families, forms, parts, values
from server.tools.products.families import LINKS, OPTIONS, Family
from server.tools.products.overrides import website_ids
from server.tools.products.saving import RIGHT, SAVE_ROUTES, find_product, product_entity, save_request

tools = Toolset("products")

_ROUTES = (*SAVE_ROUTES, catalog.PRODUCTS)
_CHILD_TYPES = ("simple", "virtual", "downloadable")


class Parent(PageArgs):
    sku: Sku
    store: StoreName = None


class Pair(Args):
    sku: Sku
    """The configurable product."""
    child_sku: Sku


class Attachment(Pair):
    varies_by: Annotated[list[Text], Field(min_length=1, max_length=5)] | None = None
    """Attribute codes. Only for the first child of a product that varies by nothing yet."""


class Detachment(Pair):
    with_options: UndoOnly[bool] = False


@tools.read("List a product's variants", right=RIGHT, routes=[catalog.PRODUCT, catalog.PRODUCTS])
async def list_configurable_children(store: StoreReader, args: Parent) -> Page[parts.Variant]:
    """List the variants of a configurable product, each with its status, prices and option labels."""
    family = await families.family_of(store, args.sku, await names.view(store, args.store))
    choices = parts.varies_by(family.parent, store.model)
    return Page[parts.Variant].among(
        args, [parts.variant(each, choices, store.model) for each in family.children]
    )


async def _attachment_now(store: StoreReader, sent: Sent) -> Observed:
    parent = await store.find(catalog.PRODUCT(sent.facts["sku"]))
    return Observed(
        values={sent.facts["field"]: sent.facts["child_id"] in parts.extension(parent or {}, LINKS)}
    )


@tools.write("Add a variant", right=RIGHT, read_back=_attachment_now, routes=_ROUTES, idempotent=True)
async def add_configurable_child(store: StoreReader, args: Attachment) -> Plan:
    """Make an existing product a variant of a configurable one. To create new variants, use
    create_product_variants."""
    family, child = await families.family_of(store, args.sku), await find_product(store, args.child_sku)
    if child["id"] in family.child_ids:
        return Plan(
            summary=f"{child['sku']} is a variant of {family.sku} already", entities=_entities(family, child)
        )
    is_first, held = not family.codes, values.custom_values(child)
    family = replace(family, codes=await _codes(store, family, args))
    form = await forms.form_of(store, family.parent["attribute_set_id"], "configurable", family.codes)
    await values.learn_labels(store, [held])
    for code in family.codes if is_first else ():
        families.check_varies(form, code)
    _check_child(store, family, child)
    options = {OPTIONS: families.options_for(store.model, family.codes, held)} if is_first else {}
    choice = " / ".join(families.labels_of(store.model, family.codes, held))
    return _relinking(
        family,
        child,
        form,
        {LINKS: [*family.child_ids, child["id"]], **options},
        summary=f"Add {child['sku']} to {family.sku} as {choice}",
        effects=[f"{family.sku} varies by {', '.join(family.codes)} from now on."] * is_first,
        warnings=[*_child_warnings(store, family, child), *family.stock_warnings()],
        inverse=ToolCall(
            tool="remove_configurable_child",
            arguments={"sku": family.sku, "child_sku": child["sku"], "with_options": is_first},
        ),
    )


@tools.write(
    "Remove a variant",
    right=RIGHT,
    read_back=_attachment_now,
    routes=_ROUTES,
    destructive=True,
    idempotent=True,
)
async def remove_configurable_child(store: StoreReader, args: Detachment) -> Plan:
    """Take a variant away from its configurable product. It stays, as a product of its own."""
    family, child = await families.family_of(store, args.sku), await find_product(store, args.child_sku)
    if child["id"] not in family.child_ids:
        return Plan(
            summary=f"{child['sku']} is not a variant of {family.sku}", entities=_entities(family, child)
        )
    form = await forms.form_of(store, family.parent["attribute_set_id"], "configurable")
    remaining = [each for each in family.child_ids if each != child["id"]]
    hidden = child.get("visibility") == values.VISIBILITIES["not_visible"]
    return _relinking(
        family,
        child,
        form,
        {LINKS: remaining, **({OPTIONS: []} if args.with_options and not remaining else {})},
        summary=f"Remove {child['sku']} from {family.sku}",
        effects=[f"{child['sku']} stays a product of its own{', which has no page for shoppers' * hidden}."],
        warnings=[f"It is the last variant, so {family.sku} can no longer be bought."] * (not remaining),
        inverse=ToolCall(
            tool="add_configurable_child",
            arguments={"sku": family.sku, "child_sku": child["sku"], "varies_by": list(family.codes) or None},
        ),
    )


def _relinking(
    family: Family,
    child: Record,
    form: forms.Form,
    extension: Record,
    *,
    summary: str,
    effects: list[str],
    warnings: list[str],
    inverse: ToolCall,
) -> Plan:
    field, attached = f"has variant {child['sku']}", child["id"] in extension[LINKS]
    return Plan(
        summary=summary,
        entities=_entities(family, child),
        changes=[Change(field=field, before=not attached, after=attached)],
        effects=effects,
        warnings=warnings,
        steps=[
            Step(does="save the variants", request=save_request(family.parent, form, {}, extension=extension))
        ],
        inverse=inverse,
        facts={"sku": family.sku, "child_id": child["id"], "field": field},
    )


def _entities(family: Family, child: Record) -> list[str]:
    return sorted({product_entity(family.sku), product_entity(child["sku"])})


async def _codes(store: StoreReader, family: Family, args: Attachment) -> list[str]:
    named = list(dict.fromkeys([await asking.code_of(store, name) for name in args.varies_by or ()]))
    if not family.codes and not named:
        raise ToolError(f"{family.sku} varies by nothing yet. Name its attributes in varies_by.")
    if family.codes and named and set(named) != set(family.codes):
        raise ToolError(f"{family.sku} varies by {', '.join(family.codes)}, so leave out varies_by.")
    return family.codes or named


def _check_child(store: StoreReader, family: Family, child: Record) -> None:
    sku, held = child["sku"], values.custom_values(child)
    if child["type_id"] not in _CHILD_TYPES:
        raise ToolError(f"{sku} is a {child['type_id']} product. A variant is {' or '.join(_CHILD_TYPES)}.")
    if any(each.get("is_require") for each in child.get("options") or ()):
        raise ToolError(f"{sku} has a required custom option, so Magento would not offer it as a variant.")
    if missing := [code for code in family.codes if code not in held]:
        raise ToolError(f"{sku} has no {' or '.join(missing)}. Set that first, with update_product.")
    if twin := family.child_with(held):
        choice = " / ".join(families.labels_of(store.model, family.codes, held))
        raise ToolError(f"{twin['sku']} is the variant {choice} already. Remove that one first.")


def _child_warnings(store: StoreReader, family: Family, child: Record) -> list[str]:
    absent = [
        store.model.website_code(each)
        for each in website_ids(family.parent)
        if each not in website_ids(child)
    ]
    sentences = {
        "is disabled, so shoppers cannot choose it": child.get("status") != values.STATUSES["enabled"],
        "keeps a page of its own, since it is visible": child.get("visibility")
        != values.VISIBILITIES["not_visible"],
        f"is not on the website {', '.join(absent)}, so it cannot be bought there": absent,
    }
    return [f"{child['sku']} {sentence}." for sentence, holds in sentences.items() if holds]
