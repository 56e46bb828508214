"""Orders as the mirror needs them: the tables' own columns, which the API's view of an order alters."""

from collections import defaultdict

import orjson

from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, column

_MOST = 1000
_WALKS = {"newest_first": "created_at", "by_last_change": "updated_at"}
_ORDER = """entity_id increment_id created_at updated_at store_id state status base_currency_code
    customer_email customer_is_guest customer_group_id coupon_code shipping_method base_subtotal
    base_discount_amount base_tax_amount base_shipping_amount base_grand_total base_total_invoiced
    base_total_refunded"""
_LINE = """item_id parent_item_id product_id product_type sku name qty_ordered qty_canceled base_cost
    base_row_total base_discount_amount base_discount_tax_compensation_amount base_amount_refunded
    base_discount_refunded base_discount_tax_compensation_refunded"""


@route("GET", "storehand/order-export", "Magento_Sales::actions_view", "Magento_Sales::sales_creditmemo")
def export_orders(call: Call) -> str:
    walk, limit = call.arg("walk", str), call.arg("limit", int)
    if walk not in _WALKS or not 1 <= limit <= _MOST:
        raise MagentoError("The walk is one of %1, and the limit 1 to %2.", ", ".join(_WALKS), str(_MOST))
    back, after = walk == "newest_first", (call.optional("afterTime", str), call.optional("afterId", int, 0))
    places = sorted(
        ((each[_WALKS[walk]], each["entity_id"]) for each in call.shop.orders.values()), reverse=back
    )
    if after[0] is not None:
        places = [place for place in places if (place < after if back else place > after)]
    memos = defaultdict(list)
    for memo in call.shop.creditmemos.values():
        memos[memo["order_id"]].append(_texts(memo, "created_at state base_grand_total"))
    return orjson.dumps([_order(call.shop.orders[each], memos[each]) for _, each in places[:limit]]).decode()


def _order(order: Row, memos: list[Row]) -> Row:
    return _texts(order, _ORDER) | {
        "items": [_texts(line, _LINE) for line in order["items"]],
        "credit_memos": memos,
        "billing_country": order["billing_address"]["country_id"],
        "shipping_country": order.get("_shipping_address", {}).get("country_id"),
        "payment_method": order["payment"]["method"],
    }


def _texts(row: Row, names: str) -> Row:
    values = {name: column(row, name) for name in names.split()}
    return {name: None if value is None else str(value) for name, value in values.items()}
