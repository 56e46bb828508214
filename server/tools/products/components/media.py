from typing import Annotated

from pydantic import Field, JsonValue

from server.changes.plan import Plan, ToolCall
from server.errors import ToolError
from server.magento import names
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import FileId, Id, Text, UndoOnly, WithFiles
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.products.components import gallery, owner
from server.tools.products.components.gallery import MAIN_ROLES, Holders
from server.tools.products.components.owner import InView, OfProduct, Position
from server.tools.products.components.pictures import picture_in
from server.tools.products.components.uploads import Base64, file_name, same_content, upload_from
from server.tools.products.saving import RIGHT, SAVE_ROUTES

tools = Toolset("products")

Roles = Annotated[list[Text], Field(max_length=20)]


class MediaEntry(Result):
    image_id: int
    url: str
    label: str | None
    position: int
    roles: list[str]
    hidden: bool
    video_url: str | None


class Media(Result):
    items: list[MediaEntry]


class Appearance(OfProduct):
    label: Annotated[str, Field(max_length=255)] | None = None
    """The alt text."""
    position: Position | None = None
    hidden: bool | None = None
    """Left out of the product page's gallery."""


class NewImage(Appearance, WithFiles):
    file_id: FileId | None = None
    base64: Base64 | None = None
    name: Text | None = None
    """For the file's public address; by default the upload's name or the SKU."""
    roles: Roles | None = None
    """Of image, small_image, thumbnail, swatch_image. By default, the first three where vacant."""


class OneImage(OfProduct):
    image_id: Id
    holders: UndoOnly[dict[str, int | None]] = Field(default_factory=dict)


class ImageEdit(Appearance, OneImage):
    roles: Roles | None = None
    """All that it is to have, of image, small_image, thumbnail, swatch_image."""


class ImageRemoval(OneImage):
    roles_to: Id | None = None
    """The image that takes its roles; by default the first visible one."""


@tools.read("List a product's images", right=RIGHT, routes=[catalog.PRODUCT])
async def list_product_media(store: StoreReader, args: InView) -> Media:
    """List a product's images and videos in gallery order, with their roles."""
    product = await owner.product_of(store, args.sku, view=args.store)
    view = await names.view(store, args.store) or store.model.default_view
    return Media(
        items=[
            MediaEntry(
                image_id=each["id"],
                url=f"{view.media_url if view else '/media/'}catalog/product{each['file']}",
                label=each.get("label") or None,
                position=each.get("position") or 0,
                roles=each.get("types") or [],
                hidden=bool(each.get("disabled")),
                video_url=((each.get("extension_attributes") or {}).get("video_content") or {}).get(
                    "video_url"
                ),
            )
            for each in gallery.entries_of(product)
        ]
    )


@tools.write(
    "Add an image to a product",
    right=RIGHT,
    read_back=gallery.gallery_now,
    routes=SAVE_ROUTES,
    destructive=True,
    idempotent=True,
)
async def add_product_media(store: StoreReader, args: NewImage) -> Plan:
    """Add a JPEG, PNG or GIF to a product, for all views, from `file_id` or `base64`; no URL is fetched.
    A role that it is given leaves the image that had it."""
    upload = await upload_from(args, args.file_id, args.base64, args.name)
    picture = picture_in(upload.content)
    product = await owner.product_of(store, args.sku)
    entries, name = gallery.entries_of(product), upload.stored_name(picture.extension, product["sku"])
    if twin := next((each for each in entries if same_content(each["file"], name)), None):
        return Plan(
            summary=f"{product['sku']} already has this image, with the id {twin['id']}",
            entities=owner.entities(product),
        )
    new = {
        "media_type": "image",
        "file": name,
        "label": "",
        "position": max((each.get("position") or 0 for each in entries), default=0) + 1,
        "disabled": False,
        **_appearance(args),
        "content": {"base64_encoded_data": upload.base64, "type": picture.media_type, "name": name},
    }
    vacant = [] if args.hidden else [role for role in MAIN_ROLES if role not in gallery.holders_in(entries)]
    roles = vacant if args.roles is None else await gallery.role_codes(store, product, args.roles)
    moves: Holders = dict.fromkeys(roles, new)
    plan = await gallery.plan_for(store, product, "add an image to the gallery", None, new, moves)
    views = await gallery.view_galleries(store, product) if moves else {}
    size = f"{picture.width} x {picture.height} pixels, {len(upload.content):,} bytes"
    back = {"sku": product["sku"], "holders": _holders_before(product, moves)}
    return plan.model_copy(
        update={
            "effects": [f"The file ({size}) gets a public address, even if it is hidden."],
            "warnings": gallery.overridden(plan, None, product, views),
            "inverse": ToolCall(
                tool="delete_product_media", arguments=back, from_result={"image_id": "image_id"}
            ),
        }
    )


