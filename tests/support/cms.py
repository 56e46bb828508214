"""CMS pages and blocks, made and read with Magento's own routes."""

from tests.support.shop import unique


async def add(shop, kind, scope="all", **fields):
    record = {"identifier": unique("zt-"), "title": "A title", "content": "<p>A text</p>", "active": True}
    return await shop.send("POST", f"cms{kind.title()}", body={kind: record | fields}, scope=scope)


async def stored(shop, kind, identifier):
    """All of that identifier, with their store ids, and without what is empty."""
    path = f"cms{kind.title()}/search"
    records = await shop.search(path, identifier=identifier)
    for view in await shop.get("store/storeViews") if records else ():
        inside = {each["id"] for each in await shop.search(path, identifier=identifier, store_id=view["id"])}
        for record in records:
            record.setdefault("store_ids", []).extend([view["id"]] * (record["id"] in inside))
    return [
        {name: value for name, value in each.items() if value != "" and name != "update_time"}
        | {"store_ids": sorted(each["store_ids"])}
        for each in records
    ]
