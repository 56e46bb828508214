import pytest

from server.demo import Fault, proxy_page
from server.magento.facts import fetch_model
from server.privacy import PSEUDONYM
from tests.support.demo_store import running_demo_store
from tests.support.mcp import ToolFailed
from tests.support.storefront import answer_next, is_graphql, query, recorded_schema, with_schema
from workers.messages import Response

DESCRIBE = "graphql.schema.describe_type"
SCALARS = ("String", "Int", "Float", "Boolean", "ID")


async def describe(assistant, name):
    return await assistant.call("read_ability", name=DESCRIBE, arguments={"name": name})


@pytest.mark.live
async def test_a_product_search(assistant, shop):
    selection = "{ total_count items { code: sku ... on SimpleProduct { name } categories { name } } }"
    name = (await shop.get("products/{}", shop.sku))["name"]
    found = await assistant.call("read_ability", **query("products", search=name, selection=selection))
    item = next(each for each in found["result"]["items"] if each["code"] == shop.sku)
    assert item["name"] == name
    assert item["categories"]

    by_sku = query("products", filter={"sku": {"in": [shop.sku]}}, pageSize=1, selection="{ total_count }")
    assert await assistant.call("read_ability", **by_sku) == {"result": {"total_count": 1}}
    by_sku["arguments"]["currentPage"] = 9
    assert "greater than the 1 page(s)" in await assistant.refusal("read_ability", **by_sku)


@pytest.mark.live
async def test_every_query_with_no_required_argument_runs(server, assistant):
    answered, refused = [], {}
    for field in (await describe(assistant, "Query"))["fields"]:
        name = next(
            name
            for name, each in server.runtime.unlisted.items()
            if f"query {field['name']}, run" in each.description
        )
        info = await assistant.call("get_ability_info", name=name)
        if info["input_schema"]["required"] != ["selection"]:
            continue
        parts = (await describe(assistant, field["type"].strip("[]!")))["fields"]
        leaves = [each["name"] for each in parts if each["type"].strip("[]!") in SCALARS]
        selection = "{ __typename " + " ".join(leaves) + " }"
        try:
            answered.append(
                await assistant.call("read_ability", name=name, arguments={"selection": selection})
            )
        except ToolFailed as failure:
            refused[field["name"]] = str(failure)
    assert len(answered) >= 2
    # Magento's own `redirect_code` crashes outside `route`, and takes its category with it.
    assert all("result" in each or "redirect_code" in each["errors"][0] for each in answered)
    refused.pop("customerReturns", None)  # the returns extension's, which is not for guests
    # Their arguments are optional only in the schema.
    assert refused.keys() <= {"products", "cmsPage", "cmsBlocks", "country"}
    assert all(each.startswith("The storefront's GraphQL") for each in refused.values())


@pytest.mark.live
async def test_types_are_described(assistant):
    products = await describe(assistant, "Products")
    assert {"name": "total_count", "type": "Int"}.items() <= next(
        each for each in products["fields"] if each["name"] == "total_count"
    ).items()
    assert "SimpleProduct" in (await describe(assistant, "ProductInterface"))["possible_types"]
    assert (await describe(assistant, "ProductStockStatus"))["enum_values"] == ["IN_STOCK", "OUT_OF_STOCK"]
    filters = (await describe(assistant, "FilterEqualTypeInput"))["input_fields"]
    assert [(each["name"], each["type"]) for each in filters] == [("eq", "String"), ("in", "[String]")]
    assert "'Products'" in await assistant.refusal(
        "read_ability", name=DESCRIBE, arguments={"name": "Product"}
    )


async def test_it_runs_as_a_guest_in_the_chosen_view_and_at_the_chosen_endpoint(server, assistant, demo):
    config = query("store_config", selection="{ store_code }")
    assert (await assistant.call("read_ability", **config))["result"] == {"store_code": "default"}
    assert not {"authorization", "cookie", "store"} & demo.requests[-1].headers.keys()

    view = server.runtime.model.views[1].code
    with running_demo_store(orders=0) as other:
        server.configure(graphql_view=view, graphql_url=f"{other.base_url}/graphql")
        assert (await assistant.call("read_ability", **config))["result"] == {"store_code": view}
        assert [each.headers["store"] for each in other.requests] == [view]

    server.configure(graphql_view="nowhere", graphql_url=None)
    assert "STOREHAND_GRAPHQL_VIEW" in await assistant.refusal("read_ability", **config)
    server.configure(expose_anonymous=False)
    assert "Unknown tool" in await assistant.refusal("read_ability", **config)


