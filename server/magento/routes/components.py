from server.magento.request import Route

_CATALOG = "Magento_Catalog::catalog"
_DOWNLOADS = "Magento_Downloadable::downloadable"

LINK_TYPES = Route("GET", "products/links/types", _CATALOG)
# Unlike their POST, these two do not save the product, so its other links keep their rows.
SAVE_LINK = Route("PUT", "products/{sku}/links", _CATALOG)
DELETE_LINK = Route("DELETE", "products/{sku}/links/{type}/{linked_sku}", _CATALOG)

DELETE_BUNDLE_OPTION = Route("DELETE", "bundle-products/{sku}/options/{id}", "Magento_Catalog::products")
DELETE_DOWNLOAD = Route("DELETE", "products/downloadable-links/{id}", _DOWNLOADS)
DELETE_SAMPLE = Route("DELETE", "products/downloadable-links/samples/{id}", _DOWNLOADS)
