"""What a customer group pays, and why. Magento gives each unit's price; only the sums of parts are ours."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal

from server.errors import ToolError
from server.magento import names
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion.prices import CONTEXTUAL_PRICE
from server.tools.kit.args import Args, Sku, StoreName, Text
from server.tools.kit.results import Money, Quantity, Result, money, quantity
from server.tools.kit.tool import Toolset
from server.tools.products.values import no_such_product
from server.tools.sales.estimates import cents
from server.tools.sales.quantities import Qty

tools = Toolset("prices")

Reason = Literal["regular", "special", "tier", "catalog_rule", "extension"]

_GUESTS = 0
_OFFERS: dict[str, Reason] = {"special_price": "special", "tier_price": "tier", "rule_price": "catalog_rule"}


class Shopper(Args):
    sku: Sku
    customer_group: Text | None = None
    """Default: guests."""
    store: StoreName = None
    quantity: Qty = Decimal(1)


class Priced(Result):
    sku: str
    name: str
    price: Money | None = None
    """For one unit, in the base currency. Where there is a choice, of the cheapest that is on sale."""
    reason: list[Reason] | None = None
    """What sets the price. A bundle may have several."""
    regular_price: Money | None = None
    special_price: Money | None = None
    tier_price: Money | None = None
    catalog_rule_price: Money | None = None
    catalog_rules: list[str] | None = None
    out_of_stock: Literal[True] | None = None


class Part(Priced):
    option: str | None = None
    quantity: Quantity | None = None
    """In one bundle."""


class ContextualPrice(Priced):
    type: str
    store: str
    customer_group: str
    quantity: Quantity
    currency: str
    includes_tax: bool
    total: Money | None = None
    highest_price: Money | None = None
    """With the dearest variant or choices."""
    default_price: Money | None = None
    """With the choices that a bundle's page starts with."""
    shown_as: str | None = None
    """`price` in the view's own currency."""
    parts: list[Part] | None
    notes: list[str] | None


@tools.read(
    "Get the price that a customer pays", right="Magento_Catalog::products", routes=[CONTEXTUAL_PRICE]
)
async def get_contextual_price(store: StoreReader, args: Shopper) -> ContextualPrice:
    """Show the final price that a customer group pays for a product in a store view at a quantity, and why:
    the regular price, a special price, a tier price or a catalog rule. Cart rules and coupons come on top."""
    view = await names.view(store, args.store) or store.model.default_view
    if view is None:
        raise ToolError("A price belongs to a store view, and none is known. Run `storehand doctor`.")
    group = await names.customer_group(store, args.customer_group) if args.customer_group else _GUESTS
    query = {"sku": args.sku, "customerGroupId": str(group), "qty": f"{args.quantity:f}"}
    answer = await store.find(CONTEXTUAL_PRICE(query=query, scope=view.code))
    if answer is None:
        await store.refresh("customer_groups")
        if args.customer_group:  # the model may have held one that has been deleted
            await names.customer_group(store, args.customer_group)
        raise no_such_product(args.sku)
    own = _priced(answer["own"])
    if answer["type_id"] in ("configurable", "grouped"):
        own = _from_members(own, answer["members"])
    elif answer["options"]:
        own = _with_choices(own, answer)
    if own.get("highest_price") == own.get("price"):
        own["highest_price"] = None
    if own.get("price") is not None:
        own |= {
            "total": cents(own["price"] * args.quantity),
            "shown_as": _shown_as(own["price"], answer, view),
        }
    return ContextualPrice(
        **own,
        type=answer["type_id"],
        store=view.code,
        customer_group=store.model.customer_groups.get(group, str(group)),
        quantity=args.quantity,
        currency=view.base_currency,
        includes_tax=answer["includes_tax"],
        parts=list(_parts(answer)) or None,
        notes=list(_notes(answer, view)) or None,
    )


def _exact(amount: float) -> Decimal:
    """Without the last digits of a float, which would tip half a cent the wrong way."""
    return round(Decimal(str(amount)), 6)


def _priced(unit: Record, bundle: Record | None = None) -> Record:
    offers = {field: cents(_exact(unit[field])) for field in _OFFERS if field in unit}
    return {
        "sku": unit["sku"],
        "name": unit["name"],
        "price": cents(_exact(unit["price"])),
        "reason": _reasons(unit, bundle) or ["regular"],
        "regular_price": cents(_exact(unit["regular_price"])),
        "catalog_rule_price": offers.pop("rule_price", None),
        **offers,
        "catalog_rules": unit["rule_names"] or None,
        "out_of_stock": not unit["salable"] or None,
    }


