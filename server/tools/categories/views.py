"""The fields that store views override. The companion says; without it, we compare with the default."""

from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion.products import CATEGORY_OVERRIDES
from server.tools.categories import lookup
from server.tools.categories.fields import fields_among, overrides


async def known_overrides(store: StoreReader, category_id: int) -> dict[str, list[str]] | None:
    """By the view's code. None without the companion."""
    if not store.model.offers(CATEGORY_OVERRIDES):
        return None
    listed = await store.find(CATEGORY_OVERRIDES(category_id)) or ()
    return {store.model.view_code(each["store_id"]): fields_among(each["attribute_codes"]) for each in listed}


async def overrides_in_each(store: StoreReader, category: Record) -> dict[str, list[str]]:
    """By code, for the views whose tree holds it."""
    if (known := await known_overrides(store, category["id"])) is not None:
        return {view.code: known.get(view.code, []) for view in lookup.views_showing(store.model, category)}
    by_view = await lookup.in_each_view(store, category)
    return {code: list(overrides(category, each)) for code, each in by_view.items()}
