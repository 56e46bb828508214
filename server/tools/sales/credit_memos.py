from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.args import Args
from server.tools.kit.pages import Page
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.sales.billing import Billed, BillingSearch, billed_fields
from server.tools.sales.documents import CreditMemoRow
from server.tools.sales.lookup import Number
from server.tools.sales.paperwork import CREDIT_MEMO, SharedNumber, find_document, search_documents

tools = Toolset("sales")


class OneCreditMemo(Args):
    credit_memo: Number
    """The credit memo's own number, not the order's."""
    store: SharedNumber = None


class _Head(Result):
    credit_memo: str
    state: str | None
    refunded_online: bool
    """If not, Magento moved no money."""


class CreditMemo(Billed, _Head):
    pass


@tools.read(
    "Search credit memos", right="Magento_Sales::sales_creditmemo", routes=[sales.CREDIT_MEMOS, sales.ORDERS]
)
async def search_credit_memos(store: StoreReader, args: BillingSearch) -> Page[CreditMemoRow]:
    """Find refunds (credit memos), newest first, by order, date or total."""
    return Page[CreditMemoRow].of(args, *await search_documents(store, CREDIT_MEMO, args, args.by_total()))


@tools.read(
    "Get a credit memo",
    right="Magento_Sales::sales_creditmemo",
    routes=[sales.CREDIT_MEMOS, sales.ORDER],
    shows_people=True,
)
async def get_credit_memo(store: StoreReader, args: OneCreditMemo) -> CreditMemo:
    """Show one refund (credit memo): its lines, totals, comments, and whether it went through the gateway."""
    memo, order = await find_document(store, CREDIT_MEMO, args.credit_memo, args.store)
    return CreditMemo(
        credit_memo=memo["increment_id"],
        state=CREDIT_MEMO.row(memo, store.model).state,
        refunded_online=bool(memo.get("transaction_id")),
        **billed_fields(memo, order, store.model),
    )
