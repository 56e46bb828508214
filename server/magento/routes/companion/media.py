from server.magento.request import Route

_GALLERY = "Magento_Cms::media_gallery"
_MODULE = "Magento_Cms"

# An asset is named by `path`, in the query: web servers treat slashes and dots in a URL's path as their own.
ASSETS = Route("GET", "storehand/media-assets", _GALLERY, module=_MODULE)
ASSET = Route("GET", "storehand/media-asset", _GALLERY, module=_MODULE)
USES = Route("GET", "storehand/media-asset/uses", _GALLERY, module=_MODULE)
UPLOAD = Route("POST", "storehand/media-asset", _GALLERY, module=_MODULE)
DELETE = Route("DELETE", "storehand/media-asset", _GALLERY, module=_MODULE)
