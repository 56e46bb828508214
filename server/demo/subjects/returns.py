"""The routes of the Mage-OS RMA extension 2.4.1, and of its fork. They check next to nothing."""

import re
from collections.abc import Callable
from functools import partial

from server.demo.rest.criteria import CRITERIA, columns, search
from server.demo.rest.errors import InternalError, MagentoError, NotFound
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import RMA, Call, route
from server.demo.shop import Row, Shop, visible

MANAGE = f"{RMA}::rma_manage"
# For each list of choices, the table that refers to it and the column that does.
LISTS = {
    "status": ("entity", "status_id"),
    "reason": ("entity", "reason_id"),
    "resolution_type": ("entity", "resolution_type_id"),
    "item_condition": ("item", "condition_id"),
}

_RETURN = {
    **integers("entity_id order_id customer_id store_id status_id reason_id resolution_type_id"),
    **texts("increment_id customer_email customer_name created_at updated_at"),
}
_ITEM = {
    **integers("entity_id rma_id order_item_id qty_requested qty_approved qty_returned condition_id"),
    **texts("created_at updated_at"),
}
_COMMENT = {
    **integers("entity_id rma_id"),
    **texts("author_type author_name comment created_at"),
    "is_visible_to_customer": bool,
}
_CHOICE = {**integers("entity_id is_active sort_order"), **texts("code label"), "store_labels": object}
_EMOJI = re.compile("[\U00010000-\U0010ffff]")
_NO_PARENT = "SQLSTATE[23000]: Integrity constraint violation: 1452 Cannot add or update a child row"
_HAS_CHILDREN = "SQLSTATE[23000]: Integrity constraint violation: 1451 Cannot delete or update a parent row"


def find(shop: Shop, table: str, row_id: int) -> Row:
    if row_id not in shop.rma[table]:
        if table == "entity":
            raise NotFound('The RMA with id "%1" does not exist.', row_id)
        raise NotFound('The %1 with id "%2" does not exist.', _noun(table), row_id)
    row: Row = shop.rma[table][row_id]
    return row


def rows_of(shop: Shop, table: str, rma_id: int) -> list[Row]:
    find(shop, "entity", rma_id)
    return [each for each in shop.rma[table].values() if each["rma_id"] == rma_id]


def store(shop: Shop, table: str, sent: Row, **defaults: object) -> Row:
    """With an id, it overwrites the columns that were sent. The answer is what was sent, not the row."""
    kept = {key: _EMOJI.sub("????", each) if isinstance(each, str) else each for key, each in sent.items()}
    if row_id := sent.get("entity_id"):
        if row := shop.rma[table].get(row_id):
            row.update(kept, **({"updated_at": shop.now} if "updated_at" in row else {}))
        return sent
    row_id = shop.next_id(f"rma_{table}")
    shop.rma[table][row_id] = defaults | kept | {"entity_id": row_id}
    return sent | {"entity_id": row_id}


def save_return(shop: Shop, sent: Row) -> Row:
    old = dict(find(shop, "entity", sent["entity_id"])) if sent.get("entity_id") else {}
    new = old | sent
    if new.get("order_id") not in shop.orders or any(
        new.get(column) not in shop.rma[name] for name, (table, column) in LISTS.items() if table == "entity"
    ):
        raise MagentoError("Could not save the RMA: %1", _NO_PARENT)
    blank = {"customer_email": "", "customer_name": "", "store_id": 0}
    saved = blank | store(shop, "entity", sent, **blank, created_at=shop.now, updated_at=shop.now)
    if not sent.get("increment_id"):
        saved["increment_id"] = f"RMA-{saved['entity_id']:09}"
        shop.rma["entity"][saved["entity_id"]]["increment_id"] = saved["increment_id"]
    # It goes by what was sent, so a save without a status counts as a change of status.
    if old and old["status_id"] != sent.get("status_id") and saved["customer_email"]:
        send_email(shop, "rma_status_change", saved)
    return saved


def save_item(shop: Shop, rma_id: int, sent: Row) -> Row:
    """Whatever return the line was on, it is on this one afterwards."""
    find(shop, "entity", rma_id)
    new = shop.rma["item"].get(sent.get("entity_id"), {}) | sent
    lines = (line["item_id"] for order in shop.orders.values() for line in order["items"])
    if new.get("order_item_id") not in lines or new.get("condition_id") not in (
        None,
        *shop.rma["item_condition"],
    ):
        raise MagentoError("Could not save the %1: %2", "RMA Item", _NO_PARENT)
    times = {"created_at": shop.now, "updated_at": shop.now}
    return store(shop, "item", sent | {"rma_id": rma_id}, qty_requested=0, **times)


def send_email(shop: Shop, template: str, rma: Row) -> None:
    if shop.rma["policy"]["enabled"]:
        shop.send_email(template, rma["customer_email"], rma=rma["increment_id"])


def _noun(table: str) -> str:
    return f"RMA {table.replace('_', ' ').title()}"


route.takes("GET rma/search", "GET rma/:rmaId/items", "GET rma/:rmaId/comments", searchCriteria=CRITERIA)
route.takes("POST rma", "PUT rma/:entityId", rma=_RETURN)
route.takes("POST rma/:rmaId/items", item=_ITEM)
route.takes("POST rma/:rmaId/comments", comment=_COMMENT)


@route("GET", "rma/search", MANAGE)
def search_returns(call: Call) -> Row:
    return search(call, call.shop.rma["entity"].values(), columns(" ".join(_RETURN)))


@route("GET", "rma/:entityId", MANAGE)
def get_return(call: Call) -> Row:
    return visible(find(call.shop, "entity", call.arg("entityId", int)))


