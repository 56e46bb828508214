from typing import Literal

from server.changes.plan import Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset
from server.tools.products import asking, drafts, forms, specials, traces, values
from server.tools.products.saving import RIGHT, product_entity

tools = Toolset("products")

_STILL_NEEDED = {
    "configurable": "variants: add_configurable_child, or start with create_product_variants instead",
    "grouped": "members: set_product_links",
    "bundle": "options: save_bundle_option",
    "downloadable": "a download: save_downloadable_link",
}


class NewProduct(drafts.NewValues):
    name: Text
    type: Literal["simple", "virtual", "downloadable", "bundle", "grouped", "configurable"] = "simple"


async def _product_now(store: StoreReader, sent: Sent) -> Observed:
    found = await traces.traces_of(store, [sent.facts["sku"]])
    if not (trace := found.get(sent.facts["sku"])):
        return Observed(happened=False)
    await traces.learn_places(store, trace)
    return Observed(
        values=trace.fields(store.model, sent.facts["codes"]),
        result={"id": trace.record["id"], **traces.fingerprints(found)},
    )


@tools.write(
    "Create a product",
    right=RIGHT,
    read_back=_product_now,
    routes=drafts.ROUTES,
    may_use=traces.MAY_USE,
)
async def create_product(store: StoreReader, args: NewProduct) -> Plan:
    """Create a product, enabled and visible unless you say otherwise. For sizes or colours, use
    create_product_variants."""
    if args.quantity is not None and args.type in values.PARENT_TYPES:
        raise ToolError(f"A {args.type} product takes its stock from its parts, so leave out quantity.")
    await drafts.check_unused(store, [args.sku])
    set_id, asked = await drafts.set_named(store, args.attribute_set), await asking.by_code(store, args)
    form = await forms.form_of(store, set_id, args.type, asked)
    websites, categories = await drafts.placement(store, args)
    zone = store.model.zone()
    today = specials.today_in(zone)
    stored = drafts.completed(form, args.sku, await asking.to_store(store, form, asked), today)
    draft = drafts.Draft(
        sku=args.sku,
        set_id=set_id,
        form=form,
        stored=stored,
        websites=websites,
        categories=categories,
        quantity=args.quantity,
    )
    await drafts.check_address(store, draft)
    needed = _STILL_NEEDED.get(args.type, None if args.quantity else "stock: update_stock")
    return Plan(
        summary=f"Create the {args.type} product {args.sku}",
        entities=[product_entity(args.sku)],
        changes=draft.changes(store.model),
        effects=specials.effects(args.type, stored, stored, zone),
        warnings=[
            *([f"Shoppers cannot buy it until it has {needed}."] if needed else []),
            *specials.warnings(args.type, stored, stored, today),
            *drafts.warnings(store.model, draft, stocked=bool(args.quantity)),
        ],
        steps=[Step(does="create the product", request=draft.request())],
        inverse=traces.deletion_of(args.sku),
        facts={"sku": args.sku, "codes": list(stored)},
        further_areas=draft.areas(store.model),
        price_cut_percent=specials.discount(args.type, stored, today),
    )
