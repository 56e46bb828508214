import json
import os
import signal

from tests.workers.running import eventually
from workers.tally import MOST_COUNTS, Tally


def test_counts_add_up_across_workers_killed_ones_keepers_and_reloads(start):
    daemon = start(keeper="idle", options={"max_workers": 4, "spare_workers": 2})
    for _ in range(10):
        daemon.get()
    os.kill(daemon.begin("doomed")[1], signal.SIGKILL)
    eventually(lambda: "died of signal 9" in daemon.log)
    daemon.reload(load="fail")
    daemon.reload(load=None, version=2)
    keeper = daemon.wait_for("keeper started", version=2)["pid"]
    eventually(
        lambda: daemon.children() - {keeper} <= {each["pid"] for each in daemon.events("booting", version=2)}
    )
    totals = json.loads(daemon.get("/totals").body)
    assert totals.pop("workers_started") >= 13
    assert totals == {
        "requests 1": 11,
        "requests 2": 1,
        "keepers": 2,
        "children_lost crashed": 1,
        "children_lost timed_out": 0,
        "children_lost failed_to_boot": 0,
        "reloads ok": 1,
        "reloads failed": 1,
    }


def test_only_declared_counts_exist_and_they_are_bounded():
    tally = Tally(rows=2)
    tally.declare((str(number),) for number in range(MOST_COUNTS + 1))
    tally.open_row(1)
    for row in (0, 1):
        tally.use_row(row)
        assert tally.add((str(MOST_COUNTS - 1),), 0.25)
        assert not tally.add((str(MOST_COUNTS),))
    assert {key: total for key, total in tally.totals().items() if total} == {(str(MOST_COUNTS - 1),): 0.5}
