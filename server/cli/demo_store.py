"""The demo store, in a process of its own."""

import asyncio
import multiprocessing
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvloop

import workers
from server.demo import DemoStore

_LIKE_NGINX = workers.Limits(idle_seconds=75)


@contextmanager
def demo_store() -> Iterator[str]:
    """Yields its URL at once: requests wait in the listener's queue while the shop is being invented."""
    with workers.listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = multiprocessing.get_context("fork").Process(target=_run, args=(listener, url))
        process.start()
    try:
        yield url
    finally:
        process.kill()
        process.join()


def _run(listener: socket.socket, url: str) -> None:
    # These may be sent to the whole process group, and workers that are draining still need the store.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    uvloop.run(_serve(listener, DemoStore(url, companion=True, rma="MageOS_RMA")))


async def _serve(listener: socket.socket, store: DemoStore) -> None:
    master = multiprocessing.parent_process()
    assert master
    # Readable once the master has gone, however it went, and its last worker with it.
    asyncio.get_running_loop().add_reader(master.sentinel, os._exit, 0)
    await workers.serve_many(listener, store.handle, _LIKE_NGINX)
