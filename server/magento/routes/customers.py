from server.magento.request import Route

_CUSTOMERS = "Magento_Customer::customer"

CUSTOMERS = Route("GET", "customers/search", _CUSTOMERS)
CUSTOMER = Route("GET", "customers/{id}", _CUSTOMERS)
GROUPS = Route("GET", "customerGroups/search", "Magento_Customer::group")
