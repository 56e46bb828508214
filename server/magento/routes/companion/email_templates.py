from server.magento.request import Route

_EMAIL = "Magento_Email::template"

TEMPLATES = Route("GET", "storehand/email-templates", _EMAIL)
TEMPLATE = Route("GET", "storehand/email-templates/{id}", _EMAIL)
BUILT_IN_TEMPLATES = Route("GET", "storehand/built-in-email-templates", _EMAIL)
BUILT_IN_TEMPLATE = Route("GET", "storehand/built-in-email-templates/{code}", _EMAIL)
CHECK_TEMPLATE = Route("POST", "storehand/email-templates/check", _EMAIL, only_reads=True)
SAVE_TEMPLATE = Route("POST", "storehand/email-templates", _EMAIL)
DELETE_TEMPLATE = Route("DELETE", "storehand/email-templates/{id}", _EMAIL)
