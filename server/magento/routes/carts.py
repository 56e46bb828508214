from server.magento.request import Route

_CARTS = "Magento_Cart::manage"
_RULES = "Magento_SalesRule::quote"

CARTS = Route("GET", "carts/search", _CARTS)
CART = Route("GET", "carts/{id}", _CARTS)
CREATE_FOR_GUEST = Route("POST", "carts", _CARTS)
CREATE_FOR_CUSTOMER = Route("POST", "customers/{id}/carts", _CARTS)

ITEMS = Route("GET", "carts/{id}/items", _CARTS)
ADD_ITEM = Route("POST", "carts/{id}/items", _CARTS)
UPDATE_ITEM = Route("PUT", "carts/{id}/items/{item_id}", _CARTS)
REMOVE_ITEM = Route("DELETE", "carts/{id}/items/{item_id}", _CARTS)

COUPON = Route("GET", "carts/{id}/coupons", _CARTS)
SET_COUPON = Route("PUT", "carts/{id}/coupons/{code}", _CARTS)
REMOVE_COUPON = Route("DELETE", "carts/{id}/coupons", _CARTS)
COUPONS = Route("GET", "coupons/search", _RULES)
PRICE_RULE = Route("GET", "salesRules/{id}", _RULES)

CALCULATE_TOTALS = Route("POST", "carts/{id}/totals-information", _CARTS, only_reads=True)
ESTIMATE_SHIPPING = Route("POST", "carts/{id}/estimate-shipping-methods", _CARTS, only_reads=True)
SET_SHIPPING = Route("POST", "carts/{id}/shipping-information", _CARTS)
SET_BILLING = Route("POST", "carts/{id}/billing-address", _CARTS)

PAYMENT_METHODS = Route("GET", "carts/{id}/payment-methods", _CARTS)
PAYMENT = Route("GET", "carts/{id}/selected-payment-method", _CARTS)
SET_PAYMENT = Route("PUT", "carts/{id}/selected-payment-method", _CARTS)
PLACE_ORDER = Route("PUT", "carts/{id}/order", _CARTS)
