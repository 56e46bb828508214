import random
import signal
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import structlog

from tests.fuzz.fence import fenced
from tests.fuzz.run import LONG, Run, interrupt
from tests.fuzz.wire import Line

SHORT_SEED = 1


def pytest_addoption(parser):
    parser.addoption("--fuzz-seed", type=int, default=2, help="the seed of the long form of tests/fuzz")
    parser.addoption("--fuzz-count", type=int, default=20, help="its inputs for each tool, page and form")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Any fault fails the test, once it has had the chance to meet the others."""
    run = item.funcargs.get("run")
    try:
        return (yield)
    finally:
        if run and run.faults:
            pytest.fail(run.report(), pytrace=False)


@pytest.fixture
def demo_options():
    return {"orders": 10, "companion": True, "rma": "MageOS_RMA"}


@pytest.fixture(params=["short", LONG])
def run(request, monkeypatch, capsys, open_ports):
    option = request.config.getoption
    run = Run(option("fuzz_seed"), option("fuzz_count")) if request.param == "long" else Run(SHORT_SEED, None)
    monkeypatch.setattr("tests.support.shop.secrets", random.Random(run.seed))
    structlog.configure(processors=[run.hear])
    earlier = signal.signal(signal.SIGPROF, interrupt)
    yield run
    signal.signal(signal.SIGPROF, earlier)
    structlog.configure(processors=[structlog.processors.JSONRenderer()])
    if run.is_long:
        with capsys.disabled():
            print(f"\n{request.node.name}, {run.figures()}")


@pytest.fixture
def open_ports(server):
    ports = {urlsplit(url).port for url in (server.store.url, server.url, server.console_url)}
    with fenced(ports):
        yield ports


@pytest.fixture
def public(server):
    with closing(Line(server.url)) as line:
        yield line


@pytest.fixture
def console(server):
    with closing(Line(server.console_url)) as line:
        yield line
