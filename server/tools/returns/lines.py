"""The items on a return, and how many of each were requested, approved and received."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Id, Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Money, Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, FORK, routes
from server.tools.returns.lookup import (
    FINDING,
    Case,
    OneReturn,
    find_case,
    line_name,
    lines_of,
    ordered_line,
    returns_of,
    returns_on,
)
from server.tools.returns.returnable import Returnable
from server.tools.returns.routes import CONDITION, MANAGE, STATUS
from server.tools.returns.setup import Setup, setup_routes
from server.tools.sales.lines import amount, in_whole_units

tools = Toolset(EXTENSION.area)

_QUANTITIES = ("qty_requested", "qty_approved", "qty_returned")
_MOST_LISTED = 10

Count = Annotated[int, Field(ge=0, lt=2**31)]


class LinesArgs(PageArgs, OneReturn):
    pass


class LineEdit(OneReturn):
    sku: Text | None = None
    line_id: Id | None = None
    """From get_rma, instead of sku. A return with one item needs neither."""
    qty_requested: Annotated[Count, Field(ge=1)] | None = None
    qty_approved: Count | None = None
    qty_returned: Count | None = None
    """How many have arrived."""
    condition: Text | None = None
    """A code or label, such as `damaged`."""
    clear: list[Literal["qty_approved", "qty_returned", "condition"]] = Field(
        default_factory=list, max_length=3
    )
    as_it_was: UndoOnly[bool] = False  # the quantities that it had may not have added up

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        given = {name for name in (*_QUANTITIES, "condition") if getattr(self, name) is not None}
        if both := given.intersection(self.clear):
            raise ValueError(f"Either set {min(both)} or clear it")
        if not given and not self.clear:
            raise ValueError("Give a quantity or a condition to change")
        return self


class Line(Result):
    line_id: int
    item_id: int
    """The order's line, as create_credit_memo takes it."""
    sku: str | None
    name: str | None
    price: Money | None
    """Of one, in the order's currency, before discount and tax."""
    qty_requested: int
    qty_approved: int | None
    qty_returned: int | None
    condition: str | None
    qty_refunded_on_order: Quantity | None


def shown_line(line: Record, order: Record, setup: Setup) -> Line:
    ordered = ordered_line(order, line) or {}
    return Line(
        line_id=line["entity_id"],
        item_id=line["order_item_id"],
        sku=ordered.get("sku"),
        name=ordered.get("name"),
        price=amount(ordered, "price") if ordered else None,
        **_values(line, setup),
        qty_refunded_on_order=amount(in_whole_units(order, ordered), "qty_refunded") if ordered else None,
    )


@tools.read(
    "List a return's items", right=MANAGE, routes=[*FINDING, routes.LINES], may_use=setup_routes(CONDITION)
)
async def list_rma_items(store: StoreReader, args: LinesArgs) -> Page[Line]:
    """List the products on a return, each with its condition and the quantities requested, approved and
    received."""
    case = await find_case(store, args)
    setup, lines = await Setup.read(store, CONDITION), await lines_of(store, case.id)
    return Page[Line].among(args, [shown_line(each, case.order, setup) for each in lines])


async def _line_now(store: StoreReader, sent: Sent) -> Observed:
    setup, lines = await Setup.read(store, CONDITION), await lines_of(store, sent.facts["rma_id"])
    line = next((each for each in lines if each["entity_id"] == sent.facts["line_id"]), {})
    return Observed(values=_values(line, setup))


