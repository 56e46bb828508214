from tests.server.sweep.examples import Example, example
from tests.support.returns import Desk
from tests.support.shop import unique


async def on_a_return(shop, **arguments):
    desk = Desk(shop)
    rma = await desk.open()
    return Example({"rma": rma["increment_id"], **arguments}, lambda: desk.of_order(rma["order_id"]))


@example()
async def create_rma(shop):
    desk = Desk(shop)
    order = await desk.order()
    items = [{"sku": shop.sku, "qty": 2, "condition": "opened"}, {"sku": shop.other_sku}]
    return Example(
        {
            "order": order["increment_id"],
            "reason": "defective",
            "resolution_type": "Exchange",
            "items": items,
        },
        lambda: desk.of_order(order["entity_id"]),
    )


@example()
async def update_rma(shop):
    return await on_a_return(shop, status="approved", reason="late_delivery")


@example()
async def delete_rma(shop):
    return await on_a_return(shop)


@example()
async def add_rma_comment(shop):
    return await on_a_return(shop, comment="Please send a photo.", visible_to_customer=True)


@example()
async def update_rma_item(shop):
    return await on_a_return(shop, qty_approved=2, qty_returned=1, condition="damaged")


@example()
async def delete_rma_attachment(shop):
    desk = Desk(shop)
    rma = await desk.open()
    return Example(
        {"rma": rma["increment_id"], "attachment_id": desk.attach(rma, "Buyer passport.jpg")},
        lambda: shop.get("storehand/returns/{}/attachments", rma["entity_id"]),
    )


async def creating(shop, table):
    code = unique()
    return Example({"label": f"Label {code}", "code": code}, lambda: Desk(shop).choices(table, code=code))


async def on_a_choice(shop, table, **arguments):
    row = await Desk(shop).add_choice(table)
    return Example(
        {"entity_id": row["entity_id"], **arguments}, lambda: Desk(shop).choices(table, code=row["code"])
    )


@example()
async def save_rma_status(shop):
    return await creating(shop, "status")


@example()
async def save_rma_reason(shop):
    return await on_a_choice(shop, "reason", label=unique(), active=False)


@example()
async def save_rma_resolution_type(shop):
    return await on_a_choice(shop, "resolution_type", sort_order=0)


@example()
async def save_rma_item_condition(shop):
    return await creating(shop, "item_condition")


@example()
async def delete_rma_status(shop):
    return await on_a_choice(shop, "status")


@example()
async def delete_rma_reason(shop):
    return await on_a_choice(shop, "reason")


@example()
async def delete_rma_resolution_type(shop):
    return await on_a_choice(shop, "resolution_type")


@example()
async def delete_rma_item_condition(shop):
    return await on_a_choice(shop, "item_condition")