@route("GET", "rma/increment-id/:incrementId", MANAGE)
def get_return_by_number(call: Call) -> Row:
    number = call.arg("incrementId", str)
    for each in call.shop.rma["entity"].values():
        if each["increment_id"].lower() == number.lower():
            return visible(each)
    raise NotFound('The RMA with increment id "%1" does not exist.', number)


@route("POST", "rma", MANAGE)
def create_return(call: Call) -> Row:
    return visible(save_return(call.shop, call.arg("rma", _RETURN)))


@route("PUT", "rma/:entityId", MANAGE)
def update_return(call: Call) -> Row:
    return visible(save_return(call.shop, call.put_entity("rma", _RETURN, "entity_id")))


@route("DELETE", "rma/:entityId", MANAGE)
def delete_return(call: Call) -> bool:
    """The attachments' files stay on the disk."""
    shop, rma_id = call.shop, call.arg("entityId", int)
    for table in ("item", "comment", "attachment"):
        for each in rows_of(shop, table, rma_id):
            del shop.rma[table][each["entity_id"]]
    del shop.rma["entity"][rma_id]
    return True


@route("GET", "rma/:rmaId/items", MANAGE)
def search_items(call: Call) -> Row:
    return search(call, rows_of(call.shop, "item", call.arg("rmaId", int)), columns(" ".join(_ITEM)))


@route("POST", "rma/:rmaId/items", MANAGE)
def post_item(call: Call) -> Row:
    return visible(save_item(call.shop, call.arg("rmaId", int), call.arg("item", _ITEM)))


@route("DELETE", "rma/:rmaId/items/:itemId", MANAGE)
def delete_item(call: Call) -> bool:
    own = rows_of(call.shop, "item", call.arg("rmaId", int))
    if (item := find(call.shop, "item", call.arg("itemId", int))) not in own:
        raise MagentoError("Item does not belong to this RMA.")
    del call.shop.rma["item"][item["entity_id"]]
    return True


@route("GET", "rma/:rmaId/comments", MANAGE)
def search_comments(call: Call) -> Row:
    return search(call, rows_of(call.shop, "comment", call.arg("rmaId", int)), columns(" ".join(_COMMENT)))


@route("POST", "rma/:rmaId/comments", MANAGE)
def post_comment(call: Call) -> Row:
    """Unless it is told otherwise, the customer can read it."""
    rma_id = find(call.shop, "entity", call.arg("rmaId", int))["entity_id"]
    sent = call.arg("comment", _COMMENT) | {"rma_id": rma_id}
    blank = {"author_type": "", "author_name": "", "comment": ""}
    return blank | store(
        call.shop, "comment", sent, **blank, is_visible_to_customer=True, created_at=call.shop.now
    )


def _search_choices(name: str, call: Call) -> Row:
    """A search loads no store labels."""
    known = columns("entity_id code label is_active sort_order")
    return search(call, call.shop.rma[name].values(), known, lambda row: visible(row) | {"store_labels": []})


def _get_choice(name: str, call: Call) -> Row:
    """The store labels lose their views' ids."""
    row = find(call.shop, name, call.arg("entityId", int))
    return visible(row) | {"store_labels": [*row["_labels"].values()]}


def _save_choice(name: str, call: Call) -> Row:
    is_put = "entityId" in call.path
    sent = call.put_entity(name, _CHOICE, "entity_id") if is_put else call.arg(name, _CHOICE)
    others = (each for each in call.shop.rma[name].values() if each["entity_id"] != sent.get("entity_id"))
    if any(each["code"].lower() == sent.get("code", "").lower() for each in others):
        raise MagentoError("Could not save the %1: %2", _noun(name), "Unique constraint violation found")
    if "store_labels" in sent:
        labels = sent.pop("store_labels")
        if not isinstance(labels, dict | list):
            raise InternalError
        pairs = labels.items() if isinstance(labels, dict) else enumerate(labels)
        sent["_labels"] = dict(sorted((int(view), label) for view, label in pairs if label))
    saved = store(call.shop, name, sent, code="", label="", is_active=1, sort_order=0, _labels={})
    return visible(saved) | {"store_labels": [*saved.get("_labels", {}).values()]}


def _delete_choice(name: str, call: Call) -> bool:
    """Not even the statuses that the extension relies on are guarded."""
    row_id, (table, column) = find(call.shop, name, call.arg("entityId", int))["entity_id"], LISTS[name]
    users = [each for each in call.shop.rma[table].values() if each.get(column) == row_id]
    if users and table == "entity":
        raise MagentoError("Could not delete the %1: %2", _noun(name), _HAS_CHILDREN)
    for each in users:
        each[column] = None
    del call.shop.rma[name][row_id]
    return True


def _declare(
    name: str, method: str, tail: str, action: Callable[[str, Call], object], **takes: object
) -> None:
    url, bound = f"rma/{name.replace('_', '-')}{tail}", partial(action, name)
    bound.__name__ = f"{action.__name__.strip('_')}_{name}"  # type: ignore[attr-defined]
    route(method, url, f"{RMA}::rma_{name}")(bound)
    if takes:
        route.takes(f"{method} {url}", optional=None, **takes)


for _name in LISTS:
    _declare(_name, "GET", "/search", _search_choices, searchCriteria=CRITERIA)
    _declare(_name, "GET", "/:entityId", _get_choice)
    _declare(_name, "POST", "", _save_choice, **{_name: _CHOICE})
    _declare(_name, "PUT", "/:entityId", _save_choice, **{_name: _CHOICE})
    _declare(_name, "DELETE", "/:entityId", _delete_choice)
