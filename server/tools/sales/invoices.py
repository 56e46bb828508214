from typing import Literal

from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.args import Args
from server.tools.kit.pages import Page
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.sales.billing import Billed, BillingSearch, billed_fields
from server.tools.sales.documents import INVOICE_STATES, InvoiceRow
from server.tools.sales.lookup import Number
from server.tools.sales.paperwork import INVOICE, SharedNumber, find_document, search_documents

tools = Toolset("sales")

_STATE_CODES = {label: code for code, label in INVOICE_STATES.items()}


class InvoiceSearch(BillingSearch):
    state: Literal["open", "paid", "canceled"] | None = None


class OneInvoice(Args):
    invoice: Number
    """The invoice's own number, not the order's."""
    store: SharedNumber = None


class _Head(Result):
    invoice: str
    state: str | None
    """Only an open invoice can be captured or voided."""


class Invoice(Billed, _Head):
    pass


@tools.read("Search invoices", right="Magento_Sales::sales_invoice", routes=[sales.INVOICES, sales.ORDERS])
async def search_invoices(store: StoreReader, args: InvoiceSearch) -> Page[InvoiceRow]:
    """Find invoices, newest first, by order, state, date or total. An open one is not paid yet."""
    criteria = args.by_total().where("state", args.state and _STATE_CODES[args.state])
    return Page[InvoiceRow].of(args, *await search_documents(store, INVOICE, args, criteria))


@tools.read(
    "Get an invoice",
    right="Magento_Sales::sales_invoice",
    routes=[sales.INVOICES, sales.ORDER],
    shows_people=True,
)
async def get_invoice(store: StoreReader, args: OneInvoice) -> Invoice:
    """Show one invoice: its state, lines, totals, gateway transaction and comments."""
    invoice, order = await find_document(store, INVOICE, args.invoice, args.store)
    return Invoice(
        invoice=invoice["increment_id"],
        state=INVOICE.row(invoice, store.model).state,
        **billed_fields(invoice, order, store.model),
    )
