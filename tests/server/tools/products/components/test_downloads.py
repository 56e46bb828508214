import json

import pytest

from server.files import storage
from tests.support.components import changed, differing, encoded

URL = "https://downloads.example.com/secret/guide.pdf"


async def listed(assistant, sku, what="links"):
    return {
        each["title"]: each for each in (await assistant.call(f"list_downloadable_{what}", sku=sku))["items"]
    }


@pytest.mark.live
async def test_a_link_with_its_own_sample(assistant, workshop, db):
    sku, admin = await workshop.downloadable(samples=["Cover"]), assistant.admin_id
    before, file_id = (
        await workshop.look(sku),
        await storage.save(db, admin, "Trail Maps.tar.gz", b"maps", "upload"),
    )
    sample = {"base64": encoded(b"one map"), "name": "map.txt"}

    await assistant.apply(
        "save_downloadable_link",
        sku=sku,
        title="Maps",
        file_id=file_id,
        price="2.5",
        max_downloads=3,
        sample=sample,
    )

    maps, after = (await listed(assistant, sku))["Maps"], await workshop.look(sku)
    assert (maps["source"][:11], maps["source"][-7:], maps["sample"][:4]) == (
        "trail-maps-",
        ".tar.gz",
        "map-",
    )
    assert (maps["price"], maps["max_downloads"], maps["shareable"]) == ("2.50", 3, "store_default")
    assert differing(before, after) == {"downloadable_product_links"}
    assert after["downloadable_product_links"][0] == before["downloadable_product_links"][0]
    assert (await assistant.call("save_downloadable_link", sku=sku, link="Maps", file_id=file_id))[
        "status"
    ] == "unchanged"
    assert "very file being sold" in await assistant.refusal(
        "save_downloadable_sample", sku=sku, title="All", file_id=file_id, name="b.zip"
    )

    replaced = await assistant.apply(
        "save_downloadable_link",
        sku=sku,
        link="Maps",
        base64=encoded(b"more"),
        name="maps.pdf",
        shareable="no",
    )
    assert set(changed(replaced)) == {"source", "shareable"}
    await assistant.undo(replaced)
    assert await workshop.look(sku) == after


@pytest.mark.live
async def test_the_last_link_and_the_last_sample(assistant, workshop):
    sku = await workshop.downloadable(samples=["Cover"])
    await assistant.undo(
        await assistant.apply("save_downloadable_sample", sku=sku, sample="Cover", title="Front")
    )
    assert list(await listed(assistant, sku, "samples")) == ["Cover"]

    await assistant.apply("delete_downloadable_sample", sku=sku, sample="Cover")
    deleted = await assistant.apply("delete_downloadable_link", sku=sku, link="Guide")

    assert deleted["warnings"] == [f"With no downloads, {sku} cannot be bought."]
    assert (await listed(assistant, sku), await listed(assistant, sku, "samples")) == ({}, {})


@pytest.mark.live
async def test_a_url_on_another_domain_fails_whole(assistant, workshop):
    sku = await workshop.downloadable()
    before = await workshop.look(sku)

    preview = await assistant.preview(
        "save_downloadable_link", sku=sku, title="Web", url="https://files.example.org/a"
    )
    outcome = await assistant.confirm(preview)

    assert (outcome["status"], "downloadable_domains" in outcome["reason"]) == ("failed", True)
    assert await workshop.look(sku) == before


async def test_an_address_is_never_shown(assistant):
    outcome = await assistant.apply("save_downloadable_link", sku="GD-700", title="Web", url=URL, price=1)

    assert "secret" not in json.dumps([outcome, await listed(assistant, "GD-700")])
    assert "does not sell its links separately" in outcome["warnings"][0]
    assert "very file being sold" in await assistant.refusal(
        "save_downloadable_sample", sku="GD-700", title="Peek", url=URL
    )
    first_sample = await assistant.preview(
        "save_downloadable_link", sku="GD-700", link="Web", sample={"url": f"{URL}?page=1"}
    )
    assert not first_sample["undoable"]


async def test_what_is_refused(without_prices, db):
    export = await storage.save(db, without_prices.admin_id, "orders.csv", b"1,2", "search")
    data = encoded(b"text")
    for arguments, cause in (
        ({"sku": "PK-100"}, "PK-100 is a simple product"),
        ({}, "needs its file"),
        ({"base64": data}, "name with an extension"),
        ({"base64": data, "name": "index.PHP"}, "stores no .php files"),
        ({"base64": data, "name": "a.txt", "url": URL}, "not both"),
        ({"url": "guide.pdf"}, "begins with https://"),
        ({"file_id": export}, "is a saved search"),
        (
            {"base64": data, "name": "a.txt", "sample": {"base64": data, "name": "b.txt"}},
            "very file being sold",
        ),
        ({"url": URL, "price": 1}, "also changes prices"),
    ):
        call = {"sku": "GD-700", "title": "New", **arguments}
        assert cause in await without_prices.refusal("save_downloadable_link", **call)
