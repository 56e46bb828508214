"""The products that are assigned to a category."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, categories
from server.tools.categories import lookup
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT, OneCategory
from server.tools.kit.args import Sku
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.products.saving import product_entity
from server.tools.products.values import STATUSES, VISIBILITIES, no_such_product

tools = Toolset("categories")

_PRODUCT_FIELDS = {"fields": "id,sku,status,visibility,extension_attributes[category_links]"}
_LISTED = (VISIBILITIES["catalog"], VISIBILITIES["catalog_and_search"])


class MemberSearch(PageArgs, OneCategory):
    pass


class Member(Result):
    sku: str
    position: int


class Assignment(OneCategory):
    sku: Sku
    position: Annotated[int, Field(gt=-(2**31), lt=2**31)] | None = None
    """Lower ones come first. 0 for a newcomer by default."""
    remove: StrictBool = False
    """Take the product out instead."""


@tools.read("List a category's products", right=RIGHT, routes=[*LOOKUP_ROUTES, categories.MEMBERS])
async def list_category_products(store: StoreReader, args: MemberSearch) -> Page[Member]:
    """List the SKUs assigned to a category itself, by position. For names and prices, or to include its
    subcategories, use search_products."""
    category = await lookup.find_category(store, args.category)
    links = await store.get(categories.MEMBERS(category["id"]))
    members = [Member(sku=each["sku"], position=each.get("position") or 0) for each in links]
    return Page[Member].among(args, sorted(members, key=lambda each: (each.position, each.sku)))


async def _assigned(store: StoreReader, sent: Sent) -> Observed:
    product = await store.find(catalog.PRODUCT(sent.facts["sku"], query=_PRODUCT_FIELDS))
    return Observed(values=_values(_positions(product or {}).get(sent.facts["category_id"])))


@tools.write(
    "Put a product in a category, or take it out",
    right=RIGHT,
    read_back=_assigned,
    routes=[*LOOKUP_ROUTES, catalog.PRODUCT, categories.ASSIGN, categories.UNASSIGN],
    destructive=True,
    idempotent=True,
)
async def assign_product_to_category(store: StoreReader, args: Assignment) -> Plan:
    """Put a product in a category, change its position there, or with `remove` take it out. Its other
    categories stay. For many products use bulk_update_products."""
    if args.remove and args.position is not None:
        raise ToolError("Give `position` or `remove`, not both.")
    category = await lookup.find_category(store, args.category)
    product = await store.find(catalog.PRODUCT(args.sku, query=_PRODUCT_FIELDS))
    if product is None:
        raise no_such_product(args.sku)
    sku, path, positions = product["sku"], await lookup.path_of(store, category), _positions(product)
    before = positions.get(category["id"])
    after = None if args.remove else (before or 0) if args.position is None else args.position
    # Magento writes the category's whole list, so two changes to it at once would lose one.
    entities = [lookup.category_entity(category["id"]), product_entity(sku)]
    if after == before:
        return Plan(summary=f"{sku} is {'not' if args.remove else 'already'} in {path}", entities=entities)
    if args.remove:
        summary, request = f"Take {sku} out of {path}", categories.UNASSIGN(category["id"], sku)
        warnings = (
            [] if len(positions) > 1 else ["It is then in no category: only a search or a link finds it."]
        )
    else:
        link = {"sku": sku, "position": after, "category_id": str(category["id"])}
        summary = f"Put {sku} in {path}" if before is None else f"Reposition {sku} in {path}"
        request = categories.ASSIGN(category["id"], body={"productLink": link})
        warnings = _why_unseen(product, category)
    restoring: dict[str, Any] = {"remove": True} if before is None else {"position": before}
    rules = "Price rules with a condition on this category follow the change."
    return Plan(
        summary=summary,
        entities=entities,
        changes=differences(_values(before), _values(after)),
        effects=[rules] if None in (before, after) else [],
        warnings=warnings,
        steps=[Step(does="save the category's products", request=request)],
        inverse=ToolCall(
            tool="assign_product_to_category",
            arguments={"category": str(category["id"]), "sku": sku, **restoring},
        ),
        facts={"category_id": category["id"], "sku": sku},
    )


def _positions(product: Record) -> dict[int, int]:
    links = (product.get("extension_attributes") or {}).get("category_links") or ()
    return {int(each["category_id"]): each.get("position") or 0 for each in links}


def _values(position: int | None) -> dict[str, Any]:
    return {"assigned": position is not None, "position": position}


def _why_unseen(product: Record, category: Record) -> list[str]:
    causes = {
        "the product is disabled": product.get("status") != STATUSES["enabled"],
        "the product is not visible in the catalogue": product.get("visibility") not in _LISTED,
        "the category is disabled": not category.get("is_active"),
    }
    return [f"Shoppers will not see it there while {cause}." for cause, holds in causes.items() if holds]
