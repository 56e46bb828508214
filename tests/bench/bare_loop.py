"""The floor for a process per connection: fork, connect to PostgreSQL, answer.

Run as `python -m tests.bench.bare_loop LISTENER_FD DATABASE_URL`.
"""

import gc
import os
import signal
import socket
import sys

import asyncpg
import uvloop

ANSWER = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"
# nginx keeps a connection that it asked to have closed, unless the answer says so too.
CLOSING = b"\r\nConnection: close"
LAST_ANSWER = ANSWER.replace(b"OK", b"OK" + CLOSING)


async def answer(client, database_url):
    db = await asyncpg.connect(database_url)
    while request := client.recv(65536):
        client.sendall(LAST_ANSWER if CLOSING in request else ANSWER)
    db.terminate()


async def warm_up(database_url):
    """So that no child has to import anything."""
    await (await asyncpg.connect(database_url)).close()


def serve(listener, database_url):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    uvloop.run(warm_up(database_url))
    gc.freeze()
    while True:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                try:
                    uvloop.new_event_loop().run_until_complete(answer(client, database_url))
                finally:
                    os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
