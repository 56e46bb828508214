"""What keeps a product from being bought in a view, each with the call that removes it."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import JsonValue

from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog, stock
from server.tools.kit.results import Result, quantity
from server.tools.products import parts
from server.tools.products.levels import DEFAULT_SOURCE, amount
from server.tools.products.saving import find_product
from server.tools.products.values import PARENT_TYPES, STATUSES
from server.tools.stock import salable
from server.tools.stock.holding import Holding, holding_of

ROUTES = (catalog.PRODUCT, catalog.PRODUCTS, stock.STOCK_ITEM, stock.STOCK_STATUS)
MAY_USE = (stock.SOURCE_ITEMS, *salable.ROUTES)

Check = Literal["store", "status", "website", "visibility", "category", "stock", "children", "storefront"]

_MOST_EXPLAINED = 3
_AT_ONCE = 3
_MOST_CHILDREN_TRIED = 60
_CHILD_FIELDS = "id,sku,type_id,status,extension_attributes[website_ids]"


class Fix(Result):
    tool: str
    arguments: dict[str, JsonValue]
    ask_for: list[str] | None = None
    """Further arguments, which only the merchant knows."""


class Problem(Result):
    check: Check
    why: str
    fix: Fix | None = None


def fix(tool: str, /, *ask_for: str, **arguments: Any) -> Fix:
    return Fix(tool=tool, arguments=arguments, ask_for=list(ask_for) or None)


async def obstacles(store: StoreReader, product: Record, view: View) -> list[Problem]:
    """`product` is as that view shows it."""
    found = await together(
        _status(store, product, view), _stock(store, product, view), _children(store, product, view)
    )
    return [*found[0], *_website(product, view), *found[1], *found[2]]


async def _status(store: StoreReader, product: Record, view: View) -> list[Problem]:
    sku = product["sku"]
    if _is_enabled(product):
        return []
    if _is_enabled(await find_product(store, sku)):
        why = f"{sku} is enabled by default, but disabled for the website {view.website.code}."
        remedy = fix("update_product", sku=sku, store=view.code, use_default=["status"])
    else:
        why, remedy = f"{sku} is disabled.", fix("update_product", sku=sku, status="enabled")
    return [Problem(check="status", why=why, fix=remedy)]


def _is_enabled(product: Record) -> bool:
    return product.get("status") == STATUSES["enabled"]


def _website(product: Record, view: View) -> list[Problem]:
    sku, website = product["sku"], view.website
    website_ids: list[Any] = parts.extension(product, "website_ids")
    if website.id in website_ids:
        return []
    remedy = fix("assign_product_to_website", sku=sku, website=website.code)
    return [Problem(check="website", why=f"{sku} is not on the website {website.code}.", fix=remedy)]


async def _is_salable(store: StoreReader, product: Record, view: View) -> bool:
    status = await store.get(stock.STOCK_STATUS(product["sku"], scope=view.code))
    return bool(status.get("stock_status"))


async def _stock(store: StoreReader, product: Record, view: View) -> list[Problem]:
    if product["type_id"] not in PARENT_TYPES and await _is_salable(store, product, view):
        return []
    now = await holding_of(store, product["sku"])
    if now.is_parent:
        why = f"{now.sku} itself is marked out of stock, whatever its children have."
        marked = Problem(check="stock", why=why, fix=fix("update_stock", sku=now.sku, in_stock=True))
        return [] if now.item["is_in_stock"] else [marked]
    supply = next((each for each in await salable.supplies(store, now.sku) if each.serves(view)), None)
    # Magento calls whatever is disabled or off the website unsalable too, which says nothing of its stock.
    is_offered = now.is_enabled and _is_enabled(product) and not _website(product, view)
    problem = _shortage(now, supply, is_offered)
    return [problem] if problem else []


def _shortage(now: Holding, supply: salable.Supply | None, is_offered: bool) -> Problem | None:
    sku, sources = now.sku, supply.sources if supply else list(now.shelves) or [DEFAULT_SOURCE]
    shelves = {code: each for code, each in now.shelves.items() if code in sources}

    def short(why: str, source: str, *ask_for: str, **arguments: Any) -> Problem:
        at = {"source": source} if now.by_source else {}
        return Problem(check="stock", why=why, fix=fix("update_stock", *ask_for, sku=sku, **at, **arguments))

    if not sources:
        return Problem(check="stock", why="This website's stock has no enabled source. See Stores > Stocks.")
    if not now.item.get("manage_stock") and (shelves or DEFAULT_SOURCE in sources):
        return None
    if not shelves:
        return short(
            f"No source of this website carries {sku}. It sells from: {', '.join(sources)}.",
            sources[0],
            "quantity",
        )
    fullest = max(shelves, key=lambda code: shelves[code].quantity)
    for code, shelf in shelves.items():
        if not shelf.in_stock and (shelf.quantity > 0 or now.item.get("backorders")):
            why = f"{sku} is marked out of stock, with {quantity(shelf.quantity)} on hand."
            return short(why, code, in_stock=True)
    on_hand, threshold = sum(each.quantity for each in shelves.values()), amount(now.item.get("min_qty"))
    if now.item.get("backorders"):
        return None
    if on_hand <= 0:
        return short(f"There is none of {sku} on hand.", fullest, "quantity")
    if on_hand <= threshold:
        why = f"It counts as sold out at {quantity(threshold)} (min_qty), and has {quantity(on_hand)}."
        return short(why, fullest, "adjust_by")
    why = f"Open orders hold the {quantity(on_hand)} on hand, or else the stock index is behind."
    return short(why, fullest, "adjust_by") if is_offered else None


async def _children(store: StoreReader, product: Record, view: View) -> list[Problem]:
    sku, problems = product["sku"], []
    match product["type_id"]:
        case "configurable":
            ids = parts.extension(product, "configurable_product_links")
            remedy = fix("add_configurable_child", "child_sku", sku=sku)
            return await _one_of(store, view, "variants", "entity_id", ids, remedy)
        case "grouped":
            links = (each for each in product.get("product_links") or () if each["link_type"] == "associated")
            remedy = fix("set_product_links", "linked_skus", sku=sku, type="associated")
            return await _one_of(
                store, view, "parts", "sku", (each["linked_product_sku"] for each in links), remedy
            )
        case "bundle":
            options = parts.extension(product, "bundle_product_options")
            # With no option required, any one part will do.
            needed = [[each] for each in options if each.get("required")] or [options]
            for group in needed:
                skus = (link["sku"] for each in group for link in each.get("product_links") or ())
                title = group[0]["title"] if len(group) == 1 else None
                remedy = (
                    fix("add_bundle_selection", "selection_sku", sku=sku, option=group[0]["title"])
                    if group
                    else fix("save_bundle_option", "title", "selections", sku=sku)
                )
                problems += await _one_of(
                    store, view, f"parts for {title!r}" if title else "parts", "sku", skus, remedy
                )
        case "downloadable" if not parts.extension(product, "downloadable_product_links"):
            remedy = fix("save_downloadable_link", "title", "url", sku=sku)
            problems = [Problem(check="children", why="It has no link to download.", fix=remedy)]
    return problems


async def _one_of(
    store: StoreReader, view: View, what: str, field: str, keys: Iterable[object], if_none: Fix
) -> list[Problem]:
    """Nothing if one of these children can be bought; otherwise what stops the first few."""
    criteria = Criteria(fields=_CHILD_FIELDS).sorted_by("entity_id")
    children = await search_among(store, catalog.PRODUCTS, field, keys, criteria, view.code)
    if not children:
        return [Problem(check="children", why=f"It has no {what}.", fix=if_none)]
    offered = [each for each in children if _is_enabled(each) and not _website(each, view)]
    tried = offered[:_MOST_CHILDREN_TRIED]
    for start in range(0, len(tried), _AT_ONCE):
        if any(await together(*(_is_salable(store, each, view) for each in tried[start : start + _AT_ONCE]))):
            return []
    among = f"the first {len(tried)} of " if tried != offered else ""
    problems = [
        Problem(check="children", why=f"None of {among}its {len(children)} {what} can be bought here.")
    ]
    for child in (offered or children)[:_MOST_EXPLAINED]:
        own = [*await _status(store, child, view), *_website(child, view), *await _stock(store, child, view)]
        problems += [each.model_copy(update={"check": "children"}) for each in own]
    return problems
