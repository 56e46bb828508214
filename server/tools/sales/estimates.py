"""What an invoice or a credit memo will come to, since stock REST has no dry run.

This follows the total collectors of Magento 2.4.6, in their order: subtotal, discount, shipping, tax. Each
amount on a line is a share of what is left of it, so the last document takes the odd cent. Magento works the
base currency and the order's out separately, and so does this.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from server.magento.paging import Record
from server.tools.sales import lines
from server.tools.sales.documents import CANCELED
from server.tools.sales.lines import amount
from server.tools.sales.quantities import Portion

ZERO = Decimal()
# Where prices include tax, a discount does too. This is the tax in it, which Magento adds back.
_IN_DISCOUNT = "discount_tax_compensation"
_IN_SHIPPING_DISCOUNT = "shipping_discount_tax_compensation_amount"


class Totals(NamedTuple):
    subtotal: Decimal
    discount: Decimal
    shipping: Decimal
    tax: Decimal
    adjustment: Decimal
    fee: Decimal
    total: Decimal


class Forecast(NamedTuple):
    """A document that has not been made yet."""

    base: Totals
    total_as_ordered: Decimal  # in the order's currency
    is_exact: bool = False  # Magento worked it out
    objections: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Refund:
    """What a credit memo is made from. Its amounts are in the base currency."""

    portions: Sequence[Portion]
    shipping: Decimal
    adjustment: Decimal = ZERO
    fee: Decimal = ZERO
    invoice: Record | None = None  # for an online refund
    earlier: Sequence[Record] = ()  # the credit memos against that invoice


class _Goods(NamedTuple):
    subtotal: Decimal
    discount: Decimal
    tax: Decimal
    in_discount: Decimal


def cents(value: Decimal) -> Decimal:
    return value.quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass
class _Sheet:
    """One document's working in one currency. What is rounded off one amount is carried to the next.

    Shares are floats, worked out in Magento's own sequence: their error decides which way half a cent goes.
    """

    in_base: bool
    qty_left: Callable[[Record], Decimal] = lines.invoiceable
    _carried: float = field(default=0, init=False)

    def of(self, record: Record, name: str) -> Decimal:
        if self.in_base and name == _IN_SHIPPING_DISCOUNT:
            name = name.replace("_amount", "_amnt")
        return amount(record, f"base_{name}" if self.in_base else name)

    def left(self, record: Record, whole: str, taken: str) -> Decimal:
        return self.of(record, whole) - self.of(record, taken)

    def rounded(self, exact: float) -> Decimal:
        if not exact:
            return ZERO
        exact += self._carried
        result = cents(Decimal(f"{exact:.15g}"))  # PHP's round() keeps 15 digits first
        self._carried = exact - float(result)
        return result

    def share(self, portion: Portion, whole: Decimal, taken: Decimal) -> Decimal:
        available = self.qty_left(portion.line)
        if portion.qty == available:
            return whole - taken
        return self.rounded((float(whole) - float(taken)) / float(available) * float(portion.qty))

    def goods(
        self, portions: Sequence[Portion], rows: Sequence[tuple[Decimal, Decimal]], whole: str, taken: str
    ) -> _Goods:
        """`whole` and `taken` end the names of a line's columns, as in `tax_invoiced` and `tax_refunded`."""

        def share_of(name: str, portion: Portion, sign: int = 1) -> Decimal:
            span = (sign * self.of(portion.line, f"{name}_{end}") for end in (whole, taken))
            return sign * self.share(portion, *span)

        subtotal = _sum(self.share(portion, *row) for portion, row in zip(portions, rows, strict=True))
        discount = _sum(share_of("discount", each, sign=-1) for each in portions)
        taxes = [(share_of("tax", each), share_of(_IN_DISCOUNT, each)) for each in portions]
        return _Goods(subtotal, discount, _sum(each for each, _ in taxes), _sum(each for _, each in taxes))


