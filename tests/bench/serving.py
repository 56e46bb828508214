"""Storehand in this process, with a store model of the benchmark's choosing."""

import asyncio
from contextlib import asynccontextmanager, suppress

import httpx2

import workers
from tests.support.server import Server


@asynccontextmanager
async def served(store, database_url, model):
    with workers.listen("127.0.0.1", 0) as public, workers.listen("127.0.0.1", 0) as console:
        async with httpx2.AsyncClient(timeout=120, trust_env=False) as http:
            server = Server(store, database_url, {"public": public, "console": console}, http, model)
            serving = asyncio.create_task(workers.serve_many(public, server.handle, name="public"))
            try:
                yield server
            finally:
                serving.cancel()
                with suppress(asyncio.CancelledError):
                    await serving
                await server.closing.aclose()
