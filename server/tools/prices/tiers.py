from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import Field, WithJsonSchema, model_validator

from server.changes.plan import Observed, Plan, Sent, ToolCall, differences
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.errors import rejections
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog, prices
from server.tools.kit.args import PLAIN, Amount, Args, Sku, Text, UndoOnly
from server.tools.kit.results import Money, Result
from server.tools.kit.tool import Toolset
from server.tools.prices import tier_rows
from server.tools.prices.tier_rows import ALL_WEBSITES, EVERYONE, Offer, Place, Tiers
from server.tools.products import values
from server.tools.products.levels import LARGEST_QUANTITY
from server.tools.products.parts import TierPrice
from server.tools.products.saving import RIGHT, find_product, product_entity

tools = Toolset("prices")

_READ_ROUTES = (catalog.PRODUCT, prices.TIER_PRICES)
_MOST_TIERS = 100
_NUMBER = WithJsonSchema({"type": "number"})
_WHOLE_PRICE = Decimal(100)  # of a bundle, whose tiers are all percentages


class OneProduct(Args):
    sku: Sku


class WhichTier(Args):
    from_quantity: Annotated[Decimal, Field(ge=1, lt=LARGEST_QUANTITY, decimal_places=4), PLAIN, _NUMBER]
    customer_group: Text = "all"
    website: Text | None = None
    """Only where prices are set by website. All websites by default."""


class Tier(WhichTier):
    price: Amount | None = None
    """For each unit, in the base currency."""
    percent_off: Annotated[Decimal, Field(gt=0, le=100, decimal_places=2), PLAIN, _NUMBER] | None = None

    @model_validator(mode="after")
    def _has_one_offer(self) -> Self:
        if (self.price is None) == (self.percent_off is None):
            raise ValueError("give either price or percent_off")
        return self

    @property
    def offer(self) -> Offer:
        return (
            Offer("discount", self.percent_off)
            if self.percent_off
            else Offer("fixed", self.price or Decimal())
        )


class NewTiers(OneProduct):
    tiers: Annotated[list[Tier], Field(max_length=_MOST_TIERS)]
    replace: bool = False
    """Delete the product's other tiers."""
    restore: UndoOnly[list[tuple[Place, Offer | None]] | None] = None


class OldTiers(OneProduct):
    tiers: Annotated[list[WhichTier], Field(min_length=1, max_length=_MOST_TIERS)] | None = None
    all: bool = False
    """Delete every tier instead."""


class TierPrices(Result):
    sku: str
    price: Money | None
    """The base price, which percentages are taken off."""
    currency: str | None
    items: list[TierPrice]


@tools.read("Get a product's tier prices", right=RIGHT, routes=_READ_ROUTES)
async def get_tier_prices(store: StoreReader, args: OneProduct) -> TierPrices:
    """List a product's quantity discounts and customer group prices, on all websites."""
    product, tiers = await _with_tiers(store, args.sku)
    items = [
        TierPrice(
            customer_group="all" if place.group == EVERYONE else place.group,
            from_quantity=place.quantity,
            price=offer.amount if offer.kind == "fixed" else None,
            percent_off=offer.amount if offer.kind == "discount" else None,
            website=store.model.website_code(place.website_id) if place.website_id else None,
        )
        for place, offer in tiers.items()
    ]
    currency = store.model.base_currency()
    return TierPrices(sku=product["sku"], price=values.own_price(product), currency=currency, items=items)


async def _tiers_now(store: StoreReader, sent: Sent) -> Observed:
    shown = _in_words(store.model, await tier_rows.tiers_of(store, sent.facts["sku"]))
    return Observed(
        values={field: shown.get(field) for field in sent.facts["fields"]},
        notes=[f"Magento rejected a row: {why}" for answer in sent.answers for why in rejections(answer)],
    )


@tools.write(
    "Set tier prices",
    right=RIGHT,
    read_back=_tiers_now,
    routes=[*_READ_ROUTES, *tier_rows.WRITE_ROUTES],
    may_use=[catalog.ATTRIBUTES],
    destructive=True,
    idempotent=True,
)
async def set_tier_prices(store: StoreReader, args: NewTiers) -> Plan:
    """Add or change a product's quantity discounts and customer group prices. Its other tiers stay, unless
    `replace` is set. A tier from quantity 1 is a group's own price."""
    product, before = await _with_tiers(store, args.sku)
    if args.restore:
        restored = before | dict(args.restore)
        return _plan(store.model, product, before, {place: each for place, each in restored.items() if each})
    if not args.tiers:
        raise ToolError("Give at least one tier. To remove tiers, use delete_tier_prices.")
    asked = {await _place(store, tier): tier.offer for tier in args.tiers}
    if len(asked) < len(args.tiers):
        raise ToolError("Two tiers have the same group, quantity and website. Give each only once.")
    if product["type_id"] == "bundle" and any(each.kind == "fixed" for each in asked.values()):
        raise ToolError("Magento's API takes only percent_off for a bundle's tiers.")
    after = asked if args.replace else before | asked
    await _check_websites(store, asked, after)
    return _plan(store.model, product, before, after)


