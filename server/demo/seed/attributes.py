"""Product attributes: those that every Magento has, and a few of the shop's own."""

from server.demo.seed.setup import GERMAN_VIEW
from server.demo.shop import ADMIN_STORE, Row, Shop

CLOTHING_SET = 9
GEAR_SET = 10
_YES_NO = {"1": "Yes", "0": "No"}
_BACKEND_TYPES = {
    "select": "int",
    "boolean": "int",
    "multiselect": "text",
    "textarea": "text",
    "price": "decimal",
    "weight": "decimal",
    "date": "datetime",
}
_SYSTEM = (
    ("name", "Product Name", "text", "store"),
    ("sku", "SKU", "text", "global"),
    ("description", "Description", "textarea", "store"),
    ("short_description", "Short Description", "textarea", "store"),
    ("price", "Price", "price", "global"),
    ("special_price", "Special Price", "price", "global"),
    ("special_from_date", "Special Price From Date", "date", "website"),
    ("special_to_date", "Special Price To Date", "date", "website"),
    ("cost", "Cost", "price", "global"),
    ("weight", "Weight", "weight", "global"),
    ("meta_title", "Meta Title", "text", "store"),
    ("meta_description", "Meta Description", "textarea", "store"),
    ("image", "Base", "media_image", "store"),
    ("small_image", "Small", "media_image", "store"),
    ("thumbnail", "Thumbnail", "media_image", "store"),
    ("status", "Enable Product", "select", "website"),
    ("visibility", "Visibility", "select", "store"),
    ("url_key", "URL Key", "text", "store"),
    ("tax_class_id", "Tax Class", "select", "website"),
    ("category_ids", "Categories", "text", "global"),
    ("required_options", None, "text", "global"),
    ("has_options", None, "text", "global"),
    ("price_type", "Dynamic Price", "boolean", "global"),
    ("sku_type", "Dynamic SKU", "boolean", "global"),
    ("shipment_type", "Ship Bundle Items", "select", "global"),
)
_SYSTEM_OPTIONS = {
    "status": {"1": "Enabled", "2": "Disabled"},
    "visibility": {"1": "Not Visible Individually", "2": "Catalog", "3": "Search", "4": "Catalog, Search"},
    "tax_class_id": {"0": "None", "2": "Taxable Goods"},
    "price_type": _YES_NO,
    "sku_type": _YES_NO,
    "shipment_type": {"0": "Together", "1": "Separately"},
}
_APPLY_TO = {
    **dict.fromkeys(
        ("price", "special_price", "special_from_date", "special_to_date", "weight", "tax_class_id"),
        "simple virtual bundle configurable downloadable",
    ),
    "cost": "simple virtual downloadable",
    **dict.fromkeys(("price_type", "sku_type", "shipment_type"), "bundle"),
}
# A label may be followed by its German one.
_OWN = (
    ("color", "Color", "select", "Black/Schwarz, Moss/Moosgrün, Rust/Rostrot, Navy/Marineblau, Sand"),
    ("size", "Size", "select", "S, M, L, XL"),
    (
        "material",
        "Material",
        "multiselect",
        "Wool/Wolle, Cotton/Baumwolle, Nylon, Steel/Stahl, Titanium/Titan",
    ),
    ("activity", "Activity", "multiselect", "Hiking/Wandern, Camping, Climbing/Klettern, Paddling/Paddeln"),
    ("waterproof", "Waterproof", "boolean", ""),
)


def add_to(shop: Shop) -> None:
    for key, name in ((4, "Default"), (CLOTHING_SET, "Clothing"), (GEAR_SET, "Gear")):
        shop.attribute_sets[key] = {
            "attribute_set_id": key,
            "attribute_set_name": name,
            "sort_order": 0,
            "entity_type_id": 4,
        }
    shop.last_ids.update(attribute=72, option=10)
    for code, label, kind, scope in _SYSTEM:
        _add(shop, code, label, kind, scope, _untranslated(_SYSTEM_OPTIONS.get(code, {})), own=False)
    for code, label, kind, labels in _OWN:
        options = _untranslated(_YES_NO) if kind == "boolean" else _numbered(shop, labels)
        _add(shop, code, label, kind, "global", options, own=True)
    shop.attributes["color"]["default_value"] = option_id(shop, "color", "Black")
    shop.attributes["tax_class_id"]["default_value"] = "2"
    for code, types in _APPLY_TO.items():
        shop.attributes[code]["apply_to"] = types.split()
    for key, lacking in ((4, [code for code, *_ in _OWN]), (CLOTHING_SET, []), (GEAR_SET, ["size"])):
        shop.attribute_sets[key]["_attributes"] = [code for code in shop.attributes if code not in lacking]


def option_id(shop: Shop, code: str, label: str) -> str:
    options: dict[str, dict[int, str]] = shop.attributes[code]["_options"]
    return next(value for value, labels in options.items() if labels[ADMIN_STORE] == label)


def _untranslated(options: dict[str, str]) -> Row:
    return {value: {ADMIN_STORE: label} for value, label in options.items()}


def _numbered(shop: Shop, labels: str) -> Row:
    return {
        str(shop.next_id("option")): dict(zip((ADMIN_STORE, GERMAN_VIEW), label.split("/"), strict=False))
        for label in labels.split(", ")
    }


def _add(shop: Shop, code: str, label: str | None, kind: str, scope: str, options: Row, *, own: bool) -> None:
    static = code in ("sku", "category_ids", "required_options", "has_options")
    shop.attributes[code] = {
        "attribute_id": shop.next_id("attribute"),
        "attribute_code": code,
        "entity_type_id": "4",
        "default_frontend_label": label,
        "frontend_labels": [],
        "frontend_input": kind,
        "backend_type": "static" if static else _BACKEND_TYPES.get(kind, "varchar"),
        "scope": scope,
        "is_user_defined": own,
        "is_required": code in ("name", "sku", "price"),
        "is_unique": str(int(code == "sku")),
        "is_visible": label is not None,
        "is_filterable": own,
        "position": 0,
        "apply_to": [],
        "validation_rules": [],
        "is_searchable": str(int(code in ("name", "sku", "description"))),
        **dict.fromkeys(("is_comparable", "is_visible_on_front", "is_used_for_promo_rules"), str(int(own))),
        **dict.fromkeys(("is_visible_in_advanced_search", "used_in_product_listing"), "0"),
        **dict.fromkeys(("is_wysiwyg_enabled", "is_html_allowed_on_front", "used_for_sort_by"), False),
        **dict.fromkeys(("is_used_in_grid", "is_visible_in_grid", "is_filterable_in_grid"), False),
        "is_filterable_in_search": False,
        "extension_attributes": {"is_pagebuilder_enabled": False},
        "_options": options,
    }
