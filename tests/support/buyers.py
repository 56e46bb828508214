"""Accounts, groups and their orders, made past Storehand on the demo store or a real one."""

from tests.support.shop import ADDRESS, unique

RETAIL_TAX_CLASS = 3
HOME = ADDRESS | {"default_billing": True, "default_shipping": True}
OFFICE = ADDRESS | {"street": ["2 Specimen Lane", "Floor 3"], "company": "Sample Works"}


async def add_account(shop, *addresses, **fields):
    """On the first website, unless the fields say otherwise."""
    account = {
        "email": f"{unique()}@example.com",
        "firstname": "Demo",
        "lastname": ADDRESS["lastname"],
        "website_id": 1,
        "addresses": list(addresses),
    }
    return await account_now(shop, await shop.send("POST", "customers", body={"customer": account | fields}))


async def account_now(shop, account):
    """Without what every save changes."""
    now = await shop.get("customers/{}", account["id"])
    return {name: value for name, value in now.items() if name != "updated_at"}


async def edit_account(shop, account, **fields):
    await shop.send("PUT", "customers/{}", account["id"], body={"customer": fields})
    return await account_now(shop, account)


async def add_group(shop, **fields):
    group = {"code": unique("Club "), "tax_class_id": RETAIL_TAX_CLASS} | fields
    return await shop.send("POST", "customerGroups", body={"group": group})


async def fill_cart(shop, account=None, guest_email=None):
    """An open cart with two of one product, ready to be ordered."""
    if account:
        await shop.cart((shop.sku, 1))  # stocks the product up
        cart = await shop.send("POST", "customers/{}/carts", account["id"], scope="default")
        item = {"cartItem": {"quote_id": cart, "sku": shop.sku, "qty": 2}}
        await shop.send("POST", "carts/{}/items", cart, body=item, scope="default")
    else:
        cart = await shop.cart((shop.sku, 2))
    address = ADDRESS | {"email": guest_email or account["email"]}
    delivery = {"shipping_carrier_code": "flatrate", "shipping_method_code": "flatrate"}
    body = {"addressInformation": delivery | {"shipping_address": address, "billing_address": address}}
    await shop.send("POST", "carts/{}/shipping-information", cart, body=body, scope="default")
    return int(cart)


async def place_order(shop, account=None, guest_email=None):
    cart, payment = await fill_cart(shop, account, guest_email), {"paymentMethod": {"method": "checkmo"}}
    order_id = await shop.send("PUT", "carts/{}/order", cart, body=payment, scope="default")
    return await shop.get("orders/{}", order_id)
