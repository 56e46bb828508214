from server.magento.request import Route

_ATTRIBUTES = "Magento_Catalog::attributes_attributes"
_SETS = "Magento_Catalog::sets"

ATTRIBUTE = Route("GET", "products/attributes/{code}", _ATTRIBUTES)
CREATE = Route("POST", "products/attributes", _ATTRIBUTES)
SAVE = Route("PUT", "products/attributes/{code}", _ATTRIBUTES)
DELETE = Route("DELETE", "products/attributes/{code}", _ATTRIBUTES)
OPTIONS = Route("GET", "products/attributes/{code}/options", _ATTRIBUTES)
ADD_OPTION = Route("POST", "products/attributes/{code}/options", _ATTRIBUTES)
DELETE_OPTION = Route("DELETE", "products/attributes/{code}/options/{id}", _ATTRIBUTES)
GROUPS = Route("GET", "products/attribute-sets/groups/list", _SETS)
ASSIGN = Route("POST", "products/attribute-sets/attributes", _SETS)
UNASSIGN = Route("DELETE", "products/attribute-sets/{id}/attributes/{code}", _SETS)
