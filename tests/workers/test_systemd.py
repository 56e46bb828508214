import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile

import pytest

from tests.workers.running import ROOT
from workers import inherited_sockets, listen

# What systemd does between its fork and its exec.
HAND_OVER = """
import fcntl, os, sys
copies = [fcntl.fcntl(int(fd), fcntl.F_DUPFD_CLOEXEC, 100) for fd in sys.argv[1].split()]
for target, copy in enumerate(copies, 3):
    os.dup2(copy, target)
os.environ.update(LISTEN_PID=str(os.getpid()), LISTEN_FDS=str(len(copies)))
os.execv(sys.argv[2], sys.argv[2:])
"""


def handing_over(names, *listeners):
    descriptors = [listener.fileno() for listener in listeners]
    wrapper = [sys.executable, "-c", HAND_OVER, " ".join(map(str, descriptors))]
    return {"wrapper": wrapper, "pass_fds": descriptors, "env": {"LISTEN_FDNAMES": names}}


def test_sockets_from_systemd_are_served_by_name(start):
    with listen("127.0.0.1", 0) as console, listen("127.0.0.1", 0) as public:
        daemon = start(**handing_over("console:storehand.socket", console, public))
        assert daemon.ports == {"console": console.getsockname()[1], "public": public.getsockname()[1]}
    for name in daemon.ports:
        assert daemon.connect(name).ask()["listener"] == name


def test_two_sockets_of_one_name_are_refused(start):
    with listen("127.0.0.1", 0) as first, listen("127.0.0.1", 0) as second:
        daemon = start(**handing_over("a:b", first, second))
    assert daemon.process.wait(30) == 1
    assert "more than one public socket" in daemon.log


def test_sockets_meant_for_another_process_are_left_alone(monkeypatch):
    monkeypatch.setenv("LISTEN_PID", str(os.getppid()))
    monkeypatch.setenv("LISTEN_FDS", "1")
    assert inherited_sockets() == {}


def test_a_port_in_use_is_an_os_error():
    with listen("127.0.0.1", 0) as taken, pytest.raises(OSError, match="in use"):
        listen(*taken.getsockname())


def test_systemd_hears_of_every_state(start):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"{folder}/notify")
        systemd.settimeout(30)
        daemon = start(env={"NOTIFY_SOCKET": f"{folder}/notify", "WATCHDOG_USEC": "400000"})
        heard = iter(lambda: systemd.recv(1024).decode(), None)
        states = (message for message in heard if message != "WATCHDOG=1")
        assert next(states) == "READY=1"
        assert [next(heard), next(heard)] == ["WATCHDOG=1"] * 2
        for settings in ({"version": 2}, {"boot": "fail"}, {"load": "fail"}):
            daemon.configure(**settings)
            daemon.process.send_signal(signal.SIGHUP)
            assert next(states).startswith("RELOADING=1\nMONOTONIC_USEC=")
            assert next(states) == "READY=1"
        daemon.process.terminate()
        assert next(states) == "STOPPING=1"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_the_units_are_valid(tmp_path):
    for unit in (ROOT / "systemd").glob("storehand*"):
        (tmp_path / unit.name).write_text(
            unit.read_text().replace("/opt/storehand/bin/storehand", sys.executable)
        )
    result = subprocess.run(
        ["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert "storehand" not in result.stderr
    assert result.returncode == 0
