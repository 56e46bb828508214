"""The work that nobody watches: the keeper, the mirror, and changes that have not ended."""

from collections.abc import Iterator

from server.doctor.finding import Finding, fault, fine, note
from server.monitoring.vitals import Vitals

_LAGGING_SECONDS = 900


def examine_background(vitals: Vitals) -> Iterator[Finding]:
    if vitals.has_keeper:
        yield fine("Keeper", "It is running.")
    else:
        yield fault(
            "Keeper",
            "None works on this database, so no job or schedule runs. Start the daemon; if it is running, "
            "its log says why the keeper ends.",
        )
    yield from _mirror(vitals)
    if stop := vitals.stop:
        yield note("Writes", f"{stop} To go on, run `storehand writes resume`.")
    yield from list(_changes(vitals)) or [
        fine("Changes", "None waits for a person, and every outcome is known.")
    ]


def _mirror(vitals: Vitals) -> Iterator[Finding]:
    if (mirror := vitals.mirror) is None:
        return
    as_of = f"It holds the store's orders as of {mirror.followed_to:%Y-%m-%d %H:%M} UTC"
    if mirror.trouble:
        yield fault("Mirror", f"It has stopped: {mirror.trouble} It goes on by itself once that is mended.")
    elif not mirror.backfilled:
        yield note("Mirror", f"The backfill is under way: {mirror.progress}.")
    elif (vitals.mirror_lag or 0) > _LAGGING_SECONDS:
        yield note("Mirror", f"{as_of}, so reports are behind. If it does not catch up, check the keeper.")
    else:
        yield fine("Mirror", f"{as_of}.")


def _changes(vitals: Vitals) -> Iterator[Finding]:
    attention, backlog = vitals.attention, vitals.backlog
    where = "under Approvals or with `storehand approve`"
    if count := attention.left_to_a_person:
        yield fault(
            "Changes",
            f"Only a person can tell the outcome of {_some(count)}. Look in Magento, and for a payment "
            f"at the gateway, then settle each {where}.",
        )
    if count := attention.blocked:
        yield fault("Changes", f"The schedule of {_some(count)} went wrong. Read why {where}.")
    if count := attention.settling:
        yield note("Changes", f"The outcome of {_some(count)} is unknown. The keeper will look again.")
    if count := backlog.awaiting_approval:
        yield note("Changes", f"Approval is wanted for {_some(count)}. Decide each {where}.")


def _some(count: int) -> str:
    return "1 change" if count == 1 else f"{count} changes"
