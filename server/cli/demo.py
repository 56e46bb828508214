"""`storehand demo`: the daemon on an invented store, with an admin and tokens made ready."""

import asyncio
import os
import shlex
import tempfile
from base64 import b32encode
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import orjson
import tomlkit
import typer

import oauth
from server import app, daemon
from server.access import admins
from server.access.grants import READ
from server.access.roles import OWNER
from server.cli import new_cli
from server.cli.demo_store import demo_store
from server.cli.files import PRIVATE, remove, write_whole
from server.cli.output import command_line
from server.cli.serve import ConsolePort, Host, MaxWorkers, Port, Timeout
from server.db.connection import Connection
from server.demo import KEYS
from server.errors import OperatorError
from server.interrupts import never_halfway
from server.keyring import Keyring
from server.runtime import Runtime
from server.settings import DEMO_FILE, LOOPBACK_HOSTS, Settings, environment_settings, parse_settings
from server.startup import make_ready, operator_connection, running_database

cli = new_cli()

_ADMIN = "demo"
_PERMISSIVE = {"allow_writes": True, "allow_dynamic_registration": True, "allow_loopback_redirects": True}


@dataclass(frozen=True)
class _Logins:
    admin: str
    password: str
    token: str
    read_token: str


@cli.command()
def demo(
    host: Host = None,
    port: Port = None,
    console_port: ConsolePort = None,
    timeout: Timeout = None,
    max_workers: MaxWorkers = None,
    ready_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="When ready, write the URLs and logins here as JSON.")
    ] = None,
) -> None:
    """Run Storehand on an invented store, with writes allowed. It reads no settings file or store keys."""
    given = environment_settings(
        host=host, port=port, console_port=console_port, timeout=timeout, max_workers=max_workers
    )
    if ready_file:
        remove(ready_file)  # or a script would take an earlier run's for this one's
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        # First, so that the child inherits neither the daemon's ports nor the cluster's locks.
        store_url = stack.enter_context(never_halfway(demo_store()))
        if "state_dir" not in given:
            temporary = tempfile.TemporaryDirectory(prefix="storehand-demo-")
            given["state_dir"] = stack.enter_context(never_halfway(temporary))
        settings = _settings(given, store_url)
        logins = asyncio.run(_set_up(settings, stack.enter_context(running_database(settings))))
        settings.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.callback(remove, settings.state_dir / DEMO_FILE)
        write_whole(settings.state_dir / DEMO_FILE, tomlkit.dumps(_PERMISSIVE | _store(store_url)), PRIVATE)
        daemon.serve(lambda: settings, partial(_announce, logins, ready_file))


def _settings(given: dict[str, Any], store_url: str) -> Settings:
    free_ports = {"console_port": 0} if given.get("port") in (0, "0") else {}
    return parse_settings(_PERMISSIVE | free_ports | given | _store(store_url) | {"store_ca_file": None})


def _store(url: str) -> dict[str, str]:
    return {"store_url": url, **{f"store_{name}": key for name, key in asdict(KEYS).items()}}


async def _set_up(settings: Settings, database: str) -> _Logins:
    config = app.oauth_config(settings)
    # From the secret key, so that it stays the same for as long as the state folder does.
    password = b32encode(Keyring.of(settings).key_for("demo password"))[:20].decode().lower()
    async with operator_connection(database) as db:
        await make_ready(db)
        await _refuse_a_real_database(db)
        admin_id = await _admin_id(db, config, password)
        token = partial(oauth.create_static_token, db, config, subject=admin_id)
        every_grant = await token(name="demo, every grant", scopes=config.scopes)
        return _Logins(_ADMIN, password, every_grant, await token(name="demo, read only", scopes=[READ]))


async def _refuse_a_real_database(db: Connection) -> None:
    """The demo's owner and tokens would be good for the real store too."""
    ran_before = await admins.find_admin(db, _ADMIN)
    for (url,) in await db.fetch("SELECT store_url FROM store_snapshots"):
        if not (ran_before and urlsplit(url).hostname in LOOPBACK_HOSTS):
            raise OperatorError(
                f"This database serves {url}, so the demo will not add its admin to it. "
                "Unset STOREHAND_DATABASE_URL and STOREHAND_STATE_DIR."
            )


async def _admin_id(db: Connection, config: oauth.Config, password: str) -> str:
    admin = await admins.find_admin(db, _ADMIN)
    if admin is None:
        return (await admins.add_admin(db, config, _ADMIN, password, OWNER)).id
    # The logins that we print must work, whatever was tried on this admin in an earlier run.
    await admins.set_password(db, config, admin, password)
    await admins.set_role(db, config, admin, OWNER)
    await admins.set_active(db, config, admin, True)
    await admins.disable_totp(db, config, admin)
    return admin.id


def _announce(logins: _Logins, ready_file: Path | None, runtime: Runtime) -> None:
    mcp_url = f"{runtime.oauth.public_url}/mcp"
    claude = shlex.join(["claude", "mcp", "add", "--transport", "http", "storehand", mcp_url])
    call = command_line("call", "search_orders", "page_size=3", "--url", mcp_url, "--token", logins.token)
    state = f"STOREHAND_STATE_DIR={shlex.quote(str(runtime.settings.state_dir.absolute()))}"
    print(
        f"""
Storehand is serving an invented store. Ctrl-C stops it.

  MCP endpoint  {mcp_url}
  Console       {runtime.console_url}
  Admin         {logins.admin}
  Password      {logins.password}

Connect Claude Code, and sign in from its /mcp menu:

  {claude}

Enter the pairing code that it shows in the console, or in another terminal:

  {state} {command_line("pair", "CODE", "--admin", logins.admin)}

Or just call a tool:

  {call}
""",
        flush=True,
    )
    if ready_file:
        where = {"mcp_url": mcp_url, "console_url": runtime.console_url, "master_pid": os.getpid()}
        write_whole(ready_file, orjson.dumps(where | asdict(logins)).decode() + "\n", PRIVATE)
