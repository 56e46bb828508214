"""How a product save writes attribute values: by scope, within the product's set, with defaults filled in."""

from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from server.demo.rest.errors import MagentoError
from server.demo.rest.inputs import NUMBER
from server.demo.shop import ADMIN_STORE, DEFAULT_STORE, Row, Shop
from server.demo.subjects.scoped import value_in

_LABELLED_ROLES = ("image", "small_image", "thumbnail")


def attributes_of(shop: Shop, product: Row) -> dict[str, Row]:
    """Those that can hold a value for it. A save ignores any other without a word."""
    in_set = shop.attribute_sets[product["attribute_set_id"]]["_attributes"]
    return {
        code: attribute
        for code, attribute in shop.attributes.items()
        if code in in_set
        and attribute["backend_type"] != "static"
        and product["type_id"] in (attribute["apply_to"] or [product["type_id"]])
    }


def write_values(shop: Shop, product: Row, store_id: int, sent: Row) -> None:
    """`sent` is by code. A None empties the value, or in a view removes its override."""
    attributes = attributes_of(shop, product)
    for code, attribute in attributes.items():
        if code in sent:
            write_value(shop, product, store_id, code, _stored(attribute, sent[code]))
        elif attribute.get("default_value") and value_in(product, store_id, code) is None:
            write_value(shop, product, store_id, code, attribute["default_value"])
    _check_special_period(product, store_id)
    # In a view, the save sees only the view's own first day. An empty text counts as one.
    has_start = (
        "special_from_date" in product["_values"].get(store_id, ()) or sent.get("special_from_date") == ""
    )
    if value_in(product, store_id, "special_price") and not has_start:
        write_value(shop, product, store_id, "special_from_date", f"{_today(shop, store_id)} 00:00:00")
    if store_id != ADMIN_STORE:
        _pin_image_labels(product, store_id)


def write_value(shop: Shop, product: Row, store_id: int, code: str, value: str | None) -> None:
    by_store = product["_values"]
    for each in _stores_written(shop, store_id, shop.attributes[code]["scope"]):
        if value is not None:
            by_store.setdefault(each, {})[code] = value
        elif each in by_store:
            by_store[each].pop(code, None)
            if each != ADMIN_STORE and not by_store[each]:
                del by_store[each]


def _stores_written(shop: Shop, store_id: int, scope: str) -> list[int]:
    if store_id == ADMIN_STORE or scope == "global":
        return [ADMIN_STORE]
    website = shop.views[store_id]["website_id"]
    alike = [view["id"] for view in shop.views.values() if view["website_id"] == website]
    return alike if scope == "website" else [store_id]


def _stored(attribute: Row, value: object) -> str | None:
    if value is None or value == "":
        return None
    text = str(int(value) if isinstance(value, bool) else value)
    if attribute["frontend_input"] == "multiselect":
        # A label is not refused, but dropped.
        chosen = map(str, value) if isinstance(value, list) else text.split(",")
        return ",".join(each for each in chosen if each.isdecimal()) or None
    kind = attribute["backend_type"]
    if kind in ("int", "decimal") and not NUMBER.fullmatch(text):
        code, expected = attribute["attribute_code"], "int" if kind == "int" else "float"
        raise MagentoError(
            f'Error occurred during "custom_attributes" processing. Attribute "{code}" has invalid value. '
            f'The "{text}" value\'s type is invalid. The "{expected}" type was expected. '
            "Verify and try again."
        )
    if kind == "decimal":
        if Decimal(text) < 0:
            raise MagentoError("Please enter a number 0 or greater in this field.")
        return f"{Decimal(text):.6f}"
    return _datetime(text) if kind == "datetime" else text


def _datetime(text: str) -> str:
    try:
        return f"{datetime.fromisoformat(text):%Y-%m-%d %H:%M:%S}"
    except ValueError:
        raise MagentoError("Invalid date") from None


def _check_special_period(product: Row, store_id: int) -> None:
    start, end = (value_in(product, store_id, f"special_{each}_date") for each in ("from", "to"))
    if start and end and start > end:
        raise MagentoError("Make sure the To Date is later than or the same as the From Date.")


def _today(shop: Shop, store_id: int) -> str:
    zone = ZoneInfo(shop.views[store_id or DEFAULT_STORE]["_timezone"])
    return datetime.fromisoformat(shop.now).replace(tzinfo=UTC).astimezone(zone).date().isoformat()


def _pin_image_labels(product: Row, store_id: int) -> None:
    labels = {entry["file"]: entry.get("label") for entry in product["media_gallery_entries"]}
    for role in _LABELLED_ROLES:
        if label := labels.get(value_in(product, store_id, role)):
            product["_values"].setdefault(store_id, {})[f"{role}_label"] = label
