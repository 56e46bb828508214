"""What a cart costs: each line's price, the rules' discounts, tax on what is left, and shipping."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from server.demo.money import NOTHING, ZERO, Money, Rounding, total
from server.demo.shop import Row, Shop
from server.demo.subjects import catalog_rules, discounts, taxes
from server.demo.subjects.customer_groups import NOT_LOGGED_IN
from server.demo.subjects.products import ALL_GROUPS
from server.demo.subjects.scoped import value_in

WEIGHTLESS_TYPES = ("virtual", "downloadable")


@dataclass(slots=True, kw_only=True)
class PricedLine:
    line: Row
    qty: Decimal
    price: Money = field(default_factory=lambda: NOTHING)
    list_price: Money = field(default_factory=lambda: NOTHING)
    discount: Money = field(default_factory=lambda: NOTHING)
    discount_percent: Decimal = ZERO
    tax: Money = field(default_factory=lambda: NOTHING)
    tax_percent: Decimal | None = ZERO
    children: list["PricedLine"] = field(default_factory=list)

    @property
    def row_total(self) -> Money:
        return self.price.part(self.qty)

    @property
    def row_total_incl_tax(self) -> Money:
        """Taxed before any discount, unlike `tax`."""
        if self.tax_percent is None:
            return total(child.row_total_incl_tax for child in self.children)
        return self.row_total.part(100 + self.tax_percent, 100)

    def amounts(self) -> Row:
        """The columns that a cart's totals and an order's line share."""
        with_tax = self.row_total_incl_tax
        return {
            "price": self.price,
            "price_incl_tax": with_tax.part(1, self.qty),
            "row_total": self.row_total,
            "row_total_incl_tax": with_tax,
            "discount_amount": self.discount,
            "discount_percent": self.discount_percent,
            "tax_amount": self.tax,
            "tax_percent": self.tax_percent,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    lines: list[PricedLine]
    rules: list[Row]  # those that applied
    subtotal: Money
    subtotal_incl_tax: Money
    discount: Money
    tax: Money
    tax_rate: Row | None
    shipping: Money

    @property
    def grand_total(self) -> Money:
        return self.subtotal - self.discount + self.tax + self.shipping


def is_virtual(cart: Row) -> bool:
    return bool(cart["_lines"]) and all(line["product_type"] in WEIGHTLESS_TYPES for line in cart["_lines"])


def currency_of(shop: Shop, cart: Row) -> tuple[str, Decimal]:
    code = shop.views[cart["store_id"]]["_currency"]
    return code, shop.currency_rates[code]


def group_of(shop: Shop, cart: Row) -> int:
    return int(shop.customers[cart["_customer_id"]]["group_id"]) if cart["_customer_id"] else NOT_LOGGED_IN


def shipping_price(shop: Shop, cart: Row, carrier: Row) -> Money:
    parcels = sum(line["qty"] for line in cart["_lines"] if line["product_type"] not in WEIGHTLESS_TYPES)
    return Money.at_rate(carrier["price_per_item"] * parcels, currency_of(shop, cart)[1])


def collect_totals(shop: Shop, cart: Row) -> Totals:
    virtual = is_virtual(cart)
    tax_rate = taxes.rate_for(shop, cart["_billing" if virtual else "_shipping"])
    lines = [_price_line(shop, cart, line, tax_rate) for line in cart["_lines"]]
    rules = discounts.apply_rules(shop, cart, lines, group_of(shop, cart), currency_of(shop, cart)[1])
    _add_tax(lines)
    carrier = None if virtual else shop.carriers.get(cart["_carrier"])
    return Totals(
        lines=lines,
        rules=rules,
        subtotal=total(line.row_total for line in lines),
        subtotal_incl_tax=total(line.row_total_incl_tax for line in lines),
        discount=total(each.discount for line in lines for each in (line, *line.children)),
        tax=total(line.tax for line in lines),
        tax_rate=tax_rate,
        shipping=shipping_price(shop, cart, carrier) if carrier else NOTHING,
    )


def _add_tax(lines: list[PricedLine]) -> None:
    rounding = Rounding()
    for line in lines:
        taxed = line.children if line.tax_percent is None else [line]
        for each in taxed:
            each.tax = rounding.part(each.row_total - each.discount, each.tax_percent or ZERO, 100)
        line.tax = total(each.tax for each in taxed)


def _price_line(shop: Shop, cart: Row, line: Row, tax_rate: Row | None) -> PricedLine:
    """A configurable line takes its variant's price. A bundle shows the sum of its parts' prices."""
    qty, children = line["qty"], line["_children"]
    if line["product_type"] != "bundle":
        priced = _price(shop, cart, line, (children[0] if children else line)["_product_id"], qty, tax_rate)
        priced.children = [PricedLine(line=child, qty=qty) for child in children]
        return priced
    parts = [_price(shop, cart, part, part["_product_id"], part["qty"] * qty, tax_rate) for part in children]
    price = total(part.price.part(part.line["qty"]) for part in parts)
    return PricedLine(line=line, qty=qty, price=price, list_price=price, tax_percent=None, children=parts)


def _price(
    shop: Shop, cart: Row, line: Row, product_id: int, qty: Decimal, tax_rate: Row | None
) -> PricedLine:
    product, store_id, rate = shop.products[product_id], cart["store_id"], currency_of(shop, cart)[1]
    regular = Decimal(value_in(product, store_id, "price"))
    offered = offers(shop, product, store_id, group_of(shop, cart), qty)
    price = Money.at_rate(min([regular, *offered.values()]), rate)
    taxed = tax_rate and value_in(product, store_id, "tax_class_id") == str(taxes.TAXABLE_GOODS)
    tax_percent = tax_rate["rate"] if tax_rate and taxed else ZERO
    return PricedLine(
        line=line,
        qty=qty,
        price=price,
        list_price=Money.at_rate(regular, rate),
        tax_percent=tax_percent,
    )


def offers(shop: Shop, product: Row, store_id: int, group: int, qty: Decimal) -> dict[str, Decimal]:
    """The prices that compete with the regular one."""
    tiers = (
        Decimal(tier["value"])
        for tier in product["tier_prices"]
        if tier["customer_group_id"] in (ALL_GROUPS, group) and qty >= tier["qty"]
    )
    prices = {
        "special_price": special_price_today(shop, product, store_id) or None,
        "tier_price": min(tiers, default=None),
        "rule_price": catalog_rules.indexed_price(shop, product, store_id, group),
    }
    return {name: price for name, price in prices.items() if price is not None}


def special_price_today(shop: Shop, product: Row, store_id: int) -> Decimal | None:
    """It runs from the first to the last of its dates, as days in the store's time zone."""
    special = value_in(product, store_id, "special_price")
    if special is None:
        return None
    zone = ZoneInfo(shop.views[store_id]["_timezone"])
    today = f"{datetime.fromisoformat(f'{shop.now}Z').astimezone(zone).date()} 00:00:00"
    first, last = (value_in(product, store_id, f"special_{end}_date") or today for end in ("from", "to"))
    return Decimal(special) if first <= today <= last else None
