"""Whether there is room: for more connections to the database, and for more workers."""

from collections.abc import Iterator

from server.db.room import Room
from server.doctor.finding import Finding, fault, fine, note
from server.keeper import DATABASE_CONNECTIONS
from server.settings import Settings
from workers import BOARD
from workers.board import CRASHED, FAILED_TO_BOOT, RELOAD_FAILED, TIMED_OUT

_LOSSES = {CRASHED: "crashed or killed", TIMED_OUT: "past the time limit", FAILED_TO_BOOT: "unable to boot"}


def connections_needed(settings: Settings) -> int:
    return settings.max_workers + DATABASE_CONNECTIONS + 1  # the last is the master's, in a reload


def why_over_budget(settings: Settings, room: Room) -> str | None:
    if (needed := connections_needed(settings)) <= room.limit:
        return None
    return (
        f"{settings.max_workers} workers and the keeper need {needed} database connections, but "
        f"PostgreSQL allows {room.limit}: lower STOREHAND_MAX_WORKERS or raise {room.limited_by}."
    )


def examine_connections(settings: Settings, room: Room) -> Finding:
    if reason := why_over_budget(settings, room):
        return fault("Database", reason)
    needed = connections_needed(settings)
    if needed > room.ours + room.free:
        return note(
            "Database",
            f"Other applications hold {room.others} of its {room.server_limit} connections, which leaves "
            f"fewer than the {needed} that this machine may need. Raise max_connections.",
        )
    return fine("Database", f"It allows {room.limit} connections, and each machine needs up to {needed}.")


def examine_workers(settings: Settings) -> Iterator[Finding]:
    """Only a worker can: the counts are in its master's memory."""
    census, totals = BOARD.census(), BOARD.tally.totals()
    usage = f"{census['serving']} serving and {census['spare']} spare, of at most {settings.max_workers}"
    if census["serving"] >= settings.max_workers * 0.9:
        yield note("Workers", f"{usage}, so new connections may wait. Raise max_workers, or add a machine.")
    else:
        yield fine("Workers", f"{usage}.")
    if lost := ", ".join(f"{totals[key]:.0f} {words}" for key, words in _LOSSES.items() if totals[key]):
        yield note("Workers", f"Replaced since the start: {lost}. The daemon's log has each cause.")
    if failed := totals[RELOAD_FAILED]:
        yield note(
            "Workers",
            f"Reloads that failed since the start: {failed:.0f}. The log has the cause: mend it, and reload.",
        )
