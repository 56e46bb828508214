"""One HTTP request, with all that a check may want to know of its answer."""

import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpcore2
import orjson

_TIMEOUTS = dict.fromkeys(("connect", "write", "read"), 10)
_MOST_BYTES = 1024 * 1024


class NoAnswer(Exception):
    pass


class UntrustedCertificate(NoAnswer):
    pass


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
        async with (
            httpcore2.AsyncConnectionPool(ssl_context=tls) as pool,
            pool.stream(
                method,
                url,
                headers=list((headers or {}).items()),
                content=body if method == "POST" else None,
                extensions={"timeout": _TIMEOUTS},
            ) as response,
        ):
            session = response.extensions["network_stream"].get_extra_info("ssl_object")
            expires = ssl.cert_time_to_seconds(session.getpeercert()["notAfter"]) if session else None
            content = b""
            async for chunk in response.aiter_stream():
                if len(content := content + chunk) > _MOST_BYTES:
                    break
    except (
        httpcore2.NetworkError,
        httpcore2.TimeoutException,
        httpcore2.ProtocolError,
        ssl.SSLError,
    ) as error:
        if error.args and isinstance(cause := error.args[0], ssl.SSLCertVerificationError):
            raise UntrustedCertificate(cause.verify_message.rstrip(".")) from None
        raise NoAnswer(str(error).lower().rstrip(".") or "it took too long") from None
    named = {name.decode().lower(): value.decode("latin-1") for name, value in response.headers}
    return Answer(response.status, named, content, expires)
