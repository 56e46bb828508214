import pytest

from server.magento.errors import Refused
from server.magento.routes.companion import ops

pytestmark = pytest.mark.companion


async def caches(assistant):
    return {each["type"]: each["status"] for each in (await assistant.call("cache_status"))["items"]}


async def indexers(assistant):
    return {each["id"]: each for each in (await assistant.call("indexer_status"))["items"]}


@pytest.mark.live
async def test_a_cache_type_is_switched_by_its_label_but_never_the_configuration_cache(assistant, store):
    off = await assistant.apply("set_cache_state", types=["customer notification"], enabled=False)
    try:
        assert (await caches(assistant))["customer_notification"] == "disabled"
        assert (await assistant.call("flush_cache", types=["customer_notification"]))["status"] == "unchanged"
    finally:
        await assistant.undo(off)

    assert "use flush_cache" in await assistant.refusal("set_cache_state", types=["config"], enabled=False)
    assert "Did you mean 'full_page'" in await assistant.refusal("flush_cache", types=["fullpage"])
    for types, words in ((["eav", "config"], "cannot be disabled"), (["eav", "Config"], "no cache type")):
        with pytest.raises(Refused, match=words):
            await store.send(ops.SWITCH_CACHES(body={"types": types, "enabled": False}))
    with pytest.raises(Refused, match="no cache type"):
        await store.send(ops.CLEAN_CACHES(body={"types": ["nothing"]}))
    after = await caches(assistant)
    assert "disabled" not in (after["config"], after["eav"], after["customer_notification"])


async def test_only_the_invalidated_types_are_flushed(assistant, demo):
    demo.shop.companion["caches"]["block_html"]["invalidated"] = True
    assert "flush_cache is used: block_html." in (await assistant.call("cache_status"))["summary"]
    assert "slower" in (await assistant.preview("flush_cache"))["warnings"][0]

    outcome = await assistant.apply("flush_cache", only_invalidated=True)

    assert outcome["changes"] == [{"field": "block_html", "before": "invalidated", "after": "enabled"}]
    assert set((await caches(assistant)).values()) == {"enabled"}
    assert (await assistant.call("flush_cache", only_invalidated=True))["status"] == "unchanged"


@pytest.mark.live
async def test_just_the_named_indexer_is_invalidated(assistant, store):
    """No shopper depends on this one, which stays invalid on a store without cron."""
    before = await indexers(assistant)
    assert "catalogsearch_fulltext" in await assistant.refusal(
        "invalidate_indexers", indexers=["catalogsearch"]
    )
    with pytest.raises(Refused, match="no indexer"):
        await store.send(ops.INVALIDATE_INDEXERS(body={"ids": ["catalog_product_price", "nothing"]}))

    if before["design_config_grid"]["status"] == "ready":
        await assistant.apply("invalidate_indexers", indexers=["Design Config Grid"])
    else:
        await store.send(ops.INVALIDATE_INDEXERS(body={"ids": ["design_config_grid"]}))

    expected = {name: each["status"] for name, each in before.items()}
    expected["design_config_grid"] = "reindex_required"
    assert {name: each["status"] for name, each in (await indexers(assistant)).items()} == expected
    again = await assistant.call("invalidate_indexers", indexers=["design_config_grid"])
    assert again["status"] == "unchanged"


async def test_dependants_are_included_and_a_dead_cron_is_pointed_out(assistant, demo):
    assert not (await assistant.preview("invalidate_indexers", indexers=["inventory"])).get("warnings")
    demo.shop.companion["cron_pulse"]["last_run_at"] = "2020-01-01 00:00:00"
    demo.shop.companion["indexers"]["customer_grid"] |= {"scheduled": True, "backlog": 7}

    outcome = await assistant.apply("invalidate_indexers", indexers=["inventory"])

    rebuilt = ["inventory", "catalog_product_price", "catalogsearch_fulltext"]
    assert [each["field"] for each in outcome["changes"]] == rebuilt
    assert f"bin/magento indexer:reindex {' '.join(rebuilt)}" in str(outcome)
    status = await assistant.call("indexer_status")
    assert status["cron"] == "stopped"
    assert status["summary"].startswith(
        f"Not up to date: customer_grid, {', '.join(rebuilt)}. A cron job last"
    )
    assert (status["items"][1]["mode"], status["items"][1]["backlog"]) == ("by_schedule", 7)

    demo.shop.companion["cron_pulse"].clear()
    demo.shop.companion["indexers"]["inventory"]["updated_at"] = "2020-01-01 00:00:00"
    assert (await indexers(assistant))["inventory"]["status"] == "ready"
