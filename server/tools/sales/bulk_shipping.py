"""Shipping many orders as one job, whose rows are calls of create_shipment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, NamedTuple

from pydantic import Field

from server.changes.plan import Observed, Plan, Row, Sent, ToolCall
from server.errors import ToolError
from server.magento.errors import StoreError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Args, Text
from server.tools.kit.tool import Toolset
from server.tools.sales import quantities, shipping, sourcing
from server.tools.sales.lookup import NumberedOrders, order_entity, same_order
from server.tools.sales.paperwork import SharedNumber
from server.tools.sales.quantities import Portion
from server.tools.sales.shipping import NewShipment
from server.tools.sales.sourcing import Sources
from server.tools.sales.tracking import CarrierCode, NewTrack

tools = Toolset("sales")

MOST_ROWS = 1_000
_MOST_LISTED = 10
_FIELDS = (
    "entity_id,increment_id,store_id,state,status,is_virtual,shipping_description,grand_total,total_paid,"
    "total_refunded,total_canceled,adjustment_negative,"
    "extension_attributes[pickup_location_code,shipping_assignments[shipping[method]]],"
    "items[item_id,parent_item_id,product_id,product_type,sku,is_virtual,price_incl_tax,"
    "qty_ordered,qty_invoiced,qty_shipped,qty_refunded,qty_canceled]"
)

_Cell = Annotated[str, Field(max_length=255)]  # it may be empty, which spoils at most its own row


class Parcel(Args):
    order: _Cell
    tracking_number: _Cell
    carrier_code: _Cell | None = None
    title: _Cell | None = None


class ManyShipments(Args):
    rows: Annotated[list[Parcel], Field(min_length=1, max_length=MOST_ROWS)]
    carrier_code: CarrierCode | None = None
    title: Text | None = None
    """With `carrier_code`, for the rows that name no carrier."""
    notify: bool = False
    """E-mail each customer."""
    source: Text | None = None
    """With multi-source stock. Default: for each order, the first that has it all."""
    store: SharedNumber = None


class _Shipment(NamedTuple):
    order: Record
    portions: list[Portion]
    tracks: list[Record]


class _Rejections(dict[int, str]):
    """By the row's position."""

    @contextmanager
    def of_row(self, position: int) -> Iterator[None]:
        try:
            yield
        except StoreError:
            raise  # no fault of the row's
        except ToolError as cause:
            self[position] = f"Row {position}: {cause}"

    def in_order(self) -> list[str]:
        return [self[position] for position in sorted(self)]


async def _read_by_row(store: StoreReader, sent: Sent) -> Observed:
    """Each row is a change of its own, with create_shipment's read-back."""
    return Observed()


@tools.write(
    "Ship many orders",
    right="Magento_Sales::ship",
    read_back=_read_by_row,
    routes=shipping.ROUTES,
    may_use=sourcing.ROUTES,
    destructive=True,
    idempotent=True,
)
async def bulk_ship_orders(store: StoreReader, args: ManyShipments) -> Plan:
    """Ship all that is left of up to 1,000 orders, each with a tracking number, as a job. Rows that cannot
    ship are listed in `rejected_rows`, and the others go ahead."""
    orders = await NumberedOrders.read(store, [each.order for each in args.rows], args.store, _FIELDS)
    action = await quantities.shipping(store, *orders.records)
    rejected = _Rejections()
    first_rows: dict[int, int] = {}
    wanted: dict[int, _Shipment] = {}
    for position, parcel in enumerate(args.rows, 1):
        with rejected.of_row(position):
            order = orders.find(parcel.order)
            if first := first_rows.get(order["entity_id"]):
                raise ToolError(
                    f"Order {order['increment_id']} is already in row {first}. Add a further parcel's "
                    "number afterwards, with add_shipment_track."
                )
            call = NewShipment(order=order["increment_id"], tracks=[_track(parcel, args)])
            portions = shipping.what_ships(order, call, action)
            wanted[position] = _Shipment(order, portions, shipping.tracks_of(order, call))
            first_rows[order["entity_id"]] = position
    sources = await Sources.holding(store, [(each.order, each.portions) for each in wanted.values()])
    rows = []
    for position, (order, portions, tracks) in wanted.items():
        with rejected.of_row(position):
            source = await sources.take(order, portions, args.source)
            changes = shipping.shipment_changes(order, portions, action, tracks, source)
            call_of_row = _call(same_order(order, store.model), tracks[0], source, notify=args.notify)
            entity = order_entity(order)
            rows.append(Row(label=entity, call=call_of_row, entities=[entity], changes=changes))
    if not rows:
        raise ToolError(f"No row can be shipped. {_some(rejected.in_order(), ' ')}")
    shipments = [each for position, each in wanted.items() if position not in rejected]
    return Plan(
        summary=f"Ship {len(rows)} order{'s' * (len(rows) > 1)}",
        entities=[row.label for row in rows],
        effects=[
            "Ships all that is left of each order. One that changes before its turn is skipped.",
            "E-mails each customer their shipment." if args.notify else "The customers are not e-mailed.",
        ],
        warnings=_warnings(shipments, len(rejected), unchecked=sources.unchecked),
        rows=rows,
        rejected_rows=rejected.in_order(),
        final_because=shipping.FINAL,
    )


def _track(parcel: Parcel, args: ManyShipments) -> NewTrack:
    carrier = parcel.carrier_code or args.carrier_code
    if not carrier:
        raise ToolError("It has no carrier. Give `carrier_code`, in the row or for all rows.")
    title = parcel.title or (None if parcel.carrier_code else args.title)
    return NewTrack(tracking_number=parcel.tracking_number, carrier_code=carrier, title=title or None)


def _call(order: Record, track: Record, source: str | None, *, notify: bool) -> ToolCall:
    """It names its source, which the rows before it may otherwise have changed by its turn."""
    given = {"tracking_number": track["track_number"], "carrier_code": track["carrier_code"]}
    arguments = order | {"tracks": [given | {"title": track["title"]}], "notify": notify}
    return ToolCall(tool="create_shipment", arguments=arguments | ({"source": source} if source else {}))


def _warnings(shipments: list[_Shipment], rejected: int, *, unchecked: bool) -> list[str]:
    uses = Counter(each.tracks[0]["track_number"] for each in shipments)
    doubts = {
        "Not fully paid yet": [each for each in shipments if shipping.is_unpaid(each.order)],
        "Marked as suspected fraud": [each for each in shipments if each.order.get("status") == "fraud"],
        "Partly refunded, and shipped without the refunded goods": [
            each for each in shipments if any(item.get("qty_refunded") for item in each.order["items"])
        ],
        "Sharing a tracking number": [each for each in shipments if uses[each.tracks[0]["track_number"]] > 1],
    }
    return [
        *([f"Rows that cannot ship are left out: {rejected}. See `rejected_rows`."] if rejected else []),
        *(
            f"{doubt}: {_some([each.order['increment_id'] for each in concerned], ', ')}."
            for doubt, concerned in doubts.items()
            if concerned
        ),
        *([shipping.UNCHECKED] if unchecked else []),
    ]


def _some(texts: Sequence[str], between: str) -> str:
    more = f" (and {len(texts) - _MOST_LISTED} more)" if len(texts) > _MOST_LISTED else ""
    return between.join(texts[:_MOST_LISTED]) + more
