from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, Website
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import Args, Sku, Text
from server.tools.kit.tool import Toolset
from server.tools.products import forms, parts
from server.tools.products.overrides import website_ids
from server.tools.products.saving import RIGHT, SAVE_ROUTES, find_product, product_entity, save_request

tools = Toolset("products")

_MOST_NAMED = 10


class Assignment(Args):
    sku: Sku
    website: Text
    """Its code or name."""
    remove: bool = False
    """Take the product off the website instead."""


async def _assignment_now(store: StoreReader, sent: Sent) -> Observed:
    record = await store.find(catalog.PRODUCT(sent.facts["sku"]))
    return Observed(values={sent.facts["field"]: sent.facts["website_id"] in website_ids(record or {})})


@tools.write(
    "Put a product on a website",
    right=RIGHT,
    read_back=_assignment_now,
    routes=[*SAVE_ROUTES, catalog.PRODUCTS],
    idempotent=True,
)
async def assign_product_to_website(store: StoreReader, args: Assignment) -> Plan:
    """Put a product on a website, or take it off. Shoppers see it only in the views of its websites."""
    website, record = await names.website(store, args.website), await find_product(store, args.sku)
    sku, before = record["sku"], set(website_ids(record))
    after = before - {website.id} if args.remove else before | {website.id}
    if after == before:
        summary = f"{sku} is {'not' if args.remove else 'already'} on the website {website.code}"
        return Plan(summary=summary, entities=[product_entity(sku)])
    form = await forms.form_of(store, record["attribute_set_id"], record["type_id"])
    # Magento's routes for this save the whole product too, and cannot be kept from filling in defaults.
    request = save_request(record, form, {}, extension={"website_ids": sorted(after)})
    field = f"on website {website.code}"
    leaving = (
        f"Shoppers of {website.code} no longer see it. Its addresses there, redirects included, are removed."
    )
    return Plan(
        summary=f"Take {sku} off the website {website.code}"
        if args.remove
        else f"Put {sku} on the website {website.code}",
        entities=[product_entity(sku)],
        changes=[Change(field=field, before=args.remove, after=not args.remove)],
        effects=[leaving] if args.remove else [],
        warnings=(
            ["It is then on no website, so no shopper can see it."] * (not after)
            if args.remove
            else [
                *await _absent_variants(store, record, website),
                *_other_stock(store.model, before, website),
            ]
        ),
        steps=[Step(does="save the product's websites", request=request)],
        inverse=ToolCall(
            tool="assign_product_to_website",
            arguments={"sku": sku, "website": website.code, "remove": not args.remove},
        ),
        facts={"sku": sku, "website_id": website.id, "field": field},
    )


async def _absent_variants(store: StoreReader, record: Record, website: Website) -> list[str]:
    ids = parts.extension(record, "configurable_product_links")
    criteria = Criteria(fields="sku,extension_attributes[website_ids]").sorted_by("entity_id")
    children = await search_among(store, catalog.PRODUCTS, "entity_id", ids, criteria)
    absent = [each["sku"] for each in children if website.id not in website_ids(each)]
    listed = ", ".join(absent[:_MOST_NAMED])
    warning = f"{len(absent)} of its variants cannot be bought there until they are on it too: {listed}."
    return [warning] if absent else []


def _other_stock(model: StoreModel, present: set[int], website: Website) -> list[str]:
    codes = set(map(model.website_code, present))
    return [
        f"{website.code} sells from the stock {each.name!r}. Check with get_stock that its sources have some."
        for each in model.stocks
        if website.code in each.websites and codes.isdisjoint(each.websites) and len(model.stocks) > 1
    ]
