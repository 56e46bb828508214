"""Tracking numbers: as an argument, and added to or removed from a shipment."""

import re
from typing import Annotated, Any

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.args import Args, Text, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.sales.lookup import Number, order_entity, view_of
from server.tools.sales.paperwork import SHIPMENT, SharedNumber, documents_of, find_document

tools = Toolset("sales")

_CUSTOM = "custom"
# Magento's carriers that can track a parcel, with their stock titles. REST cannot list a store's own.
_TRACKING = {
    "ups": "United Parcel Service",
    "usps": "United States Postal Service",
    "fedex": "Federal Express",
    "dhl": "DHL",
}
_NOT_TRACKING = ("flatrate", "freeshipping", "tablerate", "instore")
_DETAILS = ("track_number", "carrier_code", "title", "description", "weight", "qty")
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_ROUTES = (sales.SHIPMENTS, sales.ORDER)

TrackingNumber = Annotated[str, Field(max_length=255)]
CarrierCode = Annotated[Text, Field(description="ups, usps, fedex, dhl, or custom with a title.")]


class NewTrack(Args):
    tracking_number: TrackingNumber
    carrier_code: CarrierCode
    title: Text | None = None
    """The carrier's name."""


class OneShipment(Args):
    shipment: Number
    """The shipment's own number, not the order's."""
    store: SharedNumber = None


class AddedTrack(NewTrack, OneShipment):
    as_it_was: UndoOnly[dict[str, Any] | None] = None


class RemovedTrack(OneShipment):
    tracking_number: TrackingNumber
    carrier_code: Text | None = None
    """Only if the shipment has the number twice."""


def track_for(order: Record, given: NewTrack) -> Record:
    """Magento stores any carrier code, and then shows the customer a tracking link that leads nowhere."""
    _check_number(given.tracking_number)
    known = _own_carrier(order) | _TRACKING
    by_name = {name.casefold(): code for code in (*known, _CUSTOM) for name in (known.get(code, code), code)}
    code = by_name.get(given.carrier_code.casefold())
    if code is None:
        raise ToolError(
            f"The store cannot track with the carrier {given.carrier_code!r}. Use {', '.join(known)}, or "
            f"{_CUSTOM} with the carrier's name as `title`."
        )
    if code == _CUSTOM and not given.title:
        raise ToolError(f"With carrier_code {_CUSTOM}, give `title`: nothing else names the carrier.")
    return {"track_number": given.tracking_number, "carrier_code": code, "title": given.title or known[code]}


def track_values(tracks: list[Record]) -> dict[str, str]:
    """By `Change.field`: the carrier of each number, or the carriers of one that is there twice."""
    carriers: dict[str, list[str]] = {}
    for track in tracks:
        named = f"{track.get('title') or 'untitled'} ({track['carrier_code']})"
        carriers.setdefault(_field(track["track_number"]), []).append(named)
    return {field: ", ".join(sorted(named)) for field, named in carriers.items()}


async def _tracks_now(store: StoreReader, sent: Sent) -> Observed:
    shipments = await documents_of(store, SHIPMENT, sent.facts["order_id"])
    ours = (each for each in shipments if each["entity_id"] == sent.facts["shipment_id"])
    field = _field(sent.facts["tracking_number"])
    return Observed(values={field: track_values(_tracks(next(ours, {}))).get(field)})


@tools.write(
    "Add a tracking number",
    right="Magento_Sales::ship",
    read_back=_tracks_now,
    routes=[*_ROUTES, sales.ADD_TRACK],
    idempotent=True,
)
async def add_shipment_track(store: StoreReader, args: AddedTrack) -> Plan:
    """Add a tracking number to a shipment that already exists. The customer is not e-mailed."""
    shipment, order = await find_document(store, SHIPMENT, args.shipment, args.store)
    number, track = shipment["increment_id"], args.as_it_was or track_for(order, args)
    if not args.as_it_was and (twins := _numbered(shipment, args.tracking_number)):
        if all(each["carrier_code"] != track["carrier_code"] for each in twins):
            raise ToolError(
                f"Shipment {number} already has this number, with the carrier "
                f"{twins[0]['carrier_code']}. To correct that, remove it with delete_shipment_track first."
            )
        return Plan(
            summary=f"Shipment {number} already has this tracking number", entities=[order_entity(order)]
        )
    entity = track | {"parent_id": shipment["entity_id"], "order_id": order["entity_id"]}
    return Plan(
        summary=f"Add a tracking number to shipment {number} of order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[_change(track, _tracks(shipment), [*_tracks(shipment), track])],
        effects=["The customer can see it on the order's page in the shop, but is not e-mailed."],
        steps=[Step(does="add the tracking number", request=sales.ADD_TRACK(body={"entity": entity}))],
        inverse=ToolCall(tool="delete_shipment_track", arguments=_same(shipment, track, store.model)),
        facts=_facts(shipment, track),
    )


