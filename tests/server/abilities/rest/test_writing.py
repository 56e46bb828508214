import json

import pytest

from server.demo.faults import Fault
from server.magento.errors import NotFound
from server.magento.model import StoreModel
from tests.support.shop import unique
from workers.messages import Response

SAVE_RATE, SAVE_CLASS = "tax.tax_rate_repository.save", "tax.tax_class_repository.save"
SAVE_NOTE = "acme_notes.note_repository.post_notes"
RATE = {"id": 1, "code": "US-IL", "tax_country_id": "US", "tax_region_id": 23, "tax_postcode": "*", "rate": 7}


def moves(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


@pytest.mark.live
async def test_a_record_is_created_changed_and_deleted(assistant, shop):
    rate = {"code": unique("rate-"), "tax_country_id": "IE", "tax_postcode": "*", "rate": "13.5"}
    created = await assistant.apply("execute_ability", name=SAVE_RATE, arguments={"taxRate": rate})
    rate["id"] = created["result"]["id"]
    assert (moves(created)["rate"], created["undoable"]) == ((None, 13.5), False)
    assert (await assistant.call(SAVE_RATE, taxRate=rate))["status"] == "unchanged"

    changed = await assistant.apply(SAVE_RATE, taxRate=rate | {"rate": 9})
    assert moves(changed) == {"rate": (13.5, 9)}
    assert (await shop.get("taxRates/{}", rate["id"]))["rate"] == 9

    deleted = await assistant.apply("tax.tax_rate_repository.delete_by_id", rateId=rate["id"])
    assert moves(deleted)["code"] == (rate["code"], None)
    with pytest.raises(NotFound):
        await shop.get("taxRates/{}", rate["id"])
    assert "no such record" in await assistant.refusal(
        "tax.tax_rate_repository.delete_by_id", rateId=rate["id"]
    )


@pytest.mark.live
async def test_an_id_in_the_arguments_selects_the_record_to_update(assistant):
    first, second = ({"class_name": unique("Class "), "class_type": "PRODUCT"} for _ in range(2))
    class_id = (await assistant.apply(SAVE_CLASS, taxClass=first))["result"]["id"]
    renamed = await assistant.apply(SAVE_CLASS, classId=class_id, taxClass=second)
    assert renamed["summary"].endswith(f"PUT /V1/taxClasses/{class_id}")
    assert moves(renamed) == {"class_name": (first["class_name"], second["class_name"])}
    await assistant.apply("tax.tax_class_repository.delete_by_id", taxClassId=class_id)


@pytest.mark.live
async def test_a_write_with_no_matching_get_says_so(assistant, shop, db):
    [invoice] = await shop.search("invoices", order_id=(await shop.order(invoiced=True))["entity_id"])
    comment = {"parent_id": invoice["entity_id"], "is_customer_notified": 0, "is_visible_on_front": 0}
    text = "Ask Demo Buyer"
    outcome = await assistant.apply(
        "sales.invoice_comment_repository.save", entity=comment | {"comment": text}
    )
    assert "lacks its current values" in outcome["warnings"][0]
    [saved] = (await shop.get("invoices/{}/comments", invoice["entity_id"]))["items"]
    assert (saved["entity_id"], saved["comment"]) == (int(outcome["result"]["id"]), text)
    assert text not in str(await db.fetch("SELECT * FROM audit_log"))


async def test_a_preview_changes_nothing_and_is_checked_again(assistant, demo):
    before = demo.fingerprint()
    preview = await assistant.preview(SAVE_RATE, taxRate=RATE)
    assert demo.fingerprint() == before
    demo.shop.tax_rates[0]["rate"] = 8
    again = await assistant.confirm(preview)
    assert (again["status"], moves(again)) == ("preview", {"rate": (8, 7)})


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (Fault(answer=Response(200, b'{"id": 1}', [])), "failed"),
        (Fault(drop=True, commit="first"), "applied"),
    ],
)
async def test_the_read_back_decides_and_not_the_answer(assistant, demo, fault, status):
    preview = await assistant.preview(SAVE_RATE, taxRate=RATE)
    demo.inject(fault, lambda seen: seen.method != "GET")
    assert (await assistant.confirm(preview))["status"] == status


async def test_an_extensions_write_shows_current_values_and_no_secret(server, extension, assistant):
    server.configure(default_approvals=["script"])
    extension.answers("GET", {"id": 4, "text": "old", "apiKey": "hunter1"})
    preview = await assistant.preview(SAVE_NOTE, note={"id": 4, "text": "<script>"})
    assert moves(preview) == {"text": ("old", "<script>")}
    assert preview["needs_approval"] == ["a script in content"]
    assert "hunter" not in json.dumps(preview)


async def test_a_secret_is_refused_since_a_change_keeps_its_arguments(server, extension, assistant, db):
    server.configure(read_abilities=[SAVE_NOTE], abilities_needing_confirmation=[SAVE_NOTE])
    assert "apiKey is a secret" in await assistant.refusal(SAVE_NOTE, apiKey="hunter2")
    server.configure(read_abilities=[], abilities_needing_confirmation=[])
    for arguments in (
        {"api_key": "hunter2"},
        {"apiKey": 2222},
        {"apiKey": "[secret]"},
        {"extra": {"hooks": [{"signing_secrets": ["hunter2"]}]}},
        {"extra": {"path": "payment/acme/private_key", "value": "hunter2"}},
    ):
        assert "is a secret" in await assistant.refusal(SAVE_NOTE, **arguments)
    assert not await db.fetch("SELECT FROM changes")
    assert "hunter" not in str(await db.fetch("SELECT * FROM audit_log"))
    await assistant.preview(SAVE_NOTE, apiKey="", extra={"needs_password": True})


async def test_a_secret_in_the_answer_is_not_stored(extension, assistant, db):
    extension.answers("POST", {"id": 4, "access_token": "hunter2"})
    await assistant.apply("acme_notes.note_repository.post_notes_find", text="a")
    assert "hunter2" not in str(await db.fetchval("SELECT attempt FROM changes"))


async def test_a_set_in_use_is_not_deleted(server, assistant, recorded_model, shop):
    in_use = (await shop.get("products/{}", shop.sku))["attribute_set_id"]
    model = server.runtime.model
    server.configure(
        StoreModel(views=model.views, modules=model.modules, rest_schema=recorded_model.rest_schema)
    )
    for module in ("catalog", "eav"):
        refusal = await assistant.refusal(
            f"{module}.attribute_set_repository.delete_by_id", attributeSetId=in_use
        )
        assert "products use this attribute set" in refusal
