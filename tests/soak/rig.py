"""The deployment: nginx with the shipped site, two daemons, one PostgreSQL and the store."""

import asyncio
import resource
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import asdict, dataclass

import psutil

import workers
from server.access import passwords
from server.db.connection import connected
from server.demo import KEYS
from tests.soak.database import Postgres, running_postgres
from tests.soak.evidence import Footprint
from tests.soak.store import SoakStore, running_store
from tests.soak.unit import Unit
from tests.soak.waiting import meanwhile, until
from tests.support.daemon import Installation
from tests.support.nginx import Nginx, nginx
from tests.support.server import SECRET_KEY, add_admin
from tests.support.stores import Store
from tests.support.tokens import add_token

ADMIN, PASSWORD = "ada", "a long enough password"
# All else is as shipped. The two waits are cut from minutes, so that many lost answers settle in one run.
SETTINGS = {
    "store_timeout": 8,
    "settle_seconds": 2,
    "allow_writes": True,
    "default_approvals": "none",
    "rate_limit": 1_000_000,
    "write_rate_limit": 1_000_000,
    "trusted_proxies": ["127.0.0.1"],
    "secret_key": SECRET_KEY,
    "mirror": True,
}
_AT_REST = 2 + workers.Options().spare_workers  # with the master and the keeper
_START_SECONDS = 120
_REST_SECONDS = 30


@dataclass(frozen=True)
class Rig:
    proxy: Nginx
    units: list[Unit]
    postgres: Postgres
    store: SoakStore
    script_token: str

    async def footprint(self):
        """With no load, once nginx has given up its idle connections."""

        async def at_rest():
            return all(len(unit.processes()) == _AT_REST for unit in self.units)

        with suppress(TimeoutError):  # then the count will tell
            async with asyncio.timeout(_REST_SECONDS):
                await until(at_rest, 0.25)
        # A keeper's round opens a connection to the store for a moment. A leak is in every sample.
        samples = []
        for _ in range(8):
            await asyncio.sleep(0.5)
            with suppress(psutil.Error):
                samples.append(await self._sample())
        return min(samples, key=lambda each: each.descriptors)

    async def _sample(self):
        processes, memory = [each for unit in self.units for each in unit.processes()], {}
        for unit in self.units:
            memory[f"master {unit.name}"] = unit.master.memory_info().rss
            if keeper := await unit.keeper():
                memory[f"keeper {unit.name}"] = keeper.memory_info().rss
        theirs = "pg_stat_activity WHERE application_name = 'storehand' AND pid <> pg_backend_pid()"
        descriptors = sum(each.num_fds() for each in processes)
        return Footprint(len(processes), descriptors, await self.postgres.count(theirs), memory)


@asynccontextmanager
async def running_rig(folder):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # for the crowd
    async with AsyncExitStack() as stack:
        postgres = stack.enter_context(running_postgres(folder))
        store = await stack.enter_async_context(running_store())
        listeners = [[stack.enter_context(workers.listen("127.0.0.1", 0)) for _ in range(2)] for _ in "AB"]
        first, second = ([each.getsockname()[1] for each in pair] for pair in listeners)
        proxy = stack.enter_context(nginx(*first, second))
        places = {
            "public_url": proxy.public_url,
            "console_url": proxy.console_url,
            "database_url": postgres.url,
        }
        installation = Installation(
            folder, **SETTINGS, **places, **Store(store.base_url, asdict(KEYS)).settings
        )
        units = [Unit(name, installation, pair) for name, pair in zip("AB", listeners, strict=True)]
        await stack.enter_async_context(meanwhile(*(unit.run() for unit in units)))
        async with asyncio.timeout(_START_SECONDS):
            for unit in units:
                await until(unit.is_up)
        yield Rig(proxy, units, postgres, store, await _add_owner(postgres))


async def _add_owner(postgres):
    """Returns their token for scripts."""
    async with connected(postgres.url) as db:
        token = await add_token(db, await add_admin(db, ADMIN))
        await db.execute("UPDATE admins SET password_hash = $1", passwords.hashed(PASSWORD))
        await db.execute("UPDATE oauth_connections SET for_scripts = true")
    return token
