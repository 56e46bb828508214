import json
from uuid import uuid4

import pytest

from server.access import caller


class Explaining:
    """A connection that plans a query, and finds nothing."""

    def __init__(self, db):
        self._db = db

    async def fetchrow(self, query, *values):
        [explained] = json.loads(await self._db.fetchval(f"EXPLAIN (FORMAT JSON) {query}", *values))
        self.cost = explained["Plan"]["Total Cost"]


@pytest.mark.parametrize("calls", [0, 1])
async def test_finding_the_caller_is_planned_far_below_the_cost_at_which_queries_are_compiled(db, calls):
    threshold, explaining = float(await db.fetchval("SHOW jit_above_cost")), Explaining(db)
    await caller.authenticate(explaining, "a token", "an audience", calls)
    assert explaining.cost < threshold / 10
    await caller.recognise(explaining, uuid4(), calls)
    assert explaining.cost < threshold / 10
