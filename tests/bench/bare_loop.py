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


async def answer(client, database_url):
    db = await asyncpg.connect(database_url)
    while client.recv(65536):
        client.sendall(ANSWER)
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
