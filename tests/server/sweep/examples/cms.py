from tests.server.sweep.examples import Example, example
from tests.support.cms import add, stored
from tests.support.shop import unique

_RENUMBERED = ("id", "creation_time")
# No save puts a NULL back, so a missing layout would return as "", which Magento takes for the same.
_AS_IN_THE_ADMIN_PANEL = {"page": {"page_layout": "1column"}, "block": {}}


async def _existing(shop, kind, renumbered=(), **arguments):
    identifier = (await add(shop, kind, scope="default", **_AS_IN_THE_ADMIN_PANEL[kind]))["identifier"]
    return Example({kind: identifier, **arguments}, lambda: stored(shop, kind, identifier), renumbered)


def _new(shop, kind):
    identifier = unique("zt-")
    arguments = {"identifier": identifier, "title": "Summer", "content": "<p>Sun</p>"}
    return Example(arguments, lambda: stored(shop, kind, identifier))


@example()
async def create_cms_page(shop):
    return _new(shop, "page")


@example()
async def create_cms_block(shop):
    return _new(shop, "block")


@example()
async def update_cms_page(shop):
    return await _existing(shop, "page", title="Another", replace=[{"find": "text", "replace_with": "word"}])


@example()
async def update_cms_page_design(shop):
    return await _existing(shop, "page", page_layout="2columns-left", custom_theme_from="2031-01-02")


@example()
async def update_cms_block(shop):
    return await _existing(shop, "block", active=False, content="<p>Closed</p>")


@example()
async def delete_cms_page(shop):
    return await _existing(shop, "page", _RENUMBERED)


@example()
async def delete_cms_block(shop):
    return await _existing(shop, "block", _RENUMBERED)
