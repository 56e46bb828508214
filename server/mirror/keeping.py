"""The keeper's work on the mirror: one short step at a time, each committed with the progress that it made.

*Following* reads what has changed, by `updated_at`. A *sweep* reads every order, newest first: the first is
the backfill, and later ones find what was deleted or edited without a trace.
"""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from time import monotonic
from typing import NamedTuple

import anyio
import structlog

from server.changes import locks
from server.db.connection import OUTAGES, Connection
from server.magento.errors import StoreError
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.mirror import products, state, tables
from server.mirror.source import Place, Source
from server.mirror.state import State
from server.runtime import Links, Runtime

log = structlog.get_logger()


class _Pass(NamedTuple):
    column: str
    every: timedelta
    overlap: timedelta


# Magento stamps a row before it commits, by its own clock. So each pass reads again some way back.
_FOLLOW = _Pass("followed_to", every=timedelta(seconds=15), overlap=timedelta(seconds=60))
_REFOLLOW = _Pass("refollowed_to", every=timedelta(minutes=5), overlap=timedelta(minutes=20))
_FAR_AHEAD = timedelta(hours=1)  # an import's wrong dates, which would be read in every pass
_NEWEST_CHECKED = 50
_BETWEEN_SWEEPS = timedelta(hours=24)
_CHECKING_PACE = 0.1  # of the backfill's
_IDLE = timedelta(seconds=5)
_AFTER_TROUBLE = timedelta(seconds=30)
_FEW = 5
_UNWANTED_SECONDS = 3600  # only a reload changes that, and it starts a new keeper


def is_wanted(runtime: Runtime) -> bool:
    return any(tool.from_mirror and not tool.denied_because for tool in runtime.catalogue.values())


async def keep_mirror(links: Links) -> float:
    db, runtime = await links.database.connection(), links.runtime
    if not (runtime.model.modules and is_wanted(runtime)):
        return _UNWANTED_SECONDS
    async with locks.owning(db, "mirror") as owned:
        if not owned:
            return _IDLE.total_seconds()
        if (before := await state.current(db, runtime)) is None:
            await state.begin(db, runtime)
            return 0
        try:
            pause = await _Step(db, links, before).take()
        except Exception as error:
            await state.save(db, trouble=_explained(error, "cannot keep the mirror"))
            return _AFTER_TROUBLE.total_seconds()
    return pause


def _explained(error: Exception, event: str) -> str:
    """Logs a step's failure, and returns what to say of it. Data that cannot be read is one such."""
    if isinstance(error, OUTAGES):
        raise error
    if isinstance(error, StoreError):
        log.warning(event, cause=str(error))
        return str(error)
    log.error(event, exc_info=error)
    return "Storehand cannot read what the store sent. The daemon's log has the cause."


