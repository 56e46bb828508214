"""Real forks, signals and sockets."""

import os
import signal
import socket
import subprocess
import sys
from itertools import pairwise

import psutil
import pytest

from tests.workers.running import eventually, is_gone, under_load
from workers import request_reload
from workers.sockets import is_abandoned

PATIENT = {"idle_seconds": 60}


def refuses(port):
    with socket.socket() as sock:
        return sock.connect_ex(("127.0.0.1", port)) != 0


def test_a_worker_serves_one_connection_and_is_replaced(start):
    daemon = start(options={"spare_workers": 3})
    with daemon.connect() as client:
        pid = client.ask()["pid"]
        assert client.ask()["pid"] == pid != daemon.process.pid
        assert daemon.get()["pid"] != pid
    assert daemon.wait_for("worker closed", pid=pid)["imported"] == []
    eventually(lambda: is_gone(pid) and len(daemon.children()) == 3)
    assert daemon.connect("console").ask()["listener"] == "console"
    assert daemon.log == ""


def test_the_last_request_of_a_connection_says_so(start):
    client = start(options={"requests_per_connection": 2}).connect()
    assert [client.ask().closes, client.ask().closes] == [False, True]
    assert client.rest() == b""


@pytest.mark.parametrize(("proxies", "client"), [([], "127.0.0.1"), (["127.0.0.0/8"], "203.0.113.9")])
def test_forwarded_for_counts_only_from_a_configured_proxy(start, proxies, client):
    assert start(proxies=proxies).connect().ask("/", "X-Forwarded-For: 203.0.113.9")["client"] == client


def test_past_the_cap_a_connection_waits_its_turn(start):
    daemon = start(options={"max_workers": 2})
    first, _ = daemon.begin("a")
    daemon.begin("b")
    third = daemon.connect().request()
    assert len(daemon.children()) == 2
    daemon.release("a")
    with first:
        assert first.answer().closes
    assert third.answer().status == 200


def test_idle_connections_never_hold_the_last_workers(start):
    daemon = start(options={"max_workers": 4}, limits=PATIENT)
    assert [daemon.connect().ask().closes for _ in range(3)] == [False] * 3
    assert [daemon.get().closes for _ in range(5)] == [True] * 5


def test_a_slow_request_gets_a_504_and_no_other_notices(start):
    daemon = start(options={"timeout": 1}, limits=PATIENT)
    neighbour = daemon.connect()
    pid = neighbour.ask()["pid"]
    client, slow_pid = daemon.begin("forever")
    assert client.answer().status == 504
    eventually(lambda: is_gone(slow_pid))
    assert neighbour.ask()["pid"] == pid
    assert "A request timed out" in daemon.log


def test_a_blocked_loop_is_killed_even_while_the_master_loads(start):
    daemon = start(options={"timeout": 0.5})
    client = daemon.connect()
    client.ask()
    daemon.configure(load="hold")
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for("holding", name="load")
    assert client.request("/block").rest() == b""
    daemon.release("load")
    assert daemon.get().status == 200
    eventually(lambda: "passed its deadline" in daemon.log)


def test_a_frozen_worker_is_killed(start):
    daemon = start(options={"timeout": 1})
    _, pid = daemon.begin("forever")
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: is_gone(pid))


def test_a_killed_worker_frees_its_slot_for_a_later_generation(start):
    daemon = start()
    _, pid = daemon.begin("first", "/slot")
    daemon.reload()
    daemon.release("second")
    assert daemon.get("/slot/second").status == 503
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: "signal 9" in daemon.log)
    assert daemon.get("/slot/second").status == 200


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_to_the_whole_group_drains(start, number):
    daemon = start(keeper="idle")
    client, _ = daemon.begin("work")
    daemon.wait_for("keeper started")
    os.killpg(daemon.process.pid, number)
    eventually(lambda: refuses(daemon.ports["public"]))
    daemon.wait_for("keeper cancelled")
    assert daemon.process.poll() is None
    children = daemon.children()
    daemon.release("work")
    with client:
        assert client.answer().status == 200
    assert daemon.process.wait(30) == 0
    assert all(map(is_gone, children))
    # No child unwound into the caller, and the caller's own child kept its exit status.
    assert daemon.events("unwound") == [{"event": "unwound", "pid": daemon.process.pid, "bystander": 7}]


def test_a_stop_serves_idle_silent_and_queued_connections(start):
    daemon = start(options={"spare_workers": 1}, limits=PATIENT)
    idle = daemon.connect()
    idle.ask()
    silent = daemon.connect()
    daemon.process.send_signal(signal.SIGSTOP)
    queued = [daemon.connect().request() for _ in range(3)]
    daemon.process.terminate()
    daemon.process.send_signal(signal.SIGCONT)
    assert [client.answer().status for client in queued] == [200] * 3
    eventually(lambda: refuses(daemon.ports["public"]))
    for client in (idle, silent):
        assert client.ask().status == 200


def test_a_stop_waits_out_an_idle_connection(start):
    daemon = start(limits={"idle_seconds": 1})
    client = daemon.connect()
    client.ask()
    daemon.stop()
    assert client.rest() == b""
    assert daemon.process.wait(30) == 0


def test_a_second_interrupt_does_not_wait(start):
    daemon = start()
    client, _ = daemon.begin("forever")
    daemon.stop()
    daemon.process.send_signal(signal.SIGINT)
    assert daemon.process.wait(30) == 0
    assert client.rest() == b""


