"""What the master prepares once for all its children, and the two connections that each child opens."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property

import oauth
from server.abilities.search.index import Index
from server.db.connection import Database
from server.keyring import Keyring
from server.magento.client import StoreAddress, StoreClient
from server.magento.model import StoreModel
from server.monitoring import counts
from server.plugins.installed import NO_PLUGINS, Plugins
from server.settings import Settings
from server.tools.kit.catalogue import Catalogue
from workers import Slots


@dataclass(frozen=True, kw_only=True)
class Runtime:
    settings: Settings
    database_url: str
    console_url: str
    keyring: Keyring
    store: StoreAddress
    model: StoreModel
    catalogue: Catalogue  # the named tools, which can be listed
    unlisted: Catalogue  # the abilities with dotted names, which are found by searching
    oauth: oauth.Config
    tls: ssl.SSLContext
    store_slots: Slots
    waiting_slots: Slots  # for calls that wait on another change, in the workers that the store's leave
    standalone: bool = False  # serving stdio, where there may be neither a console nor a keeper
    plugins: Plugins = NO_PLUGINS

    @cached_property
    def abilities(self) -> Catalogue:
        return {**self.catalogue, **self.unlisted}

    @cached_property
    def index(self) -> Index:
        return Index(self.abilities.values())


@dataclass(frozen=True)
class Links:
    """One process's way to the database and to the store. Neither survives a fork."""

    runtime: Runtime
    database: Database
    client: StoreClient


@asynccontextmanager
async def open_links(runtime: Runtime) -> AsyncIterator[Links]:
    database = Database(runtime.database_url)
    try:
        async with StoreClient(runtime.store, runtime.model.dialect, counts.store_request) as client:
            yield Links(runtime, database, client)
    finally:
        database.close()
