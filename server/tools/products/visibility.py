import re
from typing import Any

from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.errors import StoreError
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
from server.tools.kit.args import Args, Sku, StoreName
from server.tools.kit.results import Money, Result
from server.tools.kit.tool import Toolset
from server.tools.products import obstacles, parts, storefront, values
from server.tools.products.obstacles import Problem, fix
from server.tools.products.saving import RIGHT, find_with_default
from server.tools.products.values import VISIBILITIES

tools = Toolset("products")

_LIMITS = {
    VISIBILITIES["not_visible"]: "It is not visible individually: it has no page, and no listing shows it.",
    VISIBILITIES["catalog"]: "It is visible in categories only, so searches do not find it.",
    VISIBILITIES["search"]: "It is visible in search only, so no category shows it.",
}
_IN_CATALOG = (VISIBILITIES["catalog"], VISIBILITIES["catalog_and_search"])
_REINDEX = (
    "Its indexes are probably behind. Someone with access to the server can check that cron runs, or run "
    "`bin/magento indexer:reindex`."
)


class ProductInView(Args):
    sku: Sku
    store: StoreName = None


class Storefront(Result):
    """What GraphQL tells a guest."""

    listed: bool
    agrees: bool
    in_stock: bool | None = None
    price: Money | None = None
    """After special prices and catalog rules. A parent's lowest."""
    currency: str | None = None


class Explanation(Result):
    sku: str
    store: str
    can_be_bought: bool
    variant_of: str | None
    problems: list[Problem]
    storefront: Storefront | None
    note: str | None


@tools.read(
    "Explain why shoppers cannot see a product",
    right=RIGHT,
    routes=obstacles.ROUTES,
    may_use=[catalog.CATEGORIES, *obstacles.MAY_USE],
    everyday=True,
)
async def explain_product_visibility(store: StoreReader, args: ProductInView) -> Explanation:
    """Why shoppers cannot see or buy a SKU in a store view. Checks status, website, visibility, categories,
    stock and children, asks the storefront, and gives each fix as a tool call."""
    view = await names.view(store, args.store) or store.model.default_view
    if view is None:
        raise ToolError(f"The store views are not known. {store.model.refused.get('views', '')}".strip())
    product, default = await find_with_default(store, args.sku, view)
    sku, is_hidden = product["sku"], product.get("visibility") == VISIBILITIES["not_visible"]
    found: list[Any] = await together(
        obstacles.obstacles(store, product, view),
        _parent_of(store, product, view) if is_hidden else _categories(store, product, view),
    )
    blocking, parent, unlisted = (found[0], found[1], []) if is_hidden else (found[0], None, found[1])
    if not view.active:
        blocking.append(
            Problem(check="store", why=f"The view {view.code} is disabled under Stores > All Stores.")
        )
    if parent:
        blocking += [*await obstacles.obstacles(store, parent, view), *_hidden_parent(parent)]
    limits = [] if parent else _visibility(product, default, view)
    can_be_bought = not blocking and not (is_hidden and parent is None)
    try:
        seen, note = await _ask_storefront(store, product, parent, view, blocking), None
    except StoreError as error:
        seen, note = None, f"The storefront was not asked. {error}"
    problems = [*blocking, *limits, *unlisted]
    if seen and not seen.agrees:
        does = "still offers it" if seen.listed and seen.in_stock else "does not offer it"
        problems.append(Problem(check="storefront", why=f"The storefront {does}. {_REINDEX}"))
    return Explanation(
        sku=sku,
        store=view.code,
        can_be_bought=can_be_bought,
        variant_of=parent and parent["sku"],
        problems=problems,
        storefront=seen,
        note=note,
    )


def _visibility(product: Record, default: Record, view: View) -> list[Problem]:
    sku, stored = product["sku"], product.get("visibility", 0)
    if stored == VISIBILITIES["catalog_and_search"]:
        return []
    why = _LIMITS.get(stored, f"Its visibility is {stored}, which Magento does not know.")
    if stored == VISIBILITIES["not_visible"]:
        why += " That is as it should be if it is a variant or a part of another product."
    if stored == default.get("visibility"):
        remedy = fix("update_product", sku=sku, visibility="catalog_and_search")
    else:
        remedy = fix("update_product", sku=sku, store=view.code, visibility="catalog_and_search")
    return [Problem(check="visibility", why=why, fix=remedy)]


def _hidden_parent(parent: Record) -> list[Problem]:
    remedy = fix("update_product", sku=parent["sku"], visibility="catalog_and_search")
    problem = Problem(
        check="visibility", why=f"Its parent {parent['sku']} is not visible either.", fix=remedy
    )
    return [problem] if parent.get("visibility") == VISIBILITIES["not_visible"] else []


async def _parent_of(store: StoreReader, product: Record, view: View) -> Record | None:
    """No route leads from a variant to its parent, whose SKU is usually the start of its own."""
    starts = [product["sku"][: found.start()] for found in re.finditer(r"(?<=.)[-_ ./]", product["sku"])]
    criteria = Criteria().where("type_id", "configurable").sorted_by("entity_id")
    alike = await search_among(store, catalog.PRODUCTS, "sku", starts, criteria, view.code)
    return next(
        (each for each in alike if product["id"] in parts.extension(each, "configurable_product_links")), None
    )


async def _categories(store: StoreReader, product: Record, view: View) -> list[Problem]:
    ids = values.custom_values(product).get("category_ids", ())
    if ids and not store.model.offers(catalog.CATEGORIES):
        return []
    criteria = Criteria(fields="id,name,path,is_active").sorted_by("entity_id")
    own = await search_among(store, catalog.CATEGORIES, "entity_id", ids, criteria, view.code)
    # The root category has no page.
    in_tree = [each for each in own if f"/{view.root_category_id}/" in each["path"]]
    if any(each.get("is_active") for each in in_tree):
        return []
    if in_tree:
        why = f"Its categories here are all inactive: {', '.join(each['name'] for each in in_tree)}."
        category = str(in_tree[0]["id"])
        by_default = await search_among(store, catalog.CATEGORIES, "entity_id", [category], criteria)
        scope = {"store": view.code} if by_default[0].get("is_active") else {}
        remedy = fix("update_category", category=category, active=True, **scope)
    else:
        why = "It is in no category of this view's tree."
        remedy = fix("assign_product_to_category", "category", sku=product["sku"])
    return [Problem(check="category", why=f"{why} Shoppers cannot browse to it.", fix=remedy)]


async def _ask_storefront(
    store: StoreReader, product: Record, parent: Record | None, view: View, blocking: list[Problem]
) -> Storefront:
    listed_as = parent or product
    shown = (await storefront.shown(store, view, [listed_as["sku"]])).get(product["sku"].lower())
    # A lookup by SKU is a catalogue listing. What is out of stock may be displayed or not.
    expected = not blocking and listed_as.get("visibility") in _IN_CATALOG
    if shown is None:
        return Storefront(listed=False, agrees=not expected)
    return Storefront(
        listed=True,
        agrees=shown.in_stock == expected,
        in_stock=shown.in_stock,
        price=shown.final_price,
        currency=shown.currency,
    )
