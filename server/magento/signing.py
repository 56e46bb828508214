"""OAuth 1.0a signatures (RFC 5849) as Magento verifies them, which is not quite as the RFC says.

Up to 2.4.7 the verifier sorts parameters in natural order and partly decodes the path. From 2.4.8 it sorts
the raw names by byte and takes the path as sent. The two agree on most requests.
"""

import base64
import hashlib
import hmac
import re
import secrets
import string
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from urllib.parse import quote

_DECODED_IN_PATH = frozenset(string.ascii_letters + string.digits + "-._~:@&=+$,/;%")


class Dialect(StrEnum):
    UP_TO_2_4_7 = "2.4.7"
    FROM_2_4_8 = "2.4.8"

    @property
    def other(self) -> "Dialect":
        return Dialect.FROM_2_4_8 if self is Dialect.UP_TO_2_4_7 else Dialect.UP_TO_2_4_7


@dataclass(frozen=True)
class IntegrationKeys:
    consumer_key: str = field(repr=False)
    consumer_secret: str = field(repr=False)
    access_token: str = field(repr=False)
    access_token_secret: str = field(repr=False)


@dataclass(frozen=True)
class BearerToken:
    token: str = field(repr=False)


Credentials = IntegrationKeys | BearerToken


@dataclass(frozen=True)
class Signable:
    """The parts of a request that a signature covers. A JSON body is not among them."""

    method: str
    origin: str
    path: str
    query: Mapping[str, str]

    def base_string(self, dialect: Dialect, oauth: Mapping[str, str]) -> str:
        parameters = {**self.query, **oauth}
        if dialect is Dialect.FROM_2_4_8:
            path, names = self.path, sorted(parameters)
        else:
            path, names = _partly_decoded(self.path), sorted(parameters, key=_natural_order)
        joined = encode_query({name: parameters[name] for name in names})
        return f"{self.method}&{_encode(self.origin + path)}&{_encode(joined)}"

    @property
    def depends_on_dialect(self) -> bool:
        return len({self.base_string(dialect, {}) for dialect in Dialect}) > 1


def authorization(credentials: Credentials, request: Signable, dialect: Dialect) -> str:
    """The Authorization header for one attempt: Magento refuses a nonce that it has seen."""
    if isinstance(credentials, BearerToken):
        return f"Bearer {credentials.token}"
    oauth = signed_parameters(credentials, request, dialect, secrets.token_hex(16), int(time.time()))
    return "OAuth " + ", ".join(f'{name}="{_encode(value)}"' for name, value in oauth.items())


def signed_parameters(
    keys: IntegrationKeys, request: Signable, dialect: Dialect, nonce: str, timestamp: int
) -> dict[str, str]:
    oauth = {
        "oauth_consumer_key": keys.consumer_key,
        "oauth_nonce": nonce,
        "oauth_signature_method": "HMAC-SHA256",
        "oauth_timestamp": str(timestamp),
        "oauth_token": keys.access_token,
        "oauth_version": "1.0",
    }
    key = f"{_encode(keys.consumer_secret)}&{_encode(keys.access_token_secret)}"
    signature = hmac.digest(key.encode(), request.base_string(dialect, oauth).encode(), hashlib.sha256)
    return {**oauth, "oauth_signature": base64.b64encode(signature).decode()}


def encode_query(query: Mapping[str, str]) -> str:
    """A space goes as %20: Magento would sign a `+` as a plus."""
    return "&".join(f"{_encode(name)}={_encode(value)}" for name, value in query.items())


def _encode(text: str) -> str:
    return quote(text, safe="")


@lru_cache(maxsize=1024)  # the same few names come back in every search
def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(10), _encode(name))


def _partly_decoded(path: str) -> str:
    def decode(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character in _DECODED_IN_PATH else escape[0].upper()

    return re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", re.sub(r"%([0-9A-Fa-f]{2})", decode, path))
