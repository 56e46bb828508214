"""Sends requests to the store. Only the write pipeline may hand it one that changes anything."""

import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from time import monotonic
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

import anyio
import httpcore2
import orjson

from server import __version__
from server.errors import ResetAtOnce, early_resets
from server.magento import errors
from server.magento.acting import Actor
from server.magento.request import ALL_VIEWS, GRAPHQL, StoreRequest
from server.magento.routes.store import MODULES
from server.magento.signing import BearerToken, Credentials, Dialect, Signable, authorization, encode_query

_CONNECT_SECONDS = 5
_IDLE_SECONDS = 2  # below Apache's 5 s, so that no write is sent down a connection as it closes
_MAX_CONNECTIONS = 4
_MAX_ANSWER_BYTES = 64 * 1024 * 1024
_RETRY_PAUSES = (0.1, 0.5)
_LONGEST_REFUSAL = 600


@dataclass(frozen=True, kw_only=True)
class StoreAddress:
    url: str
    credentials: Credentials
    tls: ssl.SSLContext
    timeout: float
    graphql_url: str | None = None  # where it is not below `url`


class StoreClient:
    def __init__(
        self,
        address: StoreAddress,
        dialect: Dialect = Dialect.UP_TO_2_4_7,
        observe: Callable[[errors.StoreError | None, float], None] = lambda *_: None,
    ) -> None:
        """`observe` is told how each request ended, and its seconds."""
        self.dialect = dialect
        self._observe = observe
        self._address = address
        self._url = urlsplit(address.url)
        self._origin = f"{self._url.scheme}://{self._url.netloc}"
        self._graphql_url = urlsplit(address.graphql_url or f"{address.url}{GRAPHQL}")
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=address.tls,
            max_connections=_MAX_CONNECTIONS,
            keepalive_expiry=_IDLE_SECONDS,
            network_backend=httpcore2.AnyIOBackend(),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.aclose()

    async def rest(self, seconds: float) -> None:
        """Waits. The pool closes a stale connection only at its next request, which may be days away."""
        for connection in self._pool.connections:
            if connection.is_idle() and (seconds >= _IDLE_SECONDS or connection.has_expired()):
                await connection.aclose()
        await anyio.sleep(seconds)

    async def send(self, request: StoreRequest, actor: Actor | None = None) -> Any:
        """The store's JSON answer, or a `StoreError`. Reads are tried again; writes never are."""
        began = monotonic()
        try:
            answer = await self._send(request, actor)
        except errors.StoreError as error:
            self._observe(error, monotonic() - began)
            raise
        self._observe(None, monotonic() - began)
        return answer

    async def _send(self, request: StoreRequest, actor: Actor | None) -> Any:
        try:
            with anyio.fail_after(self._address.timeout):
                answer = await self._retrying(request, actor)
        except TimeoutError:
            raise errors.NoAnswer(f"The store did not answer within {self._address.timeout:g} s.") from None
        except errors.MissingPermission as refusal:
            if not isinstance(refusal, errors.RoleLacks):
                await self._check_that_we_are_known()
            raise
        except errors.Crashed as crash:
            if request.only_reads and request != MODULES() and await self._fails_on_everything():
                raise errors.Unreachable(f"{crash} Every request fails just now, so try later.") from None
            raise
        return (
            answer.get(request.answer_field) if request.answer_field and isinstance(answer, dict) else answer
        )

    async def _retrying(self, request: StoreRequest, actor: Actor | None) -> Any:
        async def attempt() -> Any:
            if request.path == GRAPHQL:
                return await self._as_a_guest(request)
            return await self._in_either_dialect(request, actor)

        for pause in _RETRY_PAUSES if request.only_reads else ():
            try:
                return await attempt()
            except errors.Crashed:
                raise
            except (errors.Unreachable, errors.NoAnswer):
                await anyio.sleep(pause)
        return await attempt()

    async def _as_a_guest(self, request: StoreRequest) -> Any:
        # GraphQL knows no `all`. Without the header, Magento takes its default view.
        url, headers = self._graphql_url, {} if request.scope == ALL_VIEWS else {"Store": request.scope}
        response, body = await self._over_http("POST", url, url.path, headers, _content(request))
        return _whole_graphql(response, body) if request.keeps_errors else _parse_graphql(response, body)

    async def _in_either_dialect(self, request: StoreRequest, actor: Actor | None = None) -> Any:
        content, tried = _content(request), self.dialect  # a request beside this one may change it
        signable = self._signable(request, actor, content)
        try:
            return await self._exchange(signable, content, tried)
        except errors.BadCredentials as refusal:
            # Nothing ran after a refused signature, so a write may go again too. A store that words its
            # refusals in another language gets a second try for reads alone.
            may_repeat = request.only_reads or isinstance(refusal, errors.BadSignature)
            if not (may_repeat and signable.depends_on_dialect):
                raise
        try:
            answer = await self._exchange(signable, content, tried.other)
        except errors.Refused as refusal:
            if not isinstance(refusal, errors.BadCredentials):
                self.dialect = tried.other
            raise
        self.dialect = tried.other
        return answer

    async def _check_that_we_are_known(self) -> None:
        """Magento answers a stranger as it answers a missing permission; every role may list the modules."""
        try:
            with anyio.move_on_after(_CONNECT_SECONDS):
                await self._in_either_dialect(MODULES())
        except errors.MissingPermission:
            raise errors.BadCredentials(
                "Magento does not know the Bearer token. Admin tokens expire, and stock stores refuse an "
                "integration's token as Bearer: give all four integration keys instead."
                if isinstance(self._address.credentials, BearerToken)
                else "Magento treats us as a guest. Check that the integration is active and has "
                "permissions, and that the web server passes the Authorization header on to PHP."
            ) from None
        except errors.StoreError:
            return

    async def _fails_on_everything(self) -> bool:
        """As without its database, or behind a holding page. That passes, unlike a crash on one record."""
        try:
            with anyio.fail_after(_CONNECT_SECONDS):
                await self._in_either_dialect(MODULES())
        except (TimeoutError, errors.StoreError) as error:
            return not isinstance(error, errors.Refused)
        return False

    def _signable(self, request: StoreRequest, actor: Actor | None, content: bytes | None) -> Signable:
        # The schema is the one route outside /V1/.
        path = request.path if request.path.startswith("/") else f"/V1/{request.path}"
        acting = actor.prefix(self._address.credentials, request, path, content or b"") if actor else ""
        whole_path = f"{self._url.path}/rest/{request.scope}{acting}{path}"
        return Signable(request.method, self._origin, whole_path, request.query)

    async def _exchange(self, request: Signable, content: bytes | None, dialect: Dialect) -> Any:
        target = f"{request.path}?{encode_query(request.query)}" if request.query else request.path
        headers = {"Authorization": authorization(self._address.credentials, request, dialect)}
        return _parse(*await self._over_http(request.method, self._url, target, headers, content))

    async def _over_http(
        self, method: str, site: SplitResult, target: str, own_headers: dict[str, str], content: bytes | None
    ) -> tuple[httpcore2.Response, bytes]:
        url = httpcore2.URL(scheme=site.scheme, host=site.hostname or "", port=site.port, target=target)
        headers = {
            "Host": site.netloc,
            **own_headers,
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"Storehand/{__version__}",
        }
        try:
            with early_resets():
                async with self._pool.stream(
                    method,
                    url,
                    headers=list(headers.items()),
                    content=content,
                    extensions={"timeout": {"connect": _CONNECT_SECONDS}},
                ) as response:
                    return response, await _read_bounded(response)
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout, ResetAtOnce) as error:
            origin = f"{site.scheme}://{site.netloc}"
            raise errors.Unreachable(f"Cannot reach the store at {origin}: {_why(error)}.") from None
        except (httpcore2.NetworkError, httpcore2.RemoteProtocolError, ssl.SSLError):
            raise errors.NoAnswer("The connection to the store broke before it had answered.") from None