def invoice_totals(
    order: Record, portions: Sequence[Portion], earlier: Sequence[Record], *, in_base: bool = True
) -> Totals:
    sheet = _Sheet(in_base, lines.invoiceable)
    row_totals = _row_totals(sheet, order)
    rows = [(row_totals[line["item_id"]], sheet.of(line, "row_invoiced")) for line, _ in portions]
    subtotal, discount, tax, in_discount = sheet.goods(portions, rows, "amount", "invoiced")
    most_in_discount = sheet.left(order, f"{_IN_DISCOUNT}_amount", f"{_IN_DISCOUNT}_invoiced")

    # The first invoice takes all the shipping, however little else it holds.
    shipping = ZERO
    if not earlier:
        discount += sheet.of(order, "shipping_discount_amount")
    if all(each.get("shipping_amount") is None or each.get("state") == CANCELED for each in earlier):
        shipping = sheet.of(order, "shipping_amount")
        tax += sheet.of(order, "shipping_tax_amount")
        in_discount += sheet.of(order, _IN_SHIPPING_DISCOUNT)
        most_in_discount += sheet.of(order, _IN_SHIPPING_DISCOUNT)

    is_last = _takes_all(lines.priced_lines(order), portions, lines.invoiceable)
    subtotal = _within(subtotal, sheet.left(order, "subtotal", "subtotal_invoiced"), is_last)
    tax = _within(tax, sheet.left(order, "tax_amount", "tax_invoiced"), is_last)
    in_discount = _within(in_discount, most_in_discount, is_last)
    return Totals(
        subtotal, discount, shipping, tax, ZERO, ZERO, subtotal - discount + shipping + tax + in_discount
    )


def credit_memo_totals(order: Record, refund: Refund, *, in_base: bool = True) -> Totals:
    sheet = _Sheet(in_base, lines.refundable)
    rows = [
        (sheet.of(line, "row_invoiced"), sheet.of(line, "amount_refunded")) for line, _ in refund.portions
    ]
    subtotal, discount, tax, in_discount = sheet.goods(refund.portions, rows, "invoiced", "refunded")
    shipping = _shipping(sheet, order, refund)
    discount += round(shipping.discount, 4)  # Magento leaves this one unrounded

    is_last = _is_last_refund(order, refund) and not shipping.is_partial
    most_tax, most_in_discount = _most_taxes(sheet, order, refund)
    tax = _within(tax + shipping.tax, most_tax, is_last)
    in_discount = _within(in_discount + shipping.in_discount, most_in_discount, is_last)

    rate = 1 if in_base else amount(order, "base_to_order_rate")
    adjustment, fee = cents(refund.adjustment * rate), cents(refund.fee * rate)
    total = subtotal - discount + shipping.amount + tax + in_discount + adjustment - fee
    return Totals(subtotal, discount, shipping.amount, tax, adjustment, fee, total)


def invoice_estimate(order: Record, portions: Sequence[Portion], earlier: Sequence[Record]) -> Forecast:
    as_ordered = invoice_totals(order, portions, earlier, in_base=False)
    return Forecast(invoice_totals(order, portions, earlier), as_ordered.total)


def refund_estimate(order: Record, refund: Refund) -> Forecast:
    return Forecast(credit_memo_totals(order, refund), credit_memo_totals(order, refund, in_base=False).total)


def totals_of(document: Record, *, in_base: bool = True) -> Totals:
    """What Magento made of it."""
    names = "subtotal discount_amount shipping_amount tax_amount adjustment_positive adjustment_negative"
    sheet = _Sheet(in_base)
    totals = Totals(*(sheet.of(document, name) for name in (*names.split(), "grand_total")))
    return totals._replace(discount=abs(totals.discount))


def other_charges(order: Record) -> Decimal:
    """The part of the order's total that no estimate knows of, such as a fixed product tax or a gift card."""
    sheet, totals = _Sheet(in_base=True), totals_of(order)
    in_discounts = sheet.of(order, f"{_IN_DISCOUNT}_amount") + sheet.of(order, _IN_SHIPPING_DISCOUNT)
    return cents(
        totals.total - totals.subtotal + totals.discount - totals.shipping - totals.tax - in_discounts
    )


class _Shipping(NamedTuple):
    amount: Decimal = ZERO
    discount: Decimal = ZERO
    tax: Decimal = ZERO
    in_discount: Decimal = ZERO
    is_partial: bool = False  # some of its tax must stay, even when all the goods are refunded


