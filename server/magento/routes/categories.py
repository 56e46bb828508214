from server.magento.request import Route

_CATEGORIES = "Magento_Catalog::categories"

CATEGORY = Route("GET", "categories/{id}", _CATEGORIES)
CREATE = Route("POST", "categories", _CATEGORIES)
SAVE = Route("PUT", "categories/{id}", _CATEGORIES)
MOVE = Route("PUT", "categories/{id}/move", _CATEGORIES)
DELETE = Route("DELETE", "categories/{id}", _CATEGORIES)
MEMBERS = Route("GET", "categories/{id}/products", _CATEGORIES)
ASSIGN = Route("POST", "categories/{id}/products", _CATEGORIES)
UNASSIGN = Route("DELETE", "categories/{id}/products/{sku}", _CATEGORIES)
