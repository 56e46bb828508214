from server.magento.request import Route

_CUSTOMERS = "Magento_Customer::customer"
_MANAGE = "Magento_Customer::manage"
_GROUPS = "Magento_Customer::group"

CUSTOMERS = Route("GET", "customers/search", _CUSTOMERS)
CUSTOMER = Route("GET", "customers/{id}", _CUSTOMERS)
CREATE = Route("POST", "customers", None)
SAVE = Route("PUT", "customers/{id}", _MANAGE)
DELETE = Route("DELETE", "customers/{id}", "Magento_Customer::delete")
RESET_PASSWORD = Route("PUT", "customers/password", None)
DELETE_ADDRESS = Route("DELETE", "addresses/{id}", _MANAGE)
ACCOUNT_FORM = Route("GET", "attributeMetadata/customer", _CUSTOMERS)
ADDRESS_FORM = Route("GET", "attributeMetadata/customerAddress", _CUSTOMERS)

GROUPS = Route("GET", "customerGroups/search", _GROUPS)
GROUP = Route("GET", "customerGroups/{id}", _GROUPS)
DEFAULT_GROUP = Route("GET", "customerGroups/default/{store_id}", _GROUPS)
GROUP_IS_PROTECTED = Route("GET", "customerGroups/{id}/permissions", _GROUPS)
CREATE_GROUP = Route("POST", "customerGroups", _GROUPS)
SAVE_GROUP = Route("PUT", "customerGroups/{id}", _GROUPS)
DELETE_GROUP = Route("DELETE", "customerGroups/{id}", _GROUPS)
TAX_CLASSES = Route("GET", "taxClasses/search", "Magento_Tax::manage_tax")
