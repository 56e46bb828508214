"""Opaque secrets. Each holds 256 bits, so a plain SHA-256 is all that storage needs."""

import base64
import hashlib
import secrets
from enum import StrEnum


class Prefix(StrEnum):
    """Tells a person, or a scanner for leaked secrets, what they are looking at."""

    ACCESS_TOKEN = "sha_"
    REFRESH_TOKEN = "shr_"
    STATIC_TOKEN = "sht_"
    AUTHORIZATION_CODE = "shc_"
    CLIENT_SECRET = "shs_"
    CONNECTOR_KEY = "shk_"
    BROWSER_KEY = "shb_"


def new_secret(prefix: Prefix) -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="surrogatepass")).digest()


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
