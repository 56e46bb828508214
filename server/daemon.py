"""Starts the daemon: sockets, database and store model first, so a fault is one line before any fork."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress

import anyio
import structlog

import workers
from server import app
from server.db.snapshots import load_model
from server.errors import OperatorError
from server.logs import configure_logs
from server.magento.errors import StoreError
from server.magento.model import StoreModel
from server.plugins import loading
from server.preload import preload_libraries, preload_time_zones
from server.runtime import Runtime
from server.settings import Settings, unknown_variables
from server.startup import (
    check_connection_budget,
    make_ready,
    operator_connection,
    refresh_model,
    running_database,
)

log = structlog.get_logger()

_FIRST_FETCH_SECONDS = 15
_BOUND_AT_START = ("host", "port", "console_host", "console_port", "database_url", "state_dir")


def serve(
    read_settings: Callable[[], Settings], on_ready: Callable[[Runtime], None] = lambda _: None
) -> None:
    """Run until SIGTERM or SIGINT. `read_settings` is called again for each SIGHUP."""
    signal.signal(signal.SIGHUP, lambda *_: None)  # too early to matter: the first load is still to come
    first = read_settings()
    configure_logs(first.log_level, first.secrets())
    app.store_address(first)
    app.plugins(first)
    for name in unknown_variables():
        log.warning("no such setting", variable=name)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listeners = _listeners(first, stack)
        database = stack.enter_context(running_database(first))
        asyncio.run(_prepare(first, database))
        preload_libraries()
        loaded: list[Runtime] = []

        def load() -> workers.Generation:
            settings = read_settings()
            _check_reloadable(first, settings)
            loading.look_again()
            with running_database(settings):  # starts a private PostgreSQL again, if it has died
                model = asyncio.run(_snapshot(settings, database))
            preload_time_zones(model)
            loaded[:] = [app.build_runtime(_as_bound(settings, listeners), database, model)]
            generation = app.generation(loaded[0])
            configure_logs(settings.log_level, settings.secrets())
            return generation

        def ready() -> None:
            _log_ready(loaded[0])
            on_ready(loaded[0])

        try:
            workers.supervise(listeners, load, ready)
        except workers.BootFailure as failure:
            raise OperatorError(str(failure)) from None


def _check_reloadable(first: Settings, settings: Settings) -> None:
    for name in _BOUND_AT_START:
        if getattr(settings, name) != getattr(first, name):
            raise OperatorError(f"Changing {name} takes a restart, not a reload.")


def _log_ready(runtime: Runtime) -> None:
    log.info(
        "ready",
        mcp_url=f"{runtime.oauth.public_url}/mcp",
        console_url=runtime.console_url,
        port=runtime.settings.port,
        console_port=runtime.settings.console_port,
        store=runtime.store.url,
        plugins=runtime.plugins.names,
        pid=os.getpid(),
    )


async def _prepare(settings: Settings, database: str) -> None:
    async with operator_connection(database) as db:
        await check_connection_budget(settings, db)
        for name in await make_ready(db):
            log.info("migrated", step=name)
        if await load_model(db, settings.store()[0]) is None:
            # Nothing is being served yet, so this once the master may wait a little for the store.
            # If that fails the keeper says why, and keeps trying.
            with suppress(StoreError), anyio.move_on_after(_FIRST_FETCH_SECONDS):
                await refresh_model(settings, db)


async def _snapshot(settings: Settings, database: str) -> StoreModel:
    async with operator_connection(database) as db:
        await check_connection_budget(settings, db)
        return await load_model(db, settings.store()[0]) or StoreModel()


def _listeners(settings: Settings, stack: ExitStack) -> dict[str, socket.socket]:
    wanted = {
        "public": (settings.host, settings.port, "STOREHAND_PORT"),
        "console": (settings.console_host, settings.console_port, "STOREHAND_CONSOLE_PORT"),
    }
    listeners = workers.inherited_sockets()
    for name, (host, port, setting) in wanted.items():
        try:
            listeners[name] = stack.enter_context(listeners.get(name) or workers.listen(host, port))
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0].lower()
            raise OperatorError(f"Cannot listen on {host}:{port}: {cause}. See {setting}.") from None
    return listeners


def _as_bound(settings: Settings, listeners: dict[str, socket.socket]) -> Settings:
    """The settings with the ports that we really have: 0 picks one, and systemd's sockets have their own."""
    bound = {
        setting: listeners[name].getsockname()
        for name, setting in (("public", "port"), ("console", "console_port"))
    }
    return settings.model_copy(
        update={key: name[1] for key, name in bound.items() if isinstance(name, tuple)}
    )
