"""Asks the store for each section of the store model."""

import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, Literal

from server.magento import companion
from server.magento.client import StoreClient
from server.magento.criteria import Criteria, among
from server.magento.errors import MissingPermission, NoSuchRoute, Refused, StoreError, Unreachable
from server.magento.introspection import INTROSPECTION, GraphqlSchema, read_introspection
from server.magento.model import Attribute, Category, Stock, StoreModel, View, Website
from server.magento.paging import Record, Send, search_all
from server.magento.request import ALL_VIEWS, graphql_query, route_key
from server.magento.routes import catalog, customers, stock, store
from server.magento.routes.companion.module import ROUTE_LIST, VERSIONS
from server.magento.swagger import RestSchema, read_swagger

Section = Literal[
    "views", "attributes", "attribute_sets", "categories", "customer_groups", "sources", "stocks"
]
Fetch = Callable[[Send], Awaitable[Any]]

# What the model is read from, and so what an integration should be allowed.
ROUTES = (
    store.VIEWS,
    catalog.ATTRIBUTES,
    catalog.ATTRIBUTE_SETS,
    catalog.CATEGORIES,
    customers.GROUPS,
    stock.SOURCES,
    stock.STOCKS,
)

_ADMIN = 0  # the id of the admin panel's own website, group and view
_TREE_ROOT = 1  # the hidden parent of every root category
# A bundle's "Dynamic Price" and its like pass for Yes/No attributes, but store 0 for Yes.
_DYNAMIC_OR_FIXED = ("price_type", "sku_type", "weight_type")


async def fetch_model(client: StoreClient, *, graphql: bool = True) -> StoreModel:
    """One request at a time, to go easy on the shop. Wrong keys or an absent store raise a `StoreError`."""
    facts: dict[str, Any] = {"modules": sorted(await client.send(store.MODULES())), "refused": {}}
    for section, fetch in SECTIONS.items():
        try:
            facts[section] = await fetch(client.send)
        except (MissingPermission, NoSuchRoute) as refusal:
            facts["refused"][section] = str(refusal)
    if companion.MODULE in facts["modules"]:
        with suppress(NoSuchRoute):  # Magento's caches have not been cleaned since it was enabled
            facts |= await _from_the_companion(client.send)
    if schema := await _rest_schema(client.send):
        facts["rest_schema"] = schema
        facts.setdefault("routes", sorted(each.key for each in schema.operations))
    if graphql:
        facts["graphql_schema"] = await _graphql_schema(client.send)
    # The dialects sign this path differently, so the client learns which one the store speaks.
    with suppress(Refused, Unreachable):
        await client.send(catalog.PRODUCT("storehand+probe", query={"fields": "id"}))
    return StoreModel(**facts, dialect=client.dialect)


async def _views(send: Send) -> list[View]:
    websites = {each["id"]: each for each in await send(store.WEBSITES())}
    groups = {each["id"]: each for each in await send(store.GROUPS())}
    configs = {each["id"]: each for each in await send(store.CONFIGS())}
    views = [each for each in await send(store.VIEWS()) if each["id"] != _ADMIN and each["id"] in configs]
    return [
        _view(each, groups[each["store_group_id"]], websites[each["website_id"]], configs[each["id"]])
        for each in sorted(views, key=lambda each: each["id"])
    ]


def _view(view: Record, group: Record, website: Record, config: Record) -> View:
    return View(
        id=view["id"],
        code=view["code"],
        name=view["name"],
        active=view["is_active"],
        is_default=(website["default_group_id"], group["default_store_id"]) == (group["id"], view["id"]),
        website=Website.model_validate(website),
        group=group["name"],
        root_category_id=group["root_category_id"],
        locale=config["locale"],
        timezone=config["timezone"],
        base_currency=config["base_currency_code"],
        display_currency=config["default_display_currency_code"],
        weight_unit=config.get("weight_unit"),
        url=config["secure_base_link_url"],
        media_url=config["secure_base_media_url"],
    )


async def fetch_attributes(send: Send, codes: Iterable[str] = ()) -> dict[str, Attribute]:
    """The product attributes with these codes, or all of them."""
    criteria = Criteria(fields="attribute_id,attribute_code,default_frontend_label,frontend_input,options")
    if wanted := among("attribute_code", codes):
        criteria = criteria.where_any(wanted)
    found = await search_all(send, catalog.ATTRIBUTES, criteria.sorted_by("attribute_code"))
    return {each["attribute_code"]: _attribute(each) for each in found}


