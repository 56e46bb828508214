"""Bulk updates through the companion's mass routes, with the storefront confirming each."""

import pytest

from server.demo import Fault, InputLimits
from server.magento.errors import Refused
from server.magento.model import StoreModel
from server.magento.request import graphql_query
from server.magento.routes.companion import products as routes
from tests.server.tools.bulk.scene import (
    TOOL,
    applied,
    changes_in,
    day,
    finished,
    held,
    many,
    posts_to,
    shopper_pays,
    undone,
)
from workers.messages import Response

pytestmark = [pytest.mark.companion, pytest.mark.usefixtures("keeper")]
live = pytest.mark.live


async def storefront(shop, query, **variables):
    return await shop.store.send(graphql_query(query, variables, "default"))


async def indexed(shop, *skus):
    """With indexers on "update by schedule", a new product would wait for cron."""
    await shop.store.send(routes.REINDEX(body={"skus": skus, "changed": ["attributes"]}))


async def listed_in(shop, category):
    query = "query ($id: String) { products(filter: {category_id: {eq: $id}}) { items { sku name } } }"
    return {
        each["sku"]: each["name"]
        for each in (await storefront(shop, query, id=str(category)))["products"]["items"]
    }


@live
async def test_values_status_and_categories_take_a_request_each(assistant, shop, merchandise, shelves, sent):
    old, new = await shelves.category(), await shelves.category()
    skus = renamed, disabled, edited = [await merchandise.product(meta_title="Old") for _ in range(3)]
    for sku in skus:
        await shelves.assign(sku, old, position=7)
    await indexed(shop, *skus)
    before, names = [await merchandise.read(sku) for sku in skus[:2]], await listed_in(shop, old)
    stamp = (await shop.get("products/{}", renamed))["updated_at"]
    attributes = {"name": "Größe 'M' \\ 100%", "size": "M", "material": ["Cotton", "Nylon"], "weight": "1.5"}
    rows = [
        {"sku": renamed, "attributes": attributes, "clear": ["meta_title"], "categories": [str(new)]},
        {"sku": disabled, "status": "disabled", "add_categories": [str(new)]},
        {"sku": edited, "attributes": {"meta_title": "New"}},
    ]
    preview = await assistant.preview(TOOL, rows=rows)
    assert not preview.get("rejected_rows")
    await merchandise.save(edited, custom_attributes=[{"attribute_code": "meta_title", "value": "Theirs"}])
    sent.clear()

    outcome = await finished(assistant, preview)

    assert outcome["progress"] == {"applied": 2, "skipped": 1}
    assert sorted(
        path for path in sent if path.endswith(("values", "members", "reindex")) or "tw" in path
    ) == [
        *sorted(f"storehand/categories/{each}/members" for each in (old, new)),
        "storehand/products/reindex",
        "storehand/products/values",
    ]
    assert await listed_in(shop, new) == {renamed: attributes["name"]}
    assert await listed_in(shop, old) == {edited: names[edited]}
    now, was = await merchandise.held(renamed), before[0]["custom_attributes"]
    assert {code for code in now | was if now.get(code) != was.get(code)} == {
        *attributes,
        "meta_title",
        "category_ids",
    }
    if not shop.store.demo:
        assert (await shop.get("products/{}", renamed))["updated_at"] > stamp
    assert await merchandise.leads_to(was["url_key"]) == was["url_key"]

    await undone(assistant, outcome)

    assert [await merchandise.read(sku) for sku in skus[:2]] == before
    assert (await listed_in(shop, old), await listed_in(shop, new)) == (names, {})


@live
async def test_a_views_overrides_are_exact_and_a_save_does_what_the_route_cannot(
    assistant, store, merchandise
):
    same, plain = await merchandise.product(meta_title="A"), await merchandise.product(special_price="30")
    await merchandise.save(
        same, "default", custom_attributes=[{"attribute_code": "meta_title", "value": "B"}]
    )
    await merchandise.save(same, custom_attributes=[{"attribute_code": "meta_title", "value": "B"}])
    before = [await store.send(routes.OVERRIDES(sku)) for sku in (same, plain)]
    rows = [
        {"sku": same, "clear": ["meta_title"], "status": "disabled"},
        {"sku": plain, "attributes": {"visibility": "catalog", "name": "Here"}},
    ]

    for_all = await assistant.preview(
        TOOL, filter={"skus": [same, plain]}, set={"attributes": {"meta_title": "C"}}
    )
    assert for_all["warnings"] == [
        f"A view that overrides one of these attributes keeps its own value. ({same})"
    ]

    outcome = await applied(assistant, rows=rows, store="default")

    assert (changes_in(outcome)[same]["meta_title"], outcome["warnings"]) == (
        ("B", "B (as in all views)"),
        [],
    )
    own = [(await store.send(routes.OVERRIDES(sku)))[0]["attribute_codes"] for sku in (same, plain)]
    assert [*map(set, own)] == [{"status"}, {"name", "visibility"}]
    assert [(await merchandise.held(same, each))["status"] for each in ("all", "default")] == ["1", "2"]
    await undone(assistant, outcome)
    assert [await store.send(routes.OVERRIDES(sku)) for sku in (same, plain)] == before


