"""Stores > Configuration and the design configuration: a few fields, and their rows in core_config_data.

The rest of the demo store does not follow these values.
"""

import re
from fnmatch import fnmatchcase
from typing import Any

from server.demo.companion.emoji import refuse_emoji
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import ListOf, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible

_CONFIG, _DESIGN = "Magento_Config::config", "Magento_Config::config_design"
_DEFAULT = ("default", 0)
_EVERYWHERE = ["default", "websites", "stores"]
_SCOPE_NAMES = {"default": "the default scope", "websites": "a website", "stores": "a store view"}
_CACHES = ["config", "block_html", "full_page"]
_YES_OR_NO = {"1": "Yes", "0": "No"}
_WRITABLE_PATHS = "storehand/configuration/writable_paths"
_DENIED = re.compile(
    r"^\W*(storehand|admin|crypt|oauth|webapi)\b|password|secret|token|webhook_url|(pass|dsn|key)$",
    re.IGNORECASE,
)
_SECRET_URL = re.compile(r"https?:\S*[?&]\w*(secret|token|key)=", re.IGNORECASE)
_DENIED_BECAUSE = "it is on the deny-list, which no setting opens"

Scope = tuple[str, int]


def _field(label: str, default: str = "", **more: Any) -> Row:
    location, _, label = label.rpartition(" > ")
    kind = "select" if "options" in more or "template" in more else "text"
    return {"label": label, "location": location or None, "default": default, "type": kind, **more}


def _choosing(label: str, template: str) -> Row:
    return _field(label, template, template=True)


FIELDS = {
    "general/store_information/name": _field("General > Store Information > Store Name"),
    "general/store_information/phone": _field("General > Store Information > Store Phone Number"),
    "general/store_information/hours": _field("General > Store Information > Store Hours of Operation"),
    "catalog/frontend/list_mode": _field(
        "Catalog > Storefront > List Mode",
        "grid-list",
        options={
            "grid": "Grid Only",
            "list": "List Only",
            "grid-list": "Grid (default) / List",
            "list-grid": "List (default) / Grid",
        },
    ),
    "catalog/frontend/list_allow_all": _field(
        "Catalog > Storefront > Allow All Products per Page", "0", options=_YES_OR_NO
    ),
    "web/cookie/cookie_lifetime": _field(
        "Web > Default Cookie Settings > Cookie Lifetime", "3600", lifetime=True
    ),
    "web/seo/use_rewrites": _field(
        "Web > Search Engine Optimization > Use Web Server Rewrites", "0", options=_YES_OR_NO
    ),
    "carriers/flatrate/price": _field(
        "Delivery Methods > Flat Rate > Price", "5.00", scopes=_EVERYWHERE[:2], number=True
    ),
    "carriers/flatrate/specificcountry": _field(
        "Delivery Methods > Flat Rate > Ship to Specific Countries",
        options={"CA": "Canada", "DE": "Germany", "IE": "Ireland", "US": "United States"},
        type="multiselect",
        scopes=_EVERYWHERE[:2],
    ),
    "carriers/usps/userid": _field("Delivery Methods > USPS > User ID", withheld="it is stored encrypted"),
    "carriers/usps/password": _field("Delivery Methods > USPS > Password", withheld=_DENIED_BECAUSE),
    "sales_email/order/template": _choosing(
        "Sales Emails > Order > New Order Confirmation Template", "sales_email_order_template"
    ),
    "sales_email/order/copy_to": _field(
        "Sales Emails > Order > Send Order Email Copy To", withheld="Magento marks it as sensitive"
    ),
    "customer/create_account/email_template": _choosing(
        "Customer Configuration > Create New Account Options > Default Welcome Email",
        "customer_create_account_email_template",
    ),
}
DESIGN_FIELDS = {
    "design/theme/theme_id": _field(
        "theme_theme_id", options={"": "No theme", "1": "Magento Blank", "3": "Magento Luma"}
    ),
    "design/head/default_title": _field("head_default_title", "Magento Commerce"),
    "design/head/title_suffix": _field("head_title_suffix"),
    "design/head/includes": _field("head_includes"),
    "design/head/demonotice": _field("head_demonotice", "0", options=_YES_OR_NO),
    "design/header/logo_src": _field("header_logo_src", file=True),
    "design/header/welcome": _field("header_welcome", "Default welcome msg!"),
    "design/footer/copyright": _field("footer_copyright"),
    "design/footer/absolute_footer": _field("footer_absolute_footer"),
    "design/search_engine_robots/default_robots": _field(
        "default_robots",
        "INDEX,FOLLOW",
        options={f"{a}INDEX,{b}FOLLOW": f"{a}INDEX,{b}FOLLOW" for b in ("", "NO") for a in ("", "NO")},
    ),
    "design/search_engine_robots/custom_instructions": _field("custom_instructions"),
    "design/email/header_template": _choosing("email_header_template", "design_email_header_template"),
    "design/email/footer_template": _choosing("email_footer_template", "design_email_footer_template"),
}


