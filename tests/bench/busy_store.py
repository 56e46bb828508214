"""A demo store with a long, even history of orders, which it makes up a page at a time."""

from datetime import UTC, datetime, timedelta
from random import Random
from urllib.parse import parse_qsl

import orjson

from server.demo import DemoStore
from workers.messages import Response

PRODUCTS = 5_000
BUYERS_PER_ORDER = 0.4
LINES = 3


class BusyStore(DemoStore):
    def __init__(self, base_url, *, history, days):
        super().__init__(base_url, orders=0, extra_products=PRODUCTS, companion=True)
        self._history, self._gap = history, timedelta(days=days) / history
        self._end = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
        self._products = list(self.shop.products.values())[-PRODUCTS:]
        categories = [each["id"] for each in self.shop.categories.values() if each["level"] > 1]
        for product in self._products:
            product["_categories"] = dict.fromkeys(Random(product["id"]).sample(categories, 2), 0)

    async def handle(self, request):
        if not request.path.endswith("/order-export"):
            return await super().handle(request)
        query = dict(parse_qsl(request.query_string))
        newest = int(query.get("afterId", self._history + 1)) - 1 if query["walk"] == "newest_first" else 0
        page = [self._order(each) for each in range(newest, max(newest - int(query["limit"]), 0), -1)]
        return Response(
            200, orjson.dumps(orjson.dumps(page).decode()), [("Content-Type", "application/json")]
        )

    def _order(self, number):
        chance = Random(number)
        placed = f"{self._end - (self._history - number) * self._gap:%Y-%m-%d %H:%M:%S}"
        lines = [self._line(chance, number * LINES + each) for each in range(LINES)]
        total = f"{sum(float(line['base_row_total']) for line in lines):.2f}"
        state = chance.choices(("complete", "processing", "canceled", "closed"), (88, 4, 5, 3))[0]
        country = chance.choice(("US", "US", "DE", "FR", "GB", "NL", "CA"))
        return {
            "entity_id": number,
            "created_at": placed,
            "updated_at": placed,
            "store_id": chance.randint(1, 3),
            "state": state,
            "status": state,
            "base_currency_code": "USD",
            "customer_email": f"{chance.randrange(int(self._history * BUYERS_PER_ORDER) + 1)}@example.com",
            "coupon_code": f"SAVE{chance.randrange(30)}" if chance.random() < 0.15 else None,
            **dict.fromkeys(("billing_country", "shipping_country"), country),
            **dict.fromkeys(("base_subtotal", "base_grand_total", "base_total_invoiced"), total),
            "base_total_refunded": total if state == "closed" else None,
            "payment_method": "checkmo",
            "items": lines,
            "credit_memos": [{"created_at": placed, "base_grand_total": total}] * (state == "closed"),
        }

    def _line(self, chance, item_id):
        product = self._products[int(chance.random() ** 2 * PRODUCTS)]
        return {
            "item_id": item_id,
            "product_id": product["id"],
            "product_type": "simple",
            "sku": product["sku"],
            "qty_ordered": chance.randint(1, 3),
            "base_row_total": f"{chance.uniform(3, 90):.2f}",
            "base_cost": "1.10",
        }
