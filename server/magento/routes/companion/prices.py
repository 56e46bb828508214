from server.magento.request import Route

CONTEXTUAL_PRICE = Route("GET", "storehand/contextual-price", "Magento_Catalog::products")