def add_to(shop: Shop) -> None:
    shop.companion["config"] = {
        f"default 0 {_WRITABLE_PATHS}": "general/store_information/*,catalog/frontend/*,carriers/*,"
        "web/cookie/cookie_lifetime,sales_email/order/*",
        "default 0 general/store_information/name": "Fernhollow Outfitters",
        "websites 2 general/store_information/name": "Fernhollow Outfitters Europe",
        "default 0 design/theme/theme_id": "3",
        "default 0 design/head/includes": '<link rel="stylesheet" href="{{MEDIA_URL}}styles.css" />',
        "default 0 design/footer/copyright": "© Fernhollow Outfitters",
        "stores 2 design/header/welcome": "Willkommen!",
    }
    shop.companion["config_in_env_php"] = {"web/seo/use_rewrites": "1"}


@route("GET", "storehand/config", _CONFIG)
def search_settings(call: Call) -> Row:
    scope, words = _scope(call), call.optional("words", str, "").casefold().split()
    offset, limit = call.optional("offset", int, 0), call.optional("limit", int, 20)
    found = [
        (path, field)
        for path, field in _fields_under(call.optional("path", str, "")).items()
        if all(word in f"{path} {field['location']} {field['label']}".casefold() for word in words)
    ]
    items = [_setting(call.shop, *each, scope) for each in found[offset : offset + limit]]
    return _answer(items, len(found), scope)


@route("POST", "storehand/config/check", _CONFIG)
def check_setting(call: Call) -> bool:
    path = call.arg("path", str)
    if path not in _fields_under(path):
        raise NotFound("No setting has the path %1.", path)
    _check(call.shop, path, path, FIELDS[path], _scope(call), call.optional("value", str))
    return True


@route("PUT", "storehand/config", _CONFIG)
def save_setting(call: Call) -> bool:
    check_setting(call)
    path, value = call.arg("path", str), call.optional("value", str)
    if FIELDS[path].get("lifetime") and value and not value.isdecimal():  # its backend model
        raise MagentoError("%1", "Invalid cookie lifetime: must be a positive number")
    _write(call.shop, path, _scope(call), value)
    return True


@route("GET", "storehand/design-config", _DESIGN)
def get_design(call: Call) -> Row:
    items = [_setting(call.shop, *each, _scope(call)) for each in DESIGN_FIELDS.items()]
    return _answer(items, len(items), _scope(call))


@route("PUT", "storehand/design-config", _DESIGN)
def save_design(call: Call) -> bool:
    shop, scope = call.shop, _scope(call)
    paths = {field["label"]: path for path, field in DESIGN_FIELDS.items()}
    wanted = {each["name"]: each.get("value") for each in call.arg("fields", ListOf("", texts("name value")))}
    for name, value in wanted.items():
        if name not in paths:
            raise MagentoError("There is no design field %1.", name)
        _check(shop, name, paths[name], DESIGN_FIELDS[paths[name]], scope, value)
    for name, value in wanted.items():
        repeats = scope != _DEFAULT and value == _inherited(shop, paths[name], scope)["value"]
        _write(shop, paths[name], scope, None if repeats else value)
    return True


def values_of(shop: Shop, path: str) -> list[Row]:
    """The default, and every override of it."""
    return [_current(shop, path, _DEFAULT), *_overrides(shop, path, _DEFAULT)]


def _answer(items: list[Row], total: int, scope: Scope) -> Row:
    return {
        "items": items,
        "total_count": total,
        "scope": scope[0],
        "scope_id": scope[1],
        "stale_caches": _CACHES,
    }


def _fields_under(path: str) -> dict[str, Row]:
    if _DENIED.search(path):
        raise MagentoError("%1 can be neither read nor changed: %2.", path, _DENIED_BECAUSE)
    return {
        each: field for each, field in FIELDS.items() if not path or f"{each}/".startswith(f"{path.lower()}/")
    }


