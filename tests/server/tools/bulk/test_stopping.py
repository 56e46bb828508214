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


async def test_one_that_is_paused_within_a_row_can_be_cancelled_and_undone(
    by_hand, assistant, skus, db, demo
):
    change_id = await by_hand.queue(rows=[{"sku": sku, "price": 12, "quantity": 9} for sku in skus[:4]])
    demo.inject(Fault(hang=True), posts_to("base-prices"))
    turn = asyncio.create_task(by_hand.turn())
    await until(lambda: writes(demo))
    await stop_writes(db)
    demo.release()
    await turn
    await assistant.call("cancel_change", change_id=change_id)
    ended = await by_hand.ended(change_id)
    assert (ended["progress"], writes(demo)) == ({"partly_applied": 2, "cancelled": 2}, ["base-prices"])

    await resume_writes(db)
    assert (await by_hand.ended(await by_hand.queue("undo_change", change_id=change_id)))[
        "status"
    ] == "applied"
    assert [float(held(demo, sku)) for sku in skus[:4]] == [10] * 4


@pytest.mark.live
async def test_stock_is_added_once_across_a_stop(by_hand, merchandise, shop, db):
    skus = [await merchandise.product() for _ in range(3)]
    change_id = await by_hand.queue(rows=[{"sku": sku, "quantity_change": 2} for sku in skus])
    await by_hand.turn()
    await stop_writes(db)
    assert (await by_hand.ended(change_id))["status"] == "running"
    assert [await quantity_of(shop, sku) for sku in skus] == [7, 7, 5]
    await resume_writes(db)
    assert (await by_hand.ended(change_id))["status"] == "applied"
    assert [await quantity_of(shop, sku) for sku in skus] == [7, 7, 7]
