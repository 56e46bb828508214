import argparse
import os
import platform

from tests.bench.abilities import measure_abilities
from tests.bench.bulk import measure_bulk
from tests.bench.companion import measure_companion
from tests.bench.fronts import direct, through_nginx
from tests.bench.reports import measure_reports
from tests.bench.rows import measure
from tests.bench.stage import cores, set_stage


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description="Measure speed and memory.")
    parser.add_argument("--rounds", type=int, default=5, help="rounds for each side of a comparison")
    parser.add_argument("--seconds", type=float, default=1.75, help="the length of a round")
    parser.add_argument(
        "--only",
        choices=["calls", "abilities", "bulk", "companion", "reports"],
        help="leave the other rows out",
    )
    parser.add_argument("--direct", action="store_true", help="leave nginx and TLS out")
    options = parser.parse_args()
    front = direct if options.direct else through_nginx

    machine = f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{machine}; load before the run {os.getloadavg()[0]:.1f}\n")
    print("| Work | Storehand | Beside it | Result | Target | Verdict |\n" + "| --- " * 6 + "|")
    if options.only in (None, "calls"):
        with set_stage(front) as stage:
            show(measure(stage, options.rounds, options.seconds))
    if options.only in (None, "abilities"):
        show(measure_abilities(front, options.rounds, options.seconds))
    if options.only in (None, "bulk"):
        show(measure_bulk(front, options.rounds))
    if options.only in (None, "companion"):
        show(measure_companion(options.rounds))
    if options.only in (None, "reports"):
        show(measure_reports(front, options.rounds))


def show(rows):
    for row in rows:
        cells = (row.work, row.ours, row.beside, row.result, row.target, "met" if row.met else "MISSED")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
