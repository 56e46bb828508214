"""What a product save does with custom options, bundle options and downloads. What has an id keeps it."""

from decimal import Decimal
from urllib.parse import urlsplit

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, pick, visible
from server.demo.subjects import stock
from server.demo.subjects.product_galleries import decoded, free_path, save_gallery
from server.demo.subjects.products import PRODUCTS, product_by_sku
from server.demo.subjects.scoped import value_in

_DOWNLOADS = "Magento_Downloadable::downloadable"
_DOWNLOADABLE_DOMAINS = ("downloads.example.com",)
_WITH_VALUES = ("drop_down", "radio", "checkbox", "multiple")
_BUNDLE, _LINKS, _SAMPLES = (
    "bundle_product_options",
    "downloadable_product_links",
    "downloadable_product_samples",
)


def save_components(shop: Shop, product: Row, stored: Row | None, sent: Row, custom: Row) -> None:
    """An empty list removes all images or custom options, but no bundle option and no download."""
    more, data = sent.get("extension_attributes") or {}, product["_type_data"]
    if sent.get("media_gallery_entries") is not None:
        save_gallery(shop, product, stored["media_gallery_entries"] if stored else [], custom)
    if sent.get("options") is not None:
        _save_options(shop, product, custom)
    if more.get(_BUNDLE) and product["type_id"] == "bundle":
        data[_BUNDLE] = [_bundle_option(shop, product, each) for each in more[_BUNDLE]]
        data[_BUNDLE].sort(key=lambda each: (each["position"], each["option_id"]))
    for key, table in ((_LINKS, "download_link"), (_SAMPLES, "download_sample")):
        if more.get(key) and product["type_id"] == "downloadable":
            known = {each["id"]: each for each in data.get(key, ())}
            data[key] = [_download(shop, table, known.get(each.get("id"), {}), each) for each in more[key]]
            data[key].sort(key=lambda each: each["id"])


@route("DELETE", "bundle-products/:sku/options/:optionId", PRODUCTS)
def delete_bundle_option(call: Call) -> bool:
    bundle = product_by_sku(call.shop, call.arg("sku", str))
    if bundle["type_id"] != "bundle":
        raise MagentoError("This is implemented for bundle products only.")
    if not _remove(bundle, _BUNDLE, "option_id", call.arg("optionId", int)):
        raise NotFound("The option that was requested doesn't exist. Verify the entity and try again.")
    return True


@route("DELETE", "products/downloadable-links/:id", _DOWNLOADS)
def delete_download(call: Call) -> bool:
    return _delete_download(call, _LINKS, "link")


@route("DELETE", "products/downloadable-links/samples/:id", _DOWNLOADS)
def delete_sample(call: Call) -> bool:
    return _delete_download(call, _SAMPLES, "sample")


def _delete_download(call: Call, key: str, noun: str) -> bool:
    if not any(_remove(each, key, "id", call.arg("id", int)) for each in call.shop.products.values()):
        raise NotFound(f"No downloadable {noun} with the provided ID was found. Verify the ID and try again.")
    return True


def _remove(product: Row, key: str, id_key: str, wanted: int) -> bool:
    listed = product["_type_data"].get(key, [])
    found = [each for each in listed if each[id_key] == wanted]
    if found:
        listed.remove(found[0])
    return bool(found)


def _save_options(shop: Shop, product: Row, custom: Row) -> None:
    options = [_option(shop, product, each) for each in product["options"]]
    product["options"] = sorted(options, key=lambda each: (each["sort_order"], each["title"]))
    required = any(each["is_require"] for each in options)
    if required and _is_part(shop, product):
        raise MagentoError("The product was unable to be saved. Please try again.")
    if product["type_id"] in stock.STOCKED_TYPES:
        values = product["_values"][ADMIN_STORE]
        # The flag falls only with the last option, or when it is sent.
        stays = bool(options) and custom.get("required_options", values.get("required_options")) == "1"
        values.update(has_options=str(int(bool(options))), required_options=str(int(required or stays)))


def _option(shop: Shop, product: Row, sent: Row) -> Row:
    if sent["type"] in _WITH_VALUES and not sent.get("values"):
        raise MagentoError("Invalid option value")
    values = [
        visible(each | {"option_type_id": each.get("option_type_id") or shop.next_id("option_value")})
        for each in sent.get("values") or ()
    ]
    own = {"product_sku": product["sku"], "option_id": sent.get("option_id") or shop.next_id("custom_option")}
    return visible(sent | own | {"values": sorted(values, key=lambda each: each["sort_order"]) or None})


def _is_part(shop: Shop, product: Row) -> bool:
    return any(
        product["id"] in other["_type_data"].get("configurable_product_links", ())
        or product["sku"]
        in (link["sku"] for each in other["_type_data"].get(_BUNDLE, ()) for link in each["product_links"])
        or product["sku"]
        in (e["linked_product_sku"] for e in other["product_links"] if e["link_type"] == "associated")
        for other in shop.products.values()
    )


def _bundle_option(shop: Shop, bundle: Row, sent: Row) -> Row:
    known = [each["option_id"] for each in bundle["_type_data"].get(_BUNDLE, ())]
    # The seed numbers its options itself.
    shop.last_ids["bundle_option"] = max([shop.last_ids.get("bundle_option", 0), *known])
    option_id = sent["option_id"] if sent.get("option_id") in known else shop.next_id("bundle_option")
    links = [_selection(shop, bundle, option_id, each) for each in sent.get("product_links") or ()]
    return {
        "option_id": option_id,
        **pick(sent, "title", "required", "type", "position"),
        "sku": bundle["sku"],
        "product_links": sorted(links, key=lambda each: (each["position"], int(each["id"]))),
    }


def _selection(shop: Shop, bundle: Row, option_id: int, sent: Row) -> Row:
    child = product_by_sku(shop, sent["sku"])
    if child["type_id"] not in stock.STOCKED_TYPES:
        raise MagentoError("The bundle product can't contain another composite product.")
    as_child = {"price": Decimal(value_in(child, ADMIN_STORE, "price")), "price_type": None}
    return {
        "id": sent.get("id") or str(shop.next_id("bundle_selection")),
        "sku": child["sku"],
        "option_id": option_id,
        **pick(sent, "qty", "position", "is_default", "price", "price_type", "can_change_quantity"),
        **({} if value_in(bundle, ADMIN_STORE, "price_type") == "1" else as_child),
    }


def _download(shop: Shop, table: str, stored: Row, sent: Row) -> Row:
    """A link's sample stays if none is sent."""
    record: Row = (
        {"id": stored.get("id") or shop.next_id(table), "sample_type": None} | stored | visible(sent)
    )
    for slot in ("link", "sample"):
        if content := record.pop(f"{slot}_file_content", None):
            if not decoded(content.get("file_data")):
                raise MagentoError("Provided content must be valid base64 encoded data.")
            record[f"{slot}_file"] = free_path(content["name"].lower(), _files(shop, slot))
        is_url = record.get(f"{slot}_type") == "url"
        if is_url and urlsplit(record.get(f"{slot}_url", "")).hostname not in _DOWNLOADABLE_DOMAINS:
            raise MagentoError(
                f"{slot.title()} URL's domain is not in list of downloadable_domains in env.php."
            )
    return record


def _files(shop: Shop, slot: str) -> set[str]:
    lists = (each["_type_data"].get(key, ()) for each in shop.products.values() for key in (_LINKS, _SAMPLES))
    return {record.get(f"{slot}_file", "") for listed in lists for record in listed}
