import json
from base64 import b64decode

import pytest

from server.demo.subjects.products import product_by_sku
from server.errors import ToolError
from server.files import storage
from server.tools.products.components.pictures import picture_in
from tests.support.components import ROLES, changed, differing, encoded, image, png, wrapping

GIF = b64decode("R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
# One grey pixel: the smallest tables, a frame of 1 x 1, and a scan.
JPEG = bytes.fromhex(
    f"ffd8 ffdb004300{'01' * 64} ffc0000b080001000101011100"
    f"ffc400140001{'00' * 16} ffc400141001{'00' * 16} ffda0008010100003f00 3f ffd9"
)


async def gallery(assistant, sku, **more):
    items = (await assistant.call("list_product_media", sku=sku, **more))["items"]
    return [(each.get("label"), each["roles"]) for each in items]


async def ids(assistant, sku):
    return [each["image_id"] for each in (await assistant.call("list_product_media", sku=sku))["items"]]


@pytest.mark.parametrize(("content", "extension"), [(png(), ".png"), (GIF, ".gif"), (JPEG, ".jpg")])
def test_a_picture_is_known_by_its_content_and_must_be_whole(content, extension):
    assert picture_in(content)[1:] == (extension, 1, 1)
    for length in range(len(content)):
        with pytest.raises(ToolError, match="not a whole JPEG, PNG or GIF"):
            picture_in(content[:length])


@pytest.mark.parametrize(
    "content",
    [
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        b"GIF89a and then a text\0;",
        png().replace(b"IDAT", b"IDAX"),
        png(0, 1),
    ],
)
def test_other_files_are_no_pictures(content):
    with pytest.raises(ToolError, match="not a whole"):
        picture_in(content)


@pytest.mark.live
async def test_roles_move_and_come_back_and_nothing_else_changes(assistant, workshop, shop, db):
    sku = await workshop.product(media_gallery_entries=[image("Front", ROLES)], options=[wrapping()])
    await workshop.link(sku, "related", shop.sku)
    await shop.send("PUT", "products/{}", sku, body={"product": {"name": "Own name"}}, scope="default")
    await shop.send(
        "PUT",
        "products/{}",
        sku,
        body={"product": {"custom_attributes": [{"attribute_code": "color", "value": None}]}},
    )
    before, data = await workshop.look(sku), encoded(JPEG)

    added = await assistant.apply(
        "add_product_media", sku=sku, base64=data, name="Rückseite (2).PNG", roles=["Base"]
    )

    was, now = changed(added)["role image"]
    assert (was[-4:], now[:12], now[-4:]) == (".png", "ruckseite-2-", ".jpg")
    assert await gallery(assistant, sku) == [("Front", ROLES[1:]), (None, ["image"])]
    after = await workshop.look(sku)
    assert differing(before, after) == {"media_gallery_entries", "image", "image_label"}
    assert "image_label" not in after["attributes"]
    assert (await workshop.look(sku, "default"))["name"] == "Own name"
    assert (await assistant.call("add_product_media", sku=sku, base64=data))["status"] == "unchanged"
    told = [added, await assistant.call("get_change", change_id=added["change_id"])]
    assert data[:60] not in json.dumps(told) + await db.fetchval("SELECT json_agg(a)::text FROM audit_log a")

    await assistant.undo(added)
    assert await workshop.look(sku) == before


@pytest.mark.live
async def test_editing_and_deleting_beside_a_video(assistant, workshop):
    film = {"media_type": "external-video", "video_url": "https://video.example/1", "video_title": "Film"}
    video = image("Film", position=3) | {
        "media_type": "external-video",
        "extension_attributes": {"video_content": film},
    }
    sku = await workshop.product(
        media_gallery_entries=[image("Front", ROLES), image("Back", position=2), video]
    )
    (front, back, _), before = await ids(assistant, sku), await workshop.look(sku)

    edited = await assistant.apply(
        "update_product_media", sku=sku, image_id=front, label="", hidden=True, position=9, roles=["image"]
    )
    assert edited["warnings"] == ["Shoppers will see a placeholder for: small_image, thumbnail."]
    assert await gallery(assistant, sku) == [("Back", []), ("Film", []), (None, ["image"])]
    await assistant.undo(edited)
    assert await workshop.look(sku) == before

    deleted = await assistant.apply("delete_product_media", sku=sku, image_id=front)
    assert not deleted["undoable"]
    assert await gallery(assistant, sku) == [("Back", ROLES), ("Film", [])]
    assert (await assistant.call("list_product_media", sku=sku))["items"][1]["video_url"] == film["video_url"]
    assert (await ids(assistant, sku))[0] == back


@pytest.mark.live
async def test_a_first_image_from_the_console_takes_the_vacant_roles(assistant, workshop, db):
    sku, admin = await workshop.product(), assistant.admin_id
    file_id = await storage.save(db, admin, "Photo.gif", GIF, "upload")

    added = await assistant.apply("add_product_media", sku=sku, file_id=file_id, label="Side")
    assert await gallery(assistant, sku) == [("Side", ROLES)]

    await assistant.undo(added)
    assert await gallery(assistant, sku) == []


async def test_what_is_refused(assistant):
    [front], good = await ids(assistant, "PK-100"), encoded(png())
    for arguments, cause in (
        ({}, "Give the file in one way"),
        ({"base64": good, "file_id": "file_1"}, "Give the file in one way"),
        ({"file_id": "file_1"}, "no file 'file_1'"),
        ({"base64": "https://shop.example/a.png"}, "fetches no URL"),
        ({"url": "https://shop.example/a.png"}, "Unknown argument url"),
        ({"base64": "not base64!"}, "not valid base64"),
        ({"base64": encoded(b"words"), "name": "a.png"}, "not a whole JPEG"),
        ({"base64": encoded(png(10_000, 10_000))}, "megapixels"),
        ({"base64": encoded(png() + bytes(4 * 1024 * 1024))}, "larger than 4 MB"),
        ({"base64": f"data:image/png;base64,{good}", "roles": ["thumbnale"]}, "Did you mean 'thumbnail'"),
    ):
        assert cause in await assistant.refusal("add_product_media", sku="PK-100", **arguments)
    assert "has no image" in await assistant.refusal("update_product_media", sku="PK-110", image_id=front)
    assert "another image" in await assistant.refusal(
        "delete_product_media", sku="PK-100", image_id=front, roles_to=front
    )


async def test_a_view_with_its_own_role(assistant, workshop, demo):
    sku = await workshop.product(
        extension={"website_ids": [1, 2]},
        media_gallery_entries=[image("Front", ROLES), image("Back", position=2)],
    )
    product, (front, back) = product_by_sku(demo.shop, sku), await ids(assistant, sku)
    files = [each["file"] for each in product["media_gallery_entries"]]
    product["_values"][1] = {"image": files[1], "thumbnail": files[0]}

    assert await gallery(assistant, sku, store="default") == [("Front", ROLES[1:]), ("Back", ["image"])]
    preview = await assistant.preview("add_product_media", sku=sku, base64=encoded(png()), roles=["image"])
    assert preview["warnings"] == ["The view default has its own role image, and keeps that."]
    assert "view default uses it as its own image" in await assistant.refusal(
        "delete_product_media", sku=sku, image_id=back
    )

    # An override that equals the default cannot be seen beforehand.
    outcome = await assistant.confirm(
        await assistant.preview("delete_product_media", sku=sku, image_id=front)
    )
    assert outcome["status"] == "partly_applied"
    assert "keeps an image while a store view" in json.dumps(outcome)
