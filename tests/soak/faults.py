"""What is done to the deployment. Each fault ends by itself, and mends nothing but its own cause."""

import asyncio
import math
import signal
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import psutil

from server.demo import Fault, proxy_page
from tests.soak import judges
from tests.soak.crowd import Crowd
from tests.soak.evidence import Evidence
from tests.soak.load import Load
from tests.soak.rig import SETTINGS, Rig
from tests.soak.store import is_of_a_job, is_write
from tests.soak.unit import Unit
from tests.soak.waiting import meanwhile, until
from workers.messages import Response

_WEB_PAGE = Response.html("<!doctype html><title>Back soon</title><h1>Back soon</h1>")
_LOST_ANSWERS = (
    Fault(answer=proxy_page(502)),
    Fault(answer=proxy_page(502), commit="first"),
    Fault(answer=proxy_page(504), commit="later", commit_after=SETTINGS["settle_seconds"] / 2),
    Fault(answer=_WEB_PAGE, commit="first"),
)
_RUSH = 48


@dataclass
class Faults:
    rig: Rig
    load: Load
    evidence: Evidence
    chance: Random
    seconds: float  # about as long as a fault lasts
    reloaded: list[Unit]  # also those whose keeper is killed
    restarted: list[Unit]

    def by_name(self):
        slow, html, away = judges.STORE_FAULTS
        faults = {
            judges.RELOAD: self.reload,
            judges.CROWDED: self.crowd,
            "workers killed": self.kill_workers,
            "keeper killed": self.kill_keeper,
            "PostgreSQL restarts": self.restart_postgres,
            slow: self.slow_store,
            html: self.html_from_store,
            away: self.store_away,
            "all at once": self.storm,
        }
        return faults | ({"master killed": self.kill_master} if self.restarted else {})

    async def reload(self):
        for _ in range(math.ceil(self.seconds / 2)):
            await asyncio.gather(*(unit.reload() for unit in self.reloaded), self.load.newcomer())

    async def crowd(self):
        crowd, sizes = Crowd(self.rig.proxy), []

        async def gathered():
            return crowd.has_gathered and crowd.size >= judges.CROWD

        async def watch():
            while True:
                sizes.append(crowd.size)
                await asyncio.sleep(0.1)

        async with meanwhile(*crowd.members()):
            await until(gathered)
            while min(sizes, default=0) < judges.CROWD:  # or the visit would prove nothing
                sizes.clear()
                async with meanwhile(watch()):
                    await asyncio.gather(self.load.newcomer(), asyncio.sleep(self.seconds))
            self.evidence.crowds.append(min(sizes))

    async def kill_workers(self):
        for _ in range(round(self.seconds)):
            keepers = [await unit.keeper() for unit in self.rig.units]
            await self._amid(is_write)
            workers = [child for unit in self.rig.units for child in unit.children() if child not in keepers]
            _kill(self.chance.sample(workers, len(workers) * 2 // 3))
            await asyncio.sleep(0.5)

    async def kill_keeper(self):
        keepers = [await unit.keeper() for unit in self.reloaded]
        await self._amid(is_of_a_job)
        _kill(filter(None, keepers))

    async def kill_master(self):
        await self._amid(is_write)
        await self.chance.choice(self.restarted).kill_master()

    async def restart_postgres(self, with_a_master=False):
        await self._amid(is_write)
        await self.rig.postgres.stop(self.chance.choice((signal.SIGINT, signal.SIGQUIT)))
        if with_a_master:  # which cannot start again until the database is back
            await self.chance.choice(self.restarted).kill_master()
        await asyncio.sleep(self.seconds * (2 if with_a_master else 0.5))
        await self.rig.postgres.start()

    async def slow_store(self):
        """Some answers come after Storehand has given up, and their writes are still made."""
        await self.load.rush(_RUSH)
        store, too_late = self.rig.store, SETTINGS["store_timeout"] + SETTINGS["settle_seconds"] / 2
        store.inject(Fault(delay=too_late), self._some(is_write, 0.3), times=None)
        store.inject(Fault(delay=3), times=None)
        await asyncio.sleep(3 * self.seconds)
        store.clear_faults()

    async def html_from_store(self):
        """First in place of some writes' answers, and then in place of everything."""
        store = self.rig.store
        self._lose_answers()
        await asyncio.sleep(self.seconds / 2)
        await self._amid(is_write)
        page = self.chance.choice((_WEB_PAGE, proxy_page(500)))
        store.inject(Fault(answer=page), times=None)
        await asyncio.sleep(self.seconds)
        store.clear_faults()
        store.maintenance = True
        await asyncio.sleep(self.seconds / 4)
        store.maintenance = False

    async def store_away(self):
        await self._amid(is_write)
        await self.rig.store.close()
        await asyncio.sleep(self.seconds)
        self.rig.store.open()

    async def storm(self):
        self._lose_answers()
        self.rig.store.inject(Fault(delay=0.2), self._some(bool, 0.1), times=None)

        async def soon(fault, *arguments):
            await asyncio.sleep(self.chance.uniform(0, self.seconds / 2))
            await fault(*arguments)

        await asyncio.gather(
            self.kill_workers(),
            self.kill_keeper(),
            soon(self.restart_postgres, bool(self.restarted)),
            soon(self.store_away),
        )
        self.rig.store.clear_faults()

    def _lose_answers(self):
        for fault in _LOST_ANSWERS:
            self.rig.store.inject(fault, self._some(is_write, 0.1), times=None)

    def _some(self, kind, share):
        chance = Random(self.chance.random())
        return lambda request: kind(request) and chance.random() < share

    async def _amid(self, kind):
        """Returns while the store is at work on such a request, which is the worst moment for a fault."""
        arrived, waiting = asyncio.Event(), True

        def catch(request):
            if waiting and kind(request):
                arrived.set()
                return True
            return False

        self.rig.store.inject(Fault(delay=0.3), catch)
        with suppress(TimeoutError):  # every writer may be waiting for an earlier fault to settle
            async with asyncio.timeout(self.seconds / 2):
                await arrived.wait()
        waiting = False


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
