"""A demo store on a real socket, served from a thread so that any test or subprocess can call it."""

import asyncio
from contextlib import contextmanager, suppress
from threading import Thread

import workers
from server.demo import DemoStore

LIKE_NGINX = workers.Limits(idle_seconds=75)


@contextmanager
def running_demo_store(kind=DemoStore, /, **options):
    """Yields a `DemoStore(base_url, **options)` that listens on a free loopback port."""
    with workers.listen("127.0.0.1", 0) as listener:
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
