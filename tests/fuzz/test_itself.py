"""A fuzzer that finds nothing proves little, unless it would have."""

import signal
import socket
from dataclasses import replace

import anyio
import pytest

from server.errors import ToolError
from tests.fuzz.calling import Caller
from tests.fuzz.fence import fenced


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.mark.parametrize("run", ["short"], indirect=True)
async def test_planted_faults_are_reported_with_seed_and_input(run, server, store, assistant, public):
    async def read(store, args):
        if args.sku == "hidden":
            raise ToolError("invalid literal for int() with base 10")
        if args.sku == "endless" and signal.getitimer(signal.ITIMER_PROF)[0]:
            signal.setitimer(signal.ITIMER_PROF, 0.01)  # the watchdog is on, and need not be waited for
        while args.sku == "endless":
            pass
        raise KeyError(args.sku)

    server.configure(catalogue={"get_stock": replace(server.runtime.catalogue["get_stock"], read=read)})
    caller = Caller(run, public, [assistant.token], {"store": store})
    await caller.call("get_stock", {"sku": "crashing"})
    await caller.call("get_stock", {"sku": "hidden"})
    await caller.call("get_stock", {"sku": "endless"})

    report = run.report()
    run.faults.clear()
    assert report.startswith("3 kinds of fault with the short form's seed, 1")
    assert all(each in report for each in ('"crashing"', "KeyError", '"hidden"', '"endless"', "Spinning"))


async def test_the_fence_closes_every_other_name_and_port():
    with socket.create_server(("127.0.0.1", 0)) as listener, fenced(set()):
        with pytest.raises(ConnectionRefusedError):
            await anyio.connect_tcp(*listener.getsockname())
        with pytest.raises(socket.gaierror):
            await anyio.getaddrinfo("localhost", None)
