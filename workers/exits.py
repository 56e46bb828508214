"""Children that have ended: reaping them, and saying why in words."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import suppress

from workers.pool import Child, Phase

FINISHED = "it finished"
RETIRED = "it was ended by SIGTERM"
OVERDUE = "it passed its deadline and was killed"


def cause_of(code: int) -> str:
    known: dict[int, str] = {0: FINISHED, -signal.SIGTERM: RETIRED, -signal.SIGALRM: OVERDUE}
    return known.get(code) or (f"it exited with status {code}" if code > 0 else f"it died of signal {-code}")


def is_news(child: Child, cause: str) -> bool:
    if child.retired_at is not None:
        return cause not in (FINISHED, RETIRED)
    return not (child.phase is Phase.SERVING and cause == FINISHED)


def reap(own: Mapping[int, Child]) -> Iterator[tuple[int, int]]:
    """The exit codes of our children that have ended. The caller's own children are left for it to reap."""
    if os.getpid() == 1:  # orphans are handed to us, and nobody else will reap them
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] in own:
                    yield ended[0], os.waitstatus_to_exitcode(ended[1])
        return
    for pid in own:
        if (ended := os.waitpid(pid, os.WNOHANG))[0]:
            yield pid, os.waitstatus_to_exitcode(ended[1])
