"""A dispute is kept in its order's comments, where staff see it and no table of our own is needed."""

import re
from typing import Any

from server.api import Route, Step

ORDERS = Route("GET", "orders", "Magento_Sales::actions_view")
ORDER = Route("GET", "orders/{id}", "Magento_Sales::actions_view")
ADD_COMMENT = Route("POST", "orders/{id}/comments", "Magento_Sales::comment")

MARK = "[Dispute]"
_ENTRY = re.compile(rf"{re.escape(MARK)} (opened|closed): (\S+)")


def open_case(order: dict[str, Any]) -> str | None:
    """The reference of the order's open dispute, if it has one. The newest entry counts."""
    for comment in sorted(order.get("status_histories") or [], key=lambda each: -each["entity_id"]):
        if entry := _ENTRY.fullmatch(comment.get("comment") or ""):
            return entry[2] if entry[1] == "opened" else None
    return None


def note(order: dict[str, Any], event: str, case: str) -> Step:
    comment = {
        "comment": f"{MARK} {event}: {case}",
        # Magento gives the order the comment's status, and without one erases it.
        "status": order.get("status"),
        "entity_name": "order",
        "is_customer_notified": 0,
        "is_visible_on_front": 0,
    }
    request = ADD_COMMENT(order["entity_id"], body={"statusHistory": comment})
    return Step(does="add the comment", request=request)
