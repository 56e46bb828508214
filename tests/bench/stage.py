"""Everything that is measured, running side by side on one PostgreSQL with its stock settings."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil

import workers
from server.db.cluster import private_cluster
from server.demo import KEYS
from tests.bench.fronts import Door
from tests.bench.load import Exchange, tool_call
from tests.bench.steady_store import SteadyStore
from tests.support.daemon import ROOT, Daemon, running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.stores import Store
from tests.support.tokens import owner_token

CONNECTIONS = 8


@dataclass(frozen=True)
class Stage:
    store: SteadyStore
    daemon: Daemon
    door: Door
    tokens: list[str]
    # A `list_stores` for each connection, by the number of callers that they belong to.
    ours: dict[int, list[Exchange]]
    baseline: dict[int, list[Exchange]]
    baseline_on_each_core: dict[int, list[Exchange]]
    # Each request arrives on a new connection.
    ours_anew: Exchange
    bare_anew: Exchange
    bare_port: int
    bare_pid: int


@contextmanager
def set_stage(front):
    with ExitStack() as stack:

        def door_of(port, **options):
            return stack.enter_context(front(port, **options))

        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))
        database_url = stack.enter_context(private_cluster(Path(folder)))
        store = stack.enter_context(running_demo_store(SteadyStore, orders=30))
        settings = Store(store.base_url, asdict(KEYS))
        daemon = stack.enter_context(
            running_daemon(database_url, settings, rate_limit=10**9, model_refresh_seconds=3600)
        )
        # The grants with which a pairing begins, so that masking is paid for.
        tokens = [owner_token(database_url, ["read"]) for _ in range(CONNECTIONS)]
        door = door_of(daemon.port)
        first, views = tool_call(door, tokens[0], "list_stores")

        # A process for each core, each on its own port: sharing one, they would take unequal loads.
        doors = [
            door_of(stack.enter_context(serving_module("baseline", database_url, store.base_url))[0])
            for _ in range(min(cores(), CONNECTIONS))
        ]
        bare_port, bare_pid = stack.enter_context(serving_module("bare_loop", database_url))

        def listing(door, token):
            exchange, result = tool_call(door, token, "list_stores")
            assert result == views
            return exchange

        def spread(doors):
            return {
                callers: [listing(doors[n % len(doors)], tokens[n % callers]) for n in range(CONNECTIONS)]
                for callers in (1, CONNECTIONS)
            }

        yield Stage(
            store,
            daemon,
            door,
            tokens,
            ours=spread([door]),
            baseline=spread(doors[:1]),
            baseline_on_each_core=spread(doors),
            ours_anew=replace(first, door=door_of(daemon.port, keep_alive=False)),
            bare_anew=replace(first, door=door_of(bare_port, keep_alive=False), answer=b"{}"),
            bare_port=bare_port,
            bare_pid=bare_pid,
        )


def cores():
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else psutil.cpu_count()


@contextmanager
def serving_module(module, *arguments):
    with workers.listen("127.0.0.1", 0) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        command = [sys.executable, "-m", f"tests.bench.{module}", str(descriptor), *arguments]
        process = subprocess.Popen(command, cwd=ROOT, pass_fds=[descriptor])
    try:
        yield port, process.pid
    finally:
        process.kill()
        process.wait()
