"""Plays systemd for one daemon: it holds the ports, and restarts a master that dies."""

import asyncio
import json
import os
import re
import signal
from contextlib import suppress

import psutil

from tests.soak.waiting import until
from tests.support.daemon import ROOT
from tests.support.systemd import handing_over

RESTART_SECONDS = int(re.search(r"RestartSec=(\d+)", (ROOT / "systemd" / "storehand.service").read_text())[1])


class Unit:
    def __init__(self, name, installation, listeners):
        self.name, self._installation, self._listeners = name, installation, listeners
        self.ports = [listener.getsockname()[1] for listener in listeners]
        self.log = installation.folder / f"{name}.log"
        self.log.touch()
        self._master = None
        self._groups = []

    async def run(self):
        """Until cancelled."""
        handed = handing_over("public:console", *self._listeners)
        while True:
            with self.log.open("a") as log:
                self._master = await asyncio.create_subprocess_exec(
                    *handed["wrapper"],
                    *(*self._installation.program, "serve"),
                    pass_fds=handed["pass_fds"],
                    env=self._installation.env | handed["env"],
                    cwd=self._installation.folder,
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self._groups.append(self._master.pid)
            try:
                await self._master.wait()
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(self._master.pid, signal.SIGKILL)  # KillMode=mixed
                await self._master.wait()
            await asyncio.sleep(RESTART_SECONDS)

    def events(self, beginning=""):
        lines = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"].startswith(beginning)]

    def defects(self):
        lines = self.log.read_text().splitlines()
        return [f"{self.name}: {line}" for line in lines if "Traceback" in line or "reload failed" in line]

    async def is_up(self):
        ready = self._master and self._master.pid in [event["pid"] for event in self.events("ready")]
        return ready and self._master.returncode is None and await self.keeper() is not None

    async def reload(self):
        """Returns once the last of the old children has gone."""
        old = self.children()
        self._master.send_signal(signal.SIGHUP)

        async def replaced():
            return not any(child.is_running() for child in old)

        await until(replaced)

    async def kill_master(self):
        self._master.kill()
        await self._master.wait()

    @property
    def master(self):
        return psutil.Process(self._master.pid)

    def children(self):
        with suppress(psutil.NoSuchProcess):
            return self.master.children()
        return []

    async def keeper(self):
        """The child that neither listens on our ports nor serves a connection to them."""

        def find():
            for child in self.children():
                with suppress(psutil.Error):
                    ports = {each.laddr.port for each in child.net_connections("tcp4")}
                    if ports.isdisjoint(self.ports) and child.num_fds():
                        return child
            return None

        return await asyncio.to_thread(find)

    def processes(self):
        """Of every master that it has had, so that an orphan counts too."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(process.pid) in self._groups and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found
