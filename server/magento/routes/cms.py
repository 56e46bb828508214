from server.magento.request import Route

_PAGES = "Magento_Cms::page"
_SAVE = "Magento_Cms::save"
_BLOCKS = "Magento_Cms::block"

PAGES = Route("GET", "cmsPage/search", _PAGES)
PAGE = Route("GET", "cmsPage/{pageId}", _PAGES)
CREATE_PAGE = Route("POST", "cmsPage", _SAVE, answer_field="id")
SAVE_PAGE = Route("PUT", "cmsPage/{id}", _SAVE, answer_field="id")
DELETE_PAGE = Route("DELETE", "cmsPage/{pageId}", "Magento_Cms::page_delete")

BLOCKS = Route("GET", "cmsBlock/search", _BLOCKS)
BLOCK = Route("GET", "cmsBlock/{blockId}", _BLOCKS)
CREATE_BLOCK = Route("POST", "cmsBlock", _BLOCKS, answer_field="id")
SAVE_BLOCK = Route("PUT", "cmsBlock/{id}", _BLOCKS, answer_field="id")
DELETE_BLOCK = Route("DELETE", "cmsBlock/{blockId}", _BLOCKS)
