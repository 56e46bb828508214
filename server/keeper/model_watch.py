"""Fetches the store's facts into the snapshot, and asks the master to reload when they have changed."""

from collections.abc import Callable

import structlog

import workers
from server.db.snapshots import save_model
from server.magento.errors import StoreError
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.runtime import Links

log = structlog.get_logger()

_FIRST_RETRY_SECONDS = 2.0


class ModelWatch:
    def __init__(self, on_change: Callable[[StoreModel], None] = lambda _: workers.request_reload()) -> None:
        self._on_change = on_change
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._asked_for: str | None = None

    async def __call__(self, links: Links) -> float:
        runtime = links.runtime
        interval = runtime.settings.model_refresh_seconds
        try:
            model = await fetch_model(links.client, graphql=runtime.settings.graphql)
        except StoreError as error:
            log.warning("cannot read the store", cause=str(error))
            self._retry_seconds *= 2
            return min(self._retry_seconds / 2, interval)
        self._retry_seconds = _FIRST_RETRY_SECONDS
        await save_model(await links.database.connection(), runtime.store.url, model)
        # Once for each model: if a bad setting makes the master refuse, asking again would not help.
        if model.digest not in (runtime.model.digest, self._asked_for):
            log.info("the store model has changed")
            self._asked_for = model.digest
            self._on_change(model)
        return interval
