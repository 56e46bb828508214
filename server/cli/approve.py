"""`storehand approve`: the console's Approvals page, in a terminal."""

from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

import typer

from server import app
from server.access.caller import Caller
from server.changes import approvals
from server.changes.outcome import Outcome
from server.changes.records import ChangeRecord
from server.changes.showing import whole
from server.changes.verdict import Status
from server.cli import new_cli
from server.cli.acting import AdminOption, acting_admin
from server.cli.database import Installation, on_database
from server.cli.outcomes import batch_sections, differences, print_sections, printable, row_line
from server.cli.output import moment, print_table
from server.cli.prompts import at_terminal, confirm
from server.db.snapshots import load_model
from server.errors import OperatorError
from server.logs import configure_logs
from server.magento.model import StoreModel
from server.runtime import Links, open_links

cli = new_cli()

T = TypeVar("T")
_DONE = (Status.APPLIED, Status.SCHEDULED, Status.QUEUED, Status.RUNNING)


@cli.command()
def approve(
    change_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, list what waits.")
    ] = None,
    admin: AdminOption = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve without asking.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Refuse it.")] = False,
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="With --reject: the reason, for the assistant.")
    ] = "",
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Take its alert off the list.")] = False,
    happened: Annotated[
        bool | None,
        typer.Option("--happened/--did-not-happen", help="Settle an unknown outcome, once you have checked."),
    ] = None,
) -> None:
    """Show a change that waits for a person, and approve, reject or settle it."""
    decisions = yes + reject + dismiss + (happened is not None)
    if decisions > (1 if change_id else 0):
        raise OperatorError(
            "Give a change's ID, and at most one of --yes, --reject, --dismiss and --happened."
        )
    if change_id is None:
        _list(_as(admin, approvals.waiting))
        return
    change, outcome = _as(
        admin, lambda links, person: _shown(links, approvals.find(links, person, change_id))
    )
    _show(change, outcome)
    if not decisions and not _approved_at_terminal(change):
        return

    approving = yes or not decisions

    def decide(links: Links, person: Caller) -> Awaitable[ChangeRecord]:
        if dismiss:
            return approvals.dismiss(links, person, change.id)
        if happened is not None:
            return approvals.settle(links, person, change.id, applied=happened)
        return (
            approvals.reject(links, person, change.id, note)
            if reject
            else approvals.approve(links, person, change.id)
        )

    _, outcome = _as(admin, lambda links, person: _shown(links, decide(links, person)))
    made = ", ".join(f"{name} {value}" for name, value in (outcome.result or {}).items())
    verdict = " ".join(filter(None, [f"{change.id} is now {outcome.status}.", made, outcome.reason]))
    if approving and outcome.status not in _DONE:
        raise OperatorError(verdict)
    print(f"\n{printable(verdict)}")


def _as(admin: str | None, work: Callable[[Links, Caller], Awaitable[T]]) -> T:
    async def run(at: Installation) -> T:
        configure_logs(at.settings.log_level, at.settings.secrets())
        person = await acting_admin(at, admin, ["all"])
        model = await load_model(at.db, at.settings.store()[0]) or StoreModel()
        async with open_links(app.build_runtime(at.settings, at.database_url, model)) as links:
            return await work(links, person)

    return on_database(run)


async def _shown(links: Links, found: Awaitable[ChangeRecord]) -> tuple[ChangeRecord, Outcome]:
    change = await found
    return change, await whole(await links.database.connection(), links.runtime.model, change)


def _approved_at_terminal(change: ChangeRecord) -> bool:
    if change.status is Status.UNKNOWN:
        raise OperatorError("Find out whether it happened, then say so with --happened or --did-not-happen.")
    if change.status is not Status.AWAITING_APPROVAL:
        return False
    if at_terminal() and confirm("Approve and apply?"):
        return True
    raise OperatorError("The change is still waiting: approve it with --yes, or refuse it with --reject.")


def _list(changes: list[ChangeRecord]) -> None:
    if not changes:
        print("Nothing waits for you.")
        return
    rows = (
        (
            each.id,
            "alert" if each.alert else each.status,
            printable(each.plan.summary),
            each.admin,
            moment(each.created_at),
        )
        for each in changes
    )
    print_table(("ID", "Status", "Change", "Asked by", "Asked at"), rows)


def _show(change: ChangeRecord, outcome: Outcome) -> None:
    sections: dict[str, list[str]] = {
        "Change": [outcome.summary],
        "Status": [outcome.status],
        "Asked by": [f"{change.admin} through {change.client}, {moment(change.created_at)}"],
        "Alert": [outcome.alert] if outcome.alert else [],
        "Applies at": [outcome.apply_at] if outcome.apply_at else [],
        "Reverts at": [outcome.revert_at] if outcome.revert_at else [],
        "Held as": outcome.needs_approval or [],
        "Fields": list(differences(outcome.changes)),
        "Rows": [*map(row_line, outcome.rows or ())],
        "Effects": outcome.effects,
        "Warnings": outcome.warnings,
        "Reason": [outcome.reason] if outcome.reason else [],
        "Undo": [outcome.why_not_undoable or "It can be undone."],
    }
    print_sections(sections | batch_sections(outcome))
