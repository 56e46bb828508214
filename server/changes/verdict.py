"""Decides what became of a change, from how its requests ended and what the store shows. It does no I/O."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, Literal

from server.changes.plan import Change, Data, Observed, Plan, Step


class Status(StrEnum):
    PREVIEWING = "previewing"  # a batch plan's rows are being worked out
    PREVIEW = "preview"
    UNCHANGED = "unchanged"  # the store is already as asked
    AWAITING_APPROVAL = "awaiting_approval"
    SCHEDULED = "scheduled"
    QUEUED = "queued"
    RUNNING = "running"  # a job
    APPLYING = "applying"  # intent is recorded, and a request may be on its way
    APPLIED = "applied"
    PARTLY_APPLIED = "partly_applied"
    UNKNOWN = "outcome_unknown"
    NOT_APPLIED = "not_applied"  # it never reached Magento, so it may be confirmed again
    FAILED = "failed"  # Magento refused it, or ignored it
    SUPERSEDED = "superseded"  # the store had moved on since the preview
    REJECTED = "rejected"
    CANCELLED = "cancelled"
    EXPIRED = "expired"


class Ending(StrEnum):
    """How the last request that was tried came out."""

    ANSWERED = "answered"
    NOT_SENT = "not_sent"
    REFUSED = "refused"
    BROKE = "broke"  # Magento finished with it, in an error that does not say how far it got
    LOST = "lost"  # Magento may still be at work


StepState = Literal["applied", "not_applied", "unknown", "not_sent"]
_Evidence = Literal["all", "some", "none"] | None


class Attempt(Data):
    """As first recorded, it describes a worker that died with its request under way."""

    answers: Sequence[Any] = ()
    ending: Ending = Ending.LOST
    error: str | None = None
    observed: Observed | None = None  # None if the read-back failed
    unreadable: bool = False  # it failed although the store answers, so waiting may never help
    steps: Sequence[StepState] = ()


def judge(plan: Plan, attempt: Attempt, *, waited: bool) -> tuple[Status, list[StepState]]:
    """`waited`: so long has passed that a request which has left no trace is not going to."""
    answered = len(attempt.answers)
    states = [_answered_step(plan, step, attempt.observed) for step in plan.steps[:answered]]
    if attempt.ending is not Ending.ANSWERED:
        states.append(_unanswered_step(plan, plan.steps[answered], attempt, waited))
    states += ["not_sent"] * (len(plan.steps) - len(states))
    if "unknown" in states:
        return Status.UNKNOWN, states
    if "applied" not in states:
        never_arrived = not answered and attempt.ending in (Ending.NOT_SENT, Ending.LOST)
        return Status.NOT_APPLIED if never_arrived else Status.FAILED, states
    whole = set(states) == {"applied"} and all(
        _evidence(plan, step, attempt.observed) != "some" for step in plan.steps
    )
    return Status.APPLIED if whole else Status.PARTLY_APPLIED, states


def surprises(plan: Plan, observed: Observed | None) -> list[tuple[Change, Any]]:
    """The changes that came out otherwise than previewed, each with the value that the store has."""
    values = observed.values if observed else {}
    return [
        (each, values[each.field])
        for each in plan.changes
        if values.get(each.field, each.after) != each.after
    ]


def is_back_as_before(plan: Plan, observed: Observed) -> bool:
    return _by_values(plan.changes, observed) == "none"


def _answered_step(plan: Plan, step: Step, observed: Observed | None) -> StepState:
    if observed is None:
        return "unknown"
    # Magento often answers 200 and does nothing.
    if _evidence(plan, step, observed) == "none":
        return "unknown" if step.gateway else "not_applied"
    return "applied"


def _unanswered_step(plan: Plan, step: Step, attempt: Attempt, waited: bool) -> StepState:
    if attempt.ending is Ending.NOT_SENT:
        return "not_sent"
    evidence = _evidence(plan, step, attempt.observed)
    if attempt.ending is Ending.REFUSED:
        # Only our own stamp outranks a refusal: values may match through someone else's doing.
        return (
            "applied" if attempt.observed and attempt.observed.happened and not step.fields else "not_applied"
        )
    if evidence in ("all", "some"):
        return "applied"
    # Magento calls the gateway before it saves, so there "no trace" does not mean "no money moved".
    if evidence == "none" and not step.gateway and (waited or attempt.ending is Ending.BROKE):
        return "not_applied"
    return "unknown"


def _evidence(plan: Plan, step: Step, observed: Observed | None) -> _Evidence:
    if observed is None:
        return None
    if step.fields:
        return _by_values([each for each in plan.changes if each.field in step.fields], observed)
    if observed.happened is not None:
        return "all" if observed.happened else "none"
    return _by_values(plan.changes, observed) if len(plan.steps) == 1 else None


def _by_values(changes: Sequence[Change], observed: Observed) -> _Evidence:
    seen = [each for each in changes if each.field in observed.values and each.before != each.after]
    exact = [each for each in seen if not each.estimate]
    if not exact:
        moved = any(observed.values[each.field] != each.before for each in seen)
        return "all" if moved else "none" if seen else None
    if all(observed.values[each.field] == each.after for each in exact):
        return "all"
    return "none" if all(observed.values[each.field] == each.before for each in exact) else "some"