def _attribute(record: Record) -> Attribute:
    # A list of options begins with a blank one.
    options = [each for each in record.get("options") or () if each.get("value") not in (None, "")]
    attribute = Attribute(
        id=record["attribute_id"],
        code=record["attribute_code"],
        label=record.get("default_frontend_label") or record["attribute_code"],
        input=record.get("frontend_input") or "text",
        options={str(each["value"]): each.get("label") or "" for each in options},
    )
    if attribute.code in _DYNAMIC_OR_FIXED:
        return attribute.model_copy(update={"input": "select", "options": {"0": "Dynamic", "1": "Fixed"}})
    return attribute


async def _attribute_sets(send: Send) -> dict[int, str]:
    found = await search_all(send, catalog.ATTRIBUTE_SETS, Criteria().sorted_by("attribute_set_id"))
    return {each["attribute_set_id"]: each["attribute_set_name"] for each in found}


async def _categories(send: Send) -> dict[int, Category]:
    criteria = Criteria(fields="id,parent_id,name").sorted_by("entity_id")
    return {
        each["id"]: Category(id=each["id"], parent_id=each["parent_id"], name=each.get("name") or "")
        for each in await search_all(send, catalog.CATEGORIES, criteria)
        if each["id"] != _TREE_ROOT
    }


async def _customer_groups(send: Send) -> dict[int, str]:
    found = await search_all(send, customers.GROUPS, Criteria().sorted_by("id"))
    return {each["id"]: each["code"] for each in found}


async def _sources(send: Send) -> dict[str, str]:
    found = await search_all(send, stock.SOURCES, Criteria().sorted_by("source_code"))
    return {each["source_code"]: each["name"] for each in found}


async def _stocks(send: Send) -> list[Stock]:
    return [
        Stock(id=each["stock_id"], name=each["name"], websites=_websites_of(each))
        for each in await search_all(send, stock.STOCKS, Criteria().sorted_by("stock_id"))
    ]


def _websites_of(record: Record) -> list[str]:
    channels = (record.get("extension_attributes") or {}).get("sales_channels") or ()
    return sorted(channel["code"] for channel in channels if channel["type"] == "website")


async def _from_the_companion(send: Send) -> dict[str, Any]:
    """Its list of routes is as of now, where Magento's schema is cached and may be blocked."""
    found = companion.Companion.model_validate(await send(VERSIONS()))
    if companion.why_unusable(found):
        return {"companion": found}
    services = {
        route_key(each["http_method"], re.sub(r"/:[^/]+", "/{}", each["url"])): companion.Service(
            interface=each["service"], method=each["service_method"], resources=each["resources"]
        )
        for each in await send(ROUTE_LIST())
    }
    return {"companion": found, "services": dict(sorted(services.items())), "routes": sorted(services)}


async def _rest_schema(send: Send) -> RestSchema | None:
    """The schema lists just what the caller may use. Owners block it, extensions break it, and it is slow."""
    try:
        schema = read_swagger(await send(store.SCHEMA(query={"services": "all"})))
    except (StoreError, LookupError, TypeError, AttributeError, ValueError):
        return None
    # Without this route it is a guest's schema, which says nothing about the integration.
    return schema if any(each.key == store.MODULES.key for each in schema.operations) else None


async def _graphql_schema(send: Send) -> GraphqlSchema:
    """Introspection can be switched off, and so can GraphQL."""
    try:
        return read_introspection(await send(graphql_query(INTROSPECTION, {}, ALL_VIEWS)))
    except StoreError as error:
        return GraphqlSchema(missing_because=str(error))
    except (LookupError, TypeError, AttributeError, ValueError):
        return GraphqlSchema(missing_because="the store's answer is not a schema")


SECTIONS: dict[Section, Fetch] = {
    "views": _views,
    "attributes": fetch_attributes,
    "attribute_sets": _attribute_sets,
    "categories": _categories,
    "customer_groups": _customer_groups,
    "sources": _sources,
    "stocks": _stocks,
}
