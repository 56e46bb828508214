from server.magento.request import Route

_RULES = "Magento_SalesRule::quote"

RULES = Route("GET", "salesRules/search", _RULES)
RULE = Route("GET", "salesRules/{id}", _RULES)
CREATE_RULE = Route("POST", "salesRules", _RULES, answer_field="rule_id")
SAVE_RULE = Route("PUT", "salesRules/{id}", _RULES)
DELETE_RULE = Route("DELETE", "salesRules/{id}", _RULES)

COUPONS = Route("GET", "coupons/search", _RULES)
CREATE_COUPON = Route("POST", "coupons", _RULES)
SAVE_COUPON = Route("PUT", "coupons/{id}", _RULES)
GENERATE_COUPONS = Route("POST", "coupons/generate", _RULES)
DELETE_COUPONS = Route("POST", "coupons/deleteByIds", _RULES)
