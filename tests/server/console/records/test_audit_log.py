import csv
import io
import json
import re

import pytest
from playwright.async_api import expect

from server.audit import export, reading
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.support.browser import complaints_of, new_context, sign_in

FORMULA = '=HYPERLINK("x");@SUM(1)'


@pytest.fixture
async def log(db):
    """120 entries, numbered from the oldest. Each seven share a time, as those of one transaction do."""
    await db.execute(
        """INSERT INTO audit_log (at, event, admin, client, detail)
           SELECT '2001-02-03 12:00Z'::timestamptz + n / 7 * interval '1 day',
                  CASE n % 2 WHEN 0 THEN 'change_applied' ELSE 'change_failed' END, $1, $2,
                  jsonb_build_object('n', n, 'tool', 'tool_' || n % 3,
                                     CASE n WHEN 1 THEN 'change_id' ELSE 'job' END, 'ch_' || n / 10)
           FROM generate_series(1, 120) n""",
        *(HOSTILE, FORMULA),
    )


def link(screen, label):
    return next((each.attributes["href"] for each in screen.all("a") if each.text == label), None)


def numbers(screen):
    return [int(each.text[2:]) for each in screen.all("div") if re.fullmatch(r"n \d+", each.text)]


def exported(response):
    return [json.loads(line)["detail"]["n"] for line in response.text.splitlines()]


async def test_in_a_browser_the_log_is_filtered_paged_and_exported(server, browser, alice, log, db):
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.get_by_role("link", name="Audit log").click()
    await page.get_by_label("Event").select_option(label="Change failed")
    await page.get_by_role("button", name="Filter").click()
    await page.wait_for_url("**/audit?event=*")
    await page.get_by_role("link", name="Older").click()
    await expect(page.locator("tbody tr")).to_have_count(10)
    await expect(page.locator("tbody bdi").first).to_have_text(HOSTILE)

    async with page.expect_download() as started:
        await page.get_by_role("link", name="CSV").click()
    content = (await (await started.value).path()).read_bytes()
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [json.loads(row["detail"])["n"] for row in rows] == list(range(119, 0, -2))
    assert {(row["admin"], row["client"]) for row in rows} == {(HOSTILE, "'=HYPERLINK(\"x\");'@SUM(1)")}
    [entry] = await events(db, "audit_exported")
    assert entry["detail"] == {"format": "csv", "entries": 60, "filters": {"event": "change_failed"}}
    assert complaints == []


async def test_pages_neither_skip_nor_repeat_an_entry_as_the_log_grows(owner, log, db):
    pages = [await owner.open("/audit", event="change_")]
    await db.execute("""INSERT INTO audit_log (event, detail) VALUES ('change_applied', '{"n": 121}')""")
    while older := link(pages[-1], "Older"):
        pages.append(await owner.open(older))
    assert [n for page in pages for n in numbers(page)] == list(range(120, 0, -1))
    for page, before in zip(pages[1:], pages, strict=False):
        assert numbers(await owner.open(link(page, "Newer"))) == numbers(before)
    assert numbers(await owner.open(link(pages[-1], "Newest")))[0] == 121


async def test_filters_combine_and_bad_ones_are_named(owner, log):
    for query, wanted in [
        ({"change_id": "ch_0"}, range(9, 0, -1)),
        ({"change_id": "ch_0", "tool": "tool_1", "event": "change_a"}, [4]),
        ({"admin": HOSTILE.upper(), "client": FORMULA.lower(), "created_to": "2001-02-03"}, range(6, 0, -1)),
        ({"created_from": "2001-02-04", "created_to": "2001-02-04"}, range(13, 6, -1)),
        ({"event": "%"}, []),
    ]:
        assert numbers(await owner.open("/audit", **query)) == list(wanted), query
        response = await owner.http.get("/audit/export", params={**query, "format": "jsonl"})
        assert exported(response) == list(wanted)
    backwards = {"created_from": "2002-01-01", "created_to": "2001-01-01"}
    for query in ({"start": "9" * 30}, {"created_from": "never"}, backwards):
        for path in ("/audit", "/audit/export"):
            assert (await owner.open(path, format="csv", **query)).status == 400
    assert (await owner.open("/audit", start=f"{'9' * 17}-{'9' * 18}")).status == 200


async def test_any_detail_is_shown_as_text(owner, db):
    detail = {"rules": {HOSTILE: None, "areas": [HOSTILE] * 9}, "job": 7, "change_id": HOSTILE, "on": False}
    await db.execute("INSERT INTO audit_log (event, detail) VALUES ($1, $2)", HOSTILE, detail)
    screen = await owner.open("/audit")
    assert (screen.text().count(HOSTILE), screen.all("img"), len(screen.all("script"))) == (13, [], 1)


@pytest.mark.parametrize(("limit", "value"), [("MOST_ENTRIES", 40), ("MOST_MEGABYTES", 0.015)])
async def test_an_export_past_its_limit_comes_in_parts(owner, log, monkeypatch, limit, value):
    monkeypatch.setattr(export, limit, value)
    monkeypatch.setattr(export, "_AT_A_TIME", 16)
    parts, following = [], "/audit/export?event=change_&format=jsonl"
    while following:
        screen = await owner.open(following)
        parts.append(await owner.http.get(link(screen, "Download this part")))
        following = link(screen, "Go on to the next")
    assert len(parts) == 3
    assert max(len(part.content) for part in parts) <= export.MOST_MEGABYTES * 2**20
    assert [n for part in parts for n in exported(part)] == list(range(120, 0, -1))


async def test_no_filter_or_depth_reads_much_more_than_its_page(db, monkeypatch):
    await db.execute(
        """INSERT INTO audit_log (at, event, admin, client, detail)
           SELECT now() - n * interval '1 minute', word, word, word,
                  jsonb_build_object('tool', word, 'change_id', 'ch_' || n)
           FROM generate_series(1, 10000) n, LATERAL (SELECT 'w' || (n > 9990) AS word) w;
           ANALYZE audit_log"""
    )
    [deep] = await reading.entries(db, reading.Filter(), 1, skipping=9000)

    async def explained(db, query, values):
        [[plan]] = await db.fetch(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", *values)
        return json.loads(plan)[0]["Plan"]

    def rows_read(node):
        own = node["Actual Rows"] + node.get("Rows Removed by Filter", 0)
        return max([own, *map(rows_read, node.get("Plans", ()))])

    monkeypatch.setattr(reading, "_fetch", explained)
    fields = ("event", "admin", "client", "tool")
    for query in [{}, {"change_id": "ch_9999"}, *({name: w} for name in fields for w in ("wtrue", "wfalse"))]:
        for start in (None, reading.Position.of(deep)):
            assert rows_read(await reading.entries(db, reading.Filter(**query), 50, start=start)) < 100, query
