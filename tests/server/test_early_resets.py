"""Whatever a worker or the keeper connects to may cut the connection as soon as it is made."""

import asyncio
import ssl
from dataclasses import asdict
from types import SimpleNamespace
from urllib.parse import urlsplit

import anyio
import pytest
import uvloop
from pydantic import BaseModel

import workers
from oauth import safe_fetch
from server.advisories.asking import Unknown, public_services
from server.changes import webhook
from server.demo import KEYS
from server.magento.errors import Unreachable
from server.magento.routes import sales
from server.settings import parse_settings
from tests.support.stores import Store

TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture
def url(monkeypatch):
    """A real reset must fall within one turn of the loop, so here the connection is ended in that turn."""
    connect = anyio.connect_tcp

    async def connect_and_lose(**address):
        stream = await connect(**address)
        await stream.aclose()
        await asyncio.sleep(0)
        return stream

    monkeypatch.setattr(anyio, "connect_tcp", connect_and_lose)
    with workers.listen("127.0.0.1", 0) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_write_to_the_store_is_known_not_to_have_been_sent(url):
    with pytest.raises(Unreachable, match="was reset"):
        uvloop.run(Store(url, asdict(KEYS)).send(sales.HOLD(1)))


def test_the_webhook_is_left_to_be_tried_again(url):
    runtime = SimpleNamespace(settings=parse_settings({"approval_webhook_url": url}), tls=TLS)
    assert uvloop.run(webhook._post(runtime, b"{}")) is False


def test_a_public_service_is_unknown(url):
    async def ask():
        async with public_services(parse_settings({"advisory_lookups": True}), TLS) as services:
            await services.ask(url, BaseModel)

    with pytest.raises(Unknown, match="could not be reached"):
        uvloop.run(ask())


def test_a_clients_document_is_not_fetched(url, monkeypatch):
    monkeypatch.setattr(safe_fetch, "is_public", lambda address: address.is_loopback)
    with pytest.raises(safe_fetch.FetchFailed):
        uvloop.run(safe_fetch.fetch(urlsplit(url), TLS))
