from server.magento.request import Route

_INVENTORY = "Magento_Catalog::catalog_inventory"
_SOURCES = "Magento_InventoryApi::source"

STOCK_ITEM = Route("GET", "stockItems/{sku}", _INVENTORY)
STOCK_STATUS = Route("GET", "stockStatuses/{sku}", _INVENTORY)
STOCK_ITEM = Route("GET", "stockItems/{sku}", "Magento_Catalog::catalog_inventory")
SOURCES = Route("GET", "inventory/sources", _SOURCES)
SOURCE_ITEMS = Route("GET", "inventory/source-items", _SOURCES)
SOURCES_OF_STOCK = Route("GET", "inventory/get-sources-assigned-to-stock-ordered-by-priority/{id}", _SOURCES)
STOCKS = Route("GET", "inventory/stocks", "Magento_InventoryApi::stock")
SALABLE_QUANTITY = Route(
    "GET", "inventory/get-product-salable-quantity/{sku}/{stock_id}", "Magento_InventorySalesApi::stock"
)
