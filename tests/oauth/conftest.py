import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address

import anyio
import httpx2
import pytest

from oauth import safe_fetch
from server.db.connection import connected
from tests.oauth.harness import TRUSTS_NOBODY, Server
from tests.oauth.publisher import CLIENT_TLS, Publisher
from workers import serve_many


@pytest.fixture(scope="module")
def shared_database_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Names resolve only through this table. Were the guard to fail, nothing would leave loopback even so."""
    names, strays = {}, []
    connect_tcp = anyio.connect_tcp

    async def getaddrinfo(host, port, **options):
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(0, socket.SOCK_STREAM, 0, "", (address, 0)) for address in names[host]]

    async def connect_to_loopback(remote_host, remote_port, **options):
        if not ip_address(remote_host).is_loopback:
            strays.append(remote_host)
            raise OSError("Tests stay on loopback.")
        return await connect_tcp(remote_host, remote_port, **options)

    monkeypatch.setattr(anyio, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(anyio, "connect_tcp", connect_to_loopback)
    yield names
    assert not strays


@pytest.fixture
async def server(shared_database_url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with (
            connected(shared_database_url) as db,
            httpx2.AsyncClient(base_url=url, verify=TRUSTS_NOBODY, trust_env=False, timeout=60) as http,
        ):
            await db.execute(
                """CREATE TABLE IF NOT EXISTS test_events (id serial, event jsonb);
                   DELETE FROM test_events; DELETE FROM oauth_throttles;
                   DELETE FROM oauth_connections; DELETE FROM oauth_clients;
                   DELETE FROM oauth_safeguards; INSERT INTO oauth_safeguards DEFAULT VALUES"""
            )
            server = Server(url, shared_database_url, db, http)
            serving = asyncio.create_task(serve_many(listener, server.handle))
            yield server
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving


@pytest.fixture
async def guarded_publisher(server, dns):
    dns["client.test"] = ["127.0.0.1"]
    server.configure(tls=CLIENT_TLS)
    publisher = Publisher()
    async with await publisher.start():
        yield publisher


@pytest.fixture
def publisher(guarded_publisher, monkeypatch):
    """With loopback standing in for the public internet."""
    monkeypatch.setattr(safe_fetch, "is_public", lambda address: address.is_loopback)
    return guarded_publisher
