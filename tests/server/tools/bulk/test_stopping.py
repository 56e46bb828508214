"""A batch when writes are stopped in the middle of it."""

import asyncio

import pytest

from server.demo import Fault
from tests.server.changes.scene import resume_writes, stop_writes, until
from tests.server.tools.bulk.scene import held, posts_to, quantity_of


def writes(demo):
    paths = (each.path for each in demo.requests if each.method != "GET")
    return [path.rpartition("/")[2] for path in paths if not path.endswith(("-information", "graphql"))]


@pytest.mark.parametrize(
    ("during", "last"),
    [
        ("base-prices", "base-prices"),
        ("special-price-delete", "special-price"),
        ("source-items", "source-items"),
    ],
)
async def test_it_stops_before_its_next_request_and_no_row_is_lost_or_repeated(
    by_hand, assistant, skus, shop, db, demo, during, last
):
    rows = [{"sku": sku, "price": 12, "special_price": 11, "quantity_change": 2} for sku in skus[:4]]
    change_id = await by_hand.queue(rows=rows)
    demo.inject(Fault(hang=True), posts_to(during))
    turn = asyncio.create_task(by_hand.turn())
    await until(lambda: during in writes(demo))
    await stop_writes(db)
    demo.release()
    await turn
    await by_hand.turn(2)
    assert writes(demo)[-1] == last
    assert (writes(demo).count("base-prices"), await db.fetchval("SELECT count(*) FROM entity_locks")) == (
        1,
        0,
    )

    await resume_writes(db)
    done = await by_hand.ended(change_id)
    assert (done["status"], done["progress"]) == ("applied", {"applied": 4})
    assert ["no last day" in each for each in done["warnings"]] == [True]  # none of a missing follow-up
    for sku in skus[:4]:
        found = float(held(demo, sku)), float(held(demo, sku, "special_price")), await quantity_of(shop, sku)
        assert found == (12, 11, 7)
    assert [writes(demo).count(each) for each in ("base-prices", "special-price", "source-items")] == [2] * 3
