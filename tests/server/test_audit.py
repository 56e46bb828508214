import pytest

from server.access.roles import OPERATIONS


async def entries(assistant, **filters):
    return (await assistant.call("read_audit_log", **filters))["items"]


async def test_a_refused_write_is_logged_once_with_its_reason(assistant):
    await assistant.refusal("execute_ability", name="hold_order", arguments={"order": "999"})
    [entry] = await entries(assistant, event="call_refused")
    assert (entry["client"], entry["address"], entry["detail"]["tool"]) == (
        "a test",
        "127.0.0.1",
        "hold_order",
    )
    assert "No order has the number '999'" in entry["detail"]["reason"]


async def test_a_refusal_keeps_personal_data_out_of_the_log(assistant):
    for customer in ("nobody.known@example.com", "Wilhelmina Nobody"):
        await assistant.refusal("update_customer", customer=customer, first_name="Ann")
    logged = await entries(assistant, tool="update_customer")
    assert len(logged) == 2
    assert "nobody" not in str(logged).lower()


async def test_the_name_of_an_unknown_tool_is_masked_too(assistant):
    await assistant.refusal("get_ability_info", name="refund nobody.known@example.com")
    [entry] = await entries(assistant, event="call_refused")
    assert entry["detail"]["tool"].startswith("refund [email:")


@pytest.mark.parametrize(
    ("setting", "logged"),
    [("off", []), ("personal_data", ["get_order"]), ("all", ["get_product", "get_order"])],
)
async def test_reads_are_logged_when_asked(server, assistant, setting, logged):
    server.configure(audit_reads=setting)
    await assistant.call("get_order", order="1")
    await assistant.call("read_ability", name="get_product", arguments={"sku": "PK-100"})
    assert [entry["detail"]["tool"] for entry in await entries(assistant, event="read")] == logged


async def test_a_read_is_logged_as_the_ids_that_it_showed(server, assistant):
    server.configure(audit_reads="personal_data")
    [customer] = (await assistant.call("search_customers", email="alma.ashgrove@example.com"))["items"]
    await assistant.call("get_order", order="1")
    assert [entry["detail"] for entry in await entries(assistant, event="read")] == [
        {"tool": "get_order", "records": ["order 000000001"], "masked": False},
        {"tool": "search_customers", "records": [f"id {customer['id']}"], "masked": False},
    ]


async def test_the_log_is_searched_by_change_admin_and_day(server, assistant, shop):
    change = await assistant.apply("hold_order", order=(await shop.order())["increment_id"])
    auditor = await server.assistant(grants=["read"], resources=[OPERATIONS])

    newest, *_ = found = await entries(auditor, change_id=change["change_id"])

    assert [entry["event"] for entry in found] == ["change_applied", "change_applying", "change_previewed"]
    assert newest["address"].startswith("[ip:")
    assert (
        await entries(auditor, event="change_", admin=newest["admin"], created_to=newest["at"][:10]) == found
    )
    assert await entries(auditor, event="%") == await entries(auditor, created_to="2001-01-01") == []


@pytest.mark.companion
async def test_a_result_with_a_field_called_keys_is_logged(server, assistant):
    server.configure(audit_reads="all")
    assert "keys" in await assistant.call("get_catalog_price_rule", rule=1)
    assert [each["detail"]["tool"] for each in await entries(assistant, event="read")] == [
        "get_catalog_price_rule"
    ]
