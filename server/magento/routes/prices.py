"""The batch price routes. Writes take `{"prices": [...]}`; reads and COSTS_DELETE take `{"skus": [...]}`.

A write answers 200 with the rows that it rejected (`server.magento.errors.rejections`), and saves the rest.
"""

from server.magento.request import Route

_CATALOG = "Magento_Catalog::catalog"

BASE_PRICES = Route("POST", "products/base-prices-information", _CATALOG, only_reads=True)
BASE_PRICES_SAVE = Route("POST", "products/base-prices", _CATALOG)

SPECIAL_PRICES = Route("POST", "products/special-price-information", _CATALOG, only_reads=True)
# A date that is left out keeps its stored value. Only a delete, which takes both dates along, clears one.
SPECIAL_PRICES_SAVE = Route("POST", "products/special-price", _CATALOG)
SPECIAL_PRICES_DELETE = Route("POST", "products/special-price-delete", _CATALOG)

COSTS = Route("POST", "products/cost-information", _CATALOG, only_reads=True)
COSTS_SAVE = Route("POST", "products/cost", _CATALOG)
COSTS_DELETE = Route("POST", "products/cost-delete", _CATALOG)  # in every scope

TIER_PRICES = Route("POST", "products/tier-prices-information", _CATALOG, only_reads=True)
TIER_PRICES_SAVE = Route("POST", "products/tier-prices", _CATALOG)
TIER_PRICES_REPLACE = Route("PUT", "products/tier-prices", _CATALOG)
TIER_PRICES_DELETE = Route("POST", "products/tier-prices-delete", _CATALOG)
