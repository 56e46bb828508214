"""The store views of CMS pages and blocks, as `store_ids`, in which 0 alone stands for all views.

Magento's own routes never show them. Its POST gives a new page or block the scope in the path, and its PUT
keeps the views whatever the scope. A page's PUT must repeat `identifier`, or Magento makes a new one from the
title and deletes the page's rewrites.
"""

from server.magento.request import Route

_BLOCKS = "Magento_Cms::block"
_MODULE = "Magento_Cms"

PAGE_VIEWS = Route("GET", "storehand/cms-pages/views", "Magento_Cms::page", module=_MODULE)
SET_PAGE_VIEWS = Route("PUT", "storehand/cms-pages/{id}/views", "Magento_Cms::save", module=_MODULE)
BLOCK_VIEWS = Route("GET", "storehand/cms-blocks/views", _BLOCKS, module=_MODULE)
SET_BLOCK_VIEWS = Route("PUT", "storehand/cms-blocks/{id}/views", _BLOCKS, module=_MODULE)