@tools.write(
    "Remove a tracking number",
    right="Magento_Sales::ship",
    read_back=_tracks_now,
    routes=[*_ROUTES, sales.DELETE_TRACK],
    destructive=True,
)
async def delete_shipment_track(store: StoreReader, args: RemovedTrack) -> Plan:
    """Remove a tracking number from a shipment. The customer is not e-mailed, so to correct a number, also
    add the right one."""
    shipment, order = await find_document(store, SHIPMENT, args.shipment, args.store)
    track = _track_to_remove(shipment, args)
    number = shipment["increment_id"]
    restoring = {"as_it_was": {name: track.get(name) for name in _DETAILS}}
    emailed = (
        "The shipment's e-mail may have shown this number. Correct it with add_order_comment and `notify`."
    )
    return Plan(
        summary=f"Remove a tracking number from shipment {number} of order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[_change(track, _tracks(shipment), [each for each in _tracks(shipment) if each != track])],
        effects=["The customer is not e-mailed."],
        warnings=[emailed] if shipment.get("email_sent") else [],
        steps=[Step(does="remove the tracking number", request=sales.DELETE_TRACK(track["entity_id"]))],
        inverse=ToolCall(
            tool="add_shipment_track", arguments=_same(shipment, track, store.model) | restoring
        ),
        facts=_facts(shipment, track),
    )


def _track_to_remove(shipment: Record, args: RemovedTrack) -> Record:
    found, number = _numbered(shipment, args.tracking_number), shipment["increment_id"]
    if not found:
        hint = suggest(args.tracking_number, (each["track_number"] for each in _tracks(shipment)))
        raise ToolError(f"Shipment {number} has no such tracking number. {hint}")
    carriers = sorted({each["carrier_code"] for each in found})
    if args.carrier_code:
        found = [each for each in found if each["carrier_code"].casefold() == args.carrier_code.casefold()]
    if len({each["carrier_code"] for each in found}) != 1:
        raise ToolError(
            f"Shipment {number} has this number with: {', '.join(carriers)}. Say which with `carrier_code`."
        )
    return max(found, key=lambda each: each["entity_id"])


def _check_number(number: str) -> None:
    if not number:
        raise ToolError("The tracking number is empty.")
    if _ROUNDED.fullmatch(number):
        raise ToolError("The tracking number has been rounded, as spreadsheets do. Give its digits as text.")
    if not number.isprintable():
        raise ToolError("The tracking number must be one line, without invisible characters.")


def _own_carrier(order: Record) -> dict[str, str]:
    """The one that the order was placed with, if an extension provides it."""
    assignments = (order.get("extension_attributes") or {}).get("shipping_assignments") or [{}]
    code = ((assignments[0].get("shipping") or {}).get("method") or "").partition("_")[0]
    title = (order.get("shipping_description") or "").partition(" - ")[0]
    return {code: title or code} if code and code not in _NOT_TRACKING else {}


def _tracks(shipment: Record) -> list[Record]:
    return shipment.get("tracks") or []


def _numbered(shipment: Record, number: str) -> list[Record]:
    return [
        each for each in _tracks(shipment) if each["track_number"].strip().casefold() == number.casefold()
    ]


def _field(number: str) -> str:
    return f"tracking number {number}"


def _change(track: Record, before: list[Record], after: list[Record]) -> Change:
    field = _field(track["track_number"])
    return Change(field=field, before=track_values(before).get(field), after=track_values(after).get(field))


def _same(shipment: Record, track: Record, model: StoreModel) -> Record:
    named = {"tracking_number": track["track_number"], "carrier_code": track["carrier_code"]}
    return {"shipment": shipment["increment_id"]} | view_of(shipment, model) | named


def _facts(shipment: Record, track: Record) -> Record:
    ids = {"order_id": shipment["order_id"], "shipment_id": shipment["entity_id"]}
    return ids | {"tracking_number": track["track_number"]}
