from server.magento.request import Route

_REWRITES = "Magento_UrlRewrite::urlrewrite"
_MODULE = "Magento_UrlRewrite"

REWRITES = Route("GET", "storehand/url-rewrites", _REWRITES, module=_MODULE)
TRACE = Route("GET", "storehand/url-rewrites/trace", _REWRITES, module=_MODULE)
CREATE_REDIRECT = Route("POST", "storehand/redirects", _REWRITES, module=_MODULE)
DELETE_REDIRECT = Route("DELETE", "storehand/redirects/{id}", _REWRITES, module=_MODULE)
