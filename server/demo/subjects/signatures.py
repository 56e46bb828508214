"""For the schema: what the routes take that Storehand runs raw. Named tools cover the other writes."""

from decimal import Decimal

from server.demo.rest.criteria import CRITERIA
from server.demo.rest.inputs import integers
from server.demo.rest.routes import route
from server.demo.subjects.carts import ADDRESS
from server.demo.subjects.checkout import TOTALS_INFORMATION
from server.demo.subjects.cms import BLOCK, PAGE
from server.demo.subjects.documents import COMMENT
from server.demo.subjects.taxes import TAX_CLASS, TAX_RATE

_SEARCHES = """
    carts/search categories/list coupons/search creditmemos customerGroups/search customers/search
    inventory/source-items inventory/sources inventory/stock-source-links inventory/stocks invoices orders
    orders/items products products/attribute-sets/groups/list products/attribute-sets/sets/list
    products/attributes salesRules/search shipments taxClasses/search taxRates/search transactions
    cmsBlock/search cmsPage/search
"""
_PRICES = ("base-prices", "cost", "special-price", "tier-prices")

route.takes(*(f"GET {url}" for url in _SEARCHES.split()), searchCriteria=CRITERIA)
route.takes(*(f"POST products/{kind}-information" for kind in _PRICES), skus=[str])
route.takes("GET products/:sku", optional={"storeId": int, "editMode": bool, "forceReload": bool})
route.takes("GET categories", optional=integers("rootCategoryId depth"))
route.takes("GET categories/:categoryId", "GET customerGroups/default", optional=integers("storeId"))
route.takes("GET stockItems/:productSku", "GET stockStatuses/:productSku", optional=integers("scopeId"))
route.takes("GET stockItems/lowStock/", scopeId=int, qty=Decimal, optional=integers("currentPage pageSize"))
route.takes("GET store/storeConfigs", optional={"storeCodes": [str]})
route.takes("POST customers/isEmailAvailable", customerEmail=str, optional=integers("websiteId"))
route.takes("POST carts/:cartId/estimate-shipping-methods", address=ADDRESS)
route.takes("POST carts/:cartId/totals-information", addressInformation=TOTALS_INFORMATION)
route.takes(
    "POST invoices/comments", "POST creditmemo/:id/comments", "POST shipment/:id/comments", entity=COMMENT
)
route.takes("POST taxClasses", "PUT taxClasses/:classId", taxClass=TAX_CLASS)
route.takes("POST taxRates", "PUT taxRates", taxRate=TAX_RATE)
route.takes("POST cmsPage", "PUT cmsPage/:id", page=PAGE)
route.takes("POST cmsBlock", "PUT cmsBlock/:id", block=BLOCK)
