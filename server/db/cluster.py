"""A private PostgreSQL cluster in the state folder, shared by every process that uses that folder.

Each user holds a shared lock on `postgres.users`; the first starts the cluster and the last stops it.
`postgres.gate` lets one process at a time arrive or leave. The kernel drops the locks of a process that
is killed, so the next user to leave stops a cluster that was left running.
"""

import fcntl
import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from server.errors import OperatorError

_ROLE = "storehand"
_LONGEST_SOCKET_FOLDER = 85  # sun_path holds 104 to 108 bytes, and the socket's name takes 19 with its lock
_INSTALL_HINT = (
    "PostgreSQL's server programs were not found: install them (`apt install postgresql`, "
    "`dnf install postgresql-server` or `brew install postgresql@17`), or set STOREHAND_DATABASE_URL."
)


@contextmanager
def private_cluster(state_dir: Path) -> Iterator[str]:
    """Keep the cluster running for the length of the block, and yield its URL."""
    folder = state_dir.resolve() / "postgres"
    gate = folder.with_suffix(".gate")
    with ExitStack() as stack:
        try:
            state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            _check_owner(folder)
            folder.mkdir(mode=0o700, exist_ok=True)
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, handle)
            cluster = _Cluster(folder, handle)
            users = stack.enter_context(folder.with_suffix(".users").open("a"))
            with _exclusively(gate):
                fcntl.flock(users, fcntl.LOCK_SH)
                cluster.start()
        except OSError as error:
            raise OperatorError(f"Cannot use the state folder {state_dir}: {error.strerror}.") from None
        try:
            yield cluster.url
        finally:
            with _exclusively(gate):
                if _nobody_else_holds(users.fileno()):
                    cluster.stop()
                fcntl.flock(users, fcntl.LOCK_UN)


class _Cluster:
    def __init__(self, folder: Path, handle: int) -> None:
        self._folder = folder
        self._handle = handle
        self._programs = _find_programs(folder / "data" / "PG_VERSION")
        self._account = _unprivileged_account() if os.geteuid() == 0 else None
        # Through the open descriptor, PostgreSQL's account reaches a folder below one closed to it (/root).
        self._inside = f"/proc/self/fd/{handle}" if sys.platform == "linux" else str(folder)

    @property
    def url(self) -> str:
        short = len(os.fsencode(self._folder)) <= _LONGEST_SOCKET_FOLDER and "," not in str(self._folder)
        host = str(self._folder) if short else f"/proc/{os.getpid()}/fd/{self._handle}"
        return f"postgresql://{_ROLE}@/postgres?port=5432&host={quote(host)}"

    def start(self) -> None:
        if not (self._folder / "data").exists():
            self._create()
        if self._pg_ctl("status").returncode == 0:
            return
        options = f"-p 5432 -c listen_addresses='' -k '{self._inside}'"
        if self._pg_ctl("start", "-l", f"{self._inside}/log", "-o", options).returncode != 0:
            raise OperatorError(f"The private PostgreSQL did not start: see {self._folder / 'log'}.")

    def stop(self) -> None:
        self._pg_ctl("stop", "-m", "fast")

    def _create(self) -> None:
        if self._account:
            os.chown(self._folder, self._account.pw_uid, self._account.pw_gid)
        # Built under another name, so that an interrupted run leaves nothing that looks like a cluster.
        draft = self._folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        # Trust is safe: the only way in is a socket in a folder that is closed to other accounts.
        options = ("-U", _ROLE, "-A", "trust", "-E", "UTF8", "--locale=C")
        result = self._run("initdb", "-D", f"{self._inside}/draft", *options)
        if result.returncode != 0:
            raise OperatorError(f"Cannot create the private PostgreSQL: {' '.join(result.stderr.split())}")
        draft.rename(self._folder / "data")

    def _pg_ctl(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._run("pg_ctl", "-D", f"{self._inside}/data", *arguments)

    def _run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        account = self._account
        return subprocess.run(
            [self._programs / program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C"},  # the store's keys are none of its business
            pass_fds=[self._handle],
            start_new_session=True,
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=[] if account else None,
        )


def _find_programs(version_file: Path) -> Path:
    """Where `initdb` and `pg_ctl` are: the cluster's own major version if it has one, else the newest."""
    major = version_file.read_text().strip() if version_file.exists() else "*"
    for pattern in (
        f"usr/lib/postgresql/{major}/bin",
        f"usr/pgsql-{major}/bin",
        f"opt/homebrew/opt/postgresql@{major}/bin",
        f"usr/local/opt/postgresql@{major}/bin",
    ):
        if found := list(Path("/").glob(f"{pattern}/initdb")):
            return max(found, key=lambda path: (len(str(path)), path)).parent
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    raise OperatorError(_INSTALL_HINT)


def _check_owner(folder: Path) -> None:
    """Only the account that made a cluster can run it, and root's files beside it would lock that one out."""
    ours = {os.geteuid(), _unprivileged_account().pw_uid} if os.geteuid() == 0 else {os.geteuid()}
    if folder.exists() and (owner := folder.stat().st_uid) not in ours:
        name = next((each.pw_name for each in pwd.getpwall() if each.pw_uid == owner), f"user {owner}")
        raise OperatorError(f"The database in {folder.parent} belongs to {name}: run this as that account.")


def _unprivileged_account() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


@contextmanager
def _exclusively(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _nobody_else_holds(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
