"""The mixed load. An errand is one thing that a user wants, pursued until it has a final answer."""

import asyncio
import itertools
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from ipaddress import IPv4Address
from random import Random

from tests.soak.clients import Admin, BeginAgain, Client, ConnectionLost, Line, pair
from tests.soak.store import SKUS
from tests.soak.waiting import meanwhile
from tests.soak.writes import Writes, in_one_step, in_two_steps

_REGULARS = 3


class Load:
    def __init__(self, rig, evidence, seed, group, stack):
        self._rig, self._evidence, self._group, self._stack = rig, evidence, group, stack
        self._seed, self._numbers = seed, itertools.count(1)
        self._tls, self._writes = rig.proxy.tls, Writes(rig.store)
        self._admin = Admin(self._line("127.0.0.1"))
        self._script = Client(self._line(), {"access_token": rig.script_token})
        self._regulars, self._newcomers = [], []
        self.errands = set()

    async def begin(self):
        await self._admin.sign_in()
        for _ in range(_REGULARS):
            await self._pair()
        self._regulars, self._newcomers = self._newcomers, []

    def flowing(self):
        """A block in which the load runs. A slow errand holds up only its own stream."""
        mix = [
            *[(0.05, self._read)] * 2,
            *[(0.3, self._write)] * 3,
            (0.3, self._job),
            (0.25, self._refresh),
            (1.5, self._pair),
        ]
        return meanwhile(*(self._stream(number, *each) for number, each in enumerate(mix)))

    async def finish(self):
        """Waits for the errands that are under way now."""
        if self.errands:
            await asyncio.wait(set(self.errands))

    async def newcomer(self):
        """A client that has never been here pairs, refreshes, reads and makes each kind of write."""

        async def visit():
            client, chance, writes = await self._pair(), self._chance(), self._writes
            await client.refresh()
            kinds = (writes.note, writes.refund, writes.delivery, writes.deliveries, writes.parcels)
            await asyncio.gather(
                client.call("list_stores"), *(self._carry_out(kind(chance), client) for kind in kinds)
            )

        await asyncio.wait([self._start("a newcomer", visit())])

    async def rush(self, users):
        """Returns as more users than there are workers confirm a write each, twice, all at once."""
        chance, previewed = self._chance(), asyncio.Barrier(users + 1)
        for _ in range(users):
            client = Client(self._line(), chance.choice(self._regulars).tokens)
            write = self._writes.note(chance)
            self._start("a write in a rush", self._carry_out(write, client, at_once=2, previewed=previewed))
        await previewed.wait()

    @property
    def paired(self):
        return [*self._regulars, *self._newcomers]

    async def use_again(self, client):
        async def use():
            await client.refresh()
            await client.call("list_stores")

        await asyncio.wait([self._start("a last use", use())])

    async def _stream(self, number, pause, errand):
        chance = Random(f"{self._seed} stream {number} after {len(self._evidence.episodes)}")
        while True:
            await asyncio.wait([self._start(errand.__name__.strip("_"), errand(chance))])
            await asyncio.sleep(chance.uniform(0, 2 * pause))

    def _start(self, name, errand):
        async def pursue():
            try:
                await errand
            except ConnectionLost as loss:
                self._evidence.lost_connections.append(str(loss))

        task = self._group.create_task(pursue(), name=name)
        self.errands.add(task)
        task.add_done_callback(self.errands.discard)
        return task

    async def _read(self, chance):
        client, order, sku = (
            chance.choice(self._regulars),
            chance.choice(self._writes.orders),
            chance.choice(SKUS),
        )
        calls = [
            ("get_order", {"order": order}),
            ("get_product", {"sku": sku}),
            ("get_stock", {"sku": sku}),
            ("search_orders", {"page_size": 5}),
            ("search_changes", {"page_size": 5}),
            ("list_stores", {}),
            (None, {}),
        ]
        tool, arguments = chance.choice(calls)
        await (client.call(tool, **arguments) if tool else client.request("tools/list"))

    async def _write(self, chance):
        write = chance.choice((self._writes.note, self._writes.refund, self._writes.delivery))(chance)
        by_script = write.tool == "update_stock" and chance.random() < 0.5
        client = self._script if by_script else chance.choice(self._regulars)
        await self._carry_out(write, client, at_once=chance.choice((1, 1, 2)))

    async def _job(self, chance):
        write = chance.choice((self._writes.deliveries, self._writes.parcels))(chance)
        await self._carry_out(write, chance.choice(self._regulars), at_once=chance.choice((1, 1, 2)))

    async def _carry_out(self, write, client, **how):
        self._evidence.asked += sum(write.effects.values(), Counter())
        if client is self._script:
            outcome = await in_one_step(client, write, f"key-{next(self._numbers)}")
        else:
            outcome = await in_two_steps(client, write, **how)
        self._evidence.told += write.applied(outcome)
        self._evidence.outcomes[outcome["status"]] += 1

    async def _refresh(self, chance):
        await chance.choice(self._regulars).refresh(at_once=chance.choice((1, 1, 3)))

    async def _pair(self, _chance=None):
        line = self._line()
        while True:
            try:
                client = Client(line, await pair(line, self._admin))
                break
            except BeginAgain:
                self._evidence.pairings_begun_again += 1
        self._newcomers.append(client)
        self._evidence.pairings += 1
        return client

    def _line(self, address=None):
        """By default from an address of its own, to which the limits of nginx and of `/authorize` apply."""
        address = address or str(IPv4Address("127.1.0.0") + next(self._numbers))
        line = Line(self._rig.proxy, self._tls, address, self._evidence.exchanges)
        self._stack.push_async_callback(line.http.aclose)
        return line

    def _chance(self):
        return Random(f"{self._seed} visit {len(self._evidence.episodes)}")


@asynccontextmanager
async def load_on(rig, evidence, seed):
    async with AsyncExitStack() as stack, asyncio.TaskGroup() as group:
        load = Load(rig, evidence, seed, group, stack)
        yield load
        for errand in load.errands:
            errand.cancel()
