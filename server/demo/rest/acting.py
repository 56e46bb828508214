"""Requests that the integration makes for an admin, as the companion checks them."""

import hashlib
import hmac
import re
from urllib.parse import unquote_to_bytes

from server.demo.faults import SeenRequest
from server.demo.rest.auth import allows
from server.demo.rest.errors import Unauthorized
from server.demo.shop import Row, Shop

ACT = "Storehand_Companion::act"
STOREHAND = "Storehand_Companion::storehand"
PATH = re.compile(
    r"storehand-as/(?P<id>[a-z]+-\d+)/(?P<stamp>[0-9a-f]+)/(?P<seal>[0-9a-f]+)/(?P<route>V\d+/.+)"
)
GONE = "the account does not exist"


def account_in(path: re.Match[str], request: SeenRequest, shop: Shop) -> Row:
    if not hmac.compare_digest(_seal(path, request), path["seal"]):
        raise Unauthorized("The request does not match its seal, %seal.", seal=path["seal"])
    account: Row | None = shop.companion["accounts"].get(path["id"])
    barred = why_barred(account) if account else GONE
    if account is None or barred or stamp_of(account) != path["stamp"]:
        raise Unauthorized(
            "Nothing is done for this account: %barred.", barred=barred or "the account must sign in again"
        )
    return account


def holds(account: Row, resource: str) -> bool:
    return resource not in ("self", ACT) and allows(frozenset(account["role"]["resources"]), (resource,))


def require(account: Row, needed: tuple[str, ...]) -> None:
    role = account["role"]
    for resource in needed:
        if not holds(account, resource):
            raise Unauthorized("The role %role lacks %resources.", resources=resource, role=role["name"])


def why_barred(account: Row) -> str | None:
    admitted = allows(frozenset(account["role"]["resources"]), (STOREHAND,))
    return account["barred"] or (None if admitted else f"the role lacks {STOREHAND}")


def stamp_of(account: Row) -> str:
    facts = f"{account['id']} {account['created_at']} {account['endings']}"
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def _seal(path: re.Match[str], request: SeenRequest) -> str:
    scope = request.path.partition("/storehand-as/")[0].rpartition("/")[2]
    token = re.search(r'(?:^Bearer |oauth_token=")([^"]+)', request.headers["authorization"])
    text = b"\n".join(
        (
            f"{request.method}\n{scope}\n{path['id']}/{path['stamp']}".encode(),
            unquote_to_bytes(f"/{path['route']}".rstrip("/")),
            "&".join(sorted(request.query_string.split("&"))).encode(),
            request.body,
        )
    )
    return hmac.new(token[1].encode() if token else b"", text, "sha256").hexdigest()[:32]
