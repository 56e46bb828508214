"""A demo store on a real socket, served from a thread so that any test or subprocess can call it."""

import asyncio
import pickle
from contextlib import contextmanager, suppress
from functools import cache
from threading import Thread
from unittest.mock import patch

import workers
from server.demo import DemoStore
from server.demo.seed import invent_shop

LIKE_NGINX = workers.Limits(idle_seconds=75)


@cache
def _pickled_shop(today, **options):
    return pickle.dumps(invent_shop(today, **options))


def _copy_of_shop(today, **options):
    """The same options give the same shop, and copying one is quicker than inventing it."""
    return pickle.loads(_pickled_shop(today, **options))


@contextmanager
def running_demo_store(kind=DemoStore, /, **options):
    """Yields a `DemoStore(base_url, **options)` that listens on a free loopback port."""
    with workers.listen("127.0.0.1", 0) as listener:
        with patch("server.demo.store.invent_shop", _copy_of_shop):
            store = kind(f"http://127.0.0.1:{listener.getsockname()[1]}", **options)
        loop = asyncio.new_event_loop()
        serving = loop.create_task(workers.serve_many(listener, store.handle, LIKE_NGINX))

        def serve():
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(serving)

        thread = Thread(target=serve, name="demo store", daemon=True)
        thread.start()
        try:
            yield store
        finally:
            loop.call_soon_threadsafe(serving.cancel)
            thread.join()
            loop.close()
