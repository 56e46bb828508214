from tests.server.sweep.examples import Example, example
from tests.support.till import Till


def _with_documents(shop, order, kind):
    async def look():
        return await shop.again(order), await shop.search(kind, order_id=order["entity_id"])

    return look


@example()
async def create_invoice(shop):
    order = await shop.order()
    arguments = {"order": order["increment_id"], "items": [{"sku": shop.sku, "qty": 2}], "notify": True}
    return Example(arguments, _with_documents(shop, order, "invoices"))


@example()
async def create_credit_memo(shop):
    order = await shop.order(invoiced=True)
    arguments = {"order": order["increment_id"], "adjustment": "2.50", "comment": "Late, says a@example.com"}
    return Example(arguments, _with_documents(shop, order, "creditmemos"))


@example(live=False)
async def capture_invoice(shop):
    order, invoice = await Till(shop).open_invoice()
    return Example({"invoice": invoice["increment_id"]}, _with_documents(shop, order, "invoices"))


@example(live=False)
async def void_invoice(shop):
    return await capture_invoice(shop)
