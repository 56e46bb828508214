import asyncio
from contextlib import suppress

import pytest

import workers
from workers.messages import Response


class PublicServices:
    """Stands in for all four. `answers` holds JSON, a `Response`, or None to hang, by path."""

    def __init__(self):
        self.answers = {}
        self.asked = []

    async def handle(self, request):
        self.asked.append((request.path, await request.form() if request.method == "POST" else []))
        answer = self.answers.get(request.path, Response(404))
        if answer is None:
            await asyncio.Event().wait()
        return answer if isinstance(answer, Response) else Response.json(answer)


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def services(server):
    public = PublicServices()
    with workers.listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.configure(
            advisory_lookups=True,
            release_service_url=f"{url}/watch",
            advisory_service_url=f"{url}/packagist",
            package_repository_url=f"{url}/repo",
            magento_repository_url=f"{url}/mirror",
        )
        serving = asyncio.create_task(workers.serve_many(listener, public.handle))
        yield public
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving
