"""Real `storehand serve` and `storehand demo` processes, and other commands run in their environment."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

import httpx2
import psutil

from tests.support.server import SECRET_KEY

STOREHAND = (sys.executable, "-m", "server")
ROOT = Path(__file__).parents[2]
CLAUDE = {
    "client_id": "https://claude.ai/oauth/mcp-oauth-client-metadata",
    "redirect_uri": "https://claude.ai/api/mcp/auth_callback",
}
VERIFIER = "v" * 43


def eventually(check, seconds=60):
    """The first true result of `check()`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def authorize_url(url, client=CLAUDE):
    """Where a client would send a browser, with `VERIFIER` as its PKCE verifier."""
    challenge = urlsafe_b64encode(sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    query = {"response_type": "code", "code_challenge": challenge, "code_challenge_method": "S256"}
    return f"{url}/authorize?{urlencode(client | query)}"


class Installation:
    """A working folder and an environment with just these settings, as `STOREHAND_*` variables."""

    def __init__(self, folder, program=STOREHAND, **settings):
        self.folder, self.program = Path(folder), program
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("STOREHAND_")}
        self.env |= {"XDG_STATE_HOME": str(folder), "TMPDIR": str(folder)}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would compile all of our code
        self.env["PYTHONPATH"] = str(ROOT) if program[0] == sys.executable else ""
        # Unless a test asks for it, or its requests would be among those that tests count.
        for name, value in ({"mirror": False} | settings).items():
            if value is not None:
                text = ",".join(value) if isinstance(value, list) else str(value)
                self.env[f"STOREHAND_{name.upper()}"] = text

    def cli(self, *arguments, input="", check=True):
        """The finished process, with `stdout` and `stderr` as text. With `check`, it must have succeeded."""
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            input=input,
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=120,
            start_new_session=True,  # so that no prompt finds the terminal that runs the tests
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    def refusal(self, *arguments, input=""):
        """The one line with which a command fails."""
        done = self.cli(*arguments, input=input, check=False)
        assert done.returncode == 1, done.stdout + done.stderr
        [line] = done.stderr.splitlines()
        return line

    @contextmanager
    def start(self, *arguments):
        """Yields a `Daemon` that may not be ready yet. Afterwards it must stop cleanly on SIGTERM."""
        daemon = Daemon(self, arguments)
        try:
            yield daemon
            daemon.stop()
        except BaseException:
            daemon.kill()
            print(daemon.log[-20_000:], file=sys.stderr)
            raise


class Daemon:
    """Once ready it has `url`, `mcp_url` and `console_url`, all of them the listeners' own."""

    def __init__(self, installation, arguments):
        self.folder, self.cli, self.refusal = installation.folder, installation.cli, installation.refusal
        self._log = Path(tempfile.mkdtemp(dir=self.folder, prefix="run-"), "log")
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*installation.program, *map(str, arguments)],
                cwd=self.folder,
                env=installation.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.pid = self.process.pid

    @property
    def log(self):
        """Standard output and standard error, as one text."""
        return self._log.read_text()

    def events(self, beginning):
        lines = [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"].startswith(beginning)]

    def wait_for(self, check):
        def happened():
            assert self.process.poll() is None, f"the daemon has ended:\n{self.log}"
            return check()

        return eventually(happened)

    def wait_until_ready(self):
        [ready] = self.wait_for(lambda: self.events("ready"))
        self.port, self.console_port = ready["port"], ready["console_port"]
        self.url, self.console_url = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{self.console_port}"
        self.mcp_url = f"{self.url}/mcp"
        return self

    def reload(self):
        """Sends SIGHUP, and returns the master's verdict from the log."""

        def verdicts():
            return self.events(("Reloaded", "The reload failed"))

        before = len(verdicts())
        self.process.send_signal(signal.SIGHUP)
        return self.wait_for(lambda: verdicts()[before:])[0]

    def add_owner(self, name="ada", password="a long enough password"):
        """Adds an admin, and returns a token of theirs with every grant."""
        self.cli("admin", "add", name, "--role", "owner", "--password-stdin", input=password)
        return self.cli("token", "create", "--admin", name, "--scope", "all").stdout.strip()

    def sign_in(self, name, password):
        """The console's page after signing in."""
        with httpx2.Client(
            base_url=self.console_url, follow_redirects=True, trust_env=False, verify=False, timeout=60
        ) as browser:
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get("/").text))
            form = hidden | {"name": name, "password": password}
            return browser.post("/sign-in", data=form, headers={"Origin": self.console_url})

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log
        assert not self.survivors()
        assert "Traceback" not in self.log, self.log

    def survivors(self):
        """The processes in its group, the master included."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(process.pid) == self.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def kill(self):
        """After a failure. SIGTERM comes first, since only the master can stop its private PostgreSQL."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def running_daemon(database_url, store, program=STOREHAND, **settings):
    """`storehand serve` on free ports, for a `Store` or anything else with its `settings`.

    Its `folder` may be given a storehand.toml, which a `reload()` reads. The log level must admit `info`.
    """
    defaults = {"port": 0, "console_port": 0, "secret_key": SECRET_KEY, "database_url": database_url}
    with (
        tempfile.TemporaryDirectory(prefix="daemon-") as folder,
        Installation(folder, program, **defaults | store.settings | settings).start("serve") as daemon,
    ):
        yield daemon.wait_until_ready()


@contextmanager
def running_demo(installation=None, **settings):
    """`storehand demo`. Its `ready` is the ready file, whose entries are attributes too: `demo.token`."""
    with tempfile.TemporaryDirectory(prefix="demo-") as folder:
        ready_file = Path(folder, "ready.json")
        installation = installation or Installation(folder, **settings)
        with installation.start("demo", "--port", "0", "--ready-file", ready_file) as demo:
            demo.wait_for(ready_file.exists)
            demo.ready_file, demo.ready = ready_file, json.loads(ready_file.read_text())
            vars(demo).update(demo.ready, url=demo.ready["mcp_url"].removesuffix("/mcp"))
            yield demo
