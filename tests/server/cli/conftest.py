"""Commands run in the test's own process, through `main`, which spares each a second of imports."""

import io
import logging
import signal
import sys
from dataclasses import dataclass

import pytest
import structlog

from server.cli import main
from server.settings import Settings
from tests.support.daemon import running_demo
from tests.support.server import SECRET_KEY


@dataclass
class Finished:
    status: int
    out: str
    err: str


class Shell:
    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def set(self, **settings):
        """As `STOREHAND_*` variables. An empty one counts as unset."""
        for name, value in settings.items():
            self._monkeypatch.setenv(f"STOREHAND_{name.upper()}", "" if value is None else str(value))

    def run(self, *arguments, stdin=""):
        self._monkeypatch.setattr(sys, "argv", ["storehand", *map(str, arguments)])
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as exited:
            main()
        out, err = self._capsys.readouterr()
        code = exited.value.code
        return Finished(1, out, f"{err}{code}\n") if isinstance(code, str) else Finished(code or 0, out, err)

    def __call__(self, *arguments, stdin=""):
        """The output of a command that succeeds."""
        done = self.run(*arguments, stdin=stdin)
        assert done.status == 0, done.err
        return done.out

    def refusal(self, *arguments, stdin=""):
        """The one line with which a command fails."""
        done = self.run(*arguments, stdin=stdin)
        assert done.status == 1, done
        [line] = done.err.splitlines()
        return line

    def row(self, *arguments, having):
        """The one line of a command's output that has this text."""
        [line] = [line for line in self(*arguments).splitlines() if having in line]
        return line


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """In an empty folder, with no settings. What a command does to its process is undone afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(logging, "lastResort", logging.lastResort)
    for name in (*Settings.model_fields, "token"):
        monkeypatch.delenv(f"STOREHAND_{name.upper()}", raising=False)
    logs = structlog.get_config()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    shell = Shell(monkeypatch, capsys)
    shell.set(config=None)  # `--config` sets this one
    yield shell
    structlog.configure(**logs)
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def storehand(shell, database_url):
    """With a database of its own."""
    shell.set(database_url=database_url, secret_key=SECRET_KEY)
    return shell


@pytest.fixture(scope="session")
def demo_daemon(postgres):
    with postgres.database() as url, running_demo(database_url=url, secret_key=SECRET_KEY) as daemon:
        daemon.database_url = url
        yield daemon


@pytest.fixture
def beside_demo(shell, demo_daemon):
    """With the database of `demo_daemon`, which other tests use too."""
    shell.set(database_url=demo_daemon.database_url, secret_key=SECRET_KEY)
    return shell
