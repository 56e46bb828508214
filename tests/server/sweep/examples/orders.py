from tests.server.sweep.examples import Example, example


async def about_an_order(shop, **arguments):
    order = await shop.order()
    return Example({"order": order["increment_id"], **arguments}, lambda: shop.again(order))


@example()
async def add_order_comment(shop):
    return await about_an_order(shop, comment="They rang from 312-555-0100.", notify=True)


@example()
async def send_order_email(shop):
    return await about_an_order(shop)


@example()
async def cancel_order(shop):
    return await about_an_order(shop)


@example()
async def update_order_address(shop):
    address = {"company": "Sample Works", "street": ["2 Other Road", "Rear"], "region": "WI", "phone": None}
    return await about_an_order(shop, address_type="shipping", address=address)
