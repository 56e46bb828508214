"""E-mail templates. As in a new store there are only built-in ones, until one is copied."""

import re
from collections.abc import Iterator

from server.demo.companion.config import DESIGN_FIELDS, FIELDS, values_of
from server.demo.companion.emoji import refuse_emoji
from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible

_EMAIL = "Magento_Email::template"
_COLUMNS = {"template_id": "id", "template_code": "name", "orig_template_code": "built_in_code"}
_KNOWN = """
    var trans store media view config protocol customvar block layout css inlinecss template
    if depend for else
"""
_HEADER, _FOOTER = (
    f'{{{{template config_path="design/email/{each}_template"}}}}' for each in ("header", "footer")
)
_BUILT_IN = {
    "sales_email_order_template": (
        "New Order",
        '{{trans "Your %store_name order" store_name=$store.frontend_name}}',
        f"""{_HEADER}
<p>{{{{trans "Thank you for your order from %store_name." store_name=$store.frontend_name}}}}</p>
<p>{{{{trans "Once your package ships we will send you a tracking number."}}}}</p>
{{{{depend order_data.email_customer_note}}}}<p>{{{{var order_data.email_customer_note}}}}</p>{{{{/depend}}}}
{{{{layout handle="sales_email_order_items" order_id=$order_id area="frontend"}}}}
{_FOOTER}""",
    ),
    "customer_create_account_email_template": (
        "New Account",
        '{{trans "Welcome to %store_name" store_name=$store.frontend_name}}',
        f"{_HEADER}\n<p>Your account is ready, {{{{var customer.name}}}}.</p>\n{_FOOTER}",
    ),
    "customer_password_forgot_email_template": (
        "Forgot Password",
        "Choose a new password",
        "<a href=\"{{var this.getUrl($store,'customer/account/createPassword/',"
        '[_query:[token:$customer.rp_token]])}}">Set a New Password</a>',
    ),
    "design_email_header_template": ("Header", "Header", '<html>\n<body>\n<img src="{{var logo_url}}">'),
    "design_email_footer_template": (
        "Footer",
        "Footer",
        "<p>{{var store.frontend_name}}</p>\n</body>\n</html>",
    ),
}


def add_to(shop: Shop) -> None:
    shop.companion["email_templates"] = []


@route("GET", "storehand/email-templates", _EMAIL)
def list_templates(call: Call) -> Row:
    known = Columns(_COLUMNS, lambda row, name: row[_COLUMNS[name]])
    found = search(call, call.shop.companion["email_templates"], known, lambda row: _brief(call.shop, row))
    return pick(found, "items", "total_count")


@route("GET", "storehand/email-templates/:id", _EMAIL)
def get_template(call: Call) -> Row:
    return _in_full(call.shop, _record(call.shop, call.arg("id", int)))


@route("GET", "storehand/built-in-email-templates", _EMAIL)
def list_built_in(call: Call) -> Row:
    items = [_brief(call.shop, _built_in(code) | {"subject": None}) for code in _BUILT_IN]
    return {"items": items, "total_count": len(items)}


@route("GET", "storehand/built-in-email-templates/:code", _EMAIL)
def get_built_in(call: Call) -> Row:
    return _in_full(call.shop, _built_in(call.arg("code", str)))


@route("POST", "storehand/email-templates/check", _EMAIL)
def check_template(call: Call) -> bool:
    _edited(call)
    return True


@route("POST", "storehand/email-templates", _EMAIL)
def save_template(call: Call) -> int:
    record: Row = _edited(call) | {"modified_at": call.shop.now}
    if "id" in record:
        _record(call.shop, record["id"]).update(record)
    else:
        record["id"] = call.shop.next_id("email_template")
        call.shop.companion["email_templates"].append(record)
    return int(record["id"])


@route("DELETE", "storehand/email-templates/:id", _EMAIL)
def delete_template(call: Call) -> bool:
    record = _record(call.shop, call.arg("id", int))
    if uses := _uses(call.shop, record):
        raise MagentoError("The template is in use at %1.", uses[0]["path"])
    call.shop.companion["email_templates"].remove(record)
    return True


def _edited(call: Call) -> Row:
    shop, template_id = call.shop, call.optional("id", int)
    before = _record(shop, template_id) if template_id else _built_in(call.optional("builtInCode", str, ""))
    after = before | {name: call.arg(name, str) for name in ("name", "subject", "content", "styles")}
    if not after["content"].strip():
        raise MagentoError("A template needs %1.", "some content")
    refuse_emoji(after["name"], after["subject"], after["content"], after["styles"])
    includers = [each["path"] for each in _uses(shop, before)] if template_id else []
    if problems := [*_problems(after["subject"], includers), *_problems(after["content"], includers)]:
        raise MagentoError("The template would not render: %1.", "; ".join(problems[:3]))
    others = (each for each in shop.companion["email_templates"] if each["id"] != template_id)
    if any(each["name"].casefold() == after["name"].casefold() for each in others):
        raise MagentoError("Another template is already called %1.", after["name"])
    return after


def _problems(text: str, chosen_at: list[str]) -> Iterator[str]:
    if text.count("{{") > text.count("}}"):
        yield "a directive has no closing braces"
    for whole, name in re.findall(r"(\{\{([a-z]+).*?\}\})", text, re.DOTALL):
        included = re.search(r'config_path="(.*?)"', whole)
        if name not in _KNOWN.split():
            yield f"{whole} is no directive that Magento knows"
        elif name in ("if", "depend", "for") and text.count(f"{{{{{name} ") > text.count(f"{{{{/{name}}}}}"):
            yield f"{whole} is never closed with {{{{/{name}}}}}"
        elif included and included[1] in chosen_at:
            yield f"{whole} makes the template include itself"
        elif included and included[1] not in _choosers():
            yield f"{whole} names no setting that chooses a template"


def _record(shop: Shop, template_id: int) -> Row:
    found: list[Row] = [each for each in shop.companion["email_templates"] if each["id"] == template_id]
    if not found:
        raise no_such_entity("template_id", template_id)
    return found[0]


def _built_in(code: str) -> Row:
    if code not in _BUILT_IN:
        raise no_such_entity("code", code)
    fields = dict(zip(("name", "subject", "content"), _BUILT_IN[code], strict=True))
    variables = '{"var store.frontend_name":"Store Name"}'
    return fields | {"built_in_code": code, "html": True, "styles": "", "variables": variables}


def _brief(shop: Shop, template: Row) -> Row:
    shown = pick(template, "id", "name", "built_in_code", "html", "subject", "modified_at")
    return visible(shown) | {"used_for": _uses(shop, template), "meant_for": []}


def _in_full(shop: Shop, template: Row) -> Row:
    paths = (path for path, field in _choosers().items() if field["default"] == template["built_in_code"])
    meant_for = [_usage(path, {"scope": "default", "scope_id": 0}) for path in paths]
    return _brief(shop, template) | template | {"meant_for": meant_for}


def _uses(shop: Shop, template: Row) -> list[Row]:
    key = str(template.get("id", template["built_in_code"]))
    return [
        _usage(path, each) for path in _choosers() for each in values_of(shop, path) if each["value"] == key
    ]


def _usage(path: str, where: Row) -> Row:
    field = _choosers()[path]
    label = f"{field['location'] or 'Design'} > {field['label']}"
    return {"path": path, "label": label, **pick(where, "scope", "scope_id")}


def _choosers() -> dict[str, Row]:
    return {path: field for path, field in (DESIGN_FIELDS | FIELDS).items() if "template" in field}
