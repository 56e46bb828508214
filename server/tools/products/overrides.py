"""Which values a store view overrides. The companion says; without it, we compare with the default."""

from collections.abc import Collection, Mapping
from typing import Any

from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
from server.magento.routes.companion.products import OVERRIDES
from server.tools.products import values
from server.tools.products.asking import as_fields, field_of

INFERRED = (
    "Overrides are inferred by comparing the view's values with the default ones, so an override that equals "
    "the default does not show."
)
_SET_BY_A_SAVE = ("image_label", "small_image_label", "thumbnail_label", "url_path")
_MOST_VIEWS = 20
_MOST_NAMED = 5


def website_ids(record: Record) -> list[int]:
    return sorted(map(int, (record.get("extension_attributes") or {}).get("website_ids") or ()))


def views_of(model: StoreModel, websites: Collection[int]) -> list[View]:
    return [view for view in model.views if view.website.id in websites]


async def by_view(store: StoreReader, sku: str) -> dict[int, list[str]] | None:
    """By view id, the codes that it overrides. None without the companion."""
    if not store.model.offers(OVERRIDES):
        return None
    listed = await store.find(OVERRIDES(sku)) or ()
    return {each["store_id"]: sorted(each["attribute_codes"]) for each in listed}


async def known_in(store: StoreReader, sku: str, view: View | None) -> list[str] | None:
    """None without a view or without the companion."""
    known = await by_view(store, sku) if view else None
    return known.get(view.id, []) if view and known is not None else None


def flag(field: str) -> str:
    """The field of a change that makes or removes an override, and leaves the value as it is."""
    return f"{field} is overridden"


def overridden(in_view: Mapping[str, Any], default: Mapping[str, Any]) -> list[str]:
    """Of two sets of stored values, the codes that differ."""
    return sorted(code for code in {*in_view, *default} if in_view.get(code) != default.get(code))


async def hidden_defaults(
    store: StoreReader, in_view: Record, default: Record, known: list[str] | None
) -> dict[str, Any]:
    held = values.stored_values(default)
    own = overridden(values.stored_values(in_view), held) if known is None else known
    codes = [code for code in own if code not in _SET_BY_A_SAVE]
    await values.learn_labels(store, [{code: held[code] for code in codes if code in held}])
    return as_fields(store.model, held, codes)


async def out_of_reach(store: StoreReader, default: Record, codes: Collection[str]) -> list[str]:
    """Sentences about the views in which a change of these default values does not show."""
    views = views_of(store.model, website_ids(default)) if codes else []
    known = await by_view(store, default["sku"]) if views else {}
    found = await _inferred(store, default, views[:_MOST_VIEWS]) if known is None else known
    keeping = []
    for view in views:
        if own := [field_of(code) for code in found.get(view.id, ()) if code in codes]:
            keeping.append(f"{view.code} ({', '.join(own[:_MOST_NAMED])})")
    kept = (
        f"These views keep values of their own: {'; '.join(keeping)}. To make one follow, call "
        "update_product with its `store` and `use_default`."
    )
    unread = f"Only the first {_MOST_VIEWS} of its {len(views)} views were checked for overrides."
    return [kept] * bool(keeping) + [unread] * (known is None and len(views) > _MOST_VIEWS)


async def _inferred(store: StoreReader, default: Record, views: list[View]) -> dict[int, list[str]]:
    records = await together(*(store.get(catalog.PRODUCT(default["sku"], scope=each.code)) for each in views))
    held = values.stored_values(default)
    return {
        view.id: overridden(values.stored_values(record), held)
        for view, record in zip(views, records, strict=True)
    }
