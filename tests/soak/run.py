"""A run: episodes of a fault and the recovery from it, under load, and then the evidence."""

import asyncio
from contextlib import asynccontextmanager
from itertools import chain
from random import Random
from time import monotonic

from tests.soak import judges
from tests.soak.evidence import Episode, Evidence
from tests.soak.faults import Faults
from tests.soak.load import load_on
from tests.soak.rig import running_rig
from tests.soak.waiting import until

_PATIENCE_SECONDS = 180


class NoRecovery(Exception):
    pass


async def full_soak(folder, seconds, seed, report):
    """Two halves, each of at least one round of every fault. Growth is measured across the second."""
    async with _soaking(folder, seed, fault_seconds=4) as faults:
        began = monotonic()
        for half in (1, 2):
            async with faults.load.flowing():
                # A master's first reload adds the room for two generations, so none is measured before it.
                for name in chain(_rounds(faults, until_time=began + half * seconds / 2), [judges.RELOAD]):
                    report(await _play(faults, name))
            async with _patience(faults):
                await faults.load.finish()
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
            faults = Faults(rig, load, seen, Random(seed), fault_seconds, rig.units, rig.units)
            try:
                yield faults
                async with _patience(faults):
                    await load.finish()
                for client in load.paired:
                    async with _patience(faults):
                        await load.use_again(client)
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
    """Recovered: both daemons are whole, all that was under way has ended, and a new client is served."""
    episode = Episode(name, began=monotonic(), ended=monotonic())
    faults.evidence.episodes.append(episode)
    async with _patience(faults):
        await faults.by_name()[name]()
        episode.ended = monotonic()
        for unit in faults.rig.units:
            await until(unit.is_up, 0.2)
        await faults.load.finish()
        await faults.load.newcomer()
        episode.recovered = monotonic()
        await faults.load.finish()  # or the next fault would strike requests that count as this one's
    return episode


@asynccontextmanager
async def _patience(faults):
    """What does not end in time is a failure to recover from the latest fault."""
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            yield
    except TimeoutError:
        down = [f"daemon {unit.name}" for unit in faults.rig.units if not await unit.is_up()]
        stuck = sorted({errand.get_name() for errand in faults.load.errands})
        last = next((each for each in reversed(faults.evidence.exchanges) if each.trouble), None)
        episode = faults.evidence.episodes[-1]
        episode.recovered = None
        episode.obstacle = f"still waiting for {', '.join(down + stuck)}; the last trouble: {last}"
        raise NoRecovery from None
