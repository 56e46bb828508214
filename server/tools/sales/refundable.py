"""Works out what a refund is made of, and refuses more than is left on the order or on its invoice."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    GetPydanticSchema,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.tools.kit.args import Amount
from server.tools.kit.results import quantity
from server.tools.sales import lines
from server.tools.sales.billing import in_words, refuse_objections
from server.tools.sales.documents import CANCELED, PAID
from server.tools.sales.estimates import (
    ZERO,
    Forecast,
    Refund,
    cents,
    left_on_invoice,
    other_charges,
    refund_estimate,
)
from server.tools.sales.lines import amount
from server.tools.sales.lookup import Number, is_numbered
from server.tools.sales.paperwork import CREDIT_MEMO, INVOICE, NewDocument, documents_of
from server.tools.sales.quantities import REFUNDING, Items, Portion, choose, label

Forecaster = Callable[[Refund], Awaitable[Forecast]]


def _or_all(given: Any, as_amount: ValidatorFunctionWrapHandler) -> Any:
    return given if given == "all" else as_amount(given)


Cents = Annotated[Amount, Field(decimal_places=2)]
CentsOrAll = Annotated[
    Decimal | Literal["all"],
    GetPydanticSchema(lambda _, handler: handler(Annotated[Cents, WrapValidator(_or_all)])),
    PlainSerializer(str),
]


class NewCreditMemo(NewDocument):
    items: Items | None = None
    shipping: CentsOrAll | None = None
    """Before tax, or `all`."""
    adjustment: Cents | None = None
    """A goodwill amount."""
    fee: Cents | None = None
    """Kept back from the refund."""
    return_to_stock: bool = False
    refund_online: bool = False
    """Pay it back through the payment gateway. Otherwise it is only recorded."""
    invoice: Number | None = None
    """For an online refund, if the order has several."""

    @property
    def is_for_the_rest(self) -> bool:
        return self.items is None and self.shipping is None and self.adjustment is None

    @model_validator(mode="after")
    def _invoice_is_for_online(self) -> Self:
        if self.invoice and not self.refund_online:
            raise ValueError("`invoice` is only for refund_online: true. An offline refund needs none")
        return self


@dataclass(frozen=True)
class Source:
    """What is refunded from: the order, or for an online refund one of its invoices."""

    order: Record
    invoice: Record | None = None
    earlier: tuple[Record, ...] = ()  # the credit memos against that invoice

    @property
    def name(self) -> str:
        order = f"order {self.order['increment_id']}"
        return f"invoice {self.invoice['increment_id']} of {order}" if self.invoice else order

    @property
    def money(self) -> Decimal:
        on_order = amount(self.order, "base_total_paid") - amount(self.order, "base_total_refunded")
        return self._on_invoice_too(on_order, "base_grand_total")

    @property
    def shipping(self) -> Decimal:
        on_order = amount(self.order, "base_shipping_invoiced") - amount(self.order, "base_shipping_refunded")
        return self._on_invoice_too(on_order, "base_shipping_amount")

    def qty(self, line: Record) -> Decimal:
        on_order = lines.refundable(line)
        return min(on_order, left_on_invoice(self.invoice, self.earlier, line)) if self.invoice else on_order

    def _on_invoice_too(self, on_order: Decimal, column: str) -> Decimal:
        if not self.invoice:
            return max(on_order, ZERO)
        # An online refund through REST does not count itself on the invoice.
        on_invoice = amount(self.invoice, column) - sum(amount(each, column) for each in self.earlier)
        return max(min(on_order, on_invoice), ZERO)


async def source_for(store: StoreReader, order: Record, args: NewCreditMemo) -> Source:
    if not args.refund_online:
        return Source(order)
    invoices, memos = await together(
        documents_of(store, INVOICE, order["entity_id"]), documents_of(store, CREDIT_MEMO, order["entity_id"])
    )
    standing = [each for each in memos if each.get("state") != CANCELED]
    captured = {
        each["increment_id"]: Source(
            order, each, tuple(memo for memo in standing if memo.get("invoice_id") == each["entity_id"])
        )
        for each in invoices
        if each.get("state") == PAID and each.get("transaction_id")
    }
    if not captured:
        raise ToolError(
            f"Nothing on order {order['increment_id']} was captured through a gateway "
            f"({order['payment'].get('method')}), so it cannot be refunded online. Leave out refund_online, "
            "and pay the customer back in some other way."
        )
    return _pick(order, captured, args)


def _pick(order: Record, captured: dict[str, Source], args: NewCreditMemo) -> Source:
    if args.invoice:
        fitting = [each for number, each in captured.items() if is_numbered(number, args.invoice)]
    else:
        fitting = [each for each in captured.values() if each.money] or list(captured.values())[:1]
    if len(fitting) > 1 and not args.is_for_the_rest:
        # Where several would do, it makes no difference to the customer.
        fitting = [each for each in fitting if _covers(each, args)][:1] or fitting
    if len(fitting) == 1:
        return fitting[0]
    listed = ", ".join(f"{number} ({in_words(order, each.money)} left)" for number, each in captured.items())
    cause = f"{args.invoice} is not one of them" if args.invoice else "an online refund goes against only one"
    raise ToolError(
        f"The captured invoices of order {order['increment_id']} are {listed}, and {cause}. Name one with "
        "`invoice`; get_invoice shows what each holds."
    )


def _covers(source: Source, args: NewCreditMemo) -> bool:
    try:
        refund = _with_fee(_as_asked(source, args), args)
        _check_total(source, refund, refund_estimate(source.order, refund))
    except ToolError:
        return False
    return args.shipping != "all" or refund.shipping == Source(source.order).shipping


async def refund_from(
    source: Source, args: NewCreditMemo, forecast_of: Forecaster
) -> tuple[Refund, Forecast]:
    asked = await _the_rest(source, forecast_of) if args.is_for_the_rest else _as_asked(source, args)
    refund = _with_fee(asked, args)
    forecast = await forecast_of(refund)
    _check_total(source, refund, forecast)
    refuse_objections(forecast, "refund")
    return refund, forecast


def _with_fee(refund: Refund, args: NewCreditMemo) -> Refund:
    return replace(refund, fee=refund.fee + (args.fee or 0))


async def _the_rest(source: Source, forecast_of: Forecaster) -> Refund:
    """Goodwill leaves less money than the goods come to, so what was given of it is kept back."""
    order = source.order
    portions = [Portion(line, qty) for line in lines.priced_lines(order) if (qty := source.qty(line))]
    if source.invoice and not source.money:
        raise ToolError(f"Invoice {source.invoice['increment_id']} has nothing left to refund.")
    if not portions and not source.shipping:
        raise ToolError(
            f"All the goods and shipping on {source.name} are refunded, and {in_words(order, source.money)} "
            "was kept back. To refund that too, give it as `adjustment`."
        )
    refund = Refund(
        portions=portions, shipping=source.shipping, invoice=source.invoice, earlier=source.earlier
    )
    if not (goodwill := amount(order, "base_adjustment_positive")):
        return refund
    excess = cents((await forecast_of(refund)).base.total - source.money)
    return replace(refund, fee=max(min(excess, goodwill), ZERO))


def _as_asked(source: Source, args: NewCreditMemo) -> Refund:
    order = source.order
    portions = choose(order, args.items, REFUNDING) if args.items else []
    for line, qty in portions:
        if qty > source.qty(line):
            raise ToolError(
                f"Only {quantity(source.qty(line))} of {label(order, line)} can be refunded against "
                f"{source.name}, not {quantity(qty)}. Refund the others against their own invoice."
            )
    shipping = source.shipping if args.shipping == "all" else args.shipping or ZERO
    if shipping > source.shipping:
        raise ToolError(
            f"Only {in_words(order, source.shipping)} of shipping, before tax, is left to refund on "
            f"{source.name}, not {in_words(order, shipping)}."
        )
    if not (portions or shipping or args.adjustment):
        raise ToolError(
            f"That would refund nothing; {in_words(order, source.shipping)} of shipping is left. List the "
            "`items`, or leave out items, shipping and adjustment to refund all that is left."
        )
    return Refund(
        portions=portions,
        shipping=shipping,
        adjustment=args.adjustment or ZERO,
        invoice=source.invoice,
        earlier=source.earlier,
    )


def _check_total(source: Source, refund: Refund, forecast: Forecast) -> None:
    """Magento takes a total of zero, or below, without a word."""
    order = source.order
    total = cents(forecast.base.total)
    if total < 0 or (not total and (source.invoice or not refund.portions)):
        raise ToolError(
            f"That comes to {in_words(order, total)}, which leaves nothing to pay back. Lower the fee, or "
            "refund more."
        )
    # Magento takes off the goods' share of a gift card and the like, so there only it can tell.
    relief = max(-other_charges(order), ZERO) if refund.portions and not forecast.is_exact else ZERO
    if (excess := total - relief - cents(source.money)) > 0:
        hint = f", or keep {in_words(order, excess)} more back as `fee`" if refund.portions else ""
        raise ToolError(
            f"That comes to {in_words(order, total)}, and only {in_words(order, source.money)} is left to "
            f"refund on {source.name}. Refund less{hint}."
        )
