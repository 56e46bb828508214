import pytest

from server.magento.criteria import Criteria, among
from server.magento.errors import NotFound, Refused
from server.magento.paging import search_all
from server.magento.routes.companion import cms_views, urls
from tests.support.content import add_redirect
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]

READ = {"page": cms_views.PAGE_VIEWS, "block": cms_views.BLOCK_VIEWS}
SET = {"page": cms_views.SET_PAGE_VIEWS, "block": cms_views.SET_BLOCK_VIEWS}


@pytest.fixture
def demo_options():
    return {"orders": 0}


class Content:
    """Pages or blocks, made with Magento's own routes."""

    def __init__(self, shop, kind):
        self.shop, self.store, self.kind, self.made = shop, shop.store, kind, []
        self.path = f"cms{kind.title()}"

    async def add(self, identifier, scope="all"):
        body = {
            self.kind: {"identifier": identifier, "title": "A title", "content": "A text", "active": True}
        }
        self.made.append((await self.shop.send("POST", self.path, body=body, scope=scope))["id"])
        return self.made[-1]

    async def record(self, key):
        return await self.shop.get(f"{self.path}/{{}}", key)

    async def views(self, *keys, store_id=None):
        criteria = Criteria().where_any(among("id", keys)).where("store_id", store_id)
        return [each["store_ids"] for each in await search_all(self.store.send, READ[self.kind], criteria)]

    async def set_views(self, key, store_ids):
        return await self.store.send(SET[self.kind](key, body={"store_ids": store_ids}))


@pytest.fixture
async def content(shop, kind):
    content = Content(shop, kind)
    yield content
    for key in content.made:
        await shop.send("DELETE", f"{content.path}/{{}}", key)


@pytest.mark.parametrize("kind", READ)
async def test_views_are_read_for_many_and_set_alone(content):
    identifier = unique("zt-")
    everywhere, local = await content.add(identifier), await content.add(unique("zt-"), "default")
    assert await content.views(everywhere, local) == [[0], [1]]
    assert await content.views(everywhere, local, store_id=1) == [[1]]
    before = await content.record(everywhere)

    placed = await content.set_views(everywhere, [1, 1])
    await content.set_views(local, [0])

    assert placed == {"id": everywhere, "identifier": identifier, "store_ids": [1]}
    assert await content.views(everywhere, local) == [[1], [0]]
    assert await content.record(everywhere) == before
    for store_ids in ([], [0, 1], [999]):
        with pytest.raises(Refused, match="existing store views"):
            await content.set_views(local, store_ids)
    with pytest.raises(NotFound):
        await content.set_views(30_000, [0])


@pytest.mark.parametrize("kind", ["block"])
async def test_two_blocks_of_one_name_cannot_share_a_view(content):
    identifier = unique("zt-")
    general, local = await content.add(identifier), await content.add(identifier, "default")
    with pytest.raises(Refused, match=f"block {local} has the same identifier"):
        await content.set_views(general, [1])
    assert await content.views(general, local) == [[0], [1]]


@pytest.mark.parametrize("kind", ["page"])
async def test_a_pages_address_follows_its_views(content, store, shop):
    identifier = unique("zt-")
    page = await content.add(identifier)
    before = await shop.search("storehand/url-rewrites", request_path=identifier)

    await content.set_views(page, [1])

    assert await shop.search("storehand/url-rewrites", request_path=identifier) == [
        each for each in before if each["store_id"] == 1
    ]
    if other := next((each["store_id"] for each in before if each["store_id"] != 1), None):
        redirect = await add_redirect(store, identifier, "contact", store_id=other)
        with pytest.raises(Refused, match="already exists"):
            await content.set_views(page, [0])
        assert await content.views(page) == [[1]]
        await store.send(urls.DELETE_REDIRECT(redirect))
    await content.set_views(page, [0])
    assert len(await shop.search("storehand/url-rewrites", request_path=identifier)) == len(before)


@pytest.mark.parametrize("kind", READ)
async def test_magentos_own_put_keeps_the_views_whatever_its_scope(content, shop, kind):
    keys = [await content.add(unique("zt-"), scope) for scope in ("default", "all")]
    for key, scope in zip(keys, ("all", "default"), strict=True):
        edit = {"identifier": (await content.record(key))["identifier"], "title": "Another"}
        await shop.send("PUT", f"{content.path}/{{}}", key, body={kind: edit}, scope=scope)
    assert await content.views(*keys) == [[1], [0]]
