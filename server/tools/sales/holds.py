from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.tool import Toolset
from server.tools.sales.lookup import OneOrder, find_order, order_entity, same_order
from server.tools.sales.states import in_words

tools = Toolset("sales")

_HELD = "holded"
_NOT_HOLDABLE = ("canceled", "payment_review", "complete", "closed")  # Order::canHold
_NO_WAY_BACK = (
    "Whatever put the order on hold did not record its state. Magento will leave it with no state and no "
    "status, so searches by either will miss it."
)


async def _state_now(store: StoreReader, sent: Sent) -> Observed:
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    return Observed(values={"state": order.get("state"), "status": order.get("status")})


@tools.write(
    "Put an order on hold",
    right="Magento_Sales::hold",
    read_back=_state_now,
    routes=[sales.ORDERS, sales.ORDER, sales.HOLD],
    idempotent=True,
    everyday=True,
)
async def hold_order(store: StoreReader, args: OneOrder) -> Plan:
    """Put an order on hold, so that it cannot be invoiced, shipped or refunded until it is released."""
    order = await find_order(store, args)
    number, state = order["increment_id"], order.get("state")
    if state == _HELD:
        return Plan(summary=f"Order {number} is already on hold", entities=[order_entity(order)])
    if state in _NOT_HOLDABLE:
        raise ToolError(f"Order {number} is {in_words(order)}, so it cannot be put on hold.")
    return Plan(
        summary=f"Put order {number} on hold",
        entities=[order_entity(order)],
        changes=[
            Change(field="state", before=state, after=_HELD),
            # A store may have chosen another default status for the state.
            Change(field="status", before=order.get("status"), after=_HELD, estimate=True),
        ],
        effects=["It cannot be invoiced, shipped, refunded or cancelled until it is released."],
        steps=[Step(does="put the order on hold", request=sales.HOLD(order["entity_id"]))],
        inverse=ToolCall(tool="unhold_order", arguments=same_order(order, store.model)),
        facts={"order_id": order["entity_id"]},
    )


@tools.write(
    "Release an order from hold",
    right="Magento_Sales::unhold",
    read_back=_state_now,
    routes=[sales.ORDERS, sales.ORDER, sales.UNHOLD],
    idempotent=True,
    everyday=True,
)
async def unhold_order(store: StoreReader, args: OneOrder) -> Plan:
    """Release an order from hold. It returns to the status that it had before."""
    order = await find_order(store, args)
    number = order["increment_id"]
    if order.get("state") != _HELD:
        return Plan(summary=f"Order {number} is not on hold", entities=[order_entity(order)])
    return Plan(
        summary=f"Release order {number} from hold",
        entities=[order_entity(order)],
        changes=[
            Change(field="state", before=_HELD, after=order.get("hold_before_state")),
            Change(
                field="status",
                before=order.get("status"),
                after=order.get("hold_before_status"),
                estimate=True,
            ),
        ],
        warnings=[] if order.get("hold_before_state") else [_NO_WAY_BACK],
        steps=[Step(does="release the order", request=sales.UNHOLD(order["entity_id"]))],
        inverse=ToolCall(tool="hold_order", arguments=same_order(order, store.model)),
        facts={"order_id": order["entity_id"]},
    )
