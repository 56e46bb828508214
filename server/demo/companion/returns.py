"""What the companion adds to the RMA extension's routes."""

from server.demo.rest.errors import MagentoError, Unauthorized, no_such_entity
from server.demo.rest.inputs import ListOf, integers
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible
from server.demo.subjects.returns import LISTS, rows_of, save_item, save_return, send_email

_ANYONE = "Magento_Backend::admin"
_ITEMS = ListOf("Storehand\\Returns\\Item", integers("line qty condition"))
_COLUMNS = {"line": "order_item_id", "qty": "qty_requested", "condition": "condition_id"}


@route("GET", "storehand/returns/setup", _ANYONE)
def return_setup(call: Call) -> Row:
    shop, manages = call.shop, call.may(_resource(call, "rma_manage"))
    counted = call.optional("counted", bool, False)
    return {
        "choices": [
            _choice(shop, name, row, counted=counted)
            for name in LISTS
            if manages or call.may(_resource(call, f"rma_{name}"))
            for row in sorted(shop.rma[name].values(), key=lambda row: row["sort_order"])
        ],
        "policies": [{"store_id": view, **shop.rma["policy"]} for view in shop.views if manages],
    }


@route("POST", "storehand/returns", _ANYONE)
def open_return(call: Call) -> int:
    _insist_on_managing(call)
    shop = call.shop
    items = [{_COLUMNS[key]: value for key, value in each.items()} for each in call.arg("items", _ITEMS)]
    if (order := shop.orders.get(call.arg("orderId", int))) is None:
        raise no_such_entity("entity_id", call.arg("orderId", int))
    for item in items:
        _check_quantity(shop, order, item)
    rma = {
        **pick(order, "store_id", "customer_id", "customer_email"),
        **{column: call.arg(column, int) for table, column in LISTS.values() if table == "entity"},
        "order_id": order["entity_id"],
        "customer_name": " ".join(order["billing_address"][part] for part in ("firstname", "lastname")),
    }
    rma = save_return(shop, rma)
    for item in items:
        save_item(shop, rma["entity_id"], item)
    if call.optional("notify", bool):
        send_email(shop, "rma_new", rma)
    return int(rma["entity_id"])


@route("GET", "storehand/returns/:id/attachments", _ANYONE)
def list_attachments(call: Call) -> list[Row]:
    _insist_on_managing(call)
    return [
        visible(pick(each, "name", "size", "mime_type", "comment_id", "created_at"))
        | {"id": each["entity_id"]}
        for each in rows_of(call.shop, "attachment", call.arg("id", int))
    ]


@route("DELETE", "storehand/returns/:id/attachments/:attachmentId", _ANYONE)
def delete_attachment(call: Call) -> bool:
    if (wanted := call.arg("attachmentId", int)) not in (each["id"] for each in list_attachments(call)):
        raise no_such_entity("attachmentId", wanted)
    call.shop.rma["files"].remove(call.shop.rma["attachment"].pop(wanted)["path"])
    return True


def _resource(call: Call, name: str) -> str:
    if not call.shop.rma_module:
        raise MagentoError("This needs the module %1.", "Magenx_Rma or MageOS_RMA")
    return f"{call.shop.rma_module}::{name}"


def _insist_on_managing(call: Call) -> None:
    if not call.may(resource := _resource(call, "rma_manage")):
        raise Unauthorized("The consumer isn't authorized to access %resources.", resources=resource)


def _choice(shop: Shop, name: str, row: Row, *, counted: bool) -> Row:
    table, column = LISTS[name]
    uses = sum(each.get(column) == row["entity_id"] for each in shop.rma[table].values()) if counted else None
    labels = [{"store_id": view, "label": label} for view, label in row["_labels"].items()]
    return visible(row | {"table": name, "view_labels": labels, "uses": uses})


def _check_quantity(shop: Shop, order: Row, item: Row) -> None:
    """As the original module does: it goes by what was ordered, and every return counts."""
    line_id = item["order_item_id"]
    ordered = sum(each["qty_ordered"] for each in order["items"] if each["item_id"] == line_id)
    taken = sum(
        each["qty_requested"] for each in shop.rma["item"].values() if each["order_item_id"] == line_id
    )
    if shop.rma_module == "MageOS_RMA" and item["qty_requested"] > ordered - taken:
        raise MagentoError("Requested qty for item %1 exceeds available qty (%2).", line_id, ordered - taken)