def test_children_exit_when_the_master_is_killed(start):
    daemon = start(keeper="idle")
    client, _ = daemon.begin("work")
    daemon.wait_for("keeper started")
    children = daemon.children()
    daemon.process.kill()
    eventually(lambda: refuses(daemon.ports["public"]))
    daemon.wait_for("keeper cancelled")
    daemon.release("work")
    with client:
        assert client.answer().status == 200
    eventually(lambda: all(map(is_gone, children)))


def test_a_reload_replaces_workers_and_keeper_while_a_request_hangs(start):
    daemon = start(keeper="idle", limits=PATIENT)
    hanging, _ = daemon.begin("store")
    idle = daemon.connect()
    idle.ask()
    daemon.wait_for("keeper started")
    daemon.reload(version=2)
    daemon.wait_for("keeper started", version=2)
    assert len(daemon.events("keeper cancelled")) == 1
    eventually(lambda: daemon.get()["version"] == 2)
    daemon.release("store")
    for answer in (hanging.answer(), idle.ask()):
        assert (answer["version"], answer.closes) == (1, True)
    assert len(daemon.events("ready")) == 1


@pytest.mark.parametrize("cap", [1, 6])
def test_reloads_under_load_fail_no_request(start, cap):
    daemon = start(options={"max_workers": cap})
    with under_load(lambda: daemon.get()["version"], clients=4) as versions:
        for version in range(2, 6):
            daemon.reload(version=version)
        eventually(lambda: 5 in versions)
    assert "ended" not in daemon.log


@pytest.mark.parametrize(
    ("fault", "cause"), [("load", "ValueError: a bad setting"), ("boot", "the database is down")]
)
def test_a_failed_reload_leaves_the_old_generation_serving(start, fault, cause):
    daemon = start(options={"max_workers": 2})
    daemon.reload(version=2, **{fault: "fail"})
    assert [daemon.get()["version"] for _ in range(5)] == [1] * 5
    (line,) = daemon.log.splitlines()
    assert cause in line
    daemon.reload(version=3, **{fault: None})
    eventually(lambda: daemon.get()["version"] == 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"load": "fail"}, "ValueError: a bad\nsetting"),
        ({"boot": "fail"}, "BootFailure: No worker could start: ConnectionError: the database is down"),
        (
            {"boot": "hang", "options": {"boot_timeout": 0.2}},
            "BootFailure: No worker could start: it passed its deadline and was killed",
        ),
    ],
)
def test_a_failed_start_gives_its_cause(start, settings, message):
    daemon = start(**settings)
    assert daemon.process.wait(30) == 1
    assert daemon.log == message + "\n"
    assert len(daemon.events("booting")) <= 3
    assert not daemon.events("ready")


def test_an_outage_causes_no_fork_storm_and_heals(start):
    daemon = start(options={"spare_workers": 1})
    daemon.wait_for("ready")
    (daemon.folder / "outage").touch()
    daemon.get()
    eventually(lambda: len(daemon.events("booting")) >= 5)
    attempts = [event["at"] for event in daemon.events("booting")[1:5]]
    assert all(b - a >= pause for (a, b), pause in zip(pairwise(attempts), (0.1, 0.2, 0.4), strict=True))
    (daemon.folder / "outage").unlink()
    assert daemon.get().status == 200


def test_a_retired_keeper_has_as_long_as_a_request_to_finish_a_write(start):
    daemon = start(keeper="idle", options={"timeout": 1000})
    daemon.wait_for("keeper started")
    daemon.reload()
    assert daemon.wait_for("keeper cancelled")["seconds_left"] > 500


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's tcp_info")
@pytest.mark.parametrize(("queue_seconds", "served"), [(0, 0), (1000, 1)])
def test_a_request_is_dropped_if_its_client_gave_up_in_the_queue(start, queue_seconds, served):
    limits = PATIENT | {"queue_seconds": queue_seconds}
    daemon = start(options={"max_workers": 1, "spare_workers": 1}, limits=limits)
    ahead, _ = daemon.begin("ahead")
    daemon.connect().request("/hold/stale").close()
    patient = daemon.connect().request()
    for name in ("ahead", "stale"):
        daemon.release(name)
    ahead.close()
    assert patient.answer().status == 200
    assert len(daemon.events("holding", name="stale")) == served


@pytest.mark.skipif(sys.platform != "linux", reason="other systems report a half-close as a hang-up")
def test_on_a_unix_socket_giving_up_is_told_from_having_sent_all():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(b"a request")
        theirs.shutdown(socket.SHUT_WR)
        assert not is_abandoned(ours, 0)
        theirs.close()
        assert is_abandoned(ours, 0)


def test_a_keeper_that_ends_is_restarted(start):
    daemon = start(keeper="crash")
    eventually(lambda: len(daemon.events("keeper started")) >= 3)
    assert daemon.get().status == 200


def test_only_the_keeper_can_request_a_reload(start):
    daemon = start(keeper="reload")
    daemon.wait_for("holding", name="keeper")
    daemon.configure(version=2, keeper="idle")
    daemon.release("keeper")
    eventually(lambda: daemon.get()["version"] == 2)
    with pytest.raises(RuntimeError, match="Only the keeper"):
        request_reload()


def test_as_pid_1_the_master_reaps_children_that_are_not_its_own(start):
    wrapper = ["unshare", "--pid", "--fork"]
    if subprocess.run(["sh", "-c", " ".join([*wrapper, "true"])], capture_output=True).returncode:
        pytest.skip("this account cannot make a PID namespace")
    daemon = start(wrapper=wrapper)
    assert daemon.wait_for("ready")["pid"] == 1
    assert daemon.get().status == 200
    master = psutil.Process(daemon.children().pop())
    eventually(lambda: not any(is_gone(child.pid) for child in master.children()))
    master.terminate()
    assert daemon.process.wait(30) == 0
