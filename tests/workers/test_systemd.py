import os
import signal
import socket
import tempfile

import httpx2
import pytest

from tests.support.systemd import handing_over
from workers import inherited_sockets, listen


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


def test_a_unix_socket_is_served_as_a_proxy_on_this_machine(start):
    with tempfile.TemporaryDirectory() as folder:
        with socket.create_server(f"{folder}/public.sock", family=socket.AF_UNIX) as public:
            start(proxies=["127.0.0.1"], **handing_over("public", public))
        transport = httpx2.HTTPTransport(uds=f"{folder}/public.sock", verify=False)
        with httpx2.Client(transport=transport, timeout=60, trust_env=False) as proxy:
            answer = proxy.get("http://localhost/", headers={"X-Forwarded-For": "198.51.100.7"})
    assert answer.json()["client"] == "198.51.100.7"
