import argparse
import asyncio
import os
import platform
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from time import monotonic

from tests.soak import judges
from tests.soak.run import full_soak

_BREACHES_SHOWN = 10


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description="Run two daemons under faults.")
    parser.add_argument("--seconds", type=float, default=300, help="it takes longer if every fault needs it")
    parser.add_argument("--seed", type=int, default=1, help="chooses the load and the order of the faults")
    options = parser.parse_args()
    machine = (
        f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}, Python {platform.python_version()}"
    )
    machine += f"; load before the run {os.getloadavg()[0]:.1f}"

    folder, began = Path(tempfile.mkdtemp(prefix="soak-")), monotonic()
    print(f"The daemons log to {folder}, which is kept if a requirement is missed.", file=sys.stderr)
    evidence = asyncio.run(soak(folder, options))
    verdicts = [judge(evidence) for judge in judges.ALL]

    print(f"\n{machine}; seed {options.seed}; {monotonic() - began:.0f} s\n")
    show_table(
        ("Requirement", "Figures", "Verdict"),
        [(each.requirement, each.figures, "MISSED" if each.breaches else "met") for each in verdicts],
    )
    show_table(("Fault", "Times", "Requests", "Failed", "Slowest recovery"), by_fault(evidence))
    for verdict in verdicts:
        for breach in verdict.breaches[:_BREACHES_SHOWN]:
            print(f"{verdict.requirement}: {breach}")
    if any(verdict.breaches for verdict in verdicts):
        sys.exit(1)
    shutil.rmtree(folder)


async def soak(folder, options):
    # The daemons have sessions of their own, so they would outlive us if we did not tidy up.
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, asyncio.current_task().cancel)
    return await full_soak(folder, options.seconds, options.seed, show_progress)


def by_fault(evidence):
    for fault in sorted({each.fault for each in evidence.episodes}, key=str.casefold):
        episodes, met = [each for each in evidence.episodes if each.fault == fault], evidence.during(fault)
        recovered = all(each.recovered for each in episodes)
        slowest = f"{max(each.recovered - each.ended for each in episodes):.1f} s" if recovered else "none"
        yield fault, len(episodes), f"{len(met):,}", f"{sum(bool(each.trouble) for each in met):,}", slowest


def show_progress(episode):
    lasted, took = episode.ended - episode.began, episode.recovered - episode.ended
    print(f"{episode.fault}: {lasted:.1f} s, and {took:.1f} s to recover", file=sys.stderr)


def show_table(heads, rows):
    for row in (heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


if __name__ == "__main__":
    main()
