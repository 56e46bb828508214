from tests.server.sweep.examples import Example, example
from tests.support.buyers import add_account, fill_cart
from tests.support.shop import ADDRESS, unique
from tests.support.till import Till

POSTAL = {name: ADDRESS[name] for name in ("firstname", "lastname", "street", "city", "postcode")}
POSTAL |= {"region": "IL", "country": "US", "phone": ADDRESS["telephone"]}


def about(shop, cart, renumbered=(), **arguments):
    async def look():
        parts = ("", "/items", "/coupons", "/selected-payment-method")
        return [await shop.get(f"carts/{{}}{part}", cart) for part in parts]

    return Example({"cart_id": int(cart), **arguments}, look, renumbered)


@example()
async def create_cart(shop):
    account = await add_account(shop)
    return Example(
        {"customer": account["email"]}, lambda: shop.search("carts/search", customer_id=account["id"])
    )


@example()
async def add_cart_item(shop):
    return about(shop, await shop.cart((shop.sku, 1)), sku=shop.other_sku, qty=2)


@example()
async def update_cart_item(shop):
    return about(shop, await shop.cart(), sku=shop.sku, qty=1)


@example()
async def remove_cart_item(shop):
    return about(shop, await shop.cart(), ("item_id",), sku=shop.other_sku)


@example()
async def set_cart_coupon(shop):
    return about(shop, await shop.cart(), code=await Till(shop).coupon())


@example()
async def set_cart_delivery(shop):
    delivery = {"shipping_address": POSTAL, "shipping_method": "flatrate", "email": f"{unique()}@example.com"}
    return about(shop, await shop.cart(), **delivery)


@example()
async def set_cart_payment_method(shop):
    return about(shop, await fill_cart(shop, guest_email=f"{unique()}@example.com"), method="checkmo")


@example()
async def place_order(shop):
    cart, payment = (
        await fill_cart(shop, guest_email=f"{unique()}@example.com"),
        {"method": {"method": "checkmo"}},
    )
    await shop.send("PUT", "carts/{}/selected-payment-method", cart, body=payment, scope="default")

    async def look():
        return await shop.get("carts/{}", cart), await shop.search("orders", quote_id=cart)

    return Example({"cart_id": cart}, look)
