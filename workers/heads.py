"""A request's head: the checks that h11 leaves to us, and what it says in our own terms."""

import re

import h11

from workers.messages import Refusal

_SCHEME_AND_HOST = re.compile(r"https?://[^/?]*/?", re.IGNORECASE)


def checked_headers(head: h11.Request, limit: int) -> dict[str, str]:
    """The headers of a request that may be served."""
    headers: dict[str, str] = {}
    size = len(head.method) + len(head.target) + len(b"  HTTP/1.1\r\n\r\n")
    for raw_name, raw_value in head.headers.raw_items():
        # h11 limits only a head that is still incomplete, not one that arrived in one piece.
        size += len(raw_name) + len(raw_value) + len(b": \r\n")
        if size > limit:
            break
        name, value = raw_name.decode().lower(), raw_value.decode("latin-1")
        if name in headers:
            value = headers[name] + ("; " if name == "cookie" else ", ") + value
        headers[name] = value
    if size > limit:
        raise head_too_large(limit)
    if not head.http_version.startswith(b"1."):
        raise Refusal(505, "This server speaks HTTP/1.1.")
    if head.method == b"CONNECT":
        raise Refusal(501, "This server is not a proxy.")
    # RFC 9112 §6.1: a proxy could frame either of these differently, and so smuggle a request in.
    if "transfer-encoding" in headers and ("content-length" in headers or head.http_version == b"1.0"):
        raise Refusal(400, "Transfer-Encoding needs HTTP/1.1, and cannot be sent with Content-Length.")
    return headers


def head_too_large(limit: int) -> Refusal:
    return Refusal(431, f"The request line and headers may take at most {limit} bytes.")


def path_and_query(head: h11.Request) -> tuple[str, str]:
    target = head.target.decode()
    # RFC 9112 §3.2.2: a server must accept a whole URL as the target.
    if not target.startswith("/") and (prefix := _SCHEME_AND_HOST.match(target)):
        target = "/" + target[prefix.end() :]
    path, _, query = target.partition("?")
    return path, query


def asks_to_close(head: h11.Request, headers: dict[str, str]) -> bool:
    options = headers.get("connection", "").lower().split(",")
    return head.http_version == b"1.0" or "close" in map(str.strip, options)
