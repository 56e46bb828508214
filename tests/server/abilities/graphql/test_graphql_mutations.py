import pytest

from server.demo import Fault
from tests.support.storefront import (
    answer_next,
    is_graphql,
    mutation,
    query,
    recorded_schema,
    schema_of,
    with_schema,
)

NO_PRODUCT = 99999999
CREATE = mutation("create_compare_list", selection="{ uid }")


@pytest.mark.live
async def test_a_mutation_is_previewed_applied_and_answers_with_ids_alone(assistant, shop):
    product_id = str((await shop.get("products/{}", shop.sku))["id"])
    selection = "{ list: uid item_count items { product { sku id: name } } }"
    create = mutation(
        "create_compare_list", input={"products": [product_id, NO_PRODUCT]}, selection=selection
    )
    assert "execute_ability" in await assistant.refusal("read_ability", **create)

    made = await assistant.apply("execute_ability", **create)
    uid = made["result"]["list"]
    assert made["result"] == {"list": uid, "item_count": 1, "items": [{"product": {"sku": shop.sku}}]}
    assert [(each["field"], each["after"]) for each in made["changes"]] == [
        ("input.products", [product_id, NO_PRODUCT])
    ]
    assert not made["undoable"]
    look = query("compare_list", uid=uid, selection="{ item_count }")
    assert await assistant.call("read_ability", **look) == {"result": {"item_count": 1}}

    delete = mutation("delete_compare_list", uid=uid, selection="{ result }")
    await assistant.apply("execute_ability", **delete)
    assert await assistant.call("read_ability", **look) == {}
    again = await assistant.confirm(await assistant.preview("execute_ability", **delete))
    assert again["status"] == "failed"


async def test_it_needs_the_setting_the_grant_and_by_default_a_person(server, assistant, demo):
    reader = await server.assistant(grants=["read", "write:carts"])
    assert "Unknown tool" in await reader.refusal("execute_ability", **CREATE)

    server.configure(default_approvals=["raw"])
    waiting = await assistant.confirm(await assistant.preview("execute_ability", **CREATE))
    assert (waiting["status"], demo.shop.compare_lists) == ("awaiting_approval", {})

    server.configure(graphql_mutations=False)
    assert "Unknown tool" in await assistant.refusal("execute_ability", **CREATE)


async def test_only_an_error_of_the_field_itself_is_taken_for_a_refusal(assistant, demo):
    async def outcome(product):
        call = mutation("create_compare_list", input={"products": [product]}, selection="{ uid }")
        return await assistant.confirm(await assistant.preview("execute_ability", **call))

    demo.inject(Fault(drop=True, commit="first"), when=is_graphql)
    assert ((await outcome(1))["status"], len(demo.shop.compare_lists)) == ("outcome_unknown", 1)

    crash = {"message": "Internal server error", "path": ["createCompareList"]}
    answer_next(demo, {"data": {"createCompareList": None}, "errors": [crash]})
    assert (await outcome(2))["status"] == "outcome_unknown"

    answer_next(demo, {"data": {"createCompareList": None}, "errors": [crash | {"message": "No such list"}]})
    refused = await outcome(4)
    assert (refused["status"], refused["reason"]) == (
        "failed",
        "The storefront's GraphQL refused: No such list",
    )

    answer_next(
        demo,
        {"data": {"createCompareList": None}, "errors": [crash | {"path": ["createCompareList", "uid"]}]},
    )
    ran = await outcome(3)
    assert ran["status"] == "applied"
    assert "createCompareList.uid: Internal" in ran["warnings"][-1]


async def test_what_a_tool_covers_or_what_pays_is_refused_with_a_pointer(server, assistant, demo):
    server.configure(model=with_schema(server.runtime.model, recorded_schema()))
    demo.requests.clear()
    for field, pointer in {
        "place_order": "may move money, so it is never run raw. Use place_order",
        "handle_payflow_pro_response": "admin panel",
        "create_empty_cart": "Use create_cart",
        "create_customer_v2": "Use create_customer",
        "generate_customer_token": "Unknown tool",
    }.items():
        assert pointer in await assistant.refusal("execute_ability", **mutation(field))

    review = {"sku": "a", "nickname": "Ann", "summary": "Good", "text": "<script>1</script>", "ratings": []}
    server.configure(default_approvals=["script"])
    preview = await assistant.preview(
        "execute_ability", **mutation("create_product_review", input=review, selection="{ review { text } }")
    )
    assert preview["needs_approval"] == ["a script in content"]
    assert not demo.requests


async def test_an_extensions_mutation_neither_takes_nor_shows_a_secret(server, assistant, demo, db):
    extension = """
        type Query { name: String }
        type Mutation { join(members: [Member]): String, makeApiKey: String, invite: Invitation }
        type Invitation { id: ID, token: String }
        input Member { email: String, newPassword: String, apiKey: String }
    """
    server.configure(model=with_schema(server.runtime.model, schema_of(extension)))
    for secret in ("newPassword", "apiKey"):
        refusal = await assistant.refusal("execute_ability", **mutation("join", members=[{secret: "a"}]))
        assert f"{secret} is a secret" in refusal

    answer_next(demo, {"data": {"join": "M-17"}})
    joined = await assistant.apply(
        "execute_ability", **mutation("join", members=[{"email": "a@example.com"}])
    )
    assert joined["result"] == {"result": "M-17"}
    answer_next(demo, {"data": {"makeApiKey": "k3y"}})
    assert "result" not in await assistant.apply("execute_ability", **mutation("make_api_key"))
    answer_next(demo, {"data": {"invite": {"id": "7", "alias": "k3y"}}})
    invited = await assistant.apply("execute_ability", **mutation("invite", selection="{ id alias: token }"))
    assert invited["result"] == {"id": "7"}
    assert "k3y" not in str([row["attempt"] for row in await db.fetch("SELECT attempt FROM changes")])

    server.configure(approval_rules=[{"above_rows": 2}], default_approvals=[])
    preview = await assistant.preview("execute_ability", **mutation("join", members=[{}] * 3))
    assert preview["needs_approval"] == ["more than 2 rows"]
