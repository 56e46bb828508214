"""A store that takes a fixed time and no CPU over a repeated request, so that all the rest is Storehand's."""

import asyncio
from time import monotonic

from server.demo import DemoStore
from workers.messages import Response

PROBE = b"GET /probe HTTP/1.1\r\nHost: store\r\n\r\n"


class SteadyStore(DemoStore):
    seconds = 0.0  # until this is set, it is the demo store

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.rounds = self._waiting = 0
        self._answers = {("/probe", ""): Response.json({})}

    async def handle(self, request):
        if not self.seconds:
            return await super().handle(request)
        due, key = monotonic() + self.seconds, (request.path, request.query_string)
        self.rounds += not self._waiting
        self._waiting += 1
        if key not in self._answers:
            self._answers[key] = await super().handle(request)
        await asyncio.sleep(due - monotonic())
        self._waiting -= 1
        return self._answers[key]
