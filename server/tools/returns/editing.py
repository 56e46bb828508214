"""Moving a return on, and deleting one."""

from typing import Self

from pydantic import model_validator

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Text, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, routes
from server.tools.returns.attachments import attachment_field, attachments_of
from server.tools.returns.lookup import (
    FINDING,
    Case,
    OneReturn,
    comments_of,
    find_case,
    line_name,
    lines_of,
    ordered_line,
    return_by_id,
    returns_of,
    returns_on,
)
from server.tools.returns.returnable import RELEASED, Returnable
from server.tools.returns.routes import MANAGE, OF_A_RETURN, REASON, RESOLUTION_TYPE, STATUS
from server.tools.returns.setup import Setup, setup_routes

tools = Toolset(EXTENSION.area)

_MAIL = {
    True: "E-mails the customer the new status, as an undo would again.",
    False: "Sends no e-mail, since returns are switched off for the return's store view.",
    None: "E-mails the customer the new status, as an undo would again, unless returns are switched off for "
    "the return's store view.",
}
_NO_REFUND = "Moves neither money nor stock. To refund and restock, use create_credit_memo."


class ReturnEdit(OneReturn):
    status: Text | None = None
    """A code or label, such as `approved`, `rejected`, `need_details`, `received_by_admin` or `resolved`."""
    reason: Text | None = None
    resolution_type: Text | None = None

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.status or self.reason or self.resolution_type):
            raise ValueError("Give a status, a reason or a resolution_type")
        return self


class Deletion(OneReturn):
    only_if_untouched: UndoOnly[bool] = False


async def _return_now(store: StoreReader, sent: Sent) -> Observed:
    setup, rma = await Setup.read(store, *OF_A_RETURN), await return_by_id(store, sent.facts["rma_id"]) or {}
    notified = rma.get("status_id") == sent.facts["status_id"] and sent.facts["mails"]
    return Observed(values=setup.labels(rma), result={"customer_notified": notified})


@tools.write(
    "Update a return (RMA)",
    right=MANAGE,
    read_back=_return_now,
    routes=[*FINDING, routes.LINES, routes.SAVE],
    may_use=setup_routes(*OF_A_RETURN),
    destructive=True,
    idempotent=True,
)
async def update_rma(store: StoreReader, args: ReturnEdit) -> Plan:
    """Approve, reject or resolve a return request by changing its status, or correct its reason or
    resolution type. A new status e-mails the customer."""
    case, setup = await find_case(store, args), await Setup.read(store, *OF_A_RETURN)
    named = {STATUS: args.status, REASON: args.reason, RESOLUTION_TYPE: args.resolution_type}
    chosen = {table: setup.id_of(table, name) for table, name in named.items() if name}
    moved = {table: row_id for table, row_id in chosen.items() if row_id != case.rma[f"{table.name}_id"]}
    if not moved:
        summary = f"Return {case.number} is already so, and the customer is not e-mailed"
        return Plan(summary=summary, entities=[returns_of(case.order)])
    # All of it: a save without the number renumbers the return, and the e-mail goes to the address sent.
    edited = {key: value for key, value in case.rma.items() if key not in ("created_at", "updated_at")}
    edited |= {f"{table.name}_id": row_id for table, row_id in moved.items()}
    enabled = setup.is_enabled(case.rma["store_id"])
    was, will_be = (setup.code(STATUS, each["status_id"]) for each in (case.rma, edited))
    reopened = was in RELEASED and will_be not in RELEASED
    return Plan(
        summary=f"Update return {case.number} of order {case.order['increment_id']}",
        entities=[returns_of(case.order)],
        changes=differences(setup.labels(case.rma), setup.labels(edited)),
        effects=[
            _MAIL[enabled] if STATUS in moved else "Sends no e-mail.",
            *[_NO_REFUND] * (STATUS in moved and will_be in ("received_by_admin", "resolved", "refunded")),
        ],
        warnings=[
            *setup.switched_off([*moved.items()]),
            *(await _overdrawn(store, case, setup) if reopened else ()),
        ],
        steps=[Step(does="save the return", request=routes.SAVE(case.id, body={"rma": edited}))],
        inverse=ToolCall(
            tool="update_rma",
            arguments={"rma": case.number}
            | {table.name: setup.argument(table, case.rma[f"{table.name}_id"]) for table in moved},
        ),
        facts={
            "rma_id": case.id,
            "status_id": edited["status_id"],
            "mails": STATUS in moved and enabled,
        },
    )


