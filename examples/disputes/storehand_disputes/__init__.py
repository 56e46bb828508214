"""Payment disputes. A shop that refunds an order during a chargeback can end up paying for it twice."""

import hmac
import logging
import os
from typing import Annotated

from pydantic import Field

from server import api
from storehand_disputes.record import ADD_COMMENT, MARK, ORDER, ORDERS, note, open_case

plugin = api.Plugin()
tools = plugin.tools("disputes")

_MANAGE = "Example_Disputes::manage"
_WRITE_ROUTES = [ORDERS, ORDER, ADD_COMMENT]
_DISPUTED = "has an open payment dispute"


class NewDispute(api.OneOrder):
    case: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
    """The payment provider's reference for it."""


class Dispute(api.Result):
    order: str
    open: bool
    case: str | None


@tools.read("Get an order's dispute", right="Magento_Sales::actions_view", routes=[ORDERS])
async def get_dispute(store: api.StoreReader, args: api.OneOrder) -> Dispute:
    """Say whether an order has an open chargeback or other payment dispute."""
    order = await api.find_order(store, args)
    case = open_case(order)
    return Dispute(order=order["increment_id"], open=case is not None, case=case)


async def case_now(store: api.StoreReader, sent: api.Sent) -> api.Observed:
    order = await store.get(ORDER(sent.facts["order_id"]))
    return api.Observed(values={"dispute": open_case(order)})


@tools.write("Open a dispute", right=_MANAGE, read_back=case_now, routes=_WRITE_ROUTES, idempotent=True)
async def open_dispute(store: api.StoreReader, args: NewDispute) -> api.Plan:
    """Record a chargeback on an order, so that it is neither refunded nor shipped until that is settled."""
    order = await api.find_order(store, args)
    number, case = order["increment_id"], open_case(order)
    if case == args.case:
        return api.Plan(summary=f"Order {number} is already in dispute", entities=[f"order {number}"])
    if case:
        raise api.ToolError(f"Order {number} already has the dispute {case}. Close that one first.")
    return api.Plan(
        summary=f"Open a dispute on order {number}",
        entities=[f"order {number}"],
        changes=[api.Change(field="dispute", before=None, after=args.case)],
        effects=["Assistants can neither refund nor ship it until the dispute is closed."],
        steps=[note(order, "opened", args.case)],
        inverse=api.ToolCall(tool="close_dispute", arguments={"order": number, "store": args.store}),
        facts={"order_id": order["entity_id"]},
    )


@tools.write("Close a dispute", right=_MANAGE, read_back=case_now, routes=_WRITE_ROUTES, idempotent=True)
async def close_dispute(store: api.StoreReader, args: api.OneOrder) -> api.Plan:
    """Record that an order's chargeback is settled, won or lost. It can then be refunded or shipped."""
    order = await api.find_order(store, args)
    number, case = order["increment_id"], open_case(order)
    if case is None:
        return api.Plan(summary=f"Order {number} has no open dispute", entities=[f"order {number}"])
    return api.Plan(
        summary=f"Close the dispute on order {number}",
        entities=[f"order {number}"],
        changes=[api.Change(field="dispute", before=case, after=None)],
        steps=[note(order, "closed", case)],
        inverse=api.ToolCall(
            tool="open_dispute", arguments={"order": number, "store": args.store, "case": case}
        ),
        facts={"order_id": order["entity_id"]},
    )


@plugin.guard
async def hold_disputed_orders(store: api.StoreReader, call: api.Call) -> str | None:
    if call.writes and MARK in str(call.arguments):
        return f"only open_dispute and close_dispute may write {MARK}."
    if call.tool not in ("create_credit_memo", "create_shipment"):
        return None
    named = api.OneOrder(order=call.arguments["order"], store=call.arguments.get("store"))
    order = await api.find_order(store, named)
    if case := open_case(order):
        return f"order {order['increment_id']} {_DISPUTED}, {case}. Wait until it is settled."
    return None


@plugin.on_finished
async def report_attempts(finished: api.Finished) -> None:
    if finished.ending == "refused" and _DISPUTED in (finished.reason or ""):
        call = finished.call
        logging.getLogger(__name__).warning("Stopped %s for %s. %s", call.tool, call.admin, finished.reason)


@plugin.route("GET", "/disputes", listener="public")
async def may_pack(store: api.StoreReader, request: api.Request) -> api.Response:
    """For the warehouse, which asks `/disputes?order=000000042` before it packs."""
    token, sent = os.environ.get("DISPUTES_TOKEN"), request.headers.get("authorization", "")
    if not token or not hmac.compare_digest(sent.encode(), f"Bearer {token}".encode()):
        return api.Response.text("Send the warehouse's token.\n", 401, [("WWW-Authenticate", "Bearer")])
    number = dict(request.query).get("order", "").strip()
    if not 0 < len(number) <= 50:
        raise api.ToolError("Give the order's number as `order`.")
    dispute = await get_dispute(store, api.OneOrder(order=number))
    return api.Response.json(dispute.model_dump())
