from server.magento.request import Route

VERSIONS = Route("GET", "storehand/versions", "Magento_Backend::admin")
