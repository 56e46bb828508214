from typing import Annotated, Literal

from pydantic import Field

from server.changes.plan import Plan
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, components
from server.tools.kit.args import Amount, Text, WithFiles
from server.tools.kit.results import Money, Result, quantity
from server.tools.kit.tool import Toolset, WriteTraits
from server.tools.products import values
from server.tools.products.components import editing, owner
from server.tools.products.components.download_sources import (
    Source,
    check_not_given_away,
    described,
    source_fields,
)
from server.tools.products.components.kinds import Kind, given, next_position, position_of
from server.tools.products.components.owner import InView, OfProduct, Position
from server.tools.products.saving import RIGHT, SAVE_ROUTES

tools = Toolset("products")

Shareable = Literal["no", "yes", "store_default"]
Name = Annotated[Text, Field(description="Its id or title.")]

_SHAREABLE: dict[Shareable, int] = {"no": 0, "yes": 1, "store_default": 2}
_EDITS = WriteTraits(routes=SAVE_ROUTES, destructive=True, idempotent=True)
_PUBLIC = "Anyone can download the sample, without buying."
_NEEDS_SOURCE = "It needs its file: give file_id, or base64 and name, or url."
_GONE = "Storehand keeps no copy of the file."


class Sample(Result):
    id: int | None
    title: str | None
    position: int
    source: str | None
    """A file's name or a URL's host, never the address."""


class Download(Sample):
    price: Money
    max_downloads: int | Literal["unlimited"]
    shareable: str
    sample: str | None


class Samples(Result):
    items: list[Sample]


class Downloads(Result):
    sold_separately: bool
    """If false, a buyer gets every link, and their prices do not count."""
    items: list[Download]


class Titled(Source, editing.Restorable, WithFiles):
    title: Text | None = None
    position: Position | None = None


class SampleEdit(Titled):
    sample: Name | None = None


class DownloadEdit(Titled):
    link: Name | None = None
    price: Amount | None = None
    max_downloads: Position | None = None
    """For each purchase; 0 for no limit."""
    shareable: Shareable | None = None
    """Whether a buyer's link works without signing in."""
    sample: Source | None = None
    """A free excerpt of this link."""


class OneDownload(OfProduct):
    link: Name


class OneSample(OfProduct):
    sample: Name


def _sample(product: Record, sample: Record) -> Sample:
    source = described(sample, "sample")
    return Sample(id=sample.get("id"), title=sample.get("title"), position=position_of(sample), source=source)


def _download(product: Record, link: Record) -> Download:
    return Download(
        id=link.get("id"),
        title=link.get("title"),
        position=position_of(link),
        source=described(link, "link"),
        price=link.get("price") or 0,
        max_downloads=link.get("number_of_downloads") or "unlimited",
        shareable=values.word_for(link.get("is_shareable"), _SHAREABLE),
        sample=described(link, "sample"),
    )


LINKS = Kind(
    noun="download link",
    tool="downloadable_link",
    argument="link",
    key="downloadable_product_links",
    id_key="id",
    show=_download,
    delete_last=lambda sku, link_id: components.DELETE_DOWNLOAD(link_id),
)
SAMPLES = Kind(
    noun="sample",
    tool="downloadable_sample",
    argument="sample",
    key="downloadable_product_samples",
    id_key="id",
    show=_sample,
    delete_last=lambda sku, sample_id: components.DELETE_SAMPLE(sample_id),
)


@tools.read("List a product's downloads", right=RIGHT, routes=[catalog.PRODUCT])
async def list_downloadable_links(store: StoreReader, args: InView) -> Downloads:
    """List what buyers of a downloadable product get. Never the files themselves, or their addresses."""
    product = await owner.product_of(store, args.sku, "downloadable", args.store)
    items = [_download(product, each) for each in LINKS.listed(product)]
    return Downloads(sold_separately=_sold_separately(product), items=items)