@tools.write(
    "Update an item on a return",
    right=MANAGE,
    read_back=_line_now,
    routes=[*FINDING, routes.LINES, routes.SAVE_LINE],
    may_use=setup_routes(CONDITION, STATUS),
    destructive=True,
    idempotent=True,
)
async def update_rma_item(store: StoreReader, args: LineEdit) -> Plan:
    """Record how many of a returned product are approved or have arrived, and in what condition. It sends no
    e-mail, refunds nothing and puts nothing back in stock."""
    case = await find_case(store, args)
    setup, line = (
        await Setup.read(store, CONDITION, STATUS),
        _find(case, await lines_of(store, case.id), args),
    )
    wanted = {name: value for name in _QUANTITIES if (value := getattr(args, name)) is not None}
    wanted |= {"condition_id": setup.id_of(CONDITION, args.condition)} if args.condition else {}
    wanted |= {"condition_id" if name == "condition" else name: None for name in args.clear}
    # A save without the line's id adds a line, and the fork checks only the quantities that it is sent.
    edited = {
        key: line.get(key) for key in ("entity_id", "order_item_id", *_QUANTITIES, "condition_id")
    } | wanted
    changes = differences(_values(line, setup), _values(edited, setup))
    what = f"{line_name(case.order, line)} on return {case.number}"
    if not changes:
        return Plan(summary=f"{what} is already so", entities=[returns_of(case.order)])
    if not args.as_it_was and any(each.field in _QUANTITIES for each in changes):
        _check_sums(edited, is_fork=EXTENSION.module_in(store.model) == FORK)
    if edited["qty_requested"] > line["qty_requested"]:
        await _check_returnable(store, case, edited, setup)
    before = {each.field: line.get(each.field) for each in changes}
    if "condition" in before and line.get("condition_id"):
        before["condition"] = setup.argument(CONDITION, line["condition_id"])
    return Plan(
        summary=f"Update {what}",
        entities=[returns_of(case.order)],
        changes=changes,
        effects=["Sends no e-mail, and moves neither money nor stock."],
        warnings=setup.switched_off([(CONDITION, wanted.get("condition_id"))]),
        steps=[Step(does="save the item", request=routes.SAVE_LINE(case.id, body={"item": edited}))],
        inverse=ToolCall(
            tool="update_rma_item",
            arguments={
                "rma": case.number,
                "line_id": line["entity_id"],
                **{name: value for name, value in before.items() if value is not None},
                "clear": [name for name, value in before.items() if value is None],
                "as_it_was": True,
            },
        ),
        facts={"rma_id": case.id, "line_id": line["entity_id"]},
    )


def _values(line: Record, setup: Setup) -> dict[str, Any]:
    condition = setup.label(CONDITION, line.get("condition_id"))
    return {name: line.get(name) for name in _QUANTITIES} | {"condition": condition}


def _find(case: Case, lines: list[Record], args: LineEdit) -> Record:
    """Only among the return's own: the extension would move another return's line here."""

    def fits(line: Record) -> bool:
        sku = (ordered_line(case.order, line) or {}).get("sku", "")
        return args.line_id in (None, line["entity_id"]) and (args.sku or sku).casefold() == sku.casefold()

    found = list(filter(fits, lines))
    if len(found) == 1:
        return found[0]
    known = [f"{line_name(case.order, each)} (line_id {each['entity_id']})" for each in found or lines]
    listed = ", ".join(known[:_MOST_LISTED]) + " and more" * (len(known) > _MOST_LISTED) or "no items"
    problem = "Say which item with `sku` or `line_id`" if found else "There is no such item on it"
    raise ToolError(f"Return {case.number} has {listed}. {problem}.")


def _check_sums(line: Record, *, is_fork: bool) -> None:
    requested, approved, returned = (line[name] for name in _QUANTITIES)
    if approved is not None and approved > requested:
        raise ToolError(f"qty_approved ({approved}) cannot exceed qty_requested ({requested}).")
    if returned and approved is None and is_fork:
        raise ToolError("Only what is approved can be received. Give qty_approved too.")
    name, most = ("qty_requested", requested) if approved is None else ("qty_approved", approved)
    if returned is not None and returned > most:
        raise ToolError(f"qty_returned ({returned}) cannot exceed {name} ({most}).")


async def _check_returnable(store: StoreReader, case: Case, line: Record, setup: Setup) -> None:
    if ordered := ordered_line(case.order, line):
        returns = await returns_on(store, case.order["entity_id"])
        returnable = await Returnable.read(store, case.order, returns, setup, but=line["entity_id"])
        returnable.check(ordered, line["qty_requested"])
