import pytest

from server.magento.errors import Refused
from server.magento.routes.companion import platform

pytestmark = pytest.mark.companion


@pytest.mark.live
async def test_the_configured_backends_are_probed(assistant, store):
    found = {each["name"]: each for each in (await assistant.call("platform_status"))["items"]}

    assert [name for name, each in found.items() if each["status"] == "down"] == []
    assert (found["magento"]["version"][:4], found["php"]["version"][:2]) == ("2.4.", "8.")
    assert found["database"]["facts"]["max_connections"] > found["database"]["facts"]["connections"] > 0
    assert found["search"]["facts"]["indexed_documents"] > 0
    assert found["disk"]["facts"]["var_writable"] is True
    assert [each["name"] for each in (await assistant.call("platform_status", only=["php"]))["items"]] == [
        "php"
    ]
    with pytest.raises(Refused, match="The backends are"):
        await store.send(platform.BACKENDS(body={"names": ["mail"]}))


async def test_trouble_is_named_with_its_next_step(assistant, demo):
    assert (await assistant.call("platform_status"))["summary"] == "Nothing that was probed is amiss."
    backends = demo.shop.companion["backends"]
    full = {"used_bytes": 99, "max_bytes": 100, "evicted_keys": 5}
    troubles = {
        "magento": ({"mode": "developer"}, "production mode"),
        "php": ({"opcache_full": True}, "opcache.memory_consumption"),
        "database": ({"connections": 150}, "150 of its 151"),
        "cache": (full | {"eviction_policy": "noeviction"}, "writes will fail"),
        "sessions": (full, "sign shoppers out"),
        "search": ({"indexed_documents": 0}, "Reindex catalogsearch_fulltext"),
        "queue": ({"longest_wait_seconds": 4 * 3600}, "waited for 4 hours"),
        "disk": ({"var_free_bytes": 1024**3}, "Only 1.0 GB"),
    }
    for name, (facts, _) in troubles.items():
        backends[name]["facts"] |= facts
    backends["page_cache"] |= {"state": "down", "error": "Connection refused"}

    status = await assistant.call("platform_status")

    assert status["summary"] == f"Down: page_cache. Needs attention: {', '.join(troubles)}."
    problems = {each["name"]: each["problems"] for each in status["items"]}
    for name, (_, words) in troubles.items():
        [problem] = problems[name]
        assert words in problem
