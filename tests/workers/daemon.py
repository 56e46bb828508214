"""A small application under the real master. Its one argument is a folder: see `tests.workers.running`."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from ipaddress import ip_network
from pathlib import Path

import structlog

import workers
from workers.messages import Response

FOLDER = Path(sys.argv[1])
SLOTS = workers.Slots()
TALLY = workers.BOARD.tally


def record(event, **details):
    with (FOLDER / "events").open("a") as file:
        file.write(json.dumps({"event": event, "pid": os.getpid(), **details}) + "\n")


async def hold(name):
    record("holding", name=name)
    while not (FOLDER / f"{name}.released").exists():
        await asyncio.sleep(0.01)


async def handle(request, settings):
    TALLY.add(("requests", str(settings["version"])))
    match request.path.split("/")[1:]:
        case ["totals"]:
            return Response.json({" ".join(key): total for key, total in TALLY.totals().items()})
        case ["hold", name]:
            await hold(name)
        case ["slot", name]:
            try:
                with SLOTS.take(1):
                    await hold(name)
            except workers.NoSlot:
                return Response(503)
        case ["block"]:
            record("blocking")
            sum(range(10**15))  # not even a Python signal handler runs meanwhile
        case ["unread"]:
            return Response.json({"pid": os.getpid()}, 401)
    return Response.json(
        {
            "pid": os.getpid(),
            "version": settings["version"],
            "listener": request.listener,
            "client": request.client_address,
            "bytes": len(await request.body(8 * 1024 * 1024)),
        }
    )


async def keep(settings):
    TALLY.add(("keepers",))
    record("keeper started", version=settings["version"])
    if settings.get("keeper") == "crash":
        raise RuntimeError("the keeper broke")
    if settings.get("keeper") == "reload":
        await hold("keeper")
        workers.request_reload()
    try:
        await asyncio.Event().wait()
    finally:
        record("keeper cancelled", seconds_left=signal.getitimer(signal.ITIMER_REAL)[0])


def load():
    settings = json.loads((FOLDER / "settings.json").read_text())
    if settings.get("load") == "fail":
        raise ValueError("a bad\nsetting")
    if settings.get("load") == "hold":
        asyncio.run(hold("load"))
    TALLY.declare([("requests", str(settings["version"])), ("keepers",)])

    @asynccontextmanager
    async def open_worker():
        record("booting", version=settings["version"], at=time.monotonic())
        modules = set(sys.modules)
        if settings.get("boot") == "fail" or (FOLDER / "outage").exists():
            raise ConnectionError("the database\nis down")
        if settings.get("boot") == "hang":
            await asyncio.Event().wait()
        try:
            yield lambda request: handle(request, settings)
        finally:
            record("worker closed", imported=sorted(set(sys.modules) - modules))

    options = workers.Options(
        **settings["options"],
        trusted_proxies=[ip_network(network) for network in settings.get("proxies", [])],
        limits=workers.Limits(**settings["limits"]),
    )
    keeper = (lambda: keep(settings)) if "keeper" in settings else None
    return workers.Generation(options=options, open_worker=open_worker, keeper=keeper)


def main():
    structlog.configure(processors=[structlog.processors.JSONRenderer()])
    listeners = workers.inherited_sockets() or {
        name: workers.listen("127.0.0.1", 0) for name in ("public", "console")
    }
    ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}
    bystander = subprocess.Popen(["sh", "-c", "exit 7"])
    try:
        workers.supervise(listeners, load, lambda: record("ready", ports=ports))
    except (workers.BootFailure, ValueError) as error:
        sys.exit(f"{type(error).__name__}: {error}")
    finally:
        record("unwound", bystander=bystander.wait())


if __name__ == "__main__":
    main()
