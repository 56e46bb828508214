"""The demo store issues no customer tokens, so it only notes when they were revoked."""

from server.demo.rest.routes import Call, route
from server.demo.shop import Shop
from server.demo.subjects.customers import customer_by_id


def add_to(shop: Shop) -> None:
    shop.companion["tokens_revoked_at"] = {}


@route("DELETE", "storehand/customers/:customerId/tokens", "Magento_Customer::invalidate_tokens")
def revoke_tokens(call: Call) -> bool:
    customer = customer_by_id(call.shop, call.arg("customerId", int))
    call.shop.companion["tokens_revoked_at"][customer["id"]] = call.shop.now
    return True
