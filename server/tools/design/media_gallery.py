"""The images of pages, blocks and categories. The companion decides which paths and bytes are allowed."""

import hashlib
import re
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote, unquote

from pydantic import JsonValue

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.criteria import Criteria, containing
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import media
from server.tools.design.urls import Url, is_full_url
from server.tools.kit.args import Args, FileId, Text, WithFiles
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.products.components.pictures import Picture, picture_in
from server.tools.products.components.uploads import Base64, Upload, upload_from

tools = Toolset("design")

_RIGHT = "Magento_Cms::media_gallery"
_LONGEST_STEM = 85
_NEW_FOLDER = re.compile(r"\w[\w-]{0,89}(?:/\w[\w-]{0,89}){0,9}", re.ASCII)
_DIRECTIVE = re.compile(r"""\{\{media url=(?:"|'|&quot;)?(.+?)(?:"|'|&quot;)?\s*\}\}""")
_SHOWN_DIGITS = 16


class AssetSearch(PageArgs):
    text: Text | None = None
    """Part of the file's name or path."""
    folder: Text | None = None
    """Such as wysiwyg or catalog/category, with the folders below it."""


class NewAsset(WithFiles):
    file_id: FileId | None = None
    base64: Base64 | None = None
    name: Text | None = None
    """The file's name; by default the upload's."""
    folder: Text = "wysiwyg"
    """Such as wysiwyg/banners. It is made if need be."""


class OneAsset(Args):
    path: Url
    """Such as wysiwyg/hero.jpg, or the image's URL or {{media}} directive."""


class Asset(Result):
    path: str
    url: str
    directive: str
    """For the content of a page or block."""
    bytes: int
    modified_at: str | None


class Assets(Page[Asset]):
    note: str | None = None


@tools.read("Search the media gallery", right=_RIGHT, routes=[media.ASSETS])
async def search_media_gallery_assets(store: StoreReader, args: AssetSearch) -> Assets:
    """Find banners and other images in the media gallery by name or folder, each with its URL and the
    directive that puts it in a page."""
    if not (args.text or args.folder):
        raise ToolError("Give `text` or `folder`. Most images are in the folder wysiwyg.")
    criteria = Criteria().where("folder", args.folder and args.folder.removesuffix("/"))
    if args.text:
        criteria = criteria.where_any([containing("path", args.text)])
    # Not `store.search`, which would drop `complete`.
    earlier_pages, skipped = divmod(args.offset, args.page_size)
    answer = await store.get(media.ASSETS(query=criteria.query(args.page_size, earlier_pages + 1)))
    assets = [
        Asset(
            **_addresses(each["path"], store.model),
            bytes=each["size"],
            modified_at=local_time(each["modified_at"], store.model.zone()),
        )
        for each in answer["items"][skipped:]
    ]
    page = Assets.of(args, assets, answer["total_count"])
    if not answer["complete"]:
        page.note = "There are more files than one search looks at, so some were missed. Narrow `folder`."
    return page


async def _asset_now(store: StoreReader, sent: Sent) -> Observed:
    asset = await _find(store, sent.facts["path"])
    return Observed(values=_values(asset), result=_addresses(asset["path"], store.model) if asset else {})


