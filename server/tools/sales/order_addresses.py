"""Correcting the address on an order."""

from typing import Literal

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento import names
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.addresses import (
    ADDRESS_ROUTES,
    AddressEdit,
    address_changes,
    address_values,
    resolve_address,
    restoring_address,
)
from server.tools.kit.tool import Toolset
from server.tools.sales.lines import amount
from server.tools.sales.lookup import OneOrder, find_order, order_entity, same_order
from server.tools.sales.orders import shipping_address

tools = Toolset("sales")

_PLACE = {"street", "city", "region", "postcode", "country"}
_PRICED_BY = {"region", "postcode", "country"}  # what tax and shipping rates go by


class OrderAddressEdit(OneOrder):
    address_type: Literal["shipping", "billing"]
    address: AddressEdit


async def _address_now(store: StoreReader, sent: Sent) -> Observed:
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    return Observed(values=address_values(_address_of(order, sent.facts["address_type"])))


@tools.write(
    "Change an order's address",
    right="Magento_Sales::actions_edit",
    read_back=_address_now,
    routes=[sales.ORDERS, sales.ORDER, sales.SAVE_ORDER_ADDRESS],
    may_use=ADDRESS_ROUTES,
    shows_people=True,
    destructive=True,
    idempotent=True,
)
async def update_order_address(store: StoreReader, args: OrderAddressEdit) -> Plan:
    """Correct parts of an order's shipping or billing address. Tax and shipping are not recalculated, and
    the customer is not told."""
    order = await find_order(store, args)
    number, kind = order["increment_id"], args.address_type
    before = _address_of(order, kind)
    if before is None:
        raise ToolError(f"Order {number} has no {kind} address, since nothing on it is shipped.")
    if not args.address.model_fields_set:
        raise ToolError("Give the parts to change in `address`, such as street or postcode.")
    scope = names.scope_of(store.model.view_by_id(order.get("store_id")))
    after = await resolve_address(store, args.address, before, scope)
    changes = address_changes(before, after)
    if not changes:
        return Plan(
            summary=f"The {kind} address of order {number} is already so", entities=[order_entity(order)]
        )
    # Magento wants the whole address. Its own ids keep it on this order.
    whole = after | {key: before.get(key) for key in ("entity_id", "parent_id", "address_type", "email")}
    request = sales.SAVE_ORDER_ADDRESS(order["entity_id"], body={"entity": whole})
    back = {"address_type": kind, "address": restoring_address(before, after)}
    return Plan(
        summary=f"Change the {kind} address of order {number}",
        entities=[order_entity(order)],
        changes=changes,
        effects=[
            "The customer is not told, and their address book stays as it is.",
            "The admin panel's list of orders shows the old address until the order next changes.",
        ],
        warnings=_warnings(order, kind, {each.field for each in changes}),
        steps=[Step(does="save the address", request=request)],
        inverse=ToolCall(tool="update_order_address", arguments=same_order(order, store.model) | back),
        facts={"order_id": order["entity_id"], "address_type": kind},
    )


def _address_of(order: Record, kind: str) -> Record | None:
    return shipping_address(order) if kind == "shipping" else order.get("billing_address")


def _warnings(order: Record, kind: str, parts: set[str]) -> list[str]:
    rerouted = kind == "shipping" and parts & _PLACE
    warnings = {
        "Tax and shipping are not recalculated for the new place.": parts & _PRICED_BY,
        "Goods have already shipped. Their parcels and labels still go to the old address.": (
            rerouted and any(amount(item, "qty_shipped") for item in order["items"])
        ),
        "The payment gateway's fraud checks and seller protection cover only the old address.": (
            rerouted and (order.get("payment") or {}).get("last_trans_id")
        ),
        "Invoices already issued will show the new address too.": "total_invoiced" in order,
    }
    return [warning for warning, applies in warnings.items() if applies]
