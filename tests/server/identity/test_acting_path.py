"""The form in which a request names an admin, sent straight to the store."""

from dataclasses import asdict, replace
from unittest.mock import patch

import pytest

from server.magento.acting import Actor
from server.magento.errors import (
    AccountBarred,
    BadCredentials,
    MissingPermission,
    NoSuchRoute,
    NotFound,
    RoleLacks,
)
from server.magento.request import Route
from server.magento.routes import catalog, sales
from server.magento.routes.companion.identity import ACT, REDEEM_SIGN_IN, SIGN_IN_KEY, STANDING, TOKEN_HOLDER
from tests.server.identity.scene import EVERYTHING, PAIR
from tests.support.stores import Store

COUNTRY = Route("GET", "directory/countries/{id}", None)
BASE_PRICES = Route("POST", "products/base-prices-information", None, only_reads=True)


async def actor_of(store, account):
    return Actor(account, (await store.send(STANDING(account)))["stamp"])


async def send(store, request, actor):
    async with store.client() as client:
        return await client.send(request, actor)


@pytest.fixture
async def owner(store):
    """The admin that a store is installed with."""
    if store.demo:
        store.demo.add_account("admin", EVERYTHING)
    return await actor_of(store, "admin-1")


@pytest.mark.live
@pytest.mark.companion
async def test_a_route_answers_an_admin_as_it_answers_the_integration(store, owner):
    found = await store.send(catalog.PRODUCTS(query={"searchCriteria[pageSize]": "1"}))
    sku = found["items"][0]["sku"]
    for request in (
        catalog.PRODUCT(sku, query={"fields": "sku,name", "a[10]": "é +", "a[9]": ""}, scope="default"),
        BASE_PRICES(body={"skus": [sku]}),
        COUNTRY("DE"),
    ):
        assert await send(store, request, owner) == await store.send(request)
    with pytest.raises(NotFound):
        await send(store, catalog.PRODUCT("no such/sku+é %2F"), owner)


@pytest.mark.live
@pytest.mark.companion
async def test_the_form_holds_for_one_request_and_one_account(store, owner, products_only):
    request, prefix = BASE_PRICES(body={"skus": []}), Actor.prefix
    others = {
        "body": lambda actor, keys, sent, route, content: prefix(actor, keys, sent, route, b"{}"),
        "route": lambda actor, keys, sent, route, content: prefix(actor, keys, sent, "/V1/orders", content),
        "scope": lambda actor, keys, sent, *rest: prefix(actor, keys, replace(sent, scope="default"), *rest),
        "query": lambda actor, keys, sent, *rest: prefix(actor, keys, replace(sent, query={"a": ""}), *rest),
        "admin": lambda actor, *rest: prefix(replace(actor, account="admin-2"), *rest).replace("-2/", "-1/"),
    }
    for sealed_for_another in others.values():
        with (
            patch.object(Actor, "prefix", sealed_for_another),
            pytest.raises(BadCredentials, match="altered"),
        ):
            await send(store, request, owner)

    with pytest.raises(AccountBarred, match="must sign in again"):
        await send(store, request, replace(owner, stamp="0" * 16))
    with pytest.raises(AccountBarred, match="does not exist"):
        await send(store, request, replace(owner, account="admin-999999"))
    # Even for a route that is open to guests.
    with pytest.raises(MissingPermission, match=f"integration lacks the permission {ACT}"):
        await send(products_only, COUNTRY("DE"), owner)
    with pytest.raises(BadCredentials):
        await send(Store(store.url, {"access_token": "unknown"}), COUNTRY("DE"), owner)


@pytest.mark.live
@pytest.mark.companion
async def test_not_even_an_owner_acts_for_others_or_queues_work(store, owner):
    with pytest.raises(RoleLacks, match=ACT):
        await send(store, STANDING("admin-1"), owner)
    for path in (
        "/async/V1/products",
        "/async/bulk/V1/products",
        "/schema",
        "/storehand-as/admin-1/0/0/V1/x",
    ):
        with pytest.raises(NoSuchRoute):
            await send(store, replace(BASE_PRICES(body={}), path=path), owner)
    if not store.demo:
        with pytest.raises(RoleLacks, match="self"):
            await send(store, Route("GET", "customers/me", "self")(), owner)


@pytest.mark.live
@pytest.mark.companion
async def test_what_the_companion_tells_of_accounts(store, owner):
    standing = await store.send(STANDING("admin-1"))
    assert {*standing} == {"account", "name", "created_at", "stamp", "role_id", "role_name", "resources"}
    assert (standing["resources"], len(standing["stamp"])) == (EVERYTHING, 16)
    assert (await store.send(STANDING("admin-1 OR 1")))["barred"] == "the account does not exist"
    assert len(await store.send(SIGN_IN_KEY())) == 44
    with pytest.raises(NotFound):
        await store.send(REDEEM_SIGN_IN(body={"account": "admin-1", "assertion_id": "%"}))
    for token in ("a" * 32, "eyJ..", "eyJhbGciOiJub25lIn0.eyJ1aWQiOjEsInV0eXBpZCI6Mn0.", "eyJ9.a.b.c.d"):
        with pytest.raises(NotFound):
            await store.send(TOKEN_HOLDER(body={"token": token}))


async def test_without_the_companion_nothing_runs(store, shop):
    order = await shop.order()
    before = store.demo.fingerprint()
    with pytest.raises(NoSuchRoute, match="companion module may be disabled"):
        await send(store, sales.HOLD(order["entity_id"]), Actor("admin-1", "0" * 16))
    assert store.demo.fingerprint() == before


@pytest.mark.companion
async def test_both_roles_are_needed_however_we_sign(store, demo):
    products, orders = "Magento_Catalog::products", sales.ORDER.resource
    actor = await actor_of(store, demo.add_account("ada", [PAIR, products])["id"])
    bearer = Store(store.url, {"access_token": demo.bearer_token})
    for demo.dialect, sender in (("2.4.6", store), ("2.4.8", store), ("2.4.8", bearer)):
        with pytest.raises(NotFound):
            await send(sender, catalog.PRODUCT("no+such"), actor)
        with pytest.raises(RoleLacks, match=f"admin's Magento role, Role of ada, lacks .* {orders}"):
            await send(sender, sales.ORDER(1), actor)

    lesser = Store(store.url, asdict(demo.add_integration([ACT, orders])))
    with pytest.raises(MissingPermission, match=f"integration lacks the permission {products}"):
        await send(lesser, catalog.PRODUCT("a"), actor)
