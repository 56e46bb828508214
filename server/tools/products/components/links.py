from typing import Annotated, Any, Literal

from pydantic import Field

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, components
from server.tools.kit.args import Amount, Args, Sku, Text, UndoOnly
from server.tools.kit.results import Quantity, Result, quantity
from server.tools.kit.tool import Toolset
from server.tools.products import values
from server.tools.products.components import owner
from server.tools.products.components.owner import OfProduct
from server.tools.products.saving import RIGHT

tools = Toolset("products")

_GROUPED = "associated"
_SHOWN_AS = {
    "related": "Related products, on the product's page",
    "upsell": "Up-sells, on the product's page",
    "crosssell": "Cross-sells, in the cart",
    _GROUPED: "The members of a grouped product",
}
_MOST_LINKS = 50  # each is a request, and Magento reindexes after every one

LinkType = Annotated[
    Text, Field(description="related, upsell, crosssell, or associated for a group's members.")
]
Links = dict[str, dict[str, Any]]  # position and quantity by linked SKU, in the order shown


class LinkKind(Result):
    type: str
    shown_as: str | None


class LinkKinds(Result):
    items: list[LinkKind]


class LinkQuery(OfProduct):
    type: LinkType | None = None


class Link(Result):
    type: str
    sku: str
    name: str | None
    status: str
    position: int | None
    quantity: Quantity | None = None


class LinkList(Result):
    items: list[Link]


class NewLinks(OfProduct):
    type: LinkType
    linked_skus: Annotated[list[Sku], Field(max_length=_MOST_LINKS)]
    """In the order to show them."""
    mode: Literal["replace", "append"] = "replace"
    """`replace` removes the links of this type that are not listed."""
    quantities: dict[Sku, Amount] = Field(default_factory=dict)
    """For a group's members: the default quantity, by SKU."""
    restored: UndoOnly[dict[str, dict[str, Any] | None]] = Field(default_factory=dict)


class OneLink(OfProduct):
    type: LinkType
    linked_sku: Sku


@tools.read("List the types of product links", right=RIGHT, routes=[components.LINK_TYPES])
async def list_product_link_types(store: StoreReader, args: Args) -> LinkKinds:
    """List the ways in which this store can link one product to another."""
    return LinkKinds(
        items=[LinkKind(type=each, shown_as=_SHOWN_AS.get(each)) for each in await _types(store)]
    )


@tools.read(
    "Get a product's links",
    right=RIGHT,
    routes=[catalog.PRODUCT, catalog.PRODUCTS],
    may_use=[components.LINK_TYPES],
)
async def get_product_links(store: StoreReader, args: LinkQuery) -> LinkList:
    """List a product's related products, up-sells and cross-sells, and a grouped product's enabled members."""
    product = await owner.product_of(store, args.sku)
    used = sorted({each["link_type"] for each in product.get("product_links") or ()})
    links = {kind: _links(product, kind) for kind in ([await _type(store, args.type)] if args.type else used)}
    linked = await owner.products_of(store, [sku for each in links.values() for sku in each])
    return LinkList(
        items=[
            Link(
                type=kind,
                sku=sku,
                name=linked[sku.lower()].get("name"),
                status=values.word_for(linked[sku.lower()].get("status"), values.STATUSES),
                **link,
            )
            for kind, each in links.items()
            for sku, link in each.items()
        ]
    )


async def _links_now(store: StoreReader, sent: Sent) -> Observed:
    kind = sent.facts["type"]
    now = _links(await store.get(catalog.PRODUCT(sent.facts["sku"])), kind)
    return Observed(values={f"{kind} {sku}": now.get(sku) for sku in sent.facts["linked"]})


@tools.write(
    "Set a product's links",
    right=RIGHT,
    read_back=_links_now,
    routes=[catalog.PRODUCT, catalog.PRODUCTS, components.SAVE_LINK, components.DELETE_LINK],
    may_use=[components.LINK_TYPES],
    destructive=True,
    idempotent=True,
)
async def set_product_links(store: StoreReader, args: NewLinks) -> Plan:
    """Replace or extend a product's links of one type; other types stay. Links go one way only."""
    product, kind = await owner.product_of(store, args.sku), await _type(store, args.type)
    if kind == _GROUPED and product["type_id"] != "grouped":
        raise ToolError(
            f"{product['sku']} is a {product['type_id']} product, and only a grouped one has members."
        )
    if args.quantities and kind != _GROUPED:
        raise ToolError("Only the members of a grouped product have quantities. Leave them out.")
    linked = await owner.products_of(
        store, [*args.linked_skus, *(s for s, each in args.restored.items() if each)]
    )
    before = _links(product, kind)
    if args.restored:
        after = {sku: each for sku, each in (before | args.restored).items() if each}
    else:
        listed = [linked[sku.lower()]["sku"] for sku in args.linked_skus]
        after = _arranged(
            [*before, *listed] if args.mode == "append" else listed, before, kind, args.quantities
        )
    added = [linked[sku.lower()] for sku in after if sku not in before]
    warnings = owner.if_out_of_stock(product) if added and kind == _GROUPED else []
    if kind == _GROUPED and args.mode == "replace" and not args.restored:
        warnings.append("Any disabled member stays in the group: Magento's API hides those.")
    for other in added:
        if other["sku"] == product["sku"]:
            raise ToolError(f"{product['sku']} cannot be linked to itself. Leave it out of linked_skus.")
        if kind == _GROUPED:
            owner.check_member(other, product)
            _check_shown(other)
        warnings += owner.why_unseen(other, product, on_its_own=kind != _GROUPED)
    return _plan(product, kind, f"Set the {kind} links of {product['sku']}", after, warnings)


