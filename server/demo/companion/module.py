"""What the companion says of itself."""

from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop


def add_to(shop: Shop) -> None:
    shop.companion["versions"] = {"version": "1.0.0", "oldest_protocol": 1, "newest_protocol": 1}


@route("GET", "storehand/versions", "Magento_Backend::admin")
def versions(call: Call) -> Row:
    return dict(call.shop.companion["versions"])