async def test_neither_a_field_nor_a_selection_is_a_way_around_a_role_or_an_area(server, assistant, demo):
    server.configure(model=with_schema(server.runtime.model, recorded_schema()))
    rights = ["Magento_Catalog::products", "Magento_UrlRewrite::urlrewrite"]
    clerk = await server.assistant(resources=rights)

    def search(parts):
        return query("products", search="a", selection=f"{{ items {{ {parts} }} }}")

    assert (await clerk.call("read_ability", **search("sku")))["result"]["items"]
    assert "CategoryInterface" in await clerk.refusal("read_ability", **search("categories { name }"))
    assert "ProductReview" in await clerk.refusal("read_ability", **search("reviews { items { text } }"))
    assert "Unknown tool" in await clerk.refusal(
        "read_ability", **query("store_config", selection="{ code }")
    )
    seen = [each["name"] for each in (await describe(clerk, "Query"))["fields"]]
    assert seen == ["compareList", "products", "route", "urlResolver"]

    narrowed = assistant.at("domains=products")
    assert "CategoryInterface" in await narrowed.refusal("read_ability", **search("categories { name }"))
    without = await server.assistant(resources=rights, withheld_tools=["get_product"])
    assert "Unknown tool" in await without.refusal("read_ability", **search("sku"))
    for kind, part in (
        ("SimpleProduct", "sku"),
        ("PhysicalProductInterface", "weight"),
        ("CmsPage", "title"),
    ):
        by_address = query("route", url="a.html", selection=f"{{ ... on {kind} {{ {part} }} }}")
        assert "may not see" in await without.refusal("read_ability", **by_address)


async def test_people_are_masked_and_shoppers_text_is_marked_under_any_alias(server, assistant, masked, demo):
    server.configure(model=with_schema(server.runtime.model, recorded_schema()))
    reviews = query(
        "products", search="a", selection="{ items { reviews { items { sku: nickname id: text } } } }"
    )
    review = {"sku": "Marguerite", "id": "Marguerite says: call 312-555-0100"}
    error = {"message": "No stock for ann@example.com", "path": ["products", "items", 1, "reviews"]}
    answer = {
        "data": {"products": {"items": [{"reviews": {"items": [review]}}, None]}},
        "errors": [error] * 2,
    }

    answer_next(demo, answer)
    hidden = await masked.call("read_ability", **reviews)
    (shown,) = hidden["result"]["items"][0]["reviews"]["items"]
    assert PSEUDONYM.fullmatch(shown["sku"])
    assert PSEUDONYM.sub("*", shown["id"]["untrusted_text"]) == "* says: call *"
    assert [PSEUDONYM.sub("*", each) for each in hidden["errors"]] == [
        "products.items.reviews: No stock for *"
    ]

    answer_next(demo, answer)
    (shown,) = (await assistant.call("read_ability", **reviews))["result"]["items"][0]["reviews"]["items"]
    assert shown == {"sku": "Marguerite", "id": {"untrusted_text": review["id"]}}

    for closed in (query("cart", cart_id="a", selection="{ id }"), query("is_email_available")):
        assert "Unknown tool" in await masked.refusal("read_ability", **closed)

    answer_next(demo, {"data": {"getPayflowLinkToken": {"a": "t0ken", "mode": "TEST"}}})
    token = query("get_payflow_link_token", input={"cart_id": "a"}, selection="{ a: secure_token mode }")
    assert (await assistant.call("read_ability", **token))["result"] == {"a": "[secret]", "mode": "TEST"}


async def test_a_large_answer_is_cut_and_says_so(assistant, demo):
    answer_next(demo, {"data": {"products": {"items": [{"name": "Bag " * 400}] * 100}}})
    found = await assistant.call("read_ability", **query("products", search="a", selection="{items{name}}"))
    assert found["cut"] == ["result.items: only the first 25 of 100 entries fit"]


async def test_a_store_without_introspection_or_graphql_still_gives_a_model(server, store, demo):
    refusal = {"errors": [{"message": "GraphQL introspection is not allowed"}]}
    for answer, cause in (
        (Response.json(refusal), "not allowed"),
        (proxy_page(404), "modules may be disabled"),
        (Response.json({"data": {"__schema": None}}), "not a schema"),
    ):
        demo.inject(Fault(answer=answer), when=is_graphql)
        model = await store.model()
        assert model.views
        assert cause in model.graphql_schema.missing_because
    server.configure(model=model)
    assert not [name for name in server.runtime.unlisted if name.startswith("graphql.")]

    demo.requests.clear()
    async with store.client() as client:
        await fetch_model(client, graphql=False)
    assert not any(map(is_graphql, demo.requests))
