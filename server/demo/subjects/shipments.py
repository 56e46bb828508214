"""Shipments and their tracking numbers."""

from collections import defaultdict
from decimal import Decimal

from server.demo.money import ZERO
from server.demo.rest.criteria import columns
from server.demo.rest.errors import MagentoError
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop
from server.demo.subjects import order_lines, order_states, stock
from server.demo.subjects.documents import HEAD_COLUMNS, Kind, Lines, Quantities, item_for, show_document
from server.demo.subjects.order_states import FROZEN, by_id

SHIPMENT = Kind("shipment", "shipment", "Magento_Sales::shipment")
_NEW_TRACK = {**texts("track_number title carrier_code"), "extension_attributes": {}}
_TRACK = {
    **_NEW_TRACK,
    **texts("description created_at updated_at"),
    **integers("entity_id parent_id order_id"),
    "weight": Decimal,
    "qty": Decimal,
}

SHIPMENT.declare_routes(
    columns(f"{HEAD_COLUMNS} total_qty customer_id"), show_document, "shipment/:id/comments"
)


def ship(shop: Shop, order: Row, wanted: Quantities, tracks: list[Row], source: str | None = None) -> Row:
    """Asked for more than is left, it ships what is left without a word."""
    asked = wanted or {line["item_id"]: line["qty_ordered"] for line in order["items"] if line["_ships"]}
    lines = [
        (line, min(asked.get(line["item_id"], ZERO), order_lines.to_ship(line))) for line in order["items"]
    ]
    lines = [(line, qty) for line, qty in lines if qty]
    SHIPMENT.refuse(_problems(order, wanted, tracks, is_empty=not lines))
    source = source or stock.usual_source(shop, order["store_id"])
    _take_from_stock(shop, order, lines, source)
    total_qty = sum(qty for _, qty in lines)
    # A bundle that ships separately heads its parts, and counts as 1 in each shipment.
    heads = {line.get("parent_item_id") for line, _ in lines}
    lines += [(line, Decimal(1)) for line in order["items"] if line["item_id"] in heads]
    lines.sort(key=lambda each: each[0]["item_id"])
    for line, qty in lines:
        line["qty_shipped"] += qty
    for part in order["items"]:
        if part["_priced"] and part.get("parent_item_id") in asked:
            part["qty_shipped"] += min(
                part["_per_parent"] * asked[part["parent_item_id"]], order_lines.unshipped(part)
            )
    items = [
        item_for(line, qty) | {"price": line["price"].shown, "weight": line["weight"]} for line, qty in lines
    ]
    own: Row = {
        "customer_id": order.get("customer_id"),
        "total_qty": total_qty,
        "packages": [],
        "tracks": [],
        "extension_attributes": {"source_code": source} if shop.multi_source else None,
    }
    document = SHIPMENT.add(shop, order, items, own)
    for track in tracks:
        _add_track(shop, document, track)
    was_new = order["state"] == "new"
    if was_new:
        order_states.set_state(order, "processing")
    order_states.save(shop, order, changed=was_new)
    return document


@route("POST", "order/:orderId/ship", "Magento_Sales::ship")
def create_shipment(call: Call) -> str:
    order, wanted = by_id(call.shop.orders, call.arg("orderId", int)), SHIPMENT.quantities(call)
    tracks = call.optional(
        "tracks", ListOf("Sales\\Api\\Data\\ShipmentTrackCreationInterface", _NEW_TRACK), []
    )
    extension = {"source_code": str} if call.shop.multi_source else {}
    arguments = call.optional("arguments", {"extension_attributes": extension}, {})
    source = arguments.get("extension_attributes", {}).get("source_code")
    return SHIPMENT.create(call, lambda: ship(call.shop, order, wanted, tracks, source))


@route("POST", "shipment/track", SHIPMENT.resource)
def add_track(call: Call) -> Row:
    """Any carrier code is accepted, and neither the shipment's nor the order's `updated_at` moves."""
    sent = call.arg("entity", _TRACK)
    document = call.shop.shipments.get(sent.get("parent_id"))
    complete = sent.get("track_number") and sent.get("carrier_code")
    if document is None or sent.get("order_id") != document["order_id"] or not complete:
        raise MagentoError("Could not save the shipment tracking.")
    return _add_track(call.shop, document, sent)


@route("DELETE", "shipment/track/:id", SHIPMENT.resource)
def delete_track(call: Call) -> bool:
    """True even for a track that does not exist."""
    track_id = call.arg("id", int)
    for document in call.shop.shipments.values():
        document["tracks"] = [track for track in document["tracks"] if track["entity_id"] != track_id]
    return True


def _problems(order: Row, wanted: Quantities, tracks: list[Row], *, is_empty: bool) -> list[str]:
    problems = []
    if order["state"] in FROZEN or order["is_virtual"]:
        problems.append(f"A shipment cannot be created when an order has a status of {order['status'] or ''}")
    elif not order_states.can_ship(order):
        problems.append("The order does not allow a shipment to be created.")
    if is_empty:
        problems.append("You can't create a shipment without products.")
    problems += ["Please enter a tracking number." for track in tracks if not track.get("track_number")]
    for line in order["items"]:
        parent = order_lines.parent(order, line)
        bundle = parent or line
        if line["item_id"] in wanted and not line["_ships"] and bundle["product_type"] == "bundle":
            how, instead = ("Together", "itself") if parent else ("Separately", "options")
            problems.append(
                f'Cannot create shipment as bundle product "{bundle["sku"]}" has shipment type "{how}". '
                f"Bundle product {instead} should be shipped instead."
            )
    return problems


def _take_from_stock(shop: Shop, order: Row, lines: Lines, source: str) -> None:
    needed: defaultdict[int, Decimal] = defaultdict(Decimal)
    for line, qty in lines:
        for product, each in order_lines.goods(shop, order, line, qty):
            needed[product["id"]] += each
    goods = [(shop.products[product_id], qty) for product_id, qty in needed.items()]
    if shop.multi_source and any(_is_short(shop, product, source, qty) for product, qty in goods):
        shop.next_id(SHIPMENT.name)  # the row was rolled back, and its id is spent
        raise MagentoError("Could not save a shipment, see error log for details")
    for product, qty in goods:
        stock.deliver(shop, product, order["store_id"], source, qty)


def _is_short(shop: Shop, product: Row, source: str, qty: Decimal) -> bool:
    """Only the quantity matters: goods that are marked out of stock ship too."""
    held = shop.source_items.get(product["sku"].lower(), {}).get(source, {})
    return stock.is_counted(shop, product) and qty > held.get("quantity", ZERO)


def _add_track(shop: Shop, document: Row, sent: Row) -> Row:
    details = ("weight", "qty", "description", "track_number", "title", "carrier_code")
    track = {
        "order_id": document["order_id"],
        "created_at": shop.now,
        "entity_id": shop.next_id("track"),
        "parent_id": document["entity_id"],
        "updated_at": shop.now,
        **{name: sent.get(name) for name in details},
    }
    document["tracks"].append(track)
    return track
