"""What the companion says of itself, and of the store's routes."""

from server.demo.rest.routes import ANONYMOUS, Call, route
from server.demo.shop import Row, Shop


def add_to(shop: Shop) -> None:
    shop.companion["versions"] = {"version": "1.0.0", "oldest_protocol": 1, "newest_protocol": 1}


@route("GET", "storehand/versions", "Magento_Backend::admin")
def versions(call: Call) -> Row:
    return dict(call.shop.companion["versions"])


@route("GET", "storehand/routes", "Magento_Backend::admin")
def routes(call: Call) -> list[Row]:
    """The demo store has no PHP classes, so its functions' names stand in for service methods."""
    return [
        {
            "http_method": each.method,
            "url": f"/V1/{each.url}",
            "service": "Magento\\Demo\\Api\\StoreInterface",
            "service_method": each.action.__name__,
            "resources": list(each.resources or [ANONYMOUS]),
        }
        for each in route.installed(call.shop)
        if all(map(call.may, each.resources))
    ]
