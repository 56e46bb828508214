import pytest

from server.magento.criteria import Criteria
from server.magento.errors import NotFound, Refused
from server.magento.routes.companion import media
from tests.support.components import encoded, png
from tests.support.content import add_image, visit
from tests.support.shelves import as_custom
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_an_image_is_uploaded_found_and_kept_while_it_is_used(assistant, store, shelves):
    name, content = unique("zt"), png()
    path = f"wysiwyg/zt-tests/{name}-Fruhling-1.png"
    upload = {"base64": encoded(content), "name": f"{name} Frühling.1.PNG", "folder": "wysiwyg/zt-tests/"}

    made = await assistant.apply("upload_media_gallery_asset", **upload)
    addresses = {
        "path": path,
        "url": f"{store.url.rstrip('/')}/media/{path}",
        "directive": f'{{{{media url="{path}"}}}}',
    }
    assert made["result"] == addresses
    assert (await store.send(media.ASSET(query={"path": path})))["gallery_id"]
    assert store.demo or (await visit(store, f"media/{path}")).content == content
    (found,) = (await assistant.call("search_media_gallery_assets", text=name.upper(), folder="wysiwyg"))[
        "items"
    ]
    assert found.items() >= (addresses | {"bytes": len(content)}).items()

    assert (await assistant.call("upload_media_gallery_asset", **upload))["status"] == "unchanged"
    other = upload | {"base64": encoded(png())}
    assert "nothing is overwritten" in await assistant.refusal("upload_media_gallery_asset", **other)

    category = await shelves.category(**as_custom(description=f"<img src='{addresses['directive']}'>"))
    where = f"category {category} (description)"
    for each in addresses.values():
        assert where in await assistant.refusal("delete_media_gallery_asset", path=each)
    assert where in await assistant.refusal("undo_change", change_id=made["change_id"])
    with pytest.raises(Refused, match=f"in use: category {category}"):
        await store.send(media.DELETE(query={"path": path}))

    await shelves.edit_category(category, **as_custom(description="None"))
    await assistant.apply("delete_media_gallery_asset", path=path)
    assert (await assistant.call("search_media_gallery_assets", text=name))["items"] == []


async def test_the_gallery_is_paged_and_bad_calls_are_explained(assistant, store):
    first = await assistant.call("search_media_gallery_assets", folder="wysiwyg/home", page_size=1)
    second = await assistant.call(
        "search_media_gallery_assets", folder="wysiwyg/home", page_size=1, cursor=first["next_cursor"]
    )
    assert "wysiwyg/home/" < first["items"][0]["path"] < second["items"][0]["path"]
    assert (await assistant.call("search_media_gallery_assets", text="%"))["total_count"] == 0

    shown = "wysiwyg/workshop.jpg" if store.demo else "wysiwyg/home/home-main.jpg"
    image = {"base64": encoded(png())}
    for tool, arguments, why in (
        ("search_media_gallery_assets", {}, "Give `text` or `folder`"),
        ("search_media_gallery_assets", {"folder": "customer"}, "whose folders are: wysiwyg"),
        ("upload_media_gallery_asset", image | {"name": "hero.phtml"}, "end `name` in .png"),
        ("upload_media_gallery_asset", image | {"name": "../hero.png"}, "name alone"),
        ("upload_media_gallery_asset", image | {"folder": "wysiwyg/../import"}, "letters, digits"),
        ("upload_media_gallery_asset", image | {"folder": "import"}, "whose folders are"),
        ("upload_media_gallery_asset", {"base64": encoded(b"<svg/>")}, "not a whole JPEG"),
        ("delete_media_gallery_asset", {"path": shown}, "Take it out of these first: CMS "),
        ("delete_media_gallery_asset", {"path": "wysiwyg/none.png"}, "has no image"),
        ("delete_media_gallery_asset", {"path": "catalog/product/a/b/ab.jpg"}, "delete_product_media"),
    ):
        assert why in await assistant.refusal(tool, **arguments)


async def test_the_module_guards_paths_and_bytes_itself(store):
    for path in (
        "wysiwyg/../import/a.png",
        "/wysiwyg/a.png",
        "wysiwyg-other/a.png",
        "wysiwyg//a.png",
        "wysiwyg/.thumbs/a.png",
        "wysiwyg/a\\b.png",
        "wysiwyg/a.php\0.png",
        "wysiwyg/a.png\n",
        "downloadable/a.png",
    ):
        for request in (media.ASSET, media.USES, media.DELETE):
            with pytest.raises(Refused, match="not a plain path"):
                await store.send(request(query={"path": path}))
        with pytest.raises(Refused, match="not a plain path"):
            await add_image(store, path)
    with pytest.raises(Refused, match="not a plain path"):
        await store.send(media.ASSETS(query=Criteria().where("folder", "wysiwyg/..").query(1)))

    stem = f"wysiwyg/{unique('zt-')}"
    for ending, more, why in (
        (".phtml", {}, "ends in .jpg"),
        (".svg", {"mime_type": "image/svg+xml"}, "ends in .jpg"),
        (".php.png", {}, "A new name has"),
        (".jpg", {}, "does not fit the MIME type"),
        (".jpg", {"mime_type": "image/jpeg"}, "not a whole image"),
        (".png", {"content": encoded(png()[:40])}, "not a whole image"),
        (".png", {"content": encoded(png() + b"<?PHP echo 1;")}, "PHP code"),
        (".png", {"content": "not base64!"}, "not valid base64"),
        (".png", {"content": encoded(png() + bytes(4 * 1024 * 1024))}, "larger than 4 MB"),
    ):
        with pytest.raises(Refused, match=why):
            await add_image(store, stem + ending, **more)

    kept = await add_image(store, f"{stem}.png")
    with pytest.raises(Refused, match="already exists"):
        await add_image(store, kept["path"])
    assert await store.send(media.ASSET(query={"path": kept["path"]})) == kept
    await store.send(media.DELETE(query={"path": kept["path"]}))
    with pytest.raises(NotFound):
        await store.send(media.DELETE(query={"path": kept["path"]}))
