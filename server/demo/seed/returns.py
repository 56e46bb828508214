"""The RMA extension as it is installed and switched on, with a few invented returns."""

from datetime import datetime, timedelta

from server.demo.shop import Row, Shop, pick
from server.demo.subjects.returns import save_item, save_return, store

_CHOICES = {
    "status": {
        "new_request": "New Request",
        "need_details": "Need Details",
        "approved": "Approved",
        "rejected": "Rejected",
        "shipped_by_customer": "Shipped by Customer",
        "received_by_admin": "Received by Admin",
        "canceled_by_customer": "Canceled by Customer",
        "resolved": "Resolved",
    },
    "reason": {
        "wrong_product_description": "Wrong Product Description",
        "wrong_product_delivered": "Wrong Product Delivered",
        "wrong_product_ordered": "Wrong Product Ordered",
        "did_not_meet_expectations": "Product Did Not Meet My Expectations",
        "no_longer_needed": "No Longer Needed/Wanted",
        "defective": "Defective/Does not Work Properly",
        "damaged_during_shipping": "Damaged During Shipping",
        "late_delivery": "Late Delivery of Items",
    },
    "resolution_type": {"repair": "Repair", "return": "Return", "exchange": "Exchange"},
    "item_condition": {"damaged": "Damaged", "opened": "Opened", "unopened": "Unopened"},
}
# status, reason, resolution type, condition, what the customer wrote, their photo
_RETURNS = (
    ("resolved", "wrong_product_ordered", "exchange", "unopened", "I picked the wrong one, sorry.", None),
    ("rejected", "no_longer_needed", "return", "opened", "Used on one trip only.", None),
    ("received_by_admin", "defective", "repair", "opened", "It gave up on the second day.", None),
    ("approved", "late_delivery", "return", "unopened", "It came after we had left.", None),
    ("new_request", "damaged_during_shipping", "exchange", "damaged", "The box was crushed.", "box.jpg"),
)


def add_to(shop: Shop, module: str) -> None:
    shop.rma_module = module
    shop.rma = {table: {} for table in ("entity", "item", "comment", "attachment", *_CHOICES)}
    shop.rma["files"] = []
    shop.rma["policy"] = {
        "enabled": True,
        "return_days": 30,
        "order_statuses": ["complete"],
        "notifies_staff": False,
    }
    ids = {
        code: store(
            shop, table, {"code": code, "label": label}, is_active=1, sort_order=10 * place, _labels={}
        )
        for table, labels in _CHOICES.items()
        for place, (code, label) in enumerate(labels.items(), 1)
    }
    now, shipped = shop.now, [each for each in shop.orders.values() if _returnable_line(each)]
    for order, story in zip(shipped[-len(_RETURNS) :], _RETURNS, strict=False):
        status, reason, resolution, condition, words, photo = story
        shop.now = min(now, str(datetime.fromisoformat(order["created_at"]) + timedelta(days=5)))
        name = f"{order['billing_address']['firstname']} {order['billing_address']['lastname']}"
        rma = {
            **pick(order, "store_id", "customer_id", "customer_email"),
            "order_id": order["entity_id"],
            "customer_name": name,
            "status_id": ids[status]["entity_id"],
            "reason_id": ids[reason]["entity_id"],
            "resolution_type_id": ids[resolution]["entity_id"],
        }
        rma_id = save_return(shop, rma)["entity_id"]
        arrived = (
            {"qty_approved": 1, "qty_returned": 1} if status in ("resolved", "received_by_admin") else {}
        )
        item = {"order_item_id": _returnable_line(order), "condition_id": ids[condition]["entity_id"]}
        save_item(shop, rma_id, item | arrived | {"qty_requested": 1})
        comment = {"rma_id": rma_id, "author_type": "customer", "author_name": name, "comment": words}
        store(shop, "comment", comment, is_visible_to_customer=True, created_at=shop.now)
        if photo:
            attach(shop, rma_id, photo)
    shop.now = now


def attach(shop: Shop, rma_id: int, name: str) -> int:
    """As the customer would upload a photo."""
    path = f"rma/attachments/{rma_id}/{name}"
    shop.rma["files"].append(path)
    row = {"rma_id": rma_id, "name": name, "path": path, "size": 48_213, "mime_type": "image/jpeg"}
    return int(store(shop, "attachment", row, created_at=shop.now)["entity_id"])


def _returnable_line(order: Row) -> int | None:
    lines = (each for each in order["items"] if each["qty_shipped"] and not each.get("parent_item_id"))
    return next((each["item_id"] for each in lines), None) if order["status"] == "complete" else None
