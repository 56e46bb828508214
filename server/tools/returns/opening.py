"""Opening a return on a customer's behalf."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, answer_to, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset
from server.tools.people import full_name
from server.tools.returns import EXTENSION, routes
from server.tools.returns.lookup import FINDING, lines_of, number_of, returns_of, returns_on
from server.tools.returns.returnable import Returnable
from server.tools.returns.routes import (
    CONDITION,
    MANAGE,
    OF_A_RETURN,
    REASON,
    RESOLUTION_TYPE,
    STATUS,
    TABLES,
)
from server.tools.returns.setup import Setup, setup_routes
from server.tools.sales.lines import amount, top_lines
from server.tools.sales.lookup import OneOrder, find_order
from server.tools.sales.quantities import Action, Item, choose, label

tools = Toolset(EXTENSION.area)

_MOST_LINES = 100
_EXTENSIONS_KEYS = ("order_item_id", "qty_requested", "condition_id")
_COMPANIONS_KEYS = ("line", "qty", "condition")
_TELLING = ("reason_id", "resolution_type_id")  # not the status, which may soon move on
# Only to find the line that an item names. `Returnable` judges the quantity, and can say why.
_NAMING = Action("return", "returned", lambda line: Decimal("Infinity"), lambda order, line: [])


class ReturnedItem(Item):
    condition: Text | None = None
    """A code or label, such as `unopened`."""


class NewReturn(OneOrder):
    reason: Text
    """A code or label, such as `defective`."""
    resolution_type: Text
    """What the customer asks for, such as `return`, `exchange` or `repair`."""
    items: Annotated[list[ReturnedItem], Field(min_length=1, max_length=_MOST_LINES)] | None = None
    """Default: all that can be returned."""
    status: Text = "new_request"
    notify: bool = False
    """E-mail the customer and staff, as for a request made in the shop."""


class _Wanted(NamedTuple):
    ordered: Record
    qty: int
    condition_id: int | None


async def _opened(store: StoreReader, sent: Sent) -> Observed:
    """It has no field for a stamp. Without an answer it is the order's first newer one that is as planned."""
    facts = sent.facts
    returns = await returns_on(store, facts["order_id"])
    if sent.answers:
        found = [each for each in returns if each["entity_id"] == sent.answers[0]]
    else:
        newer = [each for each in returns if each["entity_id"] > facts["last_id"]]
        found = [each for each in newer if all(each[key] == facts[key] for key in _TELLING)]
    if not found:
        return Observed(values=dict.fromkeys(facts["fields"]))
    rma = found[0]
    setup, lines = await Setup.read(store, *TABLES), await lines_of(store, rma["entity_id"])
    values = dict.fromkeys(facts["fields"]) | setup.labels(rma)
    for line in lines:
        if name := facts["names"].get(str(line["order_item_id"])):
            values |= _line_values(name, line["qty_requested"], line.get("condition_id"), setup)
    lacks = f"{number_of(rma)} lacks some of its items. Undo this change, and open the return again."
    return Observed(
        values=values,
        result={"rma": number_of(rma), "customer_notified": facts["notify"]},
        notes=[lacks] if len(lines) < len(facts["names"]) else [],
    )


@tools.write(
    "Open a return (RMA)",
    right=MANAGE,
    read_back=_opened,
    routes=[*FINDING, routes.LINES, routes.CREATE, routes.SAVE_LINE],
    may_use=[*setup_routes(*TABLES), routes.OPEN],
    shows_people=True,
)
async def create_rma(store: StoreReader, args: NewReturn) -> Plan:
    """Open a return request (RMA) for shipped items of an order, on the customer's behalf. It refunds
    nothing: use create_credit_memo for that."""
    order, setup = await find_order(store, args), await Setup.read(store, *TABLES)
    named = {STATUS: args.status, REASON: args.reason, RESOLUTION_TYPE: args.resolution_type}
    chosen = [(table, setup.id_of(table, name)) for table, name in named.items()]
    heading = {"order_id": order["entity_id"], **{f"{table.name}_id": row_id for table, row_id in chosen}}
    earlier = await returns_on(store, order["entity_id"])
    returnable = await Returnable.read(store, order, earlier, setup)
    wanted = _wanted(args, returnable, setup)
    lines = {
        each.ordered["item_id"]: _line_values(label(order, each.ordered), each.qty, each.condition_id, setup)
        for each in wanted
    }
    values = setup.labels(heading) | {key: value for line in lines.values() for key, value in line.items()}
    at_once = EXTENSION.offers(store.model, routes.OPEN)
    return Plan(
        summary=f"Open a return for order {order['increment_id']}",
        entities=[returns_of(order)],
        changes=differences({}, values),
        effects=[*_mail(args, order, setup, at_once=at_once), "Moves neither money nor stock."],
        warnings=[
            *_against_policy(order, setup),
            *_refunded(wanted, returnable),
            *setup.switched_off([*chosen, *((CONDITION, each.condition_id) for each in wanted)]),
        ],
        steps=_at_once(heading, wanted, args) if at_once else _one_by_one(order, heading, wanted, lines),
        inverse=ToolCall(
            tool="delete_rma", arguments={"only_if_untouched": True}, from_result={"rma": "rma"}
        ),
        facts={
            **heading,
            "last_id": max((each["entity_id"] for each in earlier), default=0),
            "fields": [*values],
            "names": {str(each.ordered["item_id"]): label(order, each.ordered) for each in wanted},
            "notify": args.notify,
        },
    )


