"""Listening and accepting."""

import asyncio
import select
import socket
import struct
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

BACKLOG = 1024

_TCP_INFO = struct.Struct("B51xI")  # of Linux's tcp_info: the state, and the milliseconds since data came
_ESTABLISHED = 1


class Accepted(NamedTuple):
    sock: socket.socket
    peer: str
    listener: str


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::")
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # accepted sockets inherit it
    return listener


async def accept(listeners: Mapping[str, socket.socket]) -> Accepted:
    """The next connection on any of these non-blocking sockets. Cancelling the wait never loses one."""
    loop = asyncio.get_running_loop()
    ready: asyncio.Queue[str] = asyncio.Queue()
    for name, listener in listeners.items():
        loop.add_reader(listener.fileno(), ready.put_nowait, name)
    descriptors = [listener.fileno() for listener in listeners.values()]
    try:
        while True:
            name = await ready.get()
            with suppress(BlockingIOError, ConnectionAbortedError):  # another process was quicker
                sock, address = listeners[name].accept()
                # A Unix socket's peer has no address, but is on this machine.
                return Accepted(sock, "127.0.0.1" if sock.family == socket.AF_UNIX else address[0], name)
    finally:
        for descriptor in descriptors:
            loop.remove_reader(descriptor)


def is_abandoned(sock: socket.socket, after_seconds: float) -> bool:
    """Whether the client of a connection that was just accepted gave up while it was queued.

    Its request is still there to read, but may be minutes old: a refresh token that has since been used
    elsewhere would look stolen. Over TCP a client that only half-closed looks the same, hence the age.
    """
    if sock.family == socket.AF_UNIX:
        poll = select.poll()
        poll.register(sock, select.POLLHUP)
        return bool(poll.poll(0))
    if sys.platform != "linux":
        return False
    state, quiet = _TCP_INFO.unpack(sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size))
    return bool(state != _ESTABLISHED and quiet >= 1000 * after_seconds)
