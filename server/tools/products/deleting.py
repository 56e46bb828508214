from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, products, stock
from server.tools.kit.args import Args, Sku, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.products import parts, traces, values
from server.tools.products.saving import RIGHT, find_product, product_entity

tools = Toolset("products")

_SOURCE_ITEMS = "source items"
_ITEMS_A_REQUEST = 20  # the longest list that a store with input limits takes by default


class Deletion(Args):
    sku: Sku
    as_created: UndoOnly[dict[str, str] | None] = None  # all that a change made: fingerprints by SKU


async def _what_is_left(store: StoreReader, sent: Sent) -> Observed:
    skus = sent.facts["skus"]
    found = await search_among(store, catalog.PRODUCTS, "sku", skus, Criteria(fields="sku,name"))
    left = {each["sku"]: _name(each) for each in found}
    items = await traces.source_items(store, skus) if sent.facts["stocked"] else []
    return Observed(values={_field(sku): left.get(sku) for sku in skus} | {_SOURCE_ITEMS: len(items)})


@tools.write(
    "Delete a product",
    right=RIGHT,
    read_back=_what_is_left,
    routes=[catalog.PRODUCT, catalog.PRODUCTS, products.DELETE],
    may_use=[stock.SOURCE_ITEMS, stock.SOURCE_ITEMS_DELETE],
    destructive=True,
)
async def delete_product(store: StoreReader, args: Deletion) -> Plan:
    """Delete a product for good. To take it off sale and be able to bring it back, disable it with
    update_product, or take it off a website with assign_product_to_website."""
    records = (
        await _unedited(store, args.as_created) if args.as_created else [await find_product(store, args.sku)]
    )
    skus = [each["sku"] for each in records]
    # Magento leaves them to a queue consumer, and until it has run a new product with the SKU gets them.
    items = await traces.source_items(store, skus) if store.model.offers(stock.SOURCE_ITEMS_DELETE) else []
    unstocking = [Change(field=_SOURCE_ITEMS, before=len(items), after=0)] if items else []
    return Plan(
        summary=f"Delete the product {skus[0]}" + (f" and {len(skus) - 1} more" if skus[1:] else ""),
        entities=[product_entity(sku) for sku in skus],
        changes=[*(Change(field=_field(each["sku"]), before=_name(each)) for each in records), *unstocking],
        effects=_effects(records),
        warnings=_warnings(records, items),
        steps=[
            *(Step(does=f"delete {sku}", request=products.DELETE(sku), fields=[_field(sku)]) for sku in skus),
            *(_unstock(items[at : at + _ITEMS_A_REQUEST]) for at in range(0, len(items), _ITEMS_A_REQUEST)),
        ],
        final_because="Its reviews, images and addresses go with it. Disabling it instead can be undone.",
        facts={"skus": list(skus), "stocked": bool(items)},
    )


async def _unedited(store: StoreReader, fingerprints: dict[str, str]) -> list[Record]:
    found = await traces.traces_of(store, list(fingerprints))
    if not found:
        raise ToolError("What that change created has been deleted already.")
    if edited := [sku for sku, trace in found.items() if trace.fingerprint() != fingerprints.get(sku)]:
        raise ToolError(
            f"{', '.join(edited[:5])} has been edited since it was created, and that work would be lost. "
            "Undo the later changes first, or delete it all the same with delete_product."
        )
    # A parent goes first, so that shoppers never see it with half of its variants.
    return sorted(
        (trace.record for trace in found.values()), key=lambda each: each["type_id"] != "configurable"
    )


def _unstock(items: list[Record]) -> Step:
    keys = [{"sku": each["sku"], "source_code": each["source_code"]} for each in items]
    request = stock.SOURCE_ITEMS_DELETE(body={"sourceItems": keys})
    return Step(does="remove the quantities at the sources", request=request, fields=[_SOURCE_ITEMS])


def _effects(records: list[Record]) -> list[str]:
    held = {
        "images": sum(len(each.get("media_gallery_entries") or ()) for each in records),
        "tier prices": sum(len(each.get("tier_prices") or ()) for each in records),
        "links": sum(len(each.get("product_links") or ()) for each in records),
        "category assignments": sum(
            len(values.custom_values(each).get("category_ids", ())) for each in records
        ),
    }
    lost = ", ".join(f"{name} ({count})" for name, count in held.items() if count)
    return [
        *([f"Also deleted: {lost}."] if lost else []),
        "Its addresses stop working. It leaves carts, and any configurable, grouped or bundle product.",
        "Past orders keep their lines, but an open order for it may no longer be shippable.",
    ]


def _warnings(records: list[Record], items: list[Record]) -> list[str]:
    links = (parts.extension(each, "configurable_product_links") for each in records)
    orphans = {child for children in links for child in children} - {each["id"] for each in records}
    on_hand = sum(each["quantity"] for each in items)
    return [
        *(
            [f"Its {len(orphans)} variants are not deleted. They stay, as products of their own."]
            if orphans
            else []
        ),
        *([f"The sources still hold {on_hand:g}."] if on_hand > 0 else []),
    ]


def _field(sku: str) -> str:
    return f"product {sku}"


def _name(record: Record) -> str:
    return str(record.get("name") or record["sku"])
