"""What an answer says beside its figures, so that they do not mislead."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from server.reports import shapes
from server.reports.shapes import Figures, Report
from server.tools.kit.results import present

pytestmark = pytest.mark.companion


@pytest.fixture
def demo_options():
    return {"orders": 40}


async def test_trends_rankings_and_files(mirror, assistant, db, monkeypatch):
    await mirror.fill()
    year = await assistant.call("sales_by_period", period="last_12_months", interval="day")
    assert ("cut" in year, year["items"][-1]["period"]) == (False, year["period"]["last_day"])
    today = date.fromisoformat(year["period"]["last_day"])
    refusal = await assistant.refusal("sales_by_period", period="last_2_years", interval="day")
    assert "longer interval" in refusal

    first = (today - timedelta(days=300)).replace(day=20)
    for tool in ("sales_by_period", "customer_cohorts"):
        notes = (await assistant.call(tool, date_from=str(first)))["notes"]
        assert notes[0].startswith(f"The month {first:%Y-%m} is only {first} to")
    days = await assistant.call("query_sales", measures=["orders", "average_order"], dimensions=["period"])
    assert [(row["period"], row["orders"]) for row in days["items"]] == [
        (row["period"], row["orders"]) for row in year["items"][-30:]
    ]

    worst = await assistant.call(
        "top_products", period="All-time", rank_by="margin", lowest_first=True, limit=100
    )
    known = ["margin" in row for row in worst["items"]]
    assert (known[0], known[-1], known) == (True, False, sorted(known, reverse=True))
    coupons = await assistant.call(
        "query_sales", period="all_time", measures=["discount"], dimensions=["coupon"]
    )
    discounts = [Decimal(row["discount"]) for row in coupons["items"]]
    assert discounts[0] == min(discounts) < max(discounts)

    assert "no categories below" in await assistant.refusal("category_sales", parent_category="Gear/Packs")
    future = {"earlier_from": "2199-01-01", "earlier_to": "2199-01-02"}
    assert "has not begun" in await assistant.refusal("explain_sales_change", **future)

    for module in ("shapes", "desk"):
        monkeypatch.setattr(f"server.reports.{module}.MOST_SAVED_ROWS", 2)
    for tool in ("top_products", "customer_summary"):
        saved = await assistant.call(tool, period="all_time", save_as_csv=True)
        assert (saved["complete"], saved["file"]["rows"]) == (False, shapes.MOST_SAVED_ROWS)

    await db.execute("UPDATE mirror_state SET followed_to = now() - interval '3 days'")
    assert len((await assistant.call("sales_by_period", period="last_7_days"))["items"]) < 6


async def test_what_is_not_known_is_not_reported_as_nothing(server, mirror, assistant, monkeypatch):
    await mirror.sweep()
    unread = await assistant.refusal("query_sales", measures=["orders"], filters={"sku": ["JK-20"]})
    assert "have not been read yet" in unread

    await mirror.fill()
    model = type(server.runtime.model)
    monkeypatch.setattr(model, "why_closed", lambda _, route: "no" if "stockItems" in route.key else None)
    briefing = await assistant.call("store_briefing")
    assert (briefing["complete"], briefing["notes"]) == (False, ["Stock is not known, since no."])

    monkeypatch.setitem(server.runtime.model.refused, "categories", "No.")
    assert (await assistant.call("category_sales"))["notes"] == ["Categories are not known. No."]


async def test_the_audit_log_says_whose_carts_went_into_a_file(server, db):
    server.configure(audit_reads="personal_data")
    await (await server.assistant()).call("abandoned_carts", save_as_csv=True)
    assert await db.fetchval("SELECT count(*) FROM audit_log log WHERE log::text LIKE '%cart_id %'")


def test_an_answer_that_is_too_long_keeps_every_currency():
    rows = [Figures(currency=each, name="n" * 200, orders=n) for each in ("EUR", "USD") for n in range(500)]
    answer = present(Report[Figures](items=rows), None)
    assert [row["currency"] for row in answer["items"] if row["orders"] == 0] == ["EUR", "USD"]
    assert (answer["complete"], len(answer["notes"]), "cut" in answer) == (False, 1, False)