def _setting(shop: Shop, path: str, field: Row, scope: Scope) -> Row:
    described = {name: field[name] for name in ("label", "location", "type")}
    described |= {"path": path, "scopes": field.get("scopes", _EVERYWHERE), "overrides": []}
    described |= {
        "why_withheld": field.get("withheld"),
        "why_read_only": _why_read_only(shop, path, field, scope),
    }
    if "withheld" not in field:
        options = [{"value": value, "label": label} for value, label in _options(shop, field).items()]
        described |= {"current": _current(shop, path, scope), "inherited": _inherited(shop, path, scope)}
        described |= {"overrides": _overrides(shop, path, scope), "options": options or None}
    return visible(described)


def _options(shop: Shop, field: Row) -> dict[str, str]:
    if "template" not in field:
        return dict(field.get("options", {}))
    own = {str(each["id"]): each["name"] for each in shop.companion["email_templates"]}
    return {field["default"]: "Built-in", **own}


def _why_read_only(shop: Shop, path: str, field: Row, scope: Scope) -> str | None:
    writable = shop.companion["config"].get(f"default 0 {_WRITABLE_PATHS}", "").replace(",", " ").split()
    if "withheld" in field:
        return str(field["withheld"])
    if path in shop.companion["config_in_env_php"]:
        return "it is locked in app/etc/env.php"
    if scope[0] not in field.get("scopes", _EVERYWHERE):
        return f"it can be set only for {' or '.join(_SCOPE_NAMES[each] for each in field['scopes'])}"
    if "file" in field:
        return "it needs its own form in the admin panel"
    if path in FIELDS and not any(fnmatchcase(path, pattern) for pattern in writable):
        return (
            "it is not among the writable paths, which an administrator lists under "
            "Stores > Configuration > Services > Storehand"
        )
    return None


def _check(shop: Shop, name: str, path: str, field: Row, scope: Scope, value: str | None) -> None:
    if why := _why_read_only(shop, path, field, scope):
        raise MagentoError("%1 cannot be changed: %2.", name, why)
    if value is None:
        return
    if _SECRET_URL.match(value):
        raise MagentoError("%1 needs %2.", path, "a value that does not look like a secret")
    chosen = set(filter(None, value.split(","))) if field["type"] == "multiselect" else {value}
    if (options := _options(shop, field)) and not chosen <= options.keys():
        raise MagentoError("%1 needs %2.", path, "one of its options")
    if "number" in field and not re.fullmatch(r"[\d.]*", value):
        raise MagentoError("%1 needs %2.", path, "a number")
    refuse_emoji(value)


def _write(shop: Shop, path: str, scope: Scope, value: str | None) -> None:
    key = f"{scope[0]} {scope[1]} {path}"
    if value is None:
        shop.companion["config"].pop(key, None)
    else:
        shop.companion["config"][key] = value


def _scope(call: Call) -> Scope:
    scope = call.optional("scope", str, "default"), call.optional("scopeId", int, 0)
    if scope != _DEFAULT and scope not in _parents(call.shop):
        raise NotFound("There is no scope %1 %2.", *scope)
    return scope


def _parents(shop: Shop) -> dict[Scope, Scope]:
    views = {("stores", key): ("websites", view["website_id"]) for key, view in shop.views.items() if key}
    return {("websites", key): _DEFAULT for key in shop.websites if key} | views


def _own(shop: Shop, path: str, scope: Scope) -> Row | None:
    where = {"scope": scope[0], "scope_id": scope[1]}
    if scope == _DEFAULT and path in shop.companion["config_in_env_php"]:
        return where | {"value": shop.companion["config_in_env_php"][path], "locked_by": "app/etc/env.php"}
    value = shop.companion["config"].get(f"{scope[0]} {scope[1]} {path}")
    return None if value is None else where | {"value": value}


def _current(shop: Shop, path: str, scope: Scope) -> Row:
    return _own(shop, path, scope) or _inherited(shop, path, scope)


def _inherited(shop: Shop, path: str, scope: Scope) -> Row:
    if scope == _DEFAULT:
        return {"scope": "module", "scope_id": 0, "value": (FIELDS | DESIGN_FIELDS)[path]["default"]}
    return _current(shop, path, _parents(shop)[scope])


def _overrides(shop: Shop, path: str, scope: Scope) -> list[Row]:
    below = (each for each, parent in _parents(shop).items() if scope in (_DEFAULT, parent))
    return [own for each in below if (own := _own(shop, path, each))]
