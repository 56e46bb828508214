import json

import pytest

from server.abilities.raw import RawResult
from server.abilities.rest.trimming import trimmed
from server.errors import ToolError
from server.privacy import PSEUDONYM, Mask
from server.tools.kit.results import MAX_RESULT_BYTES, present
from tests.support.mcp import ToolFailed

PRODUCTS, PRODUCT = "catalog.product_repository.get_list", "catalog.product_repository.get"
NOTE = "acme_notes.note_repository.get_notes_by_note_id"
# Magento's own refusals of a call that is in order.
DECLINED = {"analytics.link_provider.get": "HTTPS"}


@pytest.mark.live
async def test_every_read_with_no_required_argument_runs(server, assistant):
    server.configure(expose_anonymous=True)
    ran, failed = [], {}
    for name, ability in server.runtime.unlisted.items():
        if ability.source != "rest" or ability.writes or ability.denied_because:
            continue
        if not (await assistant.call("get_ability_info", name=name))["input_schema"].get("required"):
            try:
                ran.append(await assistant.call("read_ability", name=name))
            except ToolFailed as failure:
                if DECLINED.get(name, "\0") not in str(failure):
                    failed[name] = str(failure)
    assert failed == {}
    assert len(ran) > 30
    assert all("result" in each for each in ran)


@pytest.mark.live
async def test_a_search_is_filtered_sorted_paged_and_trimmed(assistant, shop):
    skus = sorted([shop.sku, shop.other_sku])
    criteria = {"filters": [{"field": "sku", "value": skus}], "sortOrders": [{"field": "sku"}], "pageSize": 1}
    found = await assistant.call(PRODUCTS, searchCriteria=criteria, fields="items[sku],total_count")
    assert found == {"result": {"items": [{"sku": skus[0]}], "total_count": 2}}

    either = [{"filters": [{"field": "sku", "value": sku, "condition_type": "eq"} for sku in skus]}]
    as_magento = {
        "filter_groups": either,
        "sort_orders": [{"field": "sku", "direction": "DESC"}],
        "page_size": "1",
    }
    found = await assistant.call(
        PRODUCTS, search_criteria=as_magento, fields="items[sku,nmae]", store="default"
    )
    assert found["result"] == {"items": [{"sku": skus[1]}]}
    assert "'nmae'. Did you mean 'name'" in found["note"]

    prices = await assistant.call(
        "read_ability", name="catalog.base_price_storage.get", arguments={"skus": skus}
    )
    assert sorted(each["sku"] for each in prices["result"]) == skus


@pytest.mark.live
async def test_a_search_that_breaks_on_an_unknown_field_says_so(assistant):
    criteria = {"filters": [{"field": "nonsense", "value": 1}]}
    assert "no column" in await assistant.refusal("sales.order_repository.get_list", searchCriteria=criteria)


async def test_the_scope_is_all_unless_a_view_is_named(assistant, demo, shop):
    for given, scope in (({}, "all"), ({"store": "default"}, "default")):
        await assistant.call(PRODUCT, sku=shop.sku, **given)
        assert demo.requests[-1].path == f"/rest/{scope}/V1/products/{shop.sku}"
    assert "store view '../async'" in await assistant.refusal(PRODUCT, sku=shop.sku, store="../async")


async def test_wrong_arguments_never_reach_the_store(assistant, demo):
    def where(**condition):
        return {"searchCriteria": {"filters": [condition]}}

    demo.requests.clear()
    for name, arguments, words in [
        (PRODUCT, {}, "The argument sku is required"),
        (PRODUCT, {"sku": "a", "storeid": 1}, "Unknown argument storeid. Did you mean 'storeId'"),
        (PRODUCT, {"sku": ["a"]}, "sku must be of type string"),
        (PRODUCT, {"sku": ""}, "minLength"),
        (PRODUCT, {"sku": "a", "fields": "items[sku"}, "paired brackets"),
        (PRODUCT, {"sku": "a", "fields": "a[" * 600 + "a" + "]" * 600}, "levels deep"),
        ("tax.tax_rate_repository.save", {"taxRate": {"tax_region_id": 1e30}}, "too large"),
        (PRODUCT, {"sku": "../orders"}, "only dots"),
        (PRODUCT, {"sku": "a/"}, "blank"),
        (PRODUCT, {"sku": "attributes"}, "another REST route"),
        (PRODUCT, {"sku": "attributes/color"}, "another REST route"),
        ("quote.cart_repository.get", {"cartId": "search"}, "cartId must be of type integer"),
        (PRODUCTS, {"searchCriteria": {"pageSize": 101}}, "maximum: 100"),
        (PRODUCTS, where(field="sku", value=1, conditionType="moreq"), "must be one of: eq"),
        (PRODUCTS, where(field="(select 1)", value=1), "pattern"),
        (PRODUCTS, where(field="sku"), "needs a value"),
        (PRODUCTS, where(field="sku", value=["a,b"]), "without commas"),
        ("customer.customer_repository.get_list", where(field="password_hash", value="a%"), "is a secret"),
        ("customer.customer_repository.get_list", where(field="e.rpToken", value="a%"), "is a secret"),
    ]:
        assert words in await assistant.refusal(name, **arguments)
    assert not demo.requests


