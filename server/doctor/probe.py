"""One HTTP request, with all that a check may want to know of its answer."""

import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio
import httpcore2
import orjson

SECONDS = 10.0  # claude.ai waits no longer for a step of its sign-in
_MOST_BYTES = 1024 * 1024


class NoAnswer(Exception):
    pass


class NoTls(NoAnswer):
    pass


class UntrustedCertificate(NoAnswer):
    def __init__(self, cause: ssl.SSLCertVerificationError) -> None:
        super().__init__(cause.verify_message.rstrip("."))
        self.code = cause.verify_code


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes
    certificate_expires: float | None

    @property
    def document(self) -> Mapping[str, Any]:
        """Empty unless the body is a JSON object."""
        with suppress(orjson.JSONDecodeError):
            if isinstance(document := orjson.loads(self.body), dict):
                return document
        return {}


async def probe(
    method: str, url: str, tls: ssl.SSLContext, headers: Mapping[str, str] | None = None, body: bytes = b""
) -> Answer:
    try:
        with anyio.fail_after(SECONDS):
            return await _exchange(method, url, tls, headers or {}, body)
    except TimeoutError:
        raise NoAnswer(f"it took more than {SECONDS:g} s") from None
    except (httpcore2.NetworkError, httpcore2.ProtocolError, ssl.SSLError) as error:
        cause = error.args[0] if error.args else None
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise UntrustedCertificate(cause) from None
        if isinstance(cause, ssl.SSLError):
            raise NoTls(f"no TLS session came about ({cause.reason})") from None
        raise NoAnswer(str(error).lower().rstrip(".") or "it closed the connection") from None


async def _exchange(
    method: str, url: str, tls: ssl.SSLContext, headers: Mapping[str, str], body: bytes
) -> Answer:
    async with (
        httpcore2.AsyncConnectionPool(ssl_context=tls) as pool,
        pool.stream(
            method, url, headers=list(headers.items()), content=body if method == "POST" else None
        ) as response,
    ):
        session = response.extensions["network_stream"].get_extra_info("ssl_object")
        expires = ssl.cert_time_to_seconds(session.getpeercert()["notAfter"]) if session else None
        content = b""
        async for chunk in response.aiter_stream():
            if len(content := content + chunk) > _MOST_BYTES:
                break
    named = {name.decode().lower(): value.decode("latin-1") for name, value in response.headers}
    return Answer(response.status, named, content, expires)
