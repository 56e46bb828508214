"""Reading shipments."""

from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.pages import Page
from server.tools.kit.results import Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.people import Address, address
from server.tools.sales import paperwork
from server.tools.sales.documents import ShipmentRow, shipment_row
from server.tools.sales.orders import shipping_address
from server.tools.sales.paperwork import SHIPMENT, DocumentComment, DocumentSearch, Recipient
from server.tools.sales.shipping import source_of
from server.tools.sales.tracking import OneShipment

tools = Toolset("sales")

# Whole shipments would bring their labels along, as PDFs.
_ROW_FIELDS = "increment_id,order_id,store_id,created_at,total_qty,tracks[carrier_code,title,track_number]"


class ShippedItem(Result):
    item_id: int
    """Of the order's line."""
    sku: str
    name: str | None
    qty: Quantity


class Shipment(ShipmentRow):
    store: str
    source: str | None
    shipping_method: str | None
    customer: Recipient
    shipping_address: Address | None
    items: list[ShippedItem]
    emailed: bool
    has_label: bool
    comments: list[DocumentComment]


@tools.read("Search shipments", right="Magento_Sales::shipment", routes=[sales.SHIPMENTS, sales.ORDERS])
async def search_shipments(store: StoreReader, args: DocumentSearch) -> Page[ShipmentRow]:
    """Find shipments with their tracking numbers, newest first, by order, date or store view."""
    rows, total = await paperwork.search_documents(store, SHIPMENT, args, Criteria(fields=_ROW_FIELDS))
    return Page[ShipmentRow].of(args, rows, total)


@tools.read(
    "Get a shipment",
    right="Magento_Sales::shipment",
    routes=[sales.SHIPMENTS, sales.ORDER],
    shows_people=True,
)
async def get_shipment(store: StoreReader, args: OneShipment) -> Shipment:
    """Show one shipment: its items, tracking numbers, source, address and comments."""
    record, order = await paperwork.find_document(store, SHIPMENT, args.shipment, args.store)
    return Shipment(
        **dict(shipment_row(record, store.model)) | {"order": order["increment_id"]},
        store=store.model.view_code(record.get("store_id", 0)),
        source=source_of(record),
        shipping_method=order.get("shipping_description"),
        customer=paperwork.recipient(order),
        shipping_address=address(shipping_address(order)),
        items=_items(record, order),
        emailed=bool(record.get("email_sent")),
        has_label=bool(record.get("shipping_label")),
        comments=paperwork.document_comments(record, store.model),
    )


def _items(shipment: Record, order: Record) -> list[ShippedItem]:
    """Beside the parts of a bundle that ships separately, Magento lists the bundle, always with 1."""
    shipped = {item["order_item_id"] for item in shipment["items"]}
    headings = {line.get("parent_item_id") for line in order["items"] if line["item_id"] in shipped}
    return [
        ShippedItem(item_id=item["order_item_id"], sku=item["sku"], name=item.get("name"), qty=item["qty"])
        for item in shipment["items"]
        if item["order_item_id"] not in headings
    ]
