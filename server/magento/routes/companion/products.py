from server.magento.request import Route

_PRODUCTS = "Magento_Catalog::products"
_CATEGORIES = "Magento_Catalog::categories"

SEARCH = Route("GET", "storehand/products", _PRODUCTS)

OVERRIDES = Route("GET", "storehand/products/{sku}/overrides", _PRODUCTS)
SAVE_IN_VIEW = Route("POST", "storehand/products/save-in-view", _PRODUCTS)
CATEGORY_OVERRIDES = Route("GET", "storehand/categories/{id}/overrides", _CATEGORIES)
CATEGORY_USE_DEFAULT = Route("POST", "storehand/categories/{id}/use-default", _CATEGORIES)

MASS_ATTRIBUTES = Route("GET", "storehand/products/mass-attributes", _PRODUCTS)
# These two answer 200 with the SKUs that they refused, and leave it to REINDEX to tell shoppers.
SET_VALUES = Route("POST", "storehand/products/values", _PRODUCTS)
SET_MEMBERS = Route("POST", "storehand/categories/{id}/members", _CATEGORIES)
REINDEX = Route("POST", "storehand/products/reindex", _PRODUCTS)