def _reasons(unit: Record, bundle: Record | None) -> list[Reason]:
    """The offer that wins, then the percentage that a bundle takes off its parts."""
    best = min(["regular_price", *(field for field in _OFFERS if field in unit)], key=unit.__getitem__)
    reasons, expected = [_OFFERS[best]] if best in _OFFERS else [], _exact(unit[best])
    percents = {each: (bundle or {}).get(f"{each}_percent_off", 0) for each in ("special", "tier")}
    if expected and (percent := max(percents.values())):
        reasons.append("special" if percents["special"] == percent else "tier")
        expected *= 1 - _exact(percent) / 100
    if cents(expected) != cents(_exact(unit["price"])):
        # A fixed bundle's rule also lowers the parts that are priced as a percentage of it.
        by_rule = bundle and not bundle["priced_by_parts"] and "rule_price" in bundle["own"]
        reasons.append("catalog_rule" if by_rule else "extension")
    return reasons


def _from_members(own: Record, members: Sequence[Record]) -> Record:
    identity = {field: own[field] for field in ("sku", "name", "out_of_stock")}
    priced = [_priced(each) for each in [each for each in members if each["salable"]] or members]
    if not priced:
        return identity
    cheapest = min(priced, key=lambda each: each["price"])
    return cheapest | identity | {"highest_price": max(each["price"] for each in priced)}


def _with_choices(own: Record, answer: Record) -> Record:
    def cost(choice: Record, field: str = "price") -> Decimal:
        each = _exact(choice["item"][field])
        return (cents(each) if answer["priced_by_parts"] else each) * _exact(choice["qty"])

    def whole(choices: Sequence[Record], field: str = "price") -> Decimal:
        return cents(_exact(answer["own"][field]) + sum(cost(each, field) for each in choices))

    options = [
        option
        | {"choices": [each for each in option["choices"] if each["item"]["salable"]] or option["choices"]}
        for option in answer["options"]
        if option["choices"]
    ]
    everything = [each for option in options for each in option["choices"]]
    # Even where no option is required, a shopper must choose something.
    cheapest = [min(option["choices"], key=cost) for option in options if option["required"]]
    cheapest = cheapest or sorted(everything, key=cost)[:1]
    dearest = [
        each
        for option in options
        for each in (option["choices"] if option["multiple"] else [max(option["choices"], key=cost)])
    ]
    defaults = [each for each in everything if each["is_default"]]
    starts_whole = all(any(c["is_default"] for c in each["choices"]) for each in options if each["required"])
    reasons = _reasons(answer["own"], None) + [
        why for each in cheapest for why in _reasons(each["item"], answer)
    ]
    rules = answer["own"]["rule_names"] + [name for each in cheapest for name in each["item"]["rule_names"]]
    return {
        **{field: own[field] for field in ("sku", "name", "out_of_stock")},
        "price": whole(cheapest),
        "reason": list(dict.fromkeys(reasons)) or ["regular"],
        "regular_price": whole(cheapest, "regular_price"),
        "catalog_rules": list(dict.fromkeys(rules)) or None,
        "highest_price": whole(dearest),
        "default_price": whole(defaults) if defaults and starts_whole else None,
    }


def _parts(answer: Record) -> Iterator[Part]:
    yield from (Part(**_priced(each)) for each in answer["members"])
    for option in answer["options"]:
        for each in option["choices"]:
            yield Part(**_priced(each["item"], answer), option=option["title"], quantity=_exact(each["qty"]))


def _shown_as(price: Decimal, answer: Record, view: View) -> str | None:
    if view.display_currency == view.base_currency:
        return None
    return f"{money(cents(price * Decimal(str(answer['display_rate']))))} {view.display_currency}"


def _notes(answer: Record, view: View) -> Iterator[str]:
    if not answer["offered"]:
        yield f"Nobody can buy it in {view.code}: it is disabled there, or not in that website."
    if answer["type_id"] == "grouped":
        yield "Each product in the group is bought by itself, and is priced here at that quantity."
    if (listed := len(answer["members"])) < answer["member_count"]:
        yield f"Only the first {listed} of its {answer['member_count']} products were priced."
    if answer["options"] and (base := cents(_exact(answer["own"]["price"]))):
        yield f"The price is {money(base)} for the product itself, plus the parts that are chosen."
    for offer in ("special", "tier"):
        if percent := answer.get(f"{offer}_percent_off"):
            yield f"The bundle's {offer} price is {quantity(_exact(percent))}% off."
    if answer["has_custom_options"]:
        yield "Its custom options may cost extra."
    if "catalogrule_rule" in answer["stale_indexes"]:
        yield "The rule index is not up to date: a recent change to a catalog rule may not count yet."
    if "catalog_product_price" in answer["stale_indexes"]:
        yield "The price index is not up to date, so category pages may show another price than the cart."
