from server.magento.request import Route

RIGHT = "Storehand_Companion::platform"

BACKENDS = Route("POST", "storehand/platform/backends", RIGHT, only_reads=True)
INSTALLATION = Route("GET", "storehand/platform/installation", RIGHT)