async def test_a_value_stays_in_its_segment(assistant, demo):
    assert "doesn't exist" in await assistant.refusal(PRODUCT, sku="a/b?c=d#e%2F")
    assert (demo.requests[-1].path, demo.requests[-1].query) == (
        "/rest/all/V1/products/a%2Fb%3Fc%3Dd%23e%252F",
        {},
    )


async def test_an_extensions_route_is_read_without_its_secrets_and_within_bounds(extension, assistant):
    attributes = [{"attribute_code": "api_key", "value": "hunter2"}]
    extension.answers(
        "GET", {"clientToken": "hunter2", "custom_attributes": attributes, "rows": ["x" * 99] * 9999}
    )
    shown = await assistant.call(NOTE, noteId=7, fields="clientToken,custom_attributes[value],rows")
    assert "hunter2" not in json.dumps(shown)
    assert shown["result"]["clientToken"] == "[secret]"
    assert len(json.dumps(shown)) < MAX_RESULT_BYTES
    assert "of 9999 entries fit" in shown["cut"][0]
    assert "Ask for less" in shown["note"]
    for other_route in ("export", "7/secrets"):
        assert "another REST route" in await assistant.refusal(NOTE, noteId=other_route)


async def test_a_secret_is_known_by_the_name_beside_it_or_by_its_route(server, extension, assistant, db):
    payment = {
        "additional_information": ["hunter2", "Card"],
        "payment_additional_info": [{"key": "secure_token", "value": "hunter2"}],
        "settings": [{"path": "payment/acme/api_key", "value": "hunter2"}, {"name": "mode", "value": "test"}],
    }
    extension.answers("GET", payment)
    shown = json.dumps(await assistant.call(NOTE, noteId=7))
    assert ("hunter2" in shown, "test" in shown) == (False, True)

    extension.answers("GET", "hunter2")
    assert await assistant.call(f"{NOTE}_secrets", noteId=7) == {"result": "[secret]"}
    server.configure(abilities_needing_confirmation=[f"{NOTE}_secrets"])
    extension.answers("GET", "hunter2")
    assert (await assistant.apply(f"{NOTE}_secrets", noteId=7))["answer"] == "[secret]"
    assert "hunter2" not in str(await db.fetchval("SELECT attempt FROM changes"))


def test_personal_fields_are_masked_by_name_and_prose_by_pattern():
    record = {
        "sku": "4006381333931",
        "contact_name": "Demo Buyer",
        "street": ["1 Sample Street"],
        "tax_postcode": "60607",
        "custom_attributes": [{"attribute_code": "mobile", "value": "5550100"}],
        "comment": "Call Demo Buyer or buyer@example.com",
    }
    shown = present(RawResult(result=record), Mask(b"key"))["result"]
    assert json.loads(PSEUDONYM.sub("?", json.dumps(shown))) == record | {
        "contact_name": "?",
        "street": ["?"],
        "custom_attributes": [{"attribute_code": "mobile", "value": "?"}],
        "comment": {"untrusted_text": "Call ? or ?"},
    }


def test_fields_picks_custom_attributes_by_code():
    color, size = ({"attribute_code": code, "value": "1"} for code in ("color", "size"))
    assert trimmed([{"id": 1, "custom_attributes": [color, size]}], "custom_attributes[size]") == (
        [{"custom_attributes": [size]}],
        [],
    )


@pytest.mark.parametrize("fields", ["a,", "[a]", "a[]", "a]", "a b", "a[b]c", "a[b][c]", "a;b", " "])
def test_malformed_fields_are_refused(fields):
    with pytest.raises(ToolError, match="paired brackets"):
        trimmed({}, fields)
