"""Which values a store view overrides. Stock REST does not say, so we compare it with the default."""

from collections.abc import Collection, Mapping
from typing import Any

from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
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


def overridden(in_view: Mapping[str, Any], default: Mapping[str, Any]) -> list[str]:
    """Of two sets of stored values, the codes that differ."""
    return sorted(code for code in {*in_view, *default} if in_view.get(code) != default.get(code))


async def hidden_defaults(store: StoreReader, in_view: Record, default: Record) -> dict[str, Any]:
    held = values.stored_values(default)
    codes = [code for code in overridden(values.stored_values(in_view), held) if code not in _SET_BY_A_SAVE]
    await values.learn_labels(store, [{code: held[code] for code in codes if code in held}])
    return as_fields(store.model, held, codes)


async def out_of_reach(store: StoreReader, default: Record, codes: Collection[str]) -> list[str]:
    """Sentences about the views in which a change of these default values does not show."""
    views = views_of(store.model, website_ids(default)) if codes else []
    compared = views[:_MOST_VIEWS]
    records = await together(
        *(store.get(catalog.PRODUCT(default["sku"], scope=each.code)) for each in compared)
    )
    held, keeping = values.stored_values(default), []
    for view, record in zip(compared, records, strict=True):
        if own := [
            field_of(code) for code in overridden(values.stored_values(record), held) if code in codes
        ]:
            keeping.append(f"{view.code} ({', '.join(own[:_MOST_NAMED])})")
    kept = (
        f"These views keep values of their own: {'; '.join(keeping)}. To make one follow, call "
        "update_product with its `store` and `use_default`."
    )
    unread = f"Only the first {_MOST_VIEWS} of its {len(views)} views were checked for overrides."
    return [kept] * bool(keeping) + [unread] * (len(views) > _MOST_VIEWS)
