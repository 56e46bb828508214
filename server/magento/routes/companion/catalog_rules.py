from functools import partial

from server.magento.request import Route

_route = partial(Route, resource="Magento_CatalogRule::promo_catalog", module="Magento_CatalogRule")

RULES = _route("GET", "storehand/catalog-rules")
RULE = _route("GET", "storehand/catalog-rules/{id}")
CREATE_RULE = _route("POST", "storehand/catalog-rules", answer_field="rule_id")
SAVE_RULE = _route("PUT", "storehand/catalog-rules/{id}", answer_field="rule_id")
DELETE_RULE = _route("DELETE", "storehand/catalog-rules/{id}")

IMPACT = _route("POST", "storehand/catalog-rule-impact", only_reads=True)
INDEX = _route("GET", "storehand/catalog-rule-index")
APPLY = _route("POST", "storehand/catalog-rule-index")
