from server.magento.request import Route

_PRODUCTS = "Magento_Catalog::products"
_ATTRIBUTES = "Magento_Catalog::attributes_attributes"
_CATEGORIES = "Magento_Catalog::categories"

PRODUCTS = Route("GET", "products", _PRODUCTS)
PRODUCT = Route("GET", "products/{sku}", _PRODUCTS)
VARIANTS = Route("GET", "configurable-products/{sku}/children", _PRODUCTS)
ATTRIBUTES = Route("GET", "products/attributes", _ATTRIBUTES)
ATTRIBUTE_SETS = Route("GET", "products/attribute-sets/sets/list", "Magento_Catalog::sets")
CATEGORY_TREE = Route("GET", "categories", _CATEGORIES)
CATEGORIES = Route("GET", "categories/list", _CATEGORIES)
