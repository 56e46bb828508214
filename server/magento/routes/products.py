from server.magento.request import Route

_PRODUCTS = "Magento_Catalog::products"

# Both create a product that does not exist, and both overwrite one that does.
CREATE = Route("POST", "products", _PRODUCTS)
SAVE = Route("PUT", "products/{sku}", _PRODUCTS)
DELETE = Route("DELETE", "products/{sku}", _PRODUCTS)
ATTRIBUTES_OF_SET = Route("GET", "products/attribute-sets/{id}/attributes", "Magento_Catalog::sets")