@tools.write("Add or edit a download", right=RIGHT, read_back=LINKS.read_back, **_EDITS)
async def save_downloadable_link(store: StoreReader, args: DownloadEdit) -> Plan:
    """Edit the download named in `link`, or without that add one, which needs a title and a file or URL. Only
    the fields that are given change, for all views. The store must have the right to sell the file."""
    product = await owner.product_of(store, args.sku, "downloadable")
    old = LINKS.named(product, args.link) if args.link else None
    new = (
        editing.taken_back(LINKS, old, args.undone) if args.undone else await _edited_link(product, old, args)
    )
    had, has = ({slot: described(each or {}, slot) for slot in ("link", "sample")} for each in (old, new))
    effects = [_PUBLIC] if has["sample"] != had["sample"] else []
    if old and has["link"] != had["link"]:
        effects.append("Only later orders get the new file. Earlier buyers keep the one that they bought.")
    if has != had and not args.undone:
        others = [each for each in LINKS.listed(product) if each is not old]
        check_not_given_away([new], [new, *others, *SAMPLES.listed(product)])
        check_not_given_away(others, [new])
    unpaid = bool(args.price) and not _sold_separately(product)
    first_sample = old and has["sample"] and not had["sample"]
    return await editing.plan_for(
        store,
        LINKS,
        product,
        old,
        new,
        effects=effects,
        warnings=[f"The price has no effect: {product['sku']} does not sell its links separately."]
        if unpaid
        else [],
        final_because="Magento's API cannot take a sample off a link again." if first_sample else None,
    )


@tools.write(
    "Delete a download",
    right=RIGHT,
    read_back=LINKS.read_back,
    routes=[*SAVE_ROUTES, components.DELETE_DOWNLOAD],
    destructive=True,
)
async def delete_downloadable_link(store: StoreReader, args: OneDownload) -> Plan:
    """Stop selling one download of a product, and remove its own sample."""
    product = await owner.product_of(store, args.sku, "downloadable")
    old, is_last = LINKS.named(product, args.link), len(LINKS.listed(product)) == 1
    return await editing.plan_for(
        store,
        LINKS,
        product,
        old,
        None,
        effects=["Earlier buyers can still download it. Carts that hold it lose it."],
        warnings=[f"With no downloads, {product['sku']} cannot be bought."] if is_last else [],
        final_because=_GONE,
    )


@tools.read("List a product's free samples", right=RIGHT, routes=[catalog.PRODUCT])
async def list_downloadable_samples(store: StoreReader, args: InView) -> Samples:
    """List a downloadable product's free samples. A link's own sample is in list_downloadable_links."""
    product = await owner.product_of(store, args.sku, "downloadable", args.store)
    return Samples(items=[_sample(product, each) for each in SAMPLES.listed(product)])


@tools.write("Add or edit a free sample", right=RIGHT, read_back=SAMPLES.read_back, **_EDITS)
async def save_downloadable_sample(store: StoreReader, args: SampleEdit) -> Plan:
    """Edit the sample named in `sample`, or without that add one, which needs a title and a file or URL.
    Anyone can download a sample, so never give the file that is being sold."""
    product = await owner.product_of(store, args.sku, "downloadable")
    old = SAMPLES.named(product, args.sample) if args.sample else None
    if args.undone:
        new = editing.taken_back(SAMPLES, old, args.undone)
    else:
        editing.check_title(SAMPLES, product, old, args.title)
        source = await source_fields(args, args, "sample", old)
        if not (old or source):
            raise ToolError(_NEEDS_SOURCE)
        check_not_given_away(LINKS.listed(product), [source])
        new = old or {"sort_order": next_position(SAMPLES.listed(product))}
        new = new | given(title=args.title, sort_order=args.position) | source
    effects = [_PUBLIC] if described(new, "sample") != described(old or {}, "sample") else []
    return await editing.plan_for(store, SAMPLES, product, old, new, effects=effects)


@tools.write(
    "Delete a free sample",
    right=RIGHT,
    read_back=SAMPLES.read_back,
    routes=[*SAVE_ROUTES, components.DELETE_SAMPLE],
    destructive=True,
)
async def delete_downloadable_sample(store: StoreReader, args: OneSample) -> Plan:
    """Remove a free sample from a downloadable product."""
    product = await owner.product_of(store, args.sku, "downloadable")
    old = SAMPLES.named(product, args.sample)
    return await editing.plan_for(store, SAMPLES, product, old, None, final_because=_GONE)


async def _edited_link(product: Record, old: Record | None, args: DownloadEdit) -> Record:
    editing.check_title(LINKS, product, old, args.title)
    source = await source_fields(args, args, "link", old)
    if not (old or source):
        raise ToolError(_NEEDS_SOURCE)
    blank = {
        "sort_order": next_position(LINKS.listed(product)),
        "price": 0,
        "number_of_downloads": 0,
        "is_shareable": _SHAREABLE["store_default"],
    }
    edits = given(
        title=args.title,
        sort_order=args.position,
        price=None if args.price is None else quantity(args.price),
        number_of_downloads=args.max_downloads,
        is_shareable=_SHAREABLE[args.shareable] if args.shareable else None,
    )
    return (old or blank) | edits | source | await source_fields(args, args.sample, "sample", old)


def _sold_separately(product: Record) -> bool:
    return str(values.custom_values(product).get("links_purchased_separately")) == "1"
