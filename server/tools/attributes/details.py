from pydantic import StrictBool

from server.magento import names
from server.magento.criteria import Criteria, containing
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.attributes import lookup
from server.tools.attributes.lookup import RIGHT, OneAttribute
from server.tools.attributes.settings import FLAGS, default_ids, settings_of, view_labels_of
from server.tools.kit.args import CallerAware, StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")

_MOST_OPTIONS = 300


class AttributeSearch(PageArgs):
    query: Text | None = None
    """Part of a code or label."""
    input: Text | None = None
    """Such as `select` or `text`."""
    attribute_set: Text | None = None
    """Its name or id."""
    system: StrictBool | None = None
    """False for only the merchant's own."""


class AttributeRow(Result):
    code: str
    label: str | None
    input: str | None
    scope: str | None
    required: bool
    system: bool
    option_count: int | None


class AttributeArgs(OneAttribute, CallerAware):
    store: StoreName = None
    """Also show the options' labels in this view."""
    options_containing: Text | None = None


class Option(Result):
    id: str
    label: str
    label_in_view: str | None
    """Where it differs."""
    default: bool | None


class AttributeDetails(AttributeRow):
    labels: dict[str, str] | None
    """By view."""
    switched_on: list[str]
    """The switches of update_product_attribute that are true."""
    default_value: str | None
    product_types: list[str] | None
    """If it applies only to some."""
    attribute_sets: list[str] | None
    options: list[Option] | None
    note: str | None


@tools.read(
    "List product attributes", right=RIGHT, routes=[catalog.ATTRIBUTES], may_use=[catalog.ATTRIBUTE_SETS]
)
async def list_product_attributes(store: StoreReader, args: AttributeSearch) -> Page[AttributeRow]:
    """List product attributes by code, with their input types and scopes. get_product_attribute shows the
    options of one."""
    criteria = Criteria().where("frontend_input", args.input).sorted_by("attribute_code")
    if args.system is not None:
        criteria = criteria.where("is_user_defined", not args.system)
    if args.query:
        criteria = criteria.where_any(containing(f, args.query) for f in ("attribute_code", "frontend_label"))
    if args.attribute_set:
        criteria = criteria.where("attribute_set_id", (await lookup.find_set(store, args.attribute_set))[0])
    found = await store.search(catalog.ATTRIBUTES, criteria, args.page_size, args.offset)
    return Page[AttributeRow].of(args, [_row(each) for each in found.items], found.total)


@tools.read(
    "Get a product attribute",
    right=RIGHT,
    routes=[attributes.ATTRIBUTE, attributes.OPTIONS, catalog.ATTRIBUTES],
    may_use=[catalog.ATTRIBUTE_SETS],
)
async def get_product_attribute(store: StoreReader, args: AttributeArgs) -> AttributeDetails:
    """Show one product attribute: its settings, labels by view, options, and the sets that hold it."""
    view, attribute = await names.view(store, args.store), await lookup.find_attribute(store, args.attribute)
    code, options, defaults = (
        attribute["attribute_code"],
        lookup.options_of(attribute),
        default_ids(attribute),
    )
    in_view = lookup.options_among(await store.get(attributes.OPTIONS(code, scope=view.code))) if view else {}
    wanted = (args.options_containing or "").casefold()
    listed = [
        Option(
            id=key,
            label=label,
            label_in_view=None if in_view.get(key) == label else in_view.get(key),
            default=key in defaults or None,
        )
        for key, label in options.items()
        if wanted in label.casefold() or wanted in in_view.get(key, "").casefold()
    ]
    cut = f"Only {_MOST_OPTIONS} of {len(listed)} options are shown. Narrow them with `options_containing`."
    settings, sees_sets = settings_of(attribute), args.caller_may_use("list_attribute_sets")
    return AttributeDetails(
        **dict(_row(attribute)),
        labels={store.model.view_code(key): each for key, each in view_labels_of(attribute).items()} or None,
        switched_on=[name for name in FLAGS if settings[name]],
        default_value=None if options else attribute.get("default_value") or None,
        product_types=attribute.get("apply_to") or None,
        attribute_sets=await lookup.sets_holding(store, code) if sees_sets else None,
        options=listed[:_MOST_OPTIONS] if options else None,
        note=cut if len(listed) > _MOST_OPTIONS else None,
    )


def _row(attribute: Record) -> AttributeRow:
    return AttributeRow(
        code=attribute["attribute_code"],
        label=attribute.get("default_frontend_label"),
        input=attribute.get("frontend_input"),
        scope=attribute.get("scope"),
        required=bool(attribute.get("is_required")),
        system=not attribute.get("is_user_defined"),
        option_count=len(lookup.options_of(attribute)) or None,
    )
