"""Returns and their choices, made past Storehand on the demo store or a real one."""

from server.demo.seed.returns import attach
from tests.support.shop import ADDRESS, unique
from tests.support.stores import sql

NAME = f"{ADDRESS['firstname']} {ADDRESS['lastname']}"


def path_of(table):
    return f"rma/{table.replace('_', '-')}"


class Desk:
    def __init__(self, shop):
        self.shop = shop

    async def order(self):
        """Three of `shop.sku` and two of `shop.other_sku`, all shipped."""
        return await self.shop.order(invoiced=True, shipped=True)

    async def open(self, order=None, qty=2, status="new_request"):
        """A return of the order's first line."""
        order = order or await self.order()
        rma = {
            **{key: order[key] for key in ("store_id", "customer_email")},
            "order_id": order["entity_id"],
            "customer_name": NAME,
            "status_id": await self.id_of("status", status),
            "reason_id": await self.id_of("reason", "defective"),
            "resolution_type_id": await self.id_of("resolution_type", "return"),
        }
        rma = await self.shop.send("POST", "rma", body={"rma": rma})
        await self.save_line(rma, order_item_id=order["items"][0]["item_id"], qty_requested=qty)
        return rma

    async def save_line(self, rma, **line):
        return await self.shop.send("POST", "rma/{}/items", rma["entity_id"], body={"item": line})

    async def write(self, rma, text):
        """As the customer."""
        comment = {"author_type": "customer", "author_name": NAME, "comment": text}
        return await self.shop.send("POST", "rma/{}/comments", rma["entity_id"], body={"comment": comment})

    def attach(self, rma, name):
        """No route uploads a file, so on a real store it is a row without one."""
        if demo := self.shop.store.demo:
            return attach(demo.shop, rma["entity_id"], name)
        values = (
            f"{rma['entity_id']}, '{name}', 'rma/attachments/{rma['entity_id']}/{name}', 48213, 'image/jpeg'"
        )
        columns = "rma_id, file_name, file_path, file_size, mime_type"
        return int(
            sql(f"INSERT INTO rma_attachment ({columns}) VALUES ({values}); SELECT LAST_INSERT_ID()")[0][0]
        )

    async def lines(self, rma):
        return await self.shop.search(f"rma/{rma['entity_id']}/items")

    async def of_order(self, order_id):
        """Its returns in full."""
        return [
            rma
            | {
                "items": await self.lines(rma),
                "comments": await self.shop.search(f"rma/{rma['entity_id']}/comments"),
            }
            for rma in await self.shop.search("rma/search", order_id=order_id)
        ]

    async def choices(self, table, **equal):
        return await self.shop.search(f"{path_of(table)}/search", **equal)

    async def id_of(self, table, code):
        return (await self.choices(table, code=code))[0]["entity_id"]

    async def add_choice(self, table, **fields):
        row = {"code": unique(), "label": unique("Label "), "is_active": 1, "sort_order": 500} | fields
        return await self.shop.send("POST", path_of(table), body={table: row})