def _wanted(args: NewReturn, returnable: Returnable, setup: Setup) -> list[_Wanted]:
    order = returnable.order
    if args.items is None:
        left = [_Wanted(each, qty, None) for each in top_lines(order) if (qty := returnable.left(each))]
        if len(left) > _MOST_LINES:
            raise ToolError(f"A return takes up to {_MOST_LINES} items. Say which with `items`.")
        if not left:
            goods = [each for each in top_lines(order) if not each.get("is_virtual")]
            returnable.check((goods or top_lines(order))[0], 1)
        return left
    choose(order, args.items, _NAMING)  # refuses a line that is named twice
    wanted = []
    for item in args.items:
        ordered = choose(order, [item], _NAMING)[0].line
        if item.qty and item.qty % 1:
            raise ToolError(f"The extension counts in whole units, so {item.qty} cannot be returned.")
        qty = int(item.qty or returnable.left(ordered))
        returnable.check(ordered, qty or 1)
        wanted.append(
            _Wanted(ordered, qty, setup.id_of(CONDITION, item.condition) if item.condition else None)
        )
    return wanted


def _line_values(name: str, qty: int, condition_id: int | None, setup: Setup) -> dict[str, Any]:
    return {f"{name} requested": qty, f"{name} condition": setup.label(CONDITION, condition_id)}


def _item(wanted: _Wanted, keys: tuple[str, str, str]) -> Record:
    values = (wanted.ordered["item_id"], wanted.qty, wanted.condition_id)
    return {key: value for key, value in zip(keys, values, strict=True) if value}


def _at_once(heading: Record, wanted: list[_Wanted], args: NewReturn) -> list[Step]:
    body = heading | {"items": [_item(each, _COMPANIONS_KEYS) for each in wanted], "notify": args.notify}
    return [Step(does="open the return", request=routes.OPEN(body=body))]


def _one_by_one(
    order: Record, heading: Record, wanted: list[_Wanted], lines: dict[int, Record]
) -> list[Step]:
    rma = heading | {
        "store_id": order.get("store_id", 0),
        "customer_id": order.get("customer_id"),
        "customer_email": order.get("customer_email") or "",
        "customer_name": full_name(order, "customer_") or full_name(order.get("billing_address") or {}) or "",
    }
    opening = Step(
        does="open the return",
        request=routes.CREATE(body={"rma": rma}),
        fields=[table.name for table in OF_A_RETURN],
    )
    adding = (
        Step(
            does=f"add {label(order, each.ordered)}",
            request=routes.SAVE_LINE(answer_to(0), body={"item": _item(each, _EXTENSIONS_KEYS)}),
            fields=[*lines[each.ordered["item_id"]]],
        )
        for each in wanted
    )
    return [opening, *adding]


def _mail(args: NewReturn, order: Record, setup: Setup, *, at_once: bool) -> list[str]:
    if not args.notify:
        return ["Sends no e-mail."]
    if not at_once:
        raise ToolError(
            "`notify` needs the companion module, since the extension's API cannot send that e-mail. Leave "
            "it out; a later change of status does e-mail the customer."
        )
    policy = setup.policies.get(order.get("store_id", 0))
    if not policy or not policy["enabled"]:
        raise ToolError("Returns are switched off for the order's store view, so no e-mail can be sent.")
    staff = ["E-mails the store's address for new returns."] if policy["notifies_staff"] else []
    return ["E-mails the customer that the return is open. An undo cannot call that back.", *staff]


def _against_policy(order: Record, setup: Setup) -> Iterator[str]:
    """The shop's form holds customers to the policy. Staff may make an exception."""
    if (policy := setup.policies.get(order.get("store_id", 0))) is None:
        return
    if not policy["enabled"]:
        yield "Returns are switched off for the order's store view, so the customer will not see this one."
    if order.get("status") not in policy["order_statuses"]:
        allowed = ", ".join(policy["order_statuses"]) or "none"
        yield f"The order is {order.get('status')}. The statuses that the store takes returns in: {allowed}."
    age = datetime.now(UTC) - datetime.fromisoformat(order["created_at"]).replace(tzinfo=UTC)
    if policy["return_days"] > 0 and age > timedelta(days=policy["return_days"]):
        yield f"The order is {age.days} days old, past the store's return period of {policy['return_days']}."


def _refunded(wanted: list[_Wanted], returnable: Returnable) -> Iterator[str]:
    for each in wanted:
        if refunded := returnable.refunded(each.ordered):
            ordered = int(amount(each.ordered, "qty_ordered"))
            yield f"{refunded} of {ordered} {label(returnable.order, each.ordered)} are already refunded."