@tools.write(
    "Delete tier prices",
    right=RIGHT,
    read_back=_tiers_now,
    routes=[*_READ_ROUTES, *tier_rows.WRITE_ROUTES],
    destructive=True,
    idempotent=True,
)
async def delete_tier_prices(store: StoreReader, args: OldTiers) -> Plan:
    """Delete some of a product's tier prices, or all of them."""
    if args.all == bool(args.tiers):
        raise ToolError("Give either `tiers` or `all: true`.")
    product, before = await _with_tiers(store, args.sku)
    doomed = [await _place(store, tier) for tier in args.tiers] if args.tiers else list(before)
    plan = _plan(
        store.model, product, before, {key: each for key, each in before.items() if key not in doomed}
    )
    shown = _in_words(store.model, before)
    missing = [place.in_words(store.model) for place in doomed if place not in before]
    warnings = [f"It has no tier for {each}. {names.suggest(each, shown)}" for each in missing]
    return plan.model_copy(update={"warnings": [*plan.warnings, *warnings]})


async def _with_tiers(store: StoreReader, sku: str) -> tuple[Record, dict[Place, Offer]]:
    found: list[Any] = await together(find_product(store, sku), tier_rows.tiers_of(store, sku))
    product, tiers = found
    if product["type_id"] in ("configurable", "grouped"):
        raise ToolError(
            f"{product['sku']} is a {product['type_id']} product. Tier prices belong to its children."
        )
    return product, tiers


async def _place(store: StoreReader, tier: WhichTier) -> Place:
    group = EVERYONE
    if tier.customer_group.casefold() not in ("all", EVERYONE):
        group_id = await names.customer_group(store, tier.customer_group)
        group = store.model.customer_groups[group_id]
    website = (await names.website(store, tier.website)).id if tier.website else ALL_WEBSITES
    return Place(group, tier.from_quantity, website)


async def _check_websites(store: StoreReader, asked: Tiers, after: Tiers) -> None:
    if any(place.website_id for place in asked):
        criteria = Criteria(fields="scope").where("attribute_code", "price")
        if (await store.search_all(catalog.ATTRIBUTES, criteria))[0].get("scope") == "global":
            raise ToolError(
                "Prices are the same on all websites of this store, so Magento would keep a tier for one "
                "website and never apply it. Leave `website` out."
            )
    for place in asked:
        for other in after:
            if other[:2] == place[:2] and bool(other.website_id) != bool(place.website_id):
                both = " and for ".join(each.in_words(store.model) for each in (place, other))
                raise ToolError(f"Magento does not allow tiers both for {both}. Keep one of them.")


def _in_words(model: StoreModel, tiers: Tiers) -> dict[str, str]:
    return {place.in_words(model): offer.in_words() for place, offer in tiers.items()}


def _plan(model: StoreModel, product: Record, before: Tiers, after: Tiers) -> Plan:
    sku, touched = (
        product["sku"],
        [each for each in sorted({*before, *after}) if before.get(each) != after.get(each)],
    )
    if not touched:
        return Plan(summary=f"The tier prices of {sku} are as asked", entities=[product_entity(sku)])
    fields, shown = [place.in_words(model) for place in touched], _in_words(model, after)
    regular = _WHOLE_PRICE if product["type_id"] == "bundle" else Decimal(str(product.get("price") or 0))
    paid = [(_paid(each, before, regular), _paid(each, after, regular)) for each in touched]
    moves = [Decimal(), *(round((new - old) / old * 100, 2) for old, new in paid if old)]
    restore: list[Any] = [
        [
            [place.group, str(place.quantity), place.website_id],
            (old := before.get(place)) and [old.kind, str(old.amount)],
        ]
        for place in touched
    ]
    return Plan(
        summary=f"Change the tier prices of {sku}",
        entities=[product_entity(sku)],
        changes=differences(_in_words(model, before), {field: shown.get(field) for field in fields}),
        warnings=list(_warnings(model, touched, after, regular)),
        steps=list(tier_rows.steps(model, sku, before, after)),
        inverse=ToolCall(tool="set_tier_prices", arguments={"sku": sku, "tiers": [], "restore": restore}),
        facts={"sku": sku, "fields": list(fields)},
        price_cut_percent=abs(min(moves)),
        price_rise_percent=max(moves),
    )


def _paid(place: Place, tiers: Tiers, regular: Decimal) -> Decimal:
    """The best price for those shoppers at that quantity, special prices and rules aside."""
    open_to_them = (
        offer.price(regular)
        for other, offer in tiers.items()
        if other.group in (place.group, EVERYONE)
        and other.website_id in (place.website_id, ALL_WEBSITES)
        and other.quantity <= place.quantity
    )
    return min([regular, *open_to_them])


def _warnings(model: StoreModel, touched: list[Place], after: Tiers, regular: Decimal) -> Iterator[str]:
    for place in (each for each in touched if each in after):
        price = after[place].price(regular)
        otherwise = _paid(place, {key: each for key, each in after.items() if key != place}, regular)
        if not price:
            yield f"For {place.in_words(model)}, the product is free."
        elif price >= otherwise:
            why = "the base price" if otherwise == regular else "another tier"
            yield f"The tier for {place.in_words(model)} has no effect, since {why} is as low or lower."
