"""`storehand writes`: the switch that stops all writes."""

from typing import Annotated

import typer

from server.access.caller import Caller, local_caller
from server.changes import switch
from server.cli import new_cli
from server.cli.database import Installation, on_database
from server.cli.output import command_line, counted, moment, print_json

cli = new_cli(help="Stop all changes to the store at once, on every machine, and resume them.")

Admin = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The admin whom the audit log names. Default: the operator."),
]

STOPPED_STATUS = 3  # 1 is an error, and 2 a mistake in the command


@cli.command()
def stop(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown to admins and to assistants.")] = "",
    admin: Admin = None,
) -> None:
    """Stop all writes: calls, approvals, undo, schedules and jobs. Reads and previews go on."""

    async def work(at: Installation) -> None:
        if not await switch.stop(at.db, await _person(at, admin), reason):
            print("They were stopped already.")
        await _describe(at)
        print(f"Resume with: {command_line('writes', 'resume')}")

    on_database(work)


@cli.command()
def resume(admin: Admin = None) -> None:
    """Let writes flow again. Jobs go on, and schedules that fell due meanwhile are applied."""

    async def work(at: Installation) -> None:
        if not await switch.resume(at.db, await _person(at, admin)):
            print("They were not stopped.")
        await _describe(at)

    on_database(work)


@cli.command()
def status(as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False) -> None:
    """Say whether writes are stopped, and what waits. Exits with 3 if they are."""

    async def work(at: Installation) -> bool:
        stopped = await switch.current(at.db)
        if as_json:
            said = (
                {"admin": stopped.admin, "reason": stopped.reason, "since": stopped.since} if stopped else {}
            )
            print_json({"stopped": bool(stopped), **said, **(await switch.backlog(at.db))._asdict()})
        else:
            await _describe(at)
        return stopped is not None

    if on_database(work):
        raise typer.Exit(STOPPED_STATUS)


async def _person(at: Installation, admin: str | None) -> Caller:
    """Magento is not asked about them: the switch must work while the store is down."""
    return await local_caller(at.db, admin, ())


async def _describe(at: Installation) -> None:
    if stopped := await switch.current(at.db):
        why = f": {stopped.reason}" if stopped.reason else "."
        print(f"Writes are stopped, by {stopped.admin} since {moment(stopped.since)}{why}")
    elif at.settings.allow_writes:
        print("Writes are on.")
    else:
        print("Writes are not stopped, but these settings leave them off (STOREHAND_ALLOW_WRITES).")
    backlog = await switch.backlog(at.db)
    said = {
        f"{counted(backlog.under_way, 'change')} already at the store": backlog.under_way,
        f"{counted(backlog.jobs, 'job')} {'paused' if stopped else 'queued or running'}": backlog.jobs,
        f"{counted(backlog.overdue, 'schedule')} due": backlog.overdue,
        f"{counted(backlog.scheduled, 'schedule')} for later": backlog.scheduled,
        f"{counted(backlog.awaiting_approval, 'change')} awaiting approval": backlog.awaiting_approval,
    }
    for line in filter(said.get, said):
        print(f"  {line}")
