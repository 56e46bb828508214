"""What libraries would load on first use. The master does so once, or every worker would do it again."""

from importlib import import_module

import anyio

from server.magento.model import StoreModel

_LAZY_MODULES = (
    "anyio.streams.tls",  # a store on https
    "concurrent.futures.thread",
    "encodings.idna",  # a host name, the store's or the database's
)


def preload_libraries() -> None:
    for name in _LAZY_MODULES:
        import_module(name)
    anyio.run(anyio.sleep, 0)  # loads its asyncio backend


def preload_time_zones(model: StoreModel) -> None:
    for view in model.views:
        model.zone(view)
