from server.magento.request import Route

_STORES = "Magento_Backend::store"

WEBSITES = Route("GET", "store/websites", _STORES)
GROUPS = Route("GET", "store/storeGroups", _STORES)
VIEWS = Route("GET", "store/storeViews", _STORES)
CONFIGS = Route("GET", "store/storeConfigs", _STORES)
MODULES = Route("GET", "modules", "Magento_Backend::admin")
SCHEMA = Route("GET", "/schema", None)
COUNTRIES = Route("GET", "directory/countries", None)