async def _overdrawn(store: StoreReader, case: Case, setup: Setup) -> list[str]:
    """While it held nothing, another return may have taken its items."""
    others = [each for each in await returns_on(store, case.order["entity_id"]) if each != case.rma]
    returnable = await Returnable.read(store, case.order, others, setup)
    return [
        f"It has {line['qty_requested']} of {line_name(case.order, line)}, and only {left} can be returned."
        for line in await lines_of(store, case.id)
        if (ordered := ordered_line(case.order, line))
        and (left := returnable.left(ordered)) < line["qty_requested"]
    ]


async def _what_remains(store: StoreReader, sent: Sent) -> Observed:
    rma = await return_by_id(store, sent.facts["rma_id"])
    files: list[Record] = await attachments_of(store, rma["entity_id"]) or [] if rma else []
    values = dict.fromkeys(sent.facts["files"]) | {attachment_field(each): "attached" for each in files}
    return Observed(values={**values, "return": sent.facts["described"] if rma else None})


@tools.write(
    "Delete a return (RMA)",
    right=MANAGE,
    read_back=_what_remains,
    routes=[*FINDING, routes.LINES, routes.COMMENTS, routes.DELETE],
    may_use=[routes.ATTACHMENTS, routes.DELETE_ATTACHMENT],
    destructive=True,
    idempotent=True,
)
async def delete_rma(store: StoreReader, args: Deletion) -> Plan:
    """Delete a return for good, with its items, comments and attachments. To close one and keep its record,
    use update_rma."""
    case = await find_case(store, args)
    lines, files = await lines_of(store, case.id), await attachments_of(store, case.id)
    comments = (await comments_of(store, case.id, 1)).total
    counted = any(each.get("qty_approved") is not None or each.get("qty_returned") for each in lines)
    if args.only_if_untouched and (comments or files or counted):
        raise ToolError(
            f"Return {case.number} has since been given comments, attachments or quantities, which an undo "
            "would destroy. Reject it with update_rma, or delete it with delete_rma."
        )
    items = ", ".join(f"{each['qty_requested']} of {line_name(case.order, each)}" for each in lines)
    described = f"{case.number}: {items or 'no items'}; comments: {comments}"
    # The extension deletes the attachments' rows with the return, and leaves their files on the disk.
    steps = [
        Step(
            does=f"delete {attachment_field(each)}",
            request=routes.DELETE_ATTACHMENT(case.id, each["id"]),
            fields=[attachment_field(each)],
        )
        for each in files or ()
    ]
    fields = [attachment_field(each) for each in files or ()]
    left_behind = f"Any attached files stay on the server, in var/rma/attachments/{case.id}."
    return Plan(
        summary=f"Delete return {case.number} of order {case.order['increment_id']}",
        entities=[returns_of(case.order)],
        changes=[
            Change(field="return", before=described),
            *(Change(field=x, before="attached") for x in fields),
        ],
        effects=["The customer no longer sees it, and is not e-mailed. Its items can be returned again."],
        warnings=[left_behind] if files is None else [],
        steps=[*steps, Step(does="delete the return", request=routes.DELETE(case.id), fields=["return"])],
        final_because="A deleted return cannot be restored with its number and its comments.",
        facts={"rma_id": case.id, "described": described, "files": [*fields]},
    )