@tools.write(
    "Upload an image to the media gallery",
    right=_RIGHT,
    read_back=_asset_now,
    routes=[media.ASSET, media.UPLOAD],
    idempotent=True,
)
async def upload_media_gallery_asset(store: StoreReader, args: NewAsset) -> Plan:
    """Put a banner or other JPEG, PNG or GIF in the media gallery, for pages and blocks, from `file_id` or
    `base64`; no URL is fetched. Nothing is overwritten. The result has its URL and directive."""
    if re.search(r"[/\\]", args.name or ""):
        raise ToolError("`name` is the file's name alone. Give its folder as `folder`.")
    folder = args.folder.removesuffix("/")
    if not _NEW_FOLDER.fullmatch(folder):
        raise ToolError("`folder` has letters, digits, dashes and underscores, as in wysiwyg/spring-sale.")
    upload = await upload_from(args, args.file_id, args.base64, args.name)
    picture = picture_in(upload.content)
    path = f"{folder}/{_file_name(upload, picture)}"
    new = {"path": path, "size": len(upload.content), "sha256": hashlib.sha256(upload.content).hexdigest()}
    addresses = _addresses(path, store.model)
    if existing := await _find(store, path):
        if existing.get("sha256") != new["sha256"]:
            raise ToolError(f"{path} already exists, and nothing is overwritten. Choose another `name`.")
        summary = f"The gallery already has this image, at {addresses['url']} or {addresses['directive']}"
        return Plan(summary=summary, entities=[_entity(path)])
    request = media.UPLOAD(body={"path": path, "mime_type": picture.media_type, "content": upload.base64})
    return Plan(
        summary=f"Upload {path} to the media gallery",
        entities=[_entity(path)],
        changes=differences({}, _values(new)),
        effects=[f"The image ({picture.width} x {picture.height} pixels) is public at {addresses['url']}."],
        steps=[Step(does="upload the image", request=request)],
        inverse=ToolCall(tool="delete_media_gallery_asset", arguments={"path": path}),
        facts={"path": path},
    )


@tools.write(
    "Delete an image from the media gallery",
    right=_RIGHT,
    read_back=_asset_now,
    routes=[media.ASSET, media.USES, media.DELETE],
    destructive=True,
)
async def delete_media_gallery_asset(store: StoreReader, args: OneAsset) -> Plan:
    """Delete an unused image from the media gallery. One that a page, block, category or other content
    still uses is refused, with a list of the places."""
    path = _path_in(args.path, store.model)
    if path.startswith("catalog/product/"):
        raise ToolError("That is a product's image. Delete it with delete_product_media.")
    asset = await _find(store, path)
    if asset is None:
        raise ToolError(f"The gallery has no image {path}. Find its path with search_media_gallery_assets.")
    if uses := await store.get(media.USES(query={"path": path})):
        places = "; ".join(f"{each['kind']} {each['name']} ({each['field']})" for each in uses)
        raise ToolError(f"{path} is in use, so it stays. Take it out of these first: {places}.")
    return Plan(
        summary=f"Delete {path} from the media gallery",
        entities=[_entity(path)],
        changes=differences(_values(asset), _values(None)),
        effects=["Theme files, other sites and e-mails already sent are not checked, and would lose it."],
        steps=[Step(does="delete the image", request=media.DELETE(query={"path": path}))],
        final_because="Magento deletes the file, and Storehand keeps no copy.",
        facts={"path": path},
    )


async def _find(store: StoreReader, path: str) -> Record | None:
    asset: Record | None = await store.find(media.ASSET(query={"path": path}))
    return asset


def _file_name(upload: Upload, picture: Picture) -> str:
    given = PurePosixPath(PureWindowsPath(upload.name or "").name)
    extension = given.suffix.lower() or picture.extension
    if extension.replace(".jpeg", ".jpg") != picture.extension:
        raise ToolError(f"The file is of the type {picture.media_type}: end `name` in {picture.extension}.")
    letters = unicodedata.normalize("NFKD", given.stem).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^\w-]+", "-", letters).strip("-")[:_LONGEST_STEM]
    return f"{stem}{extension}" if stem else upload.stored_name(extension, "image")


def _path_in(text: str, model: StoreModel) -> str:
    if directive := _DIRECTIVE.fullmatch(text):
        return directive[1]
    if not is_full_url(text):
        return text.removeprefix("/media/")
    for view in model.views:
        if text.startswith(view.media_url):
            return unquote(text.removeprefix(view.media_url))
    raise ToolError(f"{text} is not among this store's media. Give a path such as wysiwyg/hero.jpg.")


def _addresses(path: str, model: StoreModel) -> dict[str, str]:
    base = model.default_view.media_url if model.default_view else "/media/"
    return {"path": path, "url": base + quote(path), "directive": f'{{{{media url="{path}"}}}}'}


def _values(asset: Record | None) -> dict[str, JsonValue]:
    """The digest ties a preview, and later an undo, to the very bytes."""
    asset = asset or {}
    digest = asset.get("sha256", "")[:_SHOWN_DIGITS]
    return {"file": asset.get("path"), "bytes": asset.get("size"), "sha256": digest or None}


def _entity(path: str) -> str:
    return f"media {path}"
