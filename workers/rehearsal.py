"""A few requests that the master serves to itself before its first fork.

Python and uvloop fill caches and rewrite bytecode as code first runs. Done here, those pages are shared;
otherwise every worker would pay to copy them.
"""

import socket
from contextlib import closing

import uvloop

from workers.connection import Connection
from workers.messages import Request, Response
from workers.options import Limits
from workers.sockets import Accepted

ROUNDS = 20  # enough for the interpreter to specialise each function
REQUEST = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}"


def rehearse() -> None:
    with closing(uvloop.new_event_loop()) as loop:
        for _ in range(ROUNDS):
            loop.run_until_complete(_one_connection())


async def _one_connection() -> None:
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(REQUEST)
        theirs.shutdown(socket.SHUT_WR)
        await Connection(Accepted(ours, "127.0.0.1", ""), Limits()).serve(_echo)


async def _echo(request: Request) -> Response:
    return Response.json(await request.json())
