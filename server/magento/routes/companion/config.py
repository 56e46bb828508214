from server.magento.request import Route

_CONFIG = "Magento_Config::config"

SETTINGS = Route("GET", "storehand/config", _CONFIG)
CHECK_SETTING = Route("POST", "storehand/config/check", _CONFIG, only_reads=True)
SAVE_SETTING = Route("PUT", "storehand/config", _CONFIG)

DESIGN = Route("GET", "storehand/design-config", "Magento_Config::config_design")
SAVE_DESIGN = Route("PUT", "storehand/design-config", "Magento_Config::config_design")
