"""Sends a batch's requests: few at a time, within the store's limits, and none after a sign of trouble."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

import anyio

from server.changes.batches.kind import Stage, Write
from server.changes.verdict import Ending
from server.magento import errors
from server.magento.paging import Send

_AT_ONCE = 2


@dataclass
class Delivery:
    """How each row's requests ended."""

    send: Send
    check_allowed: Callable[[], Awaitable[None]]  # raises a passing `StoreError` to hold back the rest
    # The store is away or overloaded, or writes are stopped, so the rest was held back.
    trouble: errors.StoreError | None = None
    errors: dict[str, str] = field(default_factory=dict)
    _endings: dict[str, Ending] = field(default_factory=dict)
    _must_go_on: bool = False

    def ending(self, key: str) -> Ending:
        return self._endings.get(key, Ending.ANSWERED)

    async def deliver(self, stages: Sequence[Stage]) -> None:
        turns = anyio.Semaphore(_AT_ONCE)

        async def in_turn(write: Write) -> None:
            async with turns:
                await self._write(write)

        for stage in stages:
            async with anyio.create_task_group() as group:
                for write in stage:
                    group.start_soon(in_turn, write)
            self._must_go_on &= any(write.needs_next for write in stage)

    async def _write(self, write: Write) -> None:
        if self.trouble:
            self._note(write.keys, Ending.NOT_SENT)
            return
        try:
            if not self._must_go_on:
                await self.check_allowed()
            answer = await self.send(write.request(write.keys))
        except errors.StoreError as error:
            if (most := _longest_list(error)) and len(write.keys) > 1:
                # A row may take several entries, so even a list that short can be refused again.
                size = most if most < len(write.keys) else len(write.keys) // 2
                for start in range(0, len(write.keys), size):
                    await self._write(replace(write, keys=write.keys[start : start + size]))
            elif errors.is_passing(error):
                self.trouble = error
                self._note(write.keys, Ending.LOST if isinstance(error, errors.NoAnswer) else Ending.NOT_SENT)
            else:
                self._note(write.keys, Ending.REFUSED, str(error))
        else:
            self._must_go_on |= write.needs_next
            for key, why in write.refusals(answer).items():
                self._note([key], Ending.REFUSED, why)

    def _note(self, keys: Sequence[str], ending: Ending, error: str | None = None) -> None:
        for key in keys:
            if self.ending(key) is not Ending.LOST:
                self._endings[key] = ending
            if error:
                self.errors.setdefault(key, error)


def _longest_list(error: errors.StoreError) -> int | None:
    parameters = error.parameters if isinstance(error, errors.Refused) else None
    return int(parameters["max"]) if isinstance(parameters, dict) and "max" in parameters else None
