"""A small caller. It signs with the store's own base string, which the recorded vectors pin."""

import secrets
import time
from contextlib import contextmanager
from urllib.parse import quote, urlencode

import httpx2

from server.demo import KEYS
from server.demo.rest.auth import base_string, signature
from tests.support.demo_store import running_demo_store

ADDRESS = {
    "firstname": "Demo",
    "lastname": "Buyer",
    "street": ["1 Sample Street"],
    "city": "Chicago",
    "region_id": 23,
    "postcode": "60607",
    "country_id": "US",
    "telephone": "312-555-0100",
    "email": "demo.buyer@example.com",
}


@contextmanager
def calling(**options):
    with running_demo_store(**options) as store, httpx2.Client(trust_env=False, timeout=30) as http:
        yield Caller(store, http)


def where(*filters, **more):
    """A query in which each (field, condition, value) must hold."""
    query = {f"searchCriteria[{name}]": value for name, value in more.items()} or {
        "searchCriteria[pageSize]": 300
    }
    for group, parts in enumerate(filters):
        for name, value in zip(("field", "conditionType", "value"), parts, strict=True):
            query[f"searchCriteria[filterGroups][{group}][filters][0][{name}]"] = value
    return query


class Caller:
    def __init__(self, store, http):
        self.store, self.http = store, http

    def send(self, method, path, query=None, body=None, *, authorization=None, space="%20", **signing):
        query = {name: str(value) for name, value in (query or {}).items()}
        if authorization is None:
            authorization = self._oauth(method, path, query, **signing)
        query_string = urlencode(query, quote_via=quote).replace("%20", space)
        return self.http.request(
            method,
            self.store.base_url + path + (f"?{query_string}" if query else ""),
            headers={"Content-Type": "application/json"}
            | ({"Authorization": authorization} if authorization else {}),
            **({"content": body} if isinstance(body, str) else {"json": body}),
        )

    def get(self, url, query=None, scope="all"):
        return self._succeed("GET", url, query, None, scope)

    def post(self, url, body=None, scope="all"):
        return self._succeed("POST", url, None, body, scope)

    def put(self, url, body=None, scope="all"):
        return self._succeed("PUT", url, None, body, scope)

    def refusal(self, method, url, body=None, scope="all"):
        answer = self.send(method, f"/rest/{scope}/V1/{url}", None, body)
        assert answer.is_error, answer.text
        return answer.json()["message"]

    def order(self, *items, method="checkmo", scope="default", address=ADDRESS, coupon=None):
        """Places a guest's order for (SKU, quantity) or (SKU, quantity, options), and reads it back."""
        cart = self.post("carts", scope=scope)
        for sku, qty, *options in items:
            chosen = {"product_option": {"extension_attributes": options[0]}} if options else {}
            self.post(
                f"carts/{cart}/items", {"cartItem": {"quote_id": cart, "sku": sku, "qty": qty, **chosen}}
            )
        if coupon:
            self.put(f"carts/{cart}/coupons/{coupon}")
        shipping = {"shipping_carrier_code": "flatrate", "shipping_method_code": "flatrate"}
        addresses = {"shipping_address": address, "billing_address": address}
        self.post(f"carts/{cart}/shipping-information", {"addressInformation": shipping | addresses})
        return self.get(f"orders/{self.put(f'carts/{cart}/order', {'paymentMethod': {'method': method}})}")

    def _succeed(self, method, url, query, body, scope):
        answer = self.send(method, f"/rest/{scope}/V1/{url}", query, body)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def _oauth(self, method, path, query, keys=KEYS, dialect="2.4.6", origin=None, clock=0, **overrides):
        oauth = {
            "oauth_consumer_key": keys.consumer_key,
            "oauth_token": keys.access_token,
            "oauth_nonce": secrets.token_hex(8),
            "oauth_timestamp": str(int(time.time() + clock)),
            "oauth_signature_method": "HMAC-SHA256",
            "oauth_version": "1.0",
            **overrides,
        }
        text = base_string(method, origin or self.store.base_url, path, query | oauth, dialect)
        oauth["oauth_signature"] = signature(text, keys)
        return "OAuth " + ", ".join(f'{name}="{quote(value, safe="")}"' for name, value in oauth.items())