class _Step:
    def __init__(self, db: Connection, links: Links, before: State) -> None:
        self._db, self._state = db, before
        self._store = StoreReader(links.client.send, links.runtime.model)
        self._source = Source(self._store, state.buyer_key(links.runtime))
        self._pace = links.runtime.settings.mirror_pace
        self._most = _FEW if before.trouble else None  # a whole page may be too much for the store
        self._began = monotonic()

    async def take(self) -> float:
        """Does what has waited longest, so nothing starves. Returns the seconds until anything is due."""
        now = self._state.now
        work: list[tuple[datetime, Callable[[], Awaitable[None]]]] = [
            (self._state.followed_to + _FOLLOW.every, self._follow),
            (self._state.refollowed_to + _REFOLLOW.every, self._refollow),
            (self._state.sweep_due, self._sweep),
            (self._state.products_due, self._read_products),
        ]
        due, do = min(work, key=lambda each: each[0])
        if due > now:
            return min(due - now, _IDLE).total_seconds()
        await do()
        return 0

    async def _follow(self) -> None:
        await self._catch_up(_FOLLOW, self._state.followed_to)
        if self._store.model.offers(catalog.PRODUCTS):
            try:
                await products.note_changes(self._db, self._store, self._state.followed_to - _FOLLOW.every)
            except StoreError as error:
                log.warning("cannot follow the mirror's products", cause=str(error))

    async def _refollow(self) -> None:
        await self._catch_up(_REFOLLOW, self._state.refollowed_to)
        await self._compare(None, _NEWEST_CHECKED)  # where nearly all address edits and deletions are

    async def _catch_up(self, each: _Pass, since: datetime) -> None:
        place, now = Place(since - each.overlap, 0), self._state.now
        trouble = None if self._state.backfilled else self._state.trouble  # the backfill clears its own
        while True:
            began = monotonic()
            orders, has_more = await self._source.page("by_last_change", place, self._most)
            ended = not has_more or orders[-1].updated_at > now + _FAR_AHEAD
            if not ended:
                place = Place(orders[-1].updated_at, orders[-1].order.id)
            async with self._db.transaction():
                await tables.put(self._db, orders, just_changed=True)
                reached = now if ended else min(max(place.at, since), now)
                await state.save(self._db, trouble=trouble, **{each.column: reached})
            if ended:
                return
            await anyio.sleep((monotonic() - began) * (1 / self._pace - 1))

    async def _sweep(self) -> None:
        """Its failure must not hold up following."""
        try:
            await self._sweep_a_page()
        except Exception as error:
            trouble = _explained(error, "cannot copy orders to the mirror")
            await state.save(self._db, trouble=trouble, sweep_due=self._state.now + _AFTER_TROUBLE)

    async def _sweep_a_page(self) -> None:
        before = self._state
        if before.orders_to_read is None:
            await state.save(self._db, orders_to_read=await self._source.count())
        reached, read = await self._compare(before.swept_to, self._most)
        if not before.backfilled:
            await state.save(self._db, orders_read=before.orders_read + read)
        if reached:
            due = self._after_resting(is_check=before.backfilled)
            await state.save(self._db, sweep_at=reached.at, sweep_id=reached.id, sweep_due=due, trouble=None)
            return
        due = before.now + _BETWEEN_SWEEPS
        await state.save(self._db, sweep_at=None, sweep_id=None, sweep_due=due, backfilled=True, trouble=None)
        if not before.backfilled:
            await self._db.execute("ANALYZE mirror_orders, mirror_lines, mirror_products", timeout=600)
            log.info("the mirror is complete", orders=before.orders_read + read)

    async def _compare(self, after: Place | None, most: int | None = None) -> tuple[Place | None, int]:
        """Makes one page's stretch of the mirror as the store has it. Returns where it ended, if not at the
        oldest order, and how many it read."""
        orders, has_more = await self._source.page("newest_first", after, most)
        reached = Place(orders[-1].order.created_at, orders[-1].order.id) if has_more else None
        missing = await tables.ids_between(self._db, reached, after) - {each.order.id for each in orders}
        deleted = missing - await self._source.still_there(missing)  # the others' dates were changed
        async with self._db.transaction():
            await tables.put(self._db, orders)
            await tables.remove(self._db, deleted)
        # Orders with a zero date all come before any place, so the same page would come again.
        return (None if reached == after else reached), len(orders)

    async def _read_products(self) -> None:
        try:
            were_new = await products.read_due(self._db, self._store)
        except Exception as error:
            _explained(error, "cannot read the mirror's products")
            await state.save(self._db, products_due=self._state.now + _REFOLLOW.every)
            return
        more = await self._db.fetchval("SELECT EXISTS (SELECT FROM mirror_products WHERE due_at <= now())")
        due = self._after_resting(is_check=not were_new)
        await state.save(self._db, products_due=due if more else max(due, self._state.now + _IDLE))

    def _after_resting(self, *, is_check: bool) -> datetime:
        """A slow store gets longer rests, so that our share of its time stays the same."""
        pace = self._pace * (_CHECKING_PACE if is_check else 1)
        return self._state.now + timedelta(seconds=(monotonic() - self._began) / pace)
