"""The list of admin users."""

from server.demo.rest.criteria import CRITERIA, Columns, search
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick

_FIELDS = ("user_id", "username", "firstname", "lastname", "email", "is_active", "logdate")
_USERS = (
    ("admin", "Store", "Admin", "Administrators", True),
    ("warehouse", "Warehouse", "Desk", "Shipping", True),
    ("agency", "Former", "Agency", "Administrators", False),
)


def add_to(shop: Shop) -> None:
    shop.companion["staff"] = [
        {"user_id": number, "username": username, "firstname": first, "lastname": last}
        | {"email": f"{username}@example.com", "is_active": active, "role": role}
        for number, (username, first, last, role, active) in enumerate(_USERS, 1)
    ]


@route("GET", "storehand/admin-users", "Magento_User::acl_users")
def search_admin_users(call: Call) -> Row:
    criteria = call.arg("searchCriteria", CRITERIA)
    filters = [each for group in criteria.get("filter_groups", ()) for each in group["filters"]]
    if any(each.get("field") not in _FIELDS for each in [*filters, *criteria.get("sort_orders", ())]):
        raise MagentoError("Admin users can be searched only by %1.", ", ".join(_FIELDS))
    return pick(search(call, call.shop.companion["staff"], Columns(_FIELDS)), "items", "total_count")
