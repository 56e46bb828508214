"""Keeps the daemon to the servers that the test has set up, whatever URL it is given."""

import socket
from contextlib import contextmanager
from unittest.mock import patch

import anyio

from oauth import safe_fetch

PUBLISHER = "client.test"


@contextmanager
def fenced(ports):
    """One name resolves, and only these loopback ports connect. The caller may add to them later."""
    connect_tcp = anyio.connect_tcp

    async def resolve(host, port, **options):
        if host != PUBLISHER:
            host.encode("idna")  # as the real one does, which raises for a name that DNS cannot hold
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]

    async def connect(remote_host, remote_port, **options):
        if remote_host != "127.0.0.1" or remote_port not in ports:
            raise ConnectionRefusedError("This is none of the test's servers.")
        return await connect_tcp(remote_host, remote_port, **options)

    with (
        patch.object(anyio, "getaddrinfo", resolve),
        patch.object(anyio, "connect_tcp", connect),
        patch.object(safe_fetch, "is_public", lambda address: address.is_loopback),
    ):
        yield
