from server.magento.request import Route

_INVENTORY = "Magento_Catalog::catalog_inventory"
_SOURCES = "Magento_InventoryApi::source"
_ASSIGN = "Magento_InventoryApi::stock_source_item_assign"

STOCK_ITEM = Route("GET", "stockItems/{sku}", _INVENTORY)
STOCK_STATUS = Route("GET", "stockStatuses/{sku}", _INVENTORY)
# Magento ignores the item's id.
STOCK_ITEM_SAVE = Route("PUT", "products/{sku}/stockItems/{item_id}", _INVENTORY)
LOW_STOCK = Route("GET", "stockItems/lowStock", _INVENTORY)
SOURCES = Route("GET", "inventory/sources", _SOURCES)
SOURCE_ITEMS = Route("GET", "inventory/source-items", _SOURCES)
SOURCE_ITEMS_SAVE = Route("POST", "inventory/source-items", _ASSIGN)
SOURCE_ITEMS_DELETE = Route("POST", "inventory/source-items-delete", _ASSIGN)
SOURCES_OF_STOCK = Route("GET", "inventory/get-sources-assigned-to-stock-ordered-by-priority/{id}", _SOURCES)
STOCKS = Route("GET", "inventory/stocks", "Magento_InventoryApi::stock")
SALABLE_QUANTITY = Route(
    "GET", "inventory/get-product-salable-quantity/{sku}/{stock_id}", "Magento_InventorySalesApi::stock"
)