@tools.write(
    "Edit a product's image",
    right=RIGHT,
    read_back=gallery.gallery_now,
    routes=SAVE_ROUTES,
    destructive=True,
    idempotent=True,
)
async def update_product_media(store: StoreReader, args: ImageEdit) -> Plan:
    """Change an image's label, position, visibility or roles, for all views. A role that it is given leaves
    the image that had it."""
    product = await owner.product_of(store, args.sku)
    old = gallery.entry_of(product, args.image_id)
    new = old | _appearance(args)
    moves = _holders_named(product, args.holders, old, new)
    if args.roles is not None:
        moves = dict.fromkeys(old.get("types") or ())
        moves |= dict.fromkeys(await gallery.role_codes(store, product, args.roles), new)
    plan = await gallery.plan_for(store, product, f"edit the image {file_name(old['file'])}", old, new, moves)
    if plan.is_empty:
        return plan
    moved = {role: each for role, each in moves.items() if f"role {role}" in {c.field for c in plan.changes}}
    back: dict[str, JsonValue] = {
        "sku": product["sku"],
        "image_id": old["id"],
        "holders": _holders_before(product, moved),
    }
    for change in plan.changes:
        if change.field in Appearance.model_fields:
            back[change.field] = "" if change.before is None else change.before
    in_views = gallery.overridden(plan, old["id"], product, await gallery.view_galleries(store, product))
    inverse = ToolCall(tool="update_product_media", arguments=back)
    return plan.model_copy(update={"warnings": [*plan.warnings, *in_views], "inverse": inverse})


@tools.write(
    "Delete a product's image",
    right=RIGHT,
    read_back=gallery.gallery_now,
    routes=SAVE_ROUTES,
    destructive=True,
)
async def delete_product_media(store: StoreReader, args: ImageRemoval) -> Plan:
    """Delete an image or video and its file. Its main roles pass to another image. To keep the file, hide it
    with update_product_media instead."""
    product = await owner.product_of(store, args.sku)
    old = gallery.entry_of(product, args.image_id)
    if args.roles_to == args.image_id:
        raise ToolError("roles_to must name another image than the one to delete.")
    _check_no_view_needs(old, await gallery.view_galleries(store, product))
    roles = old.get("types") or ()
    if args.roles_to:
        moves: Holders = dict.fromkeys(roles, gallery.entry_of(product, args.roles_to))
    else:
        visible = (
            each for each in gallery.entries_of(product) if each is not old and not each.get("disabled")
        )
        moves = dict.fromkeys((role for role in roles if role in MAIN_ROLES), next(visible, None))
    moves |= _holders_named(product, args.holders, old, None)
    plan = await gallery.plan_for(
        store, product, f"delete the image {file_name(old['file'])}", old, None, moves
    )
    return plan.model_copy(
        update={
            "effects": ["Pages, feeds and e-mails that point at the file may lose the picture."],
            "final_because": "Magento deletes the file, and Storehand keeps no copy.",
        }
    )


def _appearance(args: Appearance) -> Record:
    given = {"label": args.label, "position": args.position, "disabled": args.hidden}
    return {name: value for name, value in given.items() if value is not None}


def _holders_before(product: Record, moves: Holders) -> dict[str, JsonValue]:
    before = gallery.holders_in(gallery.entries_of(product))
    return {role: (before.get(role) or {}).get("id") for role in moves}


def _holders_named(product: Record, ids: dict[str, int | None], old: Record, new: Record | None) -> Holders:
    """A role whose image has been deleted since is left out."""
    entries: dict[int | None, Record | None] = {each["id"]: each for each in gallery.entries_of(product)}
    entries |= {None: None, old["id"]: new}
    return {role: entries[each] for role, each in ids.items() if each in entries}


def _check_no_view_needs(entry: Record, views: dict[str, list[Record]]) -> None:
    """With a single view Magento clears that view's role. With more, it silently keeps the image."""
    for code, entries in views.items() if len(views) > 1 else ():
        roles = [
            role for role, each in gallery.holders_in(entries).items() if each and each["id"] == entry["id"]
        ]
        if own := [role for role in roles if role not in (entry.get("types") or ())]:
            raise ToolError(
                f"Magento keeps this image while the view {code} uses it as its own {', '.join(own)}. "
                "Choose another for that view in the admin panel, or hide this one with update_product_media."
            )