@tools.write(
    "Remove a product link",
    right=RIGHT,
    read_back=_links_now,
    routes=[catalog.PRODUCT, components.DELETE_LINK],
    may_use=[catalog.PRODUCTS, components.LINK_TYPES],
    destructive=True,
    idempotent=True,
)
async def delete_product_link(store: StoreReader, args: OneLink) -> Plan:
    """Remove one link from a product. Both products stay."""
    product, kind = await owner.product_of(store, args.sku), await _type(store, args.type)
    before = _links(product, kind)
    after = {sku: each for sku, each in before.items() if sku.lower() != args.linked_sku.lower()}
    if after == before:
        if kind == _GROUPED:
            _check_shown((await owner.products_of(store, [args.linked_sku]))[args.linked_sku.lower()])
        summary = (
            f"{product['sku']} has no {kind} link to {args.linked_sku}. {suggest(args.linked_sku, before)}"
        )
        return Plan(summary=summary, entities=owner.entities(product))
    return _plan(
        product, kind, f"Remove {args.linked_sku} from the {kind} links of {product['sku']}", after, []
    )


async def _types(store: StoreReader) -> list[str]:
    return [each["name"] for each in await store.get(components.LINK_TYPES())]


async def _type(store: StoreReader, name: str) -> str:
    if name not in _SHOWN_AS and name not in (known := await _types(store)):
        raise ToolError(f"There is no link type {name!r}. {suggest(name, known)}")
    return name


def _check_shown(member: Record) -> None:
    if member["status"] != values.STATUSES["enabled"]:
        raise ToolError(
            f"{member['sku']} is disabled, and Magento's API can neither show nor remove a disabled member "
            "of a group. Enable it first, or use the admin panel."
        )


def _links(product: Record, kind: str) -> Links:
    def link(record: Record) -> dict[str, Any]:
        default = (record.get("extension_attributes") or {}).get("qty") or 0
        return {"position": record.get("position") or 0} | (
            {"quantity": quantity(default)} if kind == _GROUPED else {}
        )

    found = {
        e["linked_product_sku"]: link(e) for e in product.get("product_links") or () if e["link_type"] == kind
    }
    return dict(sorted(found.items(), key=lambda each: each[1]["position"]))


def _arranged(skus: list[str], before: Links, kind: str, quantities: dict[str, Amount]) -> Links:
    """A link keeps its position wherever that gives the order asked for."""
    order = list(dict.fromkeys(skus))
    wanted = {sku.lower(): quantity(each) for sku, each in quantities.items()}
    if stray := [sku for sku in quantities if sku.lower() not in map(str.lower, order)]:
        raise ToolError(f"{stray[0]} has a quantity, but would not be a member. {suggest(stray[0], order)}")
    staying = [sku for sku in before if sku in order]
    in_place = order[: len(staying)] == staying  # even where some share a position
    after: Links = {}
    last = -1
    for sku in order:
        old = before.get(sku)
        last = old["position"] if old and (in_place or old["position"] > last) else max(last, 0) + 1
        after[sku] = {"position": last}
        if kind == _GROUPED:
            after[sku]["quantity"] = wanted.get(sku.lower(), old["quantity"] if old else 0)
    return after


def _plan(product: Record, kind: str, summary: str, after: Links, warnings: list[str]) -> Plan:
    before = _links(product, kind)
    # Additions come first, so that a group is never empty on the way.
    touched = [sku for sku in after | before if before.get(sku) != after.get(sku)]
    if not touched:
        return owner.unchanged(product, f"The list of {kind} links")
    if len(touched) > 2 * _MOST_LINKS:
        raise ToolError(f"That would change more than {2 * _MOST_LINKS} links. Do it in several calls.")
    if kind == _GROUPED and not after:
        warnings = [*warnings, f"With no members, {product['sku']} cannot be bought."]
    back: dict[str, Any] = {"linked_skus": [], "restored": {sku: before.get(sku) for sku in touched}}
    return Plan(
        summary=summary,
        entities=owner.entities(product),
        changes=owner.changes_between(
            *({f"{kind} {sku}": each.get(sku) for sku in touched} for each in (before, after))
        ),
        warnings=warnings,
        steps=[_step(product["sku"], kind, sku, after.get(sku)) for sku in touched],
        inverse=ToolCall(tool="set_product_links", arguments={"sku": product["sku"], "type": kind, **back}),
        facts={"sku": product["sku"], "type": kind, "linked": list(touched)},
    )


def _step(sku: str, kind: str, linked: str, link: dict[str, Any] | None) -> Step:
    fields = [f"{kind} {linked}"]
    if link is None:
        return Step(does=f"unlink {linked}", request=components.DELETE_LINK(sku, kind, linked), fields=fields)
    entity = {"sku": sku, "link_type": kind, "linked_product_sku": linked, "position": link["position"]}
    if "quantity" in link:
        entity["extension_attributes"] = {"qty": link["quantity"]}
    return Step(
        does=f"link {linked}", request=components.SAVE_LINK(sku, body={"entity": entity}), fields=fields
    )
