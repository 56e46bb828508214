"""A run: episodes of a fault and the recovery from it, under load, and then the evidence."""

import asyncio
from contextlib import asynccontextmanager, suppress
from random import Random
from time import monotonic

from tests.soak import judges
from tests.soak.evidence import Episode, Evidence
from tests.soak.faults import Faults
from tests.soak.load import load_on
from tests.soak.rig import running_rig
from tests.soak.waiting import until

_PATIENCE_SECONDS = 120


class NoRecovery(Exception):
    pass


async def full_soak(folder, seconds, seed, report):
    """Two halves, each of at least one round of every fault. Growth is measured across the second."""
    async with _soaking(folder, seed, fault_seconds=4) as faults:
        began = monotonic()
        for half in (1, 2):
            async with faults.load.flowing():
                for name in _rounds(faults, until_time=began + half * seconds / 2):
                    report(await _play(faults, name))
            await _recover(faults, faults.evidence.episodes[-1], timed=False)
            faults.evidence.footprints.append(await faults.rig.footprint())
            # A restart would hide a leak, so from here on both masters and one keeper stay.
            faults.restarted, faults.reloaded = [], faults.rig.units[:1]
    return faults.evidence


async def short_soak(folder, seed):
    async with _soaking(folder, seed, fault_seconds=1) as faults, faults.load.flowing():
        for name in (judges.RELOAD, judges.CROWDED, "all at once"):
            await _play(faults, name)
    return faults.evidence


@asynccontextmanager
async def _soaking(folder, seed, fault_seconds):
    seen = Evidence()
    async with running_rig(folder) as rig:
        async with load_on(rig, seen, seed) as load:
            await asyncio.wait_for(load.begin(), _PATIENCE_SECONDS)
            try:
                yield Faults(rig, load, seen, Random(seed), fault_seconds, rig.units, rig.units)
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await load.finish()
                    await load.check_connections()
            except* NoRecovery:
                pass  # the episode says so
        seen.stored, seen.logged = rig.store.effects(), await rig.postgres.logged_effects()
        seen.unsettled = await rig.postgres.unsettled()
        seen.were_unknown = await rig.postgres.count("audit_log WHERE event = 'change_outcome_unknown'")
        seen.reloads = sum(len(unit.events("Reloaded")) for unit in rig.units)
        seen.defects = [line for unit in rig.units for line in unit.defects()]


def _rounds(faults, until_time):
    names = list(faults.by_name())
    order = Random(faults.chance.random())
    yield from order.sample(names, len(names))
    while True:
        for name in order.sample(names, len(names)):
            if monotonic() >= until_time:
                return
            yield name


async def _play(faults, name):
    began = monotonic()
    await asyncio.wait_for(faults.by_name()[name](), _PATIENCE_SECONDS)
    episode = Episode(name, began, monotonic())
    faults.evidence.episodes.append(episode)
    await _recover(faults, episode)
    return episode


async def _recover(faults, episode, timed=True):
    """Both daemons are whole, all that was under way has ended, and a new client can do everything."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            for unit in faults.rig.units:
                await until(unit.is_up, 0.2)
            await faults.load.finish()
            if timed:
                await faults.load.newcomer()
                episode.recovered = monotonic()
            return
    down = [f"daemon {unit.name}" for unit in faults.rig.units if not await unit.is_up()]
    stuck = [errand.get_name() for errand in faults.load.errands]
    last = next((each for each in reversed(faults.evidence.exchanges) if each.trouble), None)
    episode.recovered = None
    episode.obstacle = f"still waiting for {', '.join(down + stuck)}; the last trouble: {last}"
    raise NoRecovery
