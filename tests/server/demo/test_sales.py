"""Order handling that the recordings do not reach. The bundle cases follow what a real 2.4.6 did."""

import pytest

from tests.server.demo.calling import ADDRESS, calling, where

KIT = {
    "bundle_options": [
        {"option_id": option, "option_selections": [part]} for option, part in ((1, 1), (2, 3), (3, 4))
    ]
}
BERLIN = ADDRESS | {"country_id": "DE", "region_id": 82, "city": "Berlin", "postcode": "10115"}
NO_SHIPPING = {"arguments": {"shipping_amount": 0}}


def act(api, order, action, body=None):
    return api.post(f"order/{order['entity_id']}/{action}", body or {})


def fresh(api, order):
    return api.get(f"orders/{order['entity_id']}")


def some(line, qty):
    return {"items": [{"order_item_id": line["item_id"], "qty": qty}]}


def levels(api, sku, stock=1, source="default"):
    [held] = api.get("inventory/source-items", where(("sku", "eq", sku), ("source_code", "eq", source)))[
        "items"
    ]
    return held["quantity"], api.get(f"inventory/get-product-salable-quantity/{sku}/{stock}")


def gateway(api):
    return [(call["action"], str(call["amount"])) for call in api.store.gateway]


def test_partial_documents_add_up_to_the_cent(api):
    order = api.order(("KT-340", 3), coupon="welcome10")  # 26.97, less 2.70, with 1.52 tax and 15 shipping
    assert order["grand_total"] == 40.79
    one = some(order["items"][0], 1)
    invoices = [api.get(f"invoices/{act(api, order, 'invoice', one)}")["grand_total"] for _ in range(3)]
    assert invoices == [23.6, 8.59, 8.6]  # half of 1.01 in tax, as a float, is just under 0.505
    memos = [api.get(f"creditmemo/{act(api, order, 'refund', one)}")["grand_total"] for _ in range(3)]
    assert memos == invoices
    assert fresh(api, order)["state"] == "closed"


def test_prices_follow_special_dates_and_tiers(api):
    order = api.order(("SH-210", 1), ("TL-420", 1), ("AC-510", 3))
    assert [(line["original_price"], line["price"]) for line in order["items"]] == [
        (69, 55),
        (84, 84),
        (16, 14),
    ]


def test_a_european_order_has_two_currencies_and_its_own_source(api):
    at_home, (held, _) = levels(api, "KT-320"), levels(api, "KT-320", 2, "leipzig")
    order = api.order(("KT-320", 1), scope="de", address=BERLIN)
    assert (order["increment_id"], order["grand_total"], order["base_grand_total"]) == (
        "2000000001",
        41.82,
        45.46,
    )
    act(api, order, "invoice")
    act(api, order, "ship")
    assert (levels(api, "KT-320"), levels(api, "KT-320", 2, "leipzig")) == (at_home, (held - 1, held - 1))
    goodwill = {"arguments": {"shipping_amount": 0, "adjustment_positive": 10}}
    memo = api.get(f"creditmemo/{act(api, order, 'refund', some(order['items'][0], 0) | goodwill)}")
    assert (memo["grand_total"], memo["base_grand_total"]) == (9.2, 10)


def test_refunding_unshipped_goods_takes_them_from_the_source_unless_returned(api):
    held, _ = levels(api, "KT-320")
    order = api.order(("KT-320", 3))
    [line] = order["items"]
    act(api, order, "invoice")
    act(api, order, "refund", some(line, 1))
    assert levels(api, "KT-320") == (held - 1, held - 3)
    returned = {"arguments": {"extension_attributes": {"return_to_stock_items": [line["item_id"]]}}}
    act(api, order, "refund", some(line, 1) | returned)
    assert levels(api, "KT-320") == (held - 1, held - 2)
    act(api, order, "ship")
    assert levels(api, "KT-320") == (held - 2, held - 2)


def test_a_bundle_ships_by_its_own_line_and_is_refunded_by_its_parts(api):
    held, _ = levels(api, "KT-330")
    order = api.order(("KIT-800", 2, KIT))
    kit, stove, _, mugs = order["items"]
    assert (kit["sku"], kit["price"], mugs["qty_ordered"]) == ("KIT-800-KT-300-KT-320-KT-330", 107, 4)
    act(api, order, "invoice")
    ship, refund = (f"order/{order['entity_id']}/{action}" for action in ("ship", "refund"))
    assert "Bundle product itself should be shipped" in api.refusal("POST", ship, some(stove, 1))
    assert "incorrect product items" in api.refusal("POST", refund, some(kit, 1))
    act(api, order, "ship", some(kit, 1))
    assert levels(api, "KT-330") == (held - 2, held - 4)
    assert fresh(api, order)["state"] == "complete"  # with one kit still to go


def test_a_refund_sends_a_half_shipped_complete_order_back_to_new(api):
    order = api.order(("KIT-800", 2, KIT), ("KT-360", 2))
    act(api, order, "invoice")
    act(api, order, "ship", some(order["items"][0], 1))
    act(api, order, "refund", some(order["items"][1], 1) | NO_SHIPPING)
    after = fresh(api, order)
    assert (after["state"], after["items"][0]["qty_refunded"]) == ("new", 2)


