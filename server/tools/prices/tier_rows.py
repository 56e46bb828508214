"""A product's tier prices as Magento's batch routes have them, and the requests that change them."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from server.changes.plan import Step
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import prices
from server.tools.kit.results import money, quantity
from server.tools.products.storefront import NO_TIER

EVERYONE = "all groups"
ALL_WEBSITES = 0
WRITE_ROUTES = (prices.TIER_PRICES_SAVE, prices.TIER_PRICES_REPLACE, prices.TIER_PRICES_DELETE)


class Place(NamedTuple):
    """Whom a tier is for. A product has one for each at most."""

    group: str
    quantity: Decimal
    website_id: int

    def in_words(self, model: StoreModel) -> str:
        website = f" on {model.website_code(self.website_id)}" if self.website_id else ""
        return f"{self.group} from {quantity(self.quantity)}{website}"


class Offer(NamedTuple):
    kind: Literal["fixed", "discount"]
    amount: Decimal

    def in_words(self) -> str:
        return money(self.amount) if self.kind == "fixed" else f"{quantity(self.amount)}% off"

    def price(self, regular: Decimal) -> Decimal:
        return self.amount if self.kind == "fixed" else regular * (100 - self.amount) / 100


Tiers = Mapping[Place, Offer]


async def tiers_of(store: StoreReader, sku: str) -> dict[Place, Offer]:
    rows = await store.get(prices.TIER_PRICES(body={"skus": [sku]}))
    return dict(sorted(_tier(row) for row in rows))


def steps(model: StoreModel, sku: str, before: Tiers, after: Tiers) -> Iterator[Step]:
    """Tiers that stay are not sent, unless Magento's delete cannot single out one that goes."""
    gone = {place: offer for place, offer in before.items() if place not in after}
    new = {place: offer for place, offer in after.items() if before.get(place) != offer}

    def body(tiers: Tiers) -> Record:
        return {"prices": [_row(sku, place, offer) for place, offer in tiers.items()]}

    def fields(*tiers: Tiers) -> list[str]:
        return [place.in_words(model) for each in tiers for place in each]

    if all(_can_delete(place, before) for place in gone):
        if gone:
            yield Step(
                does="delete tiers", request=prices.TIER_PRICES_DELETE(body=body(gone)), fields=fields(gone)
            )
        if new:
            yield Step(does="save tiers", request=prices.TIER_PRICES_SAVE(body=body(new)), fields=fields(new))
        return
    # A list cannot be replaced by an empty one, so it gives way to a tier without effect, which then goes.
    stand_in = {"prices": [{"sku": sku, **NO_TIER}]}
    replace = prices.TIER_PRICES_REPLACE(body=body(after) if after else stand_in)
    yield Step(does="replace the tiers", request=replace, fields=fields(gone, new))
    if not after:
        yield Step(
            does="empty the list", request=prices.TIER_PRICES_DELETE(body=stand_in), fields=fields(gone)
        )


def _can_delete(place: Place, tiers: Tiers) -> bool:
    """The route finds a tier by its price, on whichever website, and never by a fixed price of 0."""
    twins = [each for each in tiers if each[:2] == place[:2] and tiers[each] == tiers[place]]
    return len(twins) == 1 and tiers[place] != Offer("fixed", Decimal())


def _tier(row: Record) -> tuple[Place, Offer]:
    place = Place(row["customer_group"], Decimal(str(row["quantity"])), int(row["website_id"]))
    return place, Offer(row["price_type"], Decimal(str(row["price"])))


def _row(sku: str, place: Place, offer: Offer) -> Record:
    return {
        "sku": sku,
        "customer_group": place.group,
        "quantity": quantity(place.quantity),
        "website_id": place.website_id,
        "price_type": offer.kind,
        "price": str(offer.amount),
    }
