"""The admins and integrations whom the integration may act for, their sign-ins and their tokens.

In an account, `barred` holds the reason, and raising `endings` stands for a new password and its like.
"""

import base64
import hashlib
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from server.demo.rest.acting import ACT, GONE, STOREHAND, stamp_of, why_barred
from server.demo.rest.auth import EVERYTHING
from server.demo.rest.errors import NotFound
from server.demo.rest.routes import Call, route
from server.demo.rest.settings import Settings
from server.demo.shop import Row, Shop

_ASSERTION_SECONDS = 60
_ADMIN_TOKEN_SECONDS = 3600


def add_to(shop: Shop) -> None:
    shop.companion["accounts"] = {}


def add_account(shop: Shop, kind: str, name: str, resources: Iterable[str]) -> Row:
    number, held = shop.next_id("account"), set(resources)
    if any(each.startswith("Storehand_Companion::") for each in held):
        held.add(STOREHAND)  # ticking a resource ticks its parent
    held = set(EVERYTHING) if held >= EVERYTHING else held | {"Magento_Backend::admin"}
    secret = secrets.token_hex(16)
    account = {
        "id": f"{kind}-{number}",
        "name": name,
        "created_at": shop.now,
        "role": {"id": number, "name": f"Role of {name}", "resources": sorted(held)},
        "barred": None,
        "endings": 0,
        "sign_in": None,
        "token": f"eyJraWQiOiIxIn0.{secret}.{secret}" if kind == "admin" else secret,
    }
    shop.companion["accounts"][account["id"]] = account
    return account


def issue_assertion(settings: Settings, account: Row, console_url: str) -> str:
    url, assertion_id = urlsplit(settings.base_url), secrets.token_hex(16)
    account["sign_in"] = f"{stamp_of(account)} {assertion_id}"
    claims = {
        "iss": f"{url.scheme}://{url.netloc}",
        "aud": console_url,
        "sub": account["id"],
        "jti": assertion_id,
        "exp": int(settings.clock) + _ASSERTION_SECONDS,
    }
    return jwt.encode(claims, _signing_key(settings), "EdDSA")


@route("GET", "storehand/identity/accounts/:account", ACT)
def get_standing(call: Call) -> Row:
    account_id = call.arg("account", str)
    if account := call.shop.companion["accounts"].get(account_id):
        return _standing(account)
    nothing = dict.fromkeys(("name", "created_at", "stamp", "role_name"), "")
    return {"account": account_id, "barred": GONE, "role_id": 0, "resources": [], **nothing}


@route("GET", "storehand/identity/sign-in-key", ACT)
def get_sign_in_key(call: Call) -> str:
    return base64.b64encode(_signing_key(call.settings).public_key().public_bytes_raw()).decode()


@route("POST", "storehand/identity/sign-ins", ACT)
def redeem_sign_in(call: Call) -> Row:
    account = call.shop.companion["accounts"].get(call.arg("account", str))
    if not account or account["sign_in"] != f"{stamp_of(account)} {call.arg('assertionId', str)}":
        raise NotFound("This store holds no such sign-in.")
    account["sign_in"] = None
    return _standing(account)


@route("POST", "storehand/identity/token-holder", ACT)
def get_token_holder(call: Call) -> Row:
    token = call.arg("token", str)
    for account in call.shop.companion["accounts"].values():
        if account["token"] == token:
            expiry = {"seconds_left": _ADMIN_TOKEN_SECONDS} if account["id"].startswith("admin-") else {}
            return {"standing": _standing(account), **expiry}
    raise NotFound("That is no admin's or integration's valid token.")


def _standing(account: Row) -> Row:
    role, barred = account["role"], why_barred(account)
    return {
        "account": account["id"],
        "name": account["name"],
        "created_at": account["created_at"],
        "stamp": stamp_of(account),
        **({"barred": barred} if barred else {}),
        "role_id": role["id"],
        "role_name": role["name"],
        "resources": [] if barred else list(role["resources"]),
    }


def _signing_key(settings: Settings) -> Ed25519PrivateKey:
    """Each demo store has a secret of its own, as each Magento has an encryption key."""
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(settings.bearer_token.encode()).digest())
