"""Coupon codes. They are unique regardless of case, and take their limits from their rule."""

import secrets
from string import ascii_uppercase, digits
from textwrap import wrap
from typing import Any

from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects.price_rules import NO_COUPON, RULES

_NUMBERS = "coupon_id rule_id usage_limit usage_per_customer times_used type"
_COUPON = {**integers(_NUMBERS), **texts("code created_at expiration_date"), "is_primary": bool}
_SPEC = {**integers("rule_id quantity length delimiter_at_every"), **texts("format prefix suffix delimiter")}
_CHARACTERS = {"alphanum": ascii_uppercase + digits, "alpha": ascii_uppercase, "num": digits}


def add_coupon(shop: Shop, rule: Row, code: str, **fields: Any) -> Row:
    shop.coupons[code.lower()] = {
        "coupon_id": fields.get("coupon_id") or shop.next_id("coupon"),
        "times_used": 0,
        "is_primary": None,
        "type": 0,
        **visible(fields),
        "rule_id": rule["rule_id"],
        "code": code,
        "usage_limit": rule["uses_per_coupon"],
        "usage_per_customer": rule["uses_per_customer"],
    }
    return shop.coupons[code.lower()]


@route("GET", "coupons/search", RULES)
def search_coupons(call: Call) -> Row:
    return search(call, call.shop.coupons.values(), columns(f"{_NUMBERS} code created_at is_primary"), _show)


@route("POST", "coupons", RULES)
def create_coupon(call: Call) -> Row:
    return _save(call.shop, call.arg("coupon", _COUPON))


@route("PUT", "coupons/:couponId", RULES)
def update_coupon(call: Call) -> Row:
    return _save(call.shop, call.put_entity("coupon", _COUPON, "coupon_id"))


@route("POST", "coupons/generate", RULES)
def generate(call: Call) -> list[str]:
    shop, spec = call.shop, call.arg("couponSpec", _SPEC)
    rule = shop.price_rules.get(spec["rule_id"], {})
    if not rule.get("use_auto_generation"):
        cause = "Specified rule does not allow automatic coupon generation"
        raise MagentoError("Error occurred when generating coupons: %1", cause)
    characters, codes = _CHARACTERS[spec.get("format") or "alphanum"], list[str]()
    for _ in range(10 * spec["quantity"]):
        random = "".join(secrets.choice(characters) for _ in range(spec["length"]))
        random = (spec.get("delimiter") or "-").join(
            wrap(random, spec.get("delimiter_at_every") or len(random))
        )
        code = f"{spec.get('prefix') or ''}{random}{spec.get('suffix') or ''}"
        if code.lower() not in shop.coupons:
            codes.append(add_coupon(shop, rule, code, type=1, created_at=shop.now)["code"])
        if len(codes) == spec["quantity"]:
            break
    return codes


@route("POST", "coupons/deleteByIds", RULES)
def delete_by_ids(call: Call) -> Row:
    ids, keys = call.arg("ids", [int]), {each["coupon_id"]: key for key, each in call.shop.coupons.items()}
    missing = [each for each in ids if each not in keys]
    if missing and not call.optional("ignoreInvalidCoupons", bool, True):
        raise MagentoError("Some coupons are invalid.")
    for coupon_id in keys.keys() & ids:
        del call.shop.coupons[keys[coupon_id]]
    return {"failed_items": [], "missing_items": [str(each) for each in missing]}


def _save(shop: Shop, sent: Row) -> Row:
    existing = next(
        (each for each in shop.coupons.values() if each["coupon_id"] == sent.get("coupon_id")), {}
    )
    if sent.get("coupon_id") and not existing:
        raise NotFound("No such entity.")
    coupon = existing | sent
    rule = shop.price_rules.get(coupon.get("rule_id") or 0)
    if rule is None or rule["coupon_type"] == NO_COUPON:
        unknown = f"No such entity with rule_id = {coupon.get('rule_id')}"
        cause = "Specified rule does not allow coupons" if rule else unknown
        raise MagentoError("Error occurred when saving coupon: %1", cause)
    if rule["use_auto_generation"] != bool(coupon.get("type")):
        verb = "only allows" if rule["use_auto_generation"] else "does not allow"
        raise MagentoError(
            "Error occurred when saving coupon: %1", f"Specified rule {verb} auto generated coupons"
        )
    if shop.coupons.get(coupon["code"].lower(), existing) is not existing:
        raise MagentoError("%1 already exists.", "Coupon with the same code")
    shop.coupons.pop(existing.get("code", "").lower(), None)
    return _show(add_coupon(shop, rule, coupon.pop("code"), **coupon))


def _show(coupon: Row) -> Row:
    return visible(coupon) | {"is_primary": coupon["is_primary"] or None}
