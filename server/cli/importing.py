"""An import in this process. It does the keeper's work on its own job, so it needs no daemon."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from server import app
from server.access.caller import local_caller
from server.calls import run_tool
from server.changes import approvals, jobs
from server.changes.batches.running import ACTIVE
from server.changes.outcome import Outcome
from server.changes.verdict import Status
from server.cli.call_here import model_for
from server.cli.database import Installation, on_database
from server.cli.outcomes import batch_sections, print_sections
from server.cli.output import command_line, console, note
from server.cli.prompts import at_terminal, confirm
from server.cli.tools import named_tool
from server.errors import OperatorError
from server.files.storage import save_local
from server.logs import configure_logs
from server.plugins import listening
from server.runtime import open_links
from server.session import Session
from server.settings import load_settings

_TOOL = "bulk_update_products"
_POLL_SECONDS = 0.25
_OPEN_ROWS = (Status.QUEUED, Status.APPLYING, Status.REJECTED)


@dataclass(frozen=True)
class Answers:
    """None: ask, if there is a terminal."""

    apply: bool | None
    approve: bool | None


def run_import(file: Path, arguments: Mapping[str, Any], admin: str | None, answers: Answers) -> None:
    tool, settings = named_tool(_TOOL), load_settings()
    configure_logs(settings.log_level, settings.secrets())
    app.store_address(settings)  # refused before any database is made

    async def run(at: Installation) -> None:
        caller = await local_caller(at.db, admin, at.config.scopes)
        runtime = app.build_runtime(settings, at.database_url, await model_for(at, tool))
        async with open_links(runtime) as links:
            session = Session(links, caller)
            session.waits_for_jobs, session.is_person = False, True
            if why := session.why_withheld(_TOOL):
                raise OperatorError(f"{_TOOL} is withheld: {why}.")
            await _import(session, {**arguments, "file_id": await save_local(at.db, caller, file)}, answers)

    on_database(run, settings)


async def _import(session: Session, arguments: Mapping[str, Any], answers: Answers) -> None:
    preview = await _followed(session, await _call(session, _TOOL, **arguments), "Reading")
    _show_preview(preview)
    if preview.status is Status.UNCHANGED:
        print("\nThe store is already as the file says.")
    elif preview.status is not Status.PREVIEW:
        raise OperatorError(f"Nothing was changed. {preview.reason or ''}")
    elif answers.apply is not False:
        if not _agrees(answers.apply, f"Apply {preview.row_count:,} rows?"):
            raise OperatorError("Nothing was changed. To apply it without being asked, add --yes.")
        outcome = await _call(session, "apply_change", plan_id=preview.plan_id)
        if outcome.status is Status.AWAITING_APPROVAL:
            outcome = await _approved(session, outcome, answers)
        _show_end(preview, await _followed(session, outcome, "Applying"))


async def _approved(session: Session, outcome: Outcome, answers: Answers) -> Outcome:
    change_id, reasons = outcome.change_id or "", "; ".join(outcome.needs_approval or ())
    if not _agrees(answers.approve, f"It needs approval ({reasons}). Approve it now?"):
        raise OperatorError(
            f"Nothing has changed yet: it awaits approval ({reasons}). Approve it in the console or with "
            f"`{command_line('approve', change_id)}`, and the daemon applies it. --approve does both at once."
        )
    await approvals.approve(session.links, session.caller, change_id)
    return await _call(session, "get_change", change_id=change_id)


def _agrees(answer: bool | None, question: str) -> bool:
    return answer or (at_terminal() and confirm(question))


async def _call(session: Session, tool: str, /, **arguments: Any) -> Outcome:
    async with listening.to_call(session, tool, arguments) as heard:
        heard(outcome := await run_tool(session, await session.permitted(tool), arguments))
    assert isinstance(outcome, Outcome)
    return outcome


async def _followed(session: Session, outcome: Outcome, doing: str) -> Outcome:
    change_id = outcome.change_id or outcome.plan_id or ""

    async def work() -> None:
        # A keeper may take turns too: whoever owns the change at that moment works on it.
        async with open_links(session.runtime) as links:
            while True:
                if not await jobs.give_turn(links, change_id):
                    await anyio.sleep(_POLL_SECONDS)

    if outcome.status not in ACTIVE:
        return outcome
    note(f"{doing} {change_id}. If this command is stopped, a running daemon carries on.", "dim")
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeRemainingColumn(), console=console(stderr=True)) as bar:
        task, said = bar.add_task(doing, total=outcome.row_count), None
        async with anyio.create_task_group() as group:
            group.start_soon(work)
            while outcome.status in ACTIVE:
                await anyio.sleep(_POLL_SECONDS)
                outcome = await _call(session, "get_change", change_id=change_id)
                done = sum(
                    count for name, count in (outcome.progress or {}).items() if name not in _OPEN_ROWS
                )
                bar.update(
                    task, completed=done if outcome.progress else outcome.row_count, total=outcome.row_count
                )
                if outcome.status in ACTIVE and outcome.reason not in (None, said):
                    bar.console.print(said := outcome.reason)
            group.cancel_scope.cancel()
    return outcome


def _show_preview(preview: Outcome) -> None:
    print_sections(
        {
            "Change": [preview.summary],
            **batch_sections(preview),
            "Effects": preview.effects,
            "Warnings": preview.warnings,
            "Applies at": [preview.apply_at] if preview.apply_at else [],
            "Reverts at": [preview.revert_at] if preview.revert_at else [],
            "Needs approval": preview.needs_approval or [],
        }
    )


def _show_end(preview: Outcome, outcome: Outcome) -> None:
    troubled = (row for row in outcome.rows or () if row.reason)
    undo = command_line("call", "undo_change", f"change_id={outcome.change_id}")
    print()
    print_sections(
        {
            "Status": [f"{outcome.change_id} is {outcome.status}. {outcome.reason or ''}"],
            "Rows": [f"{count:,} {name}" for name, count in (outcome.progress or {}).items()],
            "Look at": [f"{row.row} ({row.status}): {row.reason}" for row in troubled],
            "Warnings": [each for each in outcome.warnings if each not in preview.warnings],
            "Undo": [undo] if outcome.status in (Status.APPLIED, Status.PARTLY_APPLIED) else [],
        }
    )
    if outcome.status not in (Status.APPLIED, Status.UNCHANGED, Status.SCHEDULED):
        raise OperatorError(f"The import did not go as planned: it is {outcome.status}.")
