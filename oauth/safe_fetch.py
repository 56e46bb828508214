"""Fetches a URL that a stranger chose, without letting them reach our own network through it.

The name is resolved once, every address is checked, and the connection goes to a checked address while TLS
verifies the name. A second DNS answer therefore changes nothing. No redirect is followed.
"""

import socket
import ssl
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult

import anyio
import httpcore2

LARGEST_BODY = 5 * 1024
DEADLINE_SECONDS = 5.0
CONNECT_SECONDS = 2.0  # for each address, so that one dead address leaves time for the next

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special-purpose blocks (RFC 6890's registries) that `is_global` lets through in some Python versions.
_SPECIAL = tuple(
    map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "2001::/23", "2002::/16", "3fff::/20"))
)
_NETWORK_ERRORS = (httpcore2.NetworkError, httpcore2.TimeoutException, httpcore2.ProtocolError, OSError)


class FetchFailed(Exception):
    """Its text completes "The document …". Strangers read it, so it tells nothing about our network."""

    def __init__(self, reason: str, *, lasting: bool = False) -> None:
        super().__init__(reason)
        self.lasting = lasting  # the publisher's own answer, which a retry would not change


@dataclass(frozen=True)
class Fetched:
    body: bytes
    cache_control: str


async def fetch(url: SplitResult, tls: ssl.SSLContext) -> Fetched:
    try:
        with anyio.fail_after(DEADLINE_SECONDS):
            addresses = await resolve(url.hostname or "")
            if all(map(is_public, addresses)):
                for address in addresses:
                    try:
                        return await _get(url, address, tls)
                    except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                        continue
                    except AttributeError as error:  # what anyio on uvloop makes of an early reset
                        if error.name != "getpeername":
                            raise
    except (*_NETWORK_ERRORS, UnicodeError):  # the last from a name that DNS cannot hold
        pass
    raise FetchFailed("could not be fetched from a public HTTPS address")


async def resolve(host: str) -> list[IPv4Address | IPv6Address]:
    """IPv4 first: many servers have an IPv6 stack and no route."""
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return sorted({ip_address(address[0]) for *_, address in found}, key=lambda address: address.version)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in block for block in _SPECIAL)


async def _get(url: SplitResult, address: IPv4Address | IPv6Address, tls: ssl.SSLContext) -> Fetched:
    target = f"{url.path}?{url.query}" if url.query else url.path
    async with (
        httpcore2.AsyncConnectionPool(ssl_context=tls) as pool,
        pool.stream(
            "GET",
            httpcore2.URL(scheme="https", host=str(address), port=url.port, target=target),
            headers={"Host": url.netloc, "Accept": "application/json", "User-Agent": "Storehand"},
            extensions={"sni_hostname": url.hostname, "timeout": {"connect": CONNECT_SECONDS}},
        ) as response,
    ):
        if response.status != 200:
            raise FetchFailed(
                f"answered with status {response.status}", lasting=response.status in (404, 410)
            )
        body = b""
        async for chunk in response.aiter_stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise FetchFailed(f"is larger than {LARGEST_BODY} bytes")
    directives = (value for name, value in response.headers if name.lower() == b"cache-control")
    return Fetched(body, b",".join(directives).decode("latin-1"))
