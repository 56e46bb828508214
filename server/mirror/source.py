"""Reads orders a page at a time, through the companion or stock REST.

A page goes on from a time and an id, never from an offset, so no order is passed over when others change
or share its second.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

import orjson

from server.magento.batches import search_among
from server.magento.criteria import Criteria, Filter, stored_time
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.magento.routes.companion.orders import ORDER_EXPORT
from server.mirror.rows import Mirrored, mirrored

ROUTES = (sales.ORDERS, sales.CREDIT_MEMOS)
STOCK_PAGE = 100
EXPORT_PAGE = 500

Walk = Literal["newest_first", "by_last_change"]

_ITEM_FIELDS = """item_id parent_item_id product_id product_type sku name qty_ordered qty_canceled base_cost
    base_row_total_incl_tax base_tax_amount base_weee_tax_applied_amount base_discount_amount
    base_discount_tax_compensation_amount base_amount_refunded base_discount_refunded
    base_discount_tax_compensation_refunded"""
_ORDER_FIELDS = f"""entity_id increment_id created_at updated_at store_id state status base_currency_code
    customer_email customer_is_guest customer_group_id coupon_code base_subtotal base_discount_amount
    base_tax_amount base_shipping_amount base_grand_total base_total_invoiced base_total_refunded
    billing_address[country_id] payment[method] items[{",".join(_ITEM_FIELDS.split())}]
    extension_attributes[shipping_assignments[shipping[method,address[country_id]]]]"""


class Place(NamedTuple):
    at: datetime
    id: int


class Stretch(NamedTuple):
    orders: list[Mirrored]
    has_more: bool


class Source:
    def __init__(self, store: StoreReader, buyer_key: bytes) -> None:
        self._store, self._buyer_key = store, buyer_key

    async def page(self, walk: Walk, after: Place | None, most: int | None = None) -> Stretch:
        read = self._exported if self._store.model.offers(ORDER_EXPORT) else self._searched
        orders, has_more = await read(walk, after, most)
        return Stretch([mirrored(order, self._buyer_key) for order in orders], has_more)

    async def count(self) -> int:
        return (await self._store.search(sales.ORDERS, Criteria(fields="entity_id"), 1)).total

    async def still_there(self, ids: Collection[int]) -> set[int]:
        found = await search_among(self._store, sales.ORDERS, "entity_id", ids, Criteria(fields="entity_id"))
        return {each["entity_id"] for each in found}

    async def _exported(self, walk: Walk, after: Place | None, most: int | None) -> tuple[list[Record], bool]:
        limit = most or EXPORT_PAGE
        place = {"afterTime": stored_time(after.at), "afterId": str(after.id)} if after else {}
        text = await self._store.get(ORDER_EXPORT(query={"walk": walk, "limit": str(limit), **place}))
        orders = orjson.loads(text)
        return orders, len(orders) == limit

    async def _searched(self, walk: Walk, after: Place | None, most: int | None) -> tuple[list[Record], bool]:
        back = walk == "newest_first"
        field = "created_at" if back else "updated_at"
        criteria = Criteria(fields=",".join(_ORDER_FIELDS.split()))
        criteria = criteria.sorted_by(field, descending=back).sorted_by("entity_id", descending=back)
        if after:
            at, past = stored_time(after.at), Filter("entity_id", after.id, "lt" if back else "gt")
            criteria = criteria.where(field, at, "lteq" if back else "gteq")
            criteria = criteria.where_any([past._replace(field=field, value=at), past])
        orders, total = await self._store.search(sales.ORDERS, criteria, most or STOCK_PAGE)
        refunded = [order["entity_id"] for order in orders if order.get("base_total_refunded")]
        wanted = Criteria(fields="order_id,created_at,state,base_grand_total").sorted_by("entity_id")
        memos = defaultdict(list)
        for memo in await search_among(self._store, sales.CREDIT_MEMOS, "order_id", refunded, wanted):
            memos[memo["order_id"]].append(memo)
        return [_flat(order, memos[order["entity_id"]]) for order in orders], 0 < len(orders) < total


def _flat(order: Record, memos: list[Record]) -> Record:
    """As the companion exports it."""
    assignments = (order.get("extension_attributes") or {}).get("shipping_assignments") or [{}]
    shipping = assignments[0].get("shipping") or {}
    return order | {
        "items": order.get("items") or [],
        "credit_memos": memos,
        "billing_country": (order.get("billing_address") or {}).get("country_id"),
        "shipping_country": (shipping.get("address") or {}).get("country_id"),
        "shipping_method": shipping.get("method"),
        "payment_method": (order.get("payment") or {}).get("method"),
    }
