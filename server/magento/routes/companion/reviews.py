from server.magento.request import Route

_REVIEWS = "Magento_Review::reviews_all"

REVIEWS = Route("GET", "storehand/reviews", _REVIEWS, module="Magento_Review")
SET_STATUS = Route("PUT", "storehand/reviews/status", _REVIEWS, module="Magento_Review")
SEARCH_TERMS = Route("GET", "storehand/search-terms", "Magento_Search::search", module="Magento_Search")