def test_cancelling_frees_the_variant_and_voids_the_card(api):
    product = api.get("products/ST-10")["extension_attributes"]["configurable_product_options"]
    chosen = [
        {"option_id": each["attribute_id"], "option_value": each["values"][0]["value_index"]}
        for each in product
    ]
    before = levels(api, "ST-10-S-Black")
    order = api.order(("ST-10", 2, {"configurable_item_options": chosen}), method="demo_card")
    assert levels(api, "ST-10-S-Black") == (before[0], before[1] - 2)
    assert api.post(f"orders/{order['entity_id']}/cancel") is True
    assert levels(api, "ST-10-S-Black") == before
    assert [line["qty_canceled"] for line in fresh(api, order)["items"]] == [2, 0]
    assert gateway(api) == [("authorize", "69.50"), ("void", "69.50")]


def test_only_an_online_refund_of_an_invoice_reaches_the_gateway(api):
    order = api.order(("CR-600", 3), method="demo_card")
    invoice, one = act(api, order, "invoice", {"capture": True}), some(order["items"][0], 1)
    act(api, order, "refund", one)
    api.post(f"invoice/{invoice}/refund", one)
    api.post(f"invoice/{invoice}/refund", one | {"isOnline": True})
    assert gateway(api) == [("authorize", "135.00"), ("capture", "135.00"), ("refund", "45.00")]
    after = fresh(api, order)
    assert (after["total_offline_refunded"], after["total_online_refunded"], after["state"]) == (
        90,
        45,
        "closed",
    )


@pytest.mark.parametrize(("trouble", "money_moved"), [("decline", False), ("fail_save", True)])
def test_a_failed_online_refund_does_not_say_whether_money_moved(api, trouble, money_moved):
    order = api.order(("CR-600", 1), method="demo_card")
    invoice = act(api, order, "invoice", {"capture": True})
    api.store.trouble_gateway(trouble)
    assert api.refusal("POST", f"invoice/{invoice}/refund", {"isOnline": True}).startswith(
        "Could not save a Creditmemo"
    )
    assert api.get("creditmemos", where())["total_count"] == 0
    assert (("refund", "45.00") in gateway(api)) == money_moved


@pytest.mark.parametrize(("action", "state"), [("capture", 2), ("void", 1)])
def test_an_open_invoice_is_captured_or_voided_once(action, state):
    with calling(orders=15) as api:
        [invoice] = api.get("invoices", where(("state", "eq", 1)))["items"]
        url = f"invoices/{invoice['entity_id']}"
        assert api.post(f"{url}/{action}") is True
        assert api.get(url)["state"] == state
        api.refusal("POST", f"{url}/{action}")
        assert gateway(api) == [(action, f"{invoice['base_grand_total']:.2f}")]


@pytest.mark.parametrize(
    ("action", "url"), [("invoice", "invoices"), ("ship", "shipment"), ("refund", "creditmemo")]
)
def test_a_documents_comment_is_kept_but_mailed_only_on_request(api, action, url):
    order = api.order(("KT-320", 2))
    if action == "refund":
        act(api, order, "invoice")
    api.store.outbox.clear()
    for append in (False, True):
        body = {"comment": {"comment": "change 7"}, "notify": True, "appendComment": append}
        document = act(api, order, action, some(order["items"][0], 1) | body)
        assert [each["comment"] for each in api.get(f"{url}/{document}/comments")["items"]] == ["change 7"]
    assert [email["comment"] for email in api.store.outbox] == [None, "change 7"]


def test_which_writes_move_an_orders_updated_at(api):
    order = api.order(("KT-320", 3))
    url, one = f"orders/{order['entity_id']}", some(order["items"][0], 1)

    def moves(write):
        before = fresh(api, order)["updated_at"]
        api.store.clock_offset += 60
        write()
        return fresh(api, order)["updated_at"] != before

    assert not moves(
        lambda: api.post(f"{url}/comments", {"statusHistory": {"comment": "x", "status": "pending"}})
    )
    assert not moves(lambda: api.put(url, {"entity": order["billing_address"] | {"city": "Peoria"}}))
    assert moves(lambda: api.post(f"{url}/hold"))
    assert moves(lambda: api.post(f"{url}/unhold"))
    assert moves(lambda: act(api, order, "invoice"))
    assert not moves(lambda: act(api, order, "ship", one))
    assert moves(lambda: act(api, order, "ship"))
    assert moves(lambda: act(api, order, "refund", one))


def test_a_refused_write_changes_nothing(api):
    order = api.order(("KT-320", 1), ("KT-330", 1))
    act(api, order, "invoice", some(order["items"][0], 1))
    cart, before = api.post("carts", scope="default"), api.store.fingerprint()
    for url, body in (
        (f"order/{order['entity_id']}/invoice", some(order["items"][1], 2)),
        (f"order/{order['entity_id']}/invoice", {"items": [{"qty": 1}]}),
        (f"order/{order['entity_id']}/refund", {"arguments": {"shipping_amount": 11}}),
        (
            f"order/{order['entity_id']}/ship",
            {"arguments": {"extension_attributes": {"source_code": "nope"}}},
        ),
        (f"order/{order['entity_id']}/ship", {"tracks": [{"title": "No number"}]}),
        *(
            (f"carts/{cart}/items", {"cartItem": {"quote_id": cart, "sku": sku}})
            for sku in ("TL-440", "TL-450", "KIT-800")
        ),
        (
            "customers",
            {"customer": {"email": "a@example.com", "firstname": "A", "lastname": "B", "addresses": [{}]}},
        ),
    ):
        api.refusal("POST", url, body)
        assert api.store.fingerprint() == before, url


def test_the_half_cent_rounded_off_one_lines_tax_is_carried_to_the_next(api):
    order = api.order(("KT-320", 1), ("AC-500", 1))  # 6.25% of 34 is 2.125, and of 26 it is 1.625
    assert ([line["tax_amount"] for line in order["items"]], order["tax_amount"]) == ([2.13, 1.62], 3.75)
