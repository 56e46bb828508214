"""Who is calling: OAuth 1.0a as Magento checks it, or an admin's Bearer token.

Magento departs from RFC 5849 in how it sorts parameters and spells the path, and 2.4.8 changed both.
This module shares no code with Storehand's signer, so that each is a check on the other.
"""

import hmac
import re
import secrets
from base64 import b64encode
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

from server.demo.faults import SeenRequest
from server.demo.rest.errors import MagentoError, Unauthorized, required
from server.demo.rest.settings import Dialect, Settings

KEY_LENGTH = 32
CLOCK_TOLERANCE = 600
REMEMBERED_NONCES = 100_000
EVERYTHING = frozenset({"Magento_Backend::all"})
_REQUIRED = ("consumer_key", "signature", "signature_method", "nonce", "timestamp", "token")
_REMEMBERED = 4096  # the same parameter names come in most requests
_DECODED_IN_PATHS = re.compile(r"[A-Za-z0-9_\-.~:@&=+$,/;%]")


@dataclass(frozen=True, slots=True)
class Keys:
    consumer_key: str
    consumer_secret: str
    access_token: str
    access_token_secret: str


KEYS = Keys(
    *(f"demo{name}".ljust(KEY_LENGTH, "0") for name in ("consumerkey", "consumersecret", "token", "secret"))
)


@dataclass(frozen=True, slots=True)
class _Integration:
    id: int
    keys: Keys
    resources: frozenset[str]


def allows(held: frozenset[str], needed: tuple[str, ...]) -> bool:
    return held >= EVERYTHING or held >= set(needed)


class Doorkeeper:
    def __init__(self) -> None:
        self._integrations = {KEYS.consumer_key: _Integration(1, KEYS, EVERYTHING)}
        self._nonces: OrderedDict[tuple[int, str], None] = OrderedDict()

    def add_integration(self, resources: frozenset[str]) -> Keys:
        keys = Keys(*(secrets.token_hex(KEY_LENGTH // 2) for _ in range(4)))
        self._integrations[keys.consumer_key] = _Integration(len(self._integrations) + 1, keys, resources)
        return keys

    def resources_of(self, request: SeenRequest, settings: Settings) -> frozenset[str]:
        """What the caller may use. A Bearer token that is not an admin's counts as no credentials."""
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and credentials == settings.bearer_token:
            return EVERYTHING
        if scheme.lower() != "oauth":
            return frozenset()
        oauth = {name: unquote(value) for name, value in re.findall(r'(oauth_\w+)="([^"]*)"', credentials)}
        _check_protocol(oauth)
        integration = self._consumer(oauth["oauth_consumer_key"])
        self._spend_nonce(integration, oauth, settings.clock)
        self._check_token(integration, oauth["oauth_token"])
        _check_signature(request, oauth, integration.keys, settings)
        return integration.resources

    def _consumer(self, key: str) -> _Integration:
        if len(key) != KEY_LENGTH:
            raise Unauthorized("Consumer key is not the correct length")
        if key not in self._integrations:
            raise Unauthorized("A consumer having the specified key does not exist")
        return self._integrations[key]

    def _spend_nonce(self, integration: _Integration, oauth: Mapping[str, str], clock: float) -> None:
        # Only a clock that runs fast is refused, and the message blames the nonce.
        timestamp = oauth["oauth_timestamp"]
        if not timestamp.isdecimal() or not 0 < float(timestamp) <= clock + CLOCK_TOLERANCE:
            raise Unauthorized("An error occurred validating the nonce")
        nonce = (integration.id, oauth["oauth_nonce"])
        if nonce in self._nonces:
            raise Unauthorized(
                "The nonce is already being used by the consumer with ID %1", str(integration.id)
            )
        self._nonces[nonce] = None
        if len(self._nonces) > REMEMBERED_NONCES:
            self._nonces.popitem(last=False)

    def _check_token(self, integration: _Integration, token: str) -> None:
        if token == integration.keys.access_token:
            return
        if any(token == other.keys.access_token for other in self._integrations.values()):
            raise Unauthorized("Token is not associated with the specified consumer")
        raise Unauthorized("Specified token does not exist")


def _check_protocol(oauth: Mapping[str, str]) -> None:
    if oauth.get("oauth_version", "1.0") != "1.0":
        raise MagentoError('The "%1" Oauth version isn\'t supported.', oauth["oauth_version"])
    for name in _REQUIRED:
        if f"oauth_{name}" not in oauth:
            raise required(f"oauth_{name}")
    if len(oauth["oauth_token"]) != KEY_LENGTH:
        raise MagentoError("The token length is invalid. Check the length and try again.")
    if oauth["oauth_signature_method"] != "HMAC-SHA256":
        raise MagentoError("Signature method %1 is not supported", oauth["oauth_signature_method"])


def _check_signature(request: SeenRequest, oauth: Mapping[str, str], keys: Keys, settings: Settings) -> None:
    host = request.headers.get("host", "")
    if not settings.sees_port:
        host = re.sub(r":\d+$", "", host)
    origin = f"{urlsplit(settings.base_url).scheme}://{host}"
    # Magento decodes the query for signing without reading "+" as a space.
    pairs = (pair.partition("=") for pair in request.query_string.split("&") if pair)
    parameters = {**{unquote(name): unquote(value) for name, _, value in pairs}, **oauth}
    sent = parameters.pop("oauth_signature")
    text = base_string(request.method, origin, request.path, parameters, settings.dialect)
    if not hmac.compare_digest(sent.encode(), signature(text, keys).encode()):
        raise Unauthorized("The signature is invalid. Verify and try again.")


def signature(text: str, keys: Keys) -> str:
    key = f"{keys.consumer_secret}&{keys.access_token_secret}"
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()


def base_string(method: str, origin: str, path: str, parameters: Mapping[str, str], dialect: Dialect) -> str:
    if dialect == "2.4.8":
        names = sorted(parameters, key=str.encode)
    else:
        names = sorted(parameters, key=lambda name: _natural_order(_encode(name)))
        path = _normalised(path)
    joined = "&".join(f"{_encode(name)}={_encode(parameters[name])}" for name in names)
    return f"{method}&{_encode(origin + path)}&{_encode(joined)}"


@lru_cache(_REMEMBERED)
def _encode(text: str) -> str:
    return quote(text, safe="")


@lru_cache(_REMEMBERED)
def _natural_order(text: str) -> list[tuple[str, int]]:
    """PHP's strnatcmp: two runs of digits compare as numbers, and anything else by character."""
    return [("0", int(run)) if run else (other, 0) for run, other in re.findall(r"([0-9]{1,99})|(.)", text)]


def _normalised(path: str) -> str:
    def decode(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _DECODED_IN_PATHS.match(character) else escape[0].upper()

    return re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", re.sub(r"%([0-9A-Fa-f]{2})", decode, path))
