"""Starts `daemon.py` and steers it through files: its settings, the events it records, and its log."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.workers.wire import Client

ROOT = Path(__file__).parents[2]


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def under_load(ask, clients):
    """Repeats `ask` in several threads during the block. Yields the versions that have answered so far."""
    versions, done = set(), threading.Event()

    def repeat():
        while not done.is_set():
            versions.add(ask())

    with ThreadPoolExecutor(clients) as threads:
        runs = [threads.submit(repeat) for _ in range(clients)]
        try:
            yield versions
        finally:
            done.set()
            for run in runs:
                run.result()


class Daemon:
    def __init__(self, folder, *, wrapper=(), env=None, pass_fds=(), **settings):
        self.folder = folder
        self._settings = {"version": 1, "options": {}, "limits": {}}
        self._clients = []
        self.configure(**settings)
        (folder / "events").touch()
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*wrapper, sys.executable, "-m", "tests.workers.daemon", folder],
                cwd=ROOT,
                env=os.environ | (env or {}),
                stdout=log,
                stderr=log,
                pass_fds=pass_fds,
                start_new_session=True,
            )

    def close(self):
        for client in self._clients:
            client.close()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        print(self.log)

    def configure(self, **settings):
        self._settings |= settings
        draft = self.folder / "draft"
        draft.write_text(json.dumps(self._settings))
        draft.rename(self.folder / "settings.json")

    def reload(self, **settings):
        """Returns once the master has given its verdict."""

        def verdicts():
            return self.log.count("Reloaded") + self.log.count("The reload failed")

        self.wait_for("ready")
        before = verdicts()
        self.configure(**settings)
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: verdicts() > before)

    def stop(self):
        """Returns once the master has begun to drain."""
        self.process.terminate()
        eventually(lambda: "Stopping" in self.log)

    def release(self, name):
        (self.folder / f"{name}.released").touch()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def ports(self):
        return self.wait_for("ready")["ports"]

    def events(self, event, **details):
        recorded = map(json.loads, (self.folder / "events").read_text().split("\n")[:-1])
        return [each for each in recorded if each.items() >= {"event": event, **details}.items()]

    def wait_for(self, event, **details):
        eventually(lambda: self.events(event, **details) or not self._is_running())
        found = self.events(event, **details)
        assert found, f"the daemon ended before {event!r}"
        return found[-1]

    def _is_running(self):
        """Whether any of its processes is left."""
        self.process.poll()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, 0)
            return True
        return False

    def children(self):
        return {child.pid for child in psutil.Process(self.process.pid).children() if not is_gone(child.pid)}

    def connect(self, listener="public"):
        self._clients.append(Client(self.ports[listener]))
        return self._clients[-1]

    def get(self, path="/"):
        with self.connect() as client:
            return client.ask(path)

    def begin(self, name, path="/hold"):
        """A client whose request is in a handler until `release(name)`, and the pid of its worker."""
        client = self.connect()
        client.request(f"{path}/{name}")
        return client, self.wait_for("holding", name=name)["pid"]
