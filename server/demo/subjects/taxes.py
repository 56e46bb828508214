"""Tax classes, and the rate for an address. Prices exclude tax, and shipping is not taxed."""

from server.demo.rest.criteria import columns, search
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop

TAXABLE_GOODS = 2
RETAIL_CUSTOMER = 3


def rate_for(shop: Shop, address: Row) -> Row | None:
    for rate in shop.tax_rates:
        in_region = rate["tax_region_id"] in (0, address.get("region_id"))
        if rate["tax_country_id"] == address.get("country_id") and in_region:
            return rate
    return None


@route("GET", "taxClasses/search", "Magento_Tax::manage_tax")
def search_classes(call: Call) -> Row:
    return search(call, call.shop.tax_classes.values(), columns("class_id class_name class_type"))