def _shipping(sheet: _Sheet, order: Record, refund: Refund) -> _Shipping:
    charged = amount(order, "base_shipping_amount")
    if not charged:
        return _Shipping()
    is_rest = refund.shipping == charged - amount(order, "base_shipping_refunded")
    whole = sheet.of(order, "shipping_amount")
    refunded = (
        sheet.left(order, "shipping_amount", "shipping_refunded")
        if is_rest
        else cents(whole * refund.shipping / charged)
    )
    discount = amount(order, "base_shipping_discount_amount") * refund.shipping * whole / charged**2
    if is_rest and not refund.invoice:
        tax = sheet.left(order, "shipping_tax_amount", "shipping_tax_refunded")
        return _Shipping(refunded, discount, tax, sheet.of(order, _IN_SHIPPING_DISCOUNT))
    source = refund.invoice or order
    share = float(refund.shipping) / float(charged) if refund.invoice else float(refunded) / float(whole)
    tax, in_discount = (
        sheet.rounded(float(sheet.of(source, name)) * share)
        for name in ("shipping_tax_amount", _IN_SHIPPING_DISCOUNT)
    )
    is_taxed = sheet.of(source, "shipping_tax_amount") > 0
    is_free = sheet.of(order, "shipping_discount_amount") >= whole
    return _Shipping(refunded, discount, tax, in_discount, is_partial=(share < 1 and is_taxed) or is_free)


def _most_taxes(sheet: _Sheet, order: Record, refund: Refund) -> tuple[Decimal, Decimal]:
    """The tax, and the tax in discounts, that is left to refund."""
    if not refund.invoice:
        in_discount = sheet.left(order, f"{_IN_DISCOUNT}_invoiced", f"{_IN_DISCOUNT}_refunded")
        return (
            sheet.left(order, "tax_invoiced", "tax_refunded"),
            in_discount + sheet.of(order, _IN_SHIPPING_DISCOUNT),
        )
    tax, *in_discounts = (
        sheet.of(refund.invoice, name) - _sum(sheet.of(each, name) for each in refund.earlier)
        for name in ("tax_amount", f"{_IN_DISCOUNT}_amount", _IN_SHIPPING_DISCOUNT)
    )
    return tax, _sum(in_discounts)


def _is_last_refund(order: Record, refund: Refund) -> bool:
    """A line that is only for show never counts as refunded, so a credit memo with one is never the last."""
    if any(
        each.line.get("parent_item_id") or lines.children_of(order, each.line) for each in refund.portions
    ):
        return False
    priced = lines.priced_lines(order)
    if refund.invoice:
        priced = [line for line in priced if left_on_invoice(refund.invoice, refund.earlier, line)] or priced
    return _takes_all(priced, refund.portions, lines.refundable)


def left_on_invoice(invoice: Record, memos: Sequence[Record], line: Record) -> Decimal:
    """How much of an order's line can still be refunded against this invoice."""

    def held(document: Record) -> Decimal:
        return _sum(
            amount(each, "qty") for each in document["items"] if each["order_item_id"] == line["item_id"]
        )

    return max(held(invoice) - _sum(map(held, memos)), ZERO)


def _row_totals(sheet: _Sheet, order: Record) -> dict[int, Decimal]:
    """Before discount, by line. Where they fall short of the subtotal, REST has taken the discount off."""
    priced = lines.priced_lines(order)
    shown = {line["item_id"]: sheet.of(line, "row_total") for line in priced}
    if _sum(shown.values()) == sheet.of(order, "subtotal"):
        return shown

    def restored(line: Record) -> Decimal:
        if net := shown[line["item_id"]]:
            return net + sheet.of(line, "discount_amount")
        return cents(sheet.of(line, "price") * amount(line, "qty_ordered"))  # REST stops at zero

    return {line["item_id"]: restored(line) for line in priced}


def _takes_all(priced: list[Record], portions: Sequence[Portion], left: Callable[[Record], Decimal]) -> bool:
    taken = {line["item_id"]: qty for line, qty in portions}
    return all(taken.get(line["item_id"], ZERO) == left(line) for line in priced)


def _within(figure: Decimal, most: Decimal, is_last: bool) -> Decimal:
    return most if is_last else min(figure, most)


def _sum(figures: Iterable[Decimal]) -> Decimal:
    return sum(figures, ZERO)