async def _read_bounded(response: httpcore2.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_stream():
        body += chunk
        if len(body) > _MAX_ANSWER_BYTES:
            raise errors.Crashed(f"The store's answer is over {_MAX_ANSWER_BYTES >> 20} MB. Ask for less.")
    return bytes(body)


def _parse(response: httpcore2.Response, body: bytes) -> Any:
    if 200 <= response.status < 300:
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(body)
    location = next((value for name, value in response.headers if name.lower() == b"location"), b"")
    raise errors.explain(response.status, body, location.decode("latin-1"))


def _parse_graphql(response: httpcore2.Response, body: bytes) -> Any:
    """Errors come with any status, some beside partial data."""
    with suppress(orjson.JSONDecodeError):
        match orjson.loads(body):
            case {"errors": [{"message": str(message)}, *_]}:
                raise errors.Refused(f"The storefront's GraphQL refused: {message[:_LONGEST_REFUSAL]}")
            case {"data": dict(data)}:
                return data
    if response.status > 500:
        raise errors.explain(response.status, body)
    raise errors.NoSuchRoute(
        f"{GRAPHQL} answered {response.status} without GraphQL's data. Its modules may be disabled, or a "
        "proxy may block it."
    )


def _whole_graphql(response: httpcore2.Response, body: bytes) -> Any:
    """An error below the root field means that the field itself has run, which is then no refusal."""
    with suppress(orjson.JSONDecodeError):
        match answer := orjson.loads(body):
            case {"errors": [{"path": [_, _, *_]}, *_]}:
                return {"data": answer.get("data") or {}, "errors": answer["errors"]}
            case {"errors": [{"message": "Internal server error"}, *_]}:
                raise errors.Crashed("The storefront's GraphQL failed. Magento's exception.log says why.")
    return {"data": _parse_graphql(response, body)}


def _content(request: StoreRequest) -> bytes | None:
    return None if request.method == "GET" else b"" if request.body is None else _to_json(request.body)


def _to_json(body: Any) -> bytes:
    def exactly(value: Any) -> orjson.Fragment:
        if not isinstance(value, Decimal):
            raise TypeError
        return orjson.Fragment(f"{value:f}")

    return orjson.dumps(body, default=exactly)


def _why(error: Exception) -> str:
    cause = error.args[0] if error.args else None
    if isinstance(cause, ssl.SSLCertVerificationError):
        fault = cause.verify_message.rstrip(".")
        return f"its TLS certificate is not trusted ({fault}). For a private CA, set STOREHAND_STORE_CA_FILE"
    if isinstance(cause, ssl.SSLError):
        return f"no TLS session came about ({cause.reason}). Check the scheme and port of the store URL"
    if isinstance(error, httpcore2.ConnectTimeout):
        return f"no connection within {_CONNECT_SECONDS} s"
    why = str(error).lower().rstrip(".") or "the connection was closed"
    return f"{why}. Check the store URL, and that the store is up"
