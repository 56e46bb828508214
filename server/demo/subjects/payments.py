"""A stand-in card gateway, and the transactions that Magento records for it.

Magento calls the gateway before it saves anything, so a call in `shop.gateway` stands even if the request
then fails.
"""

from server.demo.money import Money, price_text
from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import BASE_CURRENCY, Row, Shop, visible
from server.demo.subjects.order_states import add_history, by_id

CARD = "demo_card"
TRANSACTIONS = "Magento_Sales::transactions_fetch"
_TEST_CARDS = (("VI", "Visa", "1111"), ("MC", "MasterCard", "4444"), ("AE", "American Express", "0005"))


class GatewayFailure(MagentoError):
    pass


def is_online(order: Row) -> bool:
    return bool(order["payment"]["method"] == CARD)


def card_details(order: Row) -> tuple[Row, Row]:
    """The payment's columns and its additional information, as gateway modules fill them."""
    code, brand, last4 = _TEST_CARDS[order["entity_id"] % len(_TEST_CARDS)]
    owner = f"{order['billing_address']['firstname']} {order['billing_address']['lastname']}"
    expiry_year = str(int(order["created_at"][:4]) + 3)
    own = {
        "cc_type": code,
        "cc_last4": last4,
        "cc_exp_month": "7",
        "cc_exp_year": expiry_year,
        "cc_owner": owner,
    }
    additional = {
        "cc_type": brand,
        "cc_number": f"xxxx-{last4}",
        "cardholder": owner,
        "payer_email": order["customer_email"],
        "avs_result": "M",
        "payment_token": f"tok_demo_{order['entity_id']:08}",
    }
    return own, additional


def call_gateway(shop: Shop, order: Row, action: str, amount: Money) -> str:
    """Moves the money, in the base currency, and gives the transaction's id."""
    trouble = shop.gateway_trouble.pop(0) if shop.gateway_trouble else None
    if trouble == "decline":
        raise GatewayFailure("Transaction has been declined. Please try again later.")
    transaction_id = f"demo-{shop.next_id('gateway'):06}"
    shop.gateway.append(
        {
            "action": action,
            "order": order["increment_id"],
            "amount": amount.base,
            "transaction_id": transaction_id,
        }
    )
    if trouble == "fail_save":
        raise GatewayFailure("The payment couldn't be saved.")
    return transaction_id


def record(shop: Shop, order: Row, kind: str, transaction_id: str, note: str, **history: object) -> None:
    """Keeps a transaction, and says so in the order's history."""
    payment, key = order["payment"], shop.next_id("transaction")
    shop.transactions[key] = {
        "transaction_id": key,
        "order_id": order["entity_id"],
        "payment_id": payment["entity_id"],
        "txn_id": transaction_id,
        "parent_txn_id": payment.get("last_trans_id"),
        "txn_type": kind,
        "is_closed": int(kind in ("refund", "void")),
        "created_at": shop.now,
        "child_transactions": [],
    }
    payment["last_trans_id"] = transaction_id
    add_history(shop, order, f'{note} Transaction ID: "{transaction_id}"', **history)


def in_words(amount: Money) -> str:
    return price_text(amount.base, BASE_CURRENCY)


@route("GET", "transactions", TRANSACTIONS)
def search_transactions(call: Call) -> Row:
    known = columns("transaction_id order_id payment_id txn_id parent_txn_id txn_type is_closed created_at")
    return search(call, call.shop.transactions.values(), known)


@route("GET", "transactions/:id", TRANSACTIONS)
def get_transaction(call: Call) -> Row:
    return visible(by_id(call.shop.transactions, call.arg("id", int)))
