"""The one way to the public services: closed unless the operator opens it, and bounded in time and size."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import anyio
import httpcore2
from pydantic import BaseModel, ValidationError

from server import __version__
from server.errors import early_resets
from server.settings import Settings

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

SECONDS_FOR_ONE = 10.0
_SECONDS_FOR_ALL = 30.0
_LARGEST_ANSWER = 16 * 1024 * 1024
_AT_ONCE = 6  # Packagist asks for no more than 10
_HEADERS = [("Accept", "application/json"), ("User-Agent", f"Storehand/{__version__}")]


class Unknown(Exception):
    """Why there is no answer, as a sentence. It never quotes the service."""


class NotListed(Unknown):
    pass


class Services:
    def __init__(self, settings: Settings, pool: httpcore2.AsyncConnectionPool) -> None:
        self.settings = settings
        self._pool = pool
        self._deadline = anyio.current_time() + _SECONDS_FOR_ALL
        self._turns = anyio.Semaphore(_AT_ONCE)
        self._silent: set[str] = set()  # so that a firewall costs one wait, not one for each package

    async def ask(self, url: str, shape: type[Shape], form: Sequence[tuple[str, str]] = ()) -> Shape:
        """A GET, or with a form a POST. Raises `Unknown`."""
        if not self.settings.advisory_lookups:
            raise Unknown("Public services are not asked until the operator sets STOREHAND_ADVISORY_LOOKUPS.")
        host = urlsplit(url).netloc
        async with self._turns:
            body = None if host in self._silent else await self._try(url, host, form)
        if body is None:
            self._silent.add(host)
            raise Unknown(f"{host} could not be reached.")
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            raise Unknown(f"{host} answered in a form that is not understood.") from None

    async def _try(self, url: str, host: str, form: Sequence[tuple[str, str]]) -> bytes | None:
        try:
            with (
                anyio.fail_after(min(SECONDS_FOR_ONE, self._deadline - anyio.current_time())),
                early_resets(),
            ):
                return await self._fetch(url, host, form)
        except (OSError, httpcore2.NetworkError, httpcore2.ProtocolError):
            return None

    async def _fetch(self, url: str, host: str, form: Sequence[tuple[str, str]]) -> bytes:
        headers = [*_HEADERS, ("Content-Type", "application/x-www-form-urlencoded")] if form else _HEADERS
        method, content = ("POST", urlencode(form).encode()) if form else ("GET", None)
        async with self._pool.stream(method, url, headers=[*headers], content=content) as response:
            if response.status == 404:
                raise NotListed(f"{host} does not list it.")
            if response.status != 200:
                raise Unknown(f"{host} answered with status {response.status}.")
            body = bytearray()
            async for chunk in response.aiter_stream():
                body += chunk
                if len(body) > _LARGEST_ANSWER:
                    raise Unknown(f"{host} answered at too great a length.")
        return bytes(body)


@asynccontextmanager
async def public_services(settings: Settings, tls: ssl.SSLContext) -> AsyncIterator[Services]:
    async with httpcore2.AsyncConnectionPool(ssl_context=tls) as pool:
        yield Services(settings, pool)


async def or_unknown(lookup: Awaitable[T]) -> T | Unknown:
    try:
        return await lookup
    except Unknown as reason:
        return reason
