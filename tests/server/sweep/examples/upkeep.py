from server.magento.routes.companion import ops
from tests.server.sweep.examples import Example, example


@example()
async def flush_cache(store):
    return Example({"types": ["collections"]}, lambda: store.send(ops.CACHES()))


@example()
async def set_cache_state(store):
    return Example({"types": ["customer_notification"], "enabled": False}, lambda: store.send(ops.CACHES()))


# A real store without cron would stay invalid, and have nothing to change on a second run.
@example(live=False)
async def invalidate_indexers(store):
    async def look():
        return (await store.send(ops.INDEXERS()))["items"]

    return Example({"indexers": ["catalog_product_price"]}, look)
