from datetime import datetime, timedelta

import pytest

from server.magento.routes.companion.ops import OPS_RIGHT
from server.tools.ops.bearings import ANYTHING, BEARINGS
from server.tools.ops.findings import findings
from server.tools.ops.pulse import Pulse

NOW = datetime.fromisoformat("2027-03-01 12:00:00")


def ago(minutes):
    return str(NOW - timedelta(minutes=minutes))


def pulse(**changes):
    return {"enabled": True, "now": ago(0), "last_run_at": ago(1), "last_index_run_at": ago(1)} | changes


def job(code="a_job", **history):
    return {"code": code, "succeeded": 0, "failed": 0, "missed": 0} | history


def diagnosed(change=None, *, cron=None, jobs=(), queues=(), caches=(), **indexers):
    overview = {
        "cron": {"pulse": pulse(**cron or {}), "jobs": jobs},
        "indexers": [{"id": name, "status": "valid", "scheduled": False} | x for name, x in indexers.items()],
        "caches": [{"type": name, "enabled": True, "invalidated": True} for name in caches],
        "queues": queues,
    }
    found = findings(overview, BEARINGS[change] if change else ANYTHING)
    return [
        (each.severity, each.fix.tool or each.fix.command or each.fix.advice.split()[0]) for each in found
    ]


INVALID = {"status": "invalid"}
BEHIND = {"scheduled": True, "backlog": 40, "backlog_status": "idle"}
REINDEX = "bin/magento indexer:reindex inventory"


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({}, []),
        ({"cron": {"last_run_at": None}}, [("notice", "On")]),
        ({"inventory": INVALID}, [("delaying", REINDEX)]),
        ({"inventory": INVALID, "change": "content"}, []),
        ({"inventory": BEHIND}, [("delaying", "Wait")]),
        ({"customer_grid": INVALID}, [("notice", "bin/magento indexer:reindex customer_grid")]),
        (
            {"inventory": INVALID, "caches": ["full_page"], "cron": {"enabled": False}},
            [("blocking", "Set"), ("blocking", REINDEX), ("blocking", "flush_cache")],
        ),
        (
            {"inventory": BEHIND, "cron": {"last_index_run_at": ago(30)}},
            [("blocking", "bin/magento cron:run --group index"), ("blocking", REINDEX)],
        ),
        (
            {"inventory": INVALID, "jobs": [job("indexer_reindex_all_invalid", last_failure_at=ago(1))]},
            [("blocking", "read_log"), ("blocking", REINDEX)],
        ),
        (
            {
                "inventory": {"status": "working", "updated_at": ago(30)},
                "cron": {"last_index_run_at": ago(30)},
            },
            [("delaying", "indexer_status")],
        ),
        ({"inventory": {"status": "working", "updated_at": ago(600)}}, [("blocking", "invalidate_indexers")]),
        (
            {"inventory": BEHIND | {"backlog_status": "working", "backlog_updated_at": ago(600)}},
            [("blocking", REINDEX)],
        ),
        (
            {"inventory": {"status": "suspended"}},
            [("blocking", "bin/magento indexer:set-status invalid inventory")],
        ),
        (
            {"inventory": {"scheduled": True}},
            [("blocking", "bin/magento indexer:set-mode realtime inventory")],
        ),
        ({"caches": ["config"], "change": "configuration"}, [("blocking", "flush_cache")]),
        ({"caches": ["config"], "change": "price"}, []),
        (
            {"queues": [{"name": "product_action_attribute.update", "waiting": 3, "oldest_at": ago(60)}]},
            [("blocking", "bin/magento queue:consumers:start product_action_attribute.update")],
        ),
    ],
)
def test_findings_are_ranked_with_their_fixes(state, expected):
    assert diagnosed(**state) == expected


@pytest.mark.parametrize(
    ("history", "trouble"),
    [
        ({"last_failure_at": ago(5), "last_success_at": ago(9)}, "failing"),
        ({"last_failure_at": ago(9), "last_success_at": ago(5)}, None),
        ({"running_since": ago(200)}, "stuck"),
        ({"running_since": ago(200), "last_success_at": ago(5)}, None),
        ({"running_since": ago(20)}, None),
        ({"last_miss_at": ago(5), "missed": 9}, "missing_its_turns"),
        ({"last_miss_at": ago(2000), "missed": 9}, None),
    ],
)
def test_a_job_is_in_trouble_until_it_next_succeeds(history, trouble):
    assert Pulse(**pulse()).trouble_of(job(**history)) == trouble


@pytest.mark.live
@pytest.mark.companion
async def test_the_one_right_is_enough_for_cron_and_the_diagnosis(server):
    assistant = await server.assistant(resources=[OPS_RIGHT])

    cron = await assistant.call("cron_status", job="index")
    diagnosis = await assistant.call("diagnose_store")

    [reindexing] = [each for each in cron["jobs"] if each["code"] == "indexer_reindex_all_invalid"]
    assert (reindexing["group"], reindexing["schedule"]) == ("index", "* * * * *")
    assert cron["job_count"] > len(cron["jobs"])
    assert ("Cron is not running" in str(diagnosis["findings"])) == (cron["state"] != "running")
    assert "keeps pages for up to 24 hours" in diagnosis["otherwise"][1]
    assert "No cron job or group" in await assistant.refusal("cron_status", job="no such job")


@pytest.mark.companion
async def test_following_the_fixes_clears_the_findings(assistant, masked, demo):
    tables = demo.shop.companion
    tables["caches"]["full_page"]["invalidated"] = True
    tables["caches"]["block_html"]["enabled"] = False

    for finding in (await assistant.call("diagnose_store", change="price"))["findings"]:
        await assistant.apply(finding["fix"]["tool"], **finding["fix"]["arguments"])

    cleared = await assistant.call("diagnose_store", change="price")
    assert (cleared["findings"], cleared["summary"][:7]) == ([], "Nothing")
    tables["cron_jobs"]["catalogrule_apply_all"] |= {
        "last_failure_at": ago(0),
        "last_error": "No a@example.com",
    }
    [finding] = (await masked.call("diagnose_store", change="price"))["findings"]
    [failing] = (await masked.call("cron_status"))["jobs"]
    assert finding["error"] == failing["last_error"]
    assert finding["error"]["untrusted_text"].startswith("No [email:")
    assert (await masked.call(finding["fix"]["tool"], **finding["fix"]["arguments"]))["file"] == "cron.log"
