from server.magento.request import Route

VERSIONS = Route("GET", "storehand/versions", "Magento_Backend::admin")
ROUTE_LIST = Route("GET", "storehand/routes", "Magento_Backend::admin")