@live
async def test_shoppers_see_prices_and_stock_at_once(assistant, server, shop, merchandise):
    parent, children = await merchandise.family("S", "M")
    sku = await merchandise.product()
    await indexed(shop, *children, sku)
    # Magento marks a new parent out of stock if its children are not indexed yet.
    await shop.send("PUT", "products/{}/stockItems/1", parent, body={"stockItem": {"is_in_stock": True}})
    await indexed(shop, parent)
    sale = {"percent_off": 25, "last_day": day(server, 2)}

    offer = await applied(assistant, filter={"skus": [parent], "type": "configurable"}, sale=sale)
    sold_out = await applied(assistant, filter={"query": sku, "in_stock": True}, set={"quantity": 0})

    assert [await shopper_pays(shop, each) for each in (parent, *children, sku)] == [30, 30, 30, None]
    await undone(assistant, offer)
    await undone(assistant, sold_out)
    assert [await shopper_pays(shop, each) for each in (parent, sku)] == [40, 40]


@live
async def test_a_catalog_rules_price_follows_the_new_base_price(assistant, shop, merchandise, demo):
    """Luma takes 20% off the trousers in category 18. The demo store has no such rule."""
    sku, share = await merchandise.product(price=50), 1 if demo else 0.8
    await indexed(shop, sku)
    moved = await applied(assistant, rows=[{"sku": sku, "add_categories": ["3" if demo else "18"]}])
    assert await shopper_pays(shop, sku) == 50 * share

    outcome = await applied(assistant, rows=[{"sku": sku, "price": 100}])

    assert await shopper_pays(shop, sku) == 100 * share
    assert not any("catalog price rule" in each for each in (*outcome["effects"], *outcome["warnings"]))
    await undone(assistant, moved)
    assert await shopper_pays(shop, sku) == 100


@live
async def test_a_filter_selects_as_on_stock_rest(assistant, server, goods):
    parents = [goods.configurable, goods.bundle, goods.grouped, "ZQ-B"]
    calls = [
        {"filter": {"skus": parents}, "reprice": {"percent": 5}},
        {"filter": {"query": "zqshelf", "in_stock": True}, "set": {"attributes": {"size": "S"}}},
    ]

    async def rows_of(arguments):
        preview = await assistant.preview(TOOL, **arguments)
        return changes_in(await assistant.call("get_change", change_id=preview["plan_id"], first_row=1))

    lean = [await rows_of(each) for each in calls]
    server.configure(model=StoreModel.model_validate(server.runtime.model.model_dump() | {"companion": None}))
    assert lean == [await rows_of(each) for each in calls]
    assert len(lean[0]) > len(parents)


@live
async def test_the_module_checks_every_value_and_bounds_every_list(store, shop, merchandise):
    sku, parent = await merchandise.product(), await merchandise.product(type_id="configurable")
    before = await merchandise.read(sku)
    for code, value, scope, cause in (
        ("url_key", "a", "all", "without a save"),
        ("page_layout", "empty", "all", "without a save"),
        ("no_such", "a", "all", "without a save"),
        ("name", None, "all", "cannot be empty"),
        ("size", "999999", "all", "not a value"),
        ("material", "1,x", "all", "not a value"),
        ("price", "-1", "all", "not a value"),
        ("name", "x" * 256, "all", "not a value"),
        ("special_to_date", "2026-02-30", "all", "not a value"),
        ("special_to_date", "2020-01-01", "all", "would be later"),
        ("weight", "1", "default", "same in all store views"),
    ):
        values = [{"sku": sku, "code": "special_from_date", "value": "2021-01-01"}]
        values.append({"sku": sku, "code": code, "value": value})
        [refusal] = await store.send(routes.SET_VALUES(body={"values": values}, scope=scope))
        assert (refusal["sku"], cause in refusal["reason"]) == (sku, True), (code, refusal)
    assert await merchandise.read(sku) == before
    values = [{"sku": each, "code": "cost", "value": "1"} for each in (parent, "no such SKU", sku)]
    assert [each["reason"] for each in await store.send(routes.SET_VALUES(body={"values": values}))] == [
        "A configurable product has no cost.",
        "No product has this SKU.",
    ]
    assert float((await merchandise.held(sku))["cost"]) == 1

    for request, cause in (
        (routes.SET_VALUES(body={"values": values[:1] * 1001}), "at most 1000"),
        (routes.SET_MEMBERS(3, body={"members": [{"sku": sku}] * 1001}), "at most 1000"),
        (routes.REINDEX(body={"skus": [sku] * 501, "changed": ["prices"]}), "at most 500"),
        (routes.REINDEX(body={"skus": [sku], "changed": ["all"]}), "one or more of prices"),
    ):
        with pytest.raises(Refused, match=cause):
            await store.send(request)
    # An indexer that is given no rows may rebuild everything.
    assert await store.send(routes.REINDEX(body={"skus": ["no such SKU"], "changed": ["prices"]})) == []


async def test_lists_are_split_to_the_stores_limit_and_a_refused_reindex_is_named(assistant, demo):
    skus, demo.input_limits = many(demo, 5), InputLimits(max_list_items=2)
    demo.inject(Fault(answer=Response.json({"message": "No."}, 400)), when=posts_to("/reindex"))

    outcome = await applied(assistant, filter={"skus": skus}, set={"status": "disabled"})

    assert [held(demo, sku, "status") for sku in skus] == ["2"] * 5
    assert "shoppers may not see them until you run" in outcome["warnings"][0]
