"""Shipping an order, or part of it."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.args import Text
from server.tools.kit.results import money, quantity
from server.tools.kit.tool import Toolset
from server.tools.sales import paperwork, quantities, sourcing, states
from server.tools.sales.lines import amount, in_whole_units, per_bundle, shippable, top_lines
from server.tools.sales.lookup import find_order, order_entity
from server.tools.sales.paperwork import SHIPMENT, NewDocument
from server.tools.sales.quantities import Action, Items, Portion
from server.tools.sales.sourcing import Sources
from server.tools.sales.tracking import NewTrack, track_for, track_values

tools = Toolset("sales")

ROUTES = (sales.ORDERS, sales.ORDER, sales.SHIPMENTS, sales.SHIP)
FINAL = "Magento cannot delete a shipment."
UNCHECKED = "The stock could not all be checked beforehand. Magento refuses to ship more than a source has."

_WHAT_TO_DO = {
    "holded": "Release it with unhold_order first.",
    "payment_review": "Accept the payment in the admin panel first.",
    "canceled": "",
}


class NewShipment(NewDocument):
    items: Items | None = None
    """Default: all that is left."""
    tracks: Annotated[list[NewTrack], Field(max_length=20)] | None = None
    source: Text | None = None
    """With multi-source stock. Default: the first that has it all."""


async def _shipment_made(store: StoreReader, sent: Sent) -> Observed:
    shipment = await paperwork.our_document(store, SHIPMENT, sent)
    if shipment is None:
        return Observed(happened=False)
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    values = {
        **quantities.counters(order, "shipped"),
        **dict.fromkeys(sent.facts["track_fields"]),
        **track_values(shipment.get("tracks") or []),
        "source": source_of(shipment),
        "status": order.get("status"),
    }
    is_open = any(_owed(order, line) for line in top_lines(order))
    notes = {
        # 2.4.6 counts a variant or a bundle's parts as well as their line.
        "Magento shows the order as complete, although goods are left. They can still be shipped.": (
            is_open and order.get("state") == "complete"
        ),
        "Magento has not sent the e-mail: it is queued, or shipment e-mails are off or failing.": (
            sent.facts["notify"] and not shipment.get("email_sent")
        ),
    }
    return Observed(
        happened=True,
        values=values,
        result={"shipment": shipment["increment_id"]},
        notes=[note for note, applies in notes.items() if applies],
    )


@tools.write(
    "Ship an order",
    right="Magento_Sales::ship",
    read_back=_shipment_made,
    routes=ROUTES,
    may_use=sourcing.ROUTES,
    destructive=True,
    everyday=True,
    shows_people=True,
)
async def create_shipment(store: StoreReader, args: NewShipment) -> Plan:
    """Ship an order, or some of its items, with tracking numbers. For many orders use bulk_ship_orders."""
    order = await find_order(store, args)
    action = await quantities.shipping(store, order)
    portions = what_ships(order, args, action)
    tracks = tracks_of(order, args)
    sources = await Sources.holding(store, [(order, portions)])
    source = await sources.take(order, portions, args.source)
    body = {"items": quantities.request_items(portions), "tracks": tracks, **paperwork.stamped(args)}
    if source:
        body["arguments"] = {"extension_attributes": {"source_code": source}}
    return Plan(
        summary=f"Ship {_share(order, portions, action)}order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[
            *shipment_changes(order, portions, action, tracks, source),
            *paperwork.comment_changes(args),
        ],
        effects=[
            *([f"Takes the goods out of the stock at source {source}."] if source else []),
            paperwork.email_effect(SHIPMENT, args),
        ],
        warnings=[*_warnings(order, portions, action, args), *([UNCHECKED] if sources.unchecked else [])],
        steps=[Step(does="create the shipment", request=sales.SHIP(order["entity_id"], body=body))],
        final_because=FINAL,
        facts={
            "order_id": order["entity_id"],
            "track_fields": [*track_values(tracks)],
            "notify": args.notify,
        },
    )


def what_ships(order: Record, args: NewShipment, action: Action) -> list[Portion]:
    """Asked for too much, Magento ships what is left without a word, so every quantity is checked here."""
    number = order["increment_id"]
    if (what_to_do := _WHAT_TO_DO.get(order.get("state", ""))) is not None:
        raise ToolError(
            f"Order {number} is {states.in_words(order)}, so it cannot ship. {what_to_do}".strip()
        )
    if order.get("is_virtual"):
        raise ToolError(f"Order {number} has nothing to ship: all of it is virtual.")
    allowed = quantities.choose(order, args.items, action)
    if args.items:
        return allowed
    if owed := _all_owed(order, action):
        return owed
    hint = " If the refund was for a return, name what is still to go in `items`." if allowed else ""
    raise ToolError(
        f"Order {number} has nothing left to ship: it is all shipped, refunded or cancelled.{hint}"
    )


def tracks_of(order: Record, args: NewShipment) -> list[Record]:
    tracks = [track_for(order, each) for each in args.tracks or ()]
    if len({each["track_number"].casefold() for each in tracks}) < len(tracks):
        raise ToolError("`tracks` has a tracking number twice. Give each once.")
    return tracks


def shipment_changes(
    order: Record, portions: list[Portion], action: Action, tracks: list[Record], source: str | None
) -> list[Change]:
    after = states.with_counted(order, "qty_shipped", portions)
    state = "processing" if order.get("state") == "new" else order.get("state", "")
    state = states.once_saved(after, state, (line for line, _ in quantities.choose(after, None, action)))
    return [
        *quantities.quantity_changes(order, portions, action),
        *differences({}, {**track_values(tracks), "source": source}),
        *(states.status_change(order, state) if state != order.get("state") else []),
    ]


def source_of(shipment: Record) -> str | None:
    source: str | None = (shipment.get("extension_attributes") or {}).get("source_code")
    return source


def is_unpaid(order: Record) -> bool:
    return _due(order) > 0


def _due(order: Record) -> Decimal:
    return amount(order, "grand_total") - amount(order, "total_paid") - amount(order, "total_canceled")


def _all_owed(order: Record, action: Action) -> list[Portion]:
    allowed = quantities.choose(order, None, action)
    return [Portion(line, qty) for line, left in allowed if (qty := min(left, _owed(order, line)))]


def _owed(order: Record, line: Record) -> Decimal:
    """Magento takes every refund for a return, so it would ship goods refunded before they left."""
    whole = in_whole_units(order, line)
    left = amount(whole, "qty_ordered") - sum(amount(whole, f"qty_{x}") for x in ("shipped", "refunded"))
    canceled = amount(whole, "qty_canceled")
    # A bundle at a fixed price is cancelled on its own line only.
    for bundle in (each for each in order["items"] if each["item_id"] == line.get("parent_item_id")):
        canceled = max(canceled, amount(bundle, "qty_canceled") * per_bundle(bundle, line))
    return max(min(left - canceled, shippable(whole)), Decimal())


def _share(order: Record, portions: list[Portion], action: Action) -> str:
    shipping = {line["item_id"]: qty for line, qty in portions}
    if any(shipping.get(line["item_id"], 0) < qty for line, qty in _all_owed(order, action)):
        return "part of "
    return "the rest of " if any(amount(item, "qty_shipped") for item in order["items"]) else ""


def _warnings(order: Record, portions: list[Portion], action: Action, args: NewShipment) -> list[str]:
    compared = portions if args.items else quantities.choose(order, None, action)
    doubtful = ", ".join(
        f"{quantity(qty - owed)} of {quantities.label(order, line)}"
        for line, qty in compared
        if qty > (owed := _owed(order, line))
    )
    warnings = {
        f"{money(_due(order))} {order.get('order_currency_code')} of the order is not paid yet.": is_unpaid(
            order
        ),
        "The order is marked as suspected fraud.": order.get("status") == "fraud",
        f"This ships goods that may have been refunded or cancelled: {doubtful}.": doubtful and args.items,
        f"Left out as refunded or cancelled: {doubtful}. If a refund was for a return, give `items`.": (
            doubtful and not args.items
        ),
        "The e-mail will have no tracking number.": args.notify and not args.tracks,
    }
    return [warning for warning, applies in warnings.items() if applies]
