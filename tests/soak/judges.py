"""One judge for each requirement. None is satisfied by a run in which nothing happened."""

from dataclasses import dataclass

OAUTH_SECONDS = 10
CROWD = 1000
MEMORY_TOLERANCE = 0.03  # an allocator's pools come and go
RELOAD, CROWDED = "reload", "crowd"
STORE_FAULTS = ("store slow", "store answers HTML", "store away")


@dataclass(frozen=True)
class Verdict:
    requirement: str
    figures: str
    breaches: list[str]


def applied_once(seen):
    breaches = [
        *_surplus(seen.stored, seen.asked, "in the store", "asked for"),
        *_surplus(seen.stored, seen.told, "in the store", "reported as applied"),
        *_surplus(seen.told, seen.stored, "reported as applied", "in the store"),
        *_unless(seen.stored, "no write reached the store"),
    ]
    endings = ", ".join(f"{count:,} {status}" for status, count in seen.outcomes.most_common())
    figures = (
        f"{seen.outcomes.total():,} writes ({endings}); an outcome was unknown {seen.were_unknown} times"
    )
    return Verdict("No write applied twice", figures, breaches)


def all_logged(seen):
    breaches = [
        *_surplus(seen.stored, seen.logged, "in the store", "in the log"),
        *_surplus(seen.logged, seen.stored, "in the log", "in the store"),
        *_unless(seen.logged, "the log has no write"),
    ]
    figures = f"{len(seen.stored):,} of the store's documents and quantities compared"
    return Verdict("No write missing from the log", figures, breaches)


def connections_kept(seen):
    refreshes = sum(each.what == "refresh" and not each.trouble for each in seen.exchanges)
    breaches = [*seen.lost_connections, *_unless(seen.pairings and refreshes, "no token was refreshed")]
    figures = (
        f"{seen.pairings:,} connections, {refreshes:,} refreshes; "
        f"{seen.pairings_begun_again} pairings had to be begun again"
    )
    return Verdict("No connection lost by its user", figures, breaches)


def reloads_unnoticed(seen):
    across = seen.during(RELOAD)
    breaches = [*_failed(across), *_unless(across and seen.reloads, "no request met a reload")]
    figures = f"{len(across):,} requests across {seen.reloads} reloads"
    return Verdict("No failed request across a reload", figures, breaches)


def oauth_in_time(seen):
    asked = [each for each in seen.exchanges if each.door == "oauth"]
    seconds = sorted(each.ended - each.began for each in asked) or [0]
    breaches = [
        *(str(each) for each in asked if each.status is None or each.ended - each.began > OAUTH_SECONDS),
        # It needs nothing of the store, so there a quick "try later" is not good enough.
        *_failed(each for each in seen.during(*STORE_FAULTS) if each.door == "oauth"),
        *_unless(asked, "nothing was asked"),
    ]
    figures = (
        f"{len(asked):,} requests; median {1000 * seconds[len(seconds) // 2]:.0f} ms, "
        f"slowest {seconds[-1]:.1f} s; {len(_failed(asked))} answers were errors"
    )
    return Verdict(f"OAuth answers within {OAUTH_SECONDS} s", figures, breaches)


def recovered_alone(seen):
    breaches = [
        *(f"after {each.fault}: {each.obstacle}" for each in seen.episodes if each.recovered is None),
        *seen.unsettled,
        *_unless(seen.episodes, "there was no fault"),
    ]
    slowest = max((each.recovered - each.ended for each in seen.episodes if each.recovered), default=0)
    figures = f"{len(seen.episodes)} episodes; the slowest took {slowest:.1f} s"
    return Verdict("Recovery with no operator", figures, breaches)


def no_growth(seen):
    requirement = "No growth in memory, descriptors or processes"
    if len(seen.footprints) < 2:
        return Verdict(requirement, "", ["the daemons were not measured twice"])
    first, last = seen.footprints[0], seen.footprints[-1]
    counts = {
        name.replace("_", " "): (getattr(first, name), getattr(last, name))
        for name in ("processes", "descriptors", "database_connections")
    }
    sizes = {name: (size / 1e6, last.memory.get(name, 0) / 1e6) for name, size in first.memory.items()}
    said = {name: f"{name} {was} → {now}" for name, (was, now) in counts.items()}
    said |= {name: f"{name} {was:.1f} → {now:.1f} MB" for name, (was, now) in sizes.items()}
    breaches = [
        *(said[name] for name, (was, now) in counts.items() if now > was),
        *(said[name] for name, (was, now) in sizes.items() if not 0 < now <= was * (1 + MEMORY_TOLERANCE)),
    ]
    return Verdict(requirement, "; ".join(said.values()), breaches)


def crowd_unnoticed(seen):
    beside, fewest = seen.during(CROWDED), min(seen.crowds, default=0)
    breaches = [
        *_failed(beside),
        *_unless(beside, "no request met the crowd"),
        *_unless(fewest >= CROWD, f"the crowd had only {fewest} connections"),
    ]
    slowest = max((each.ended - each.began for each in beside), default=0)
    figures = f"{len(beside):,} requests beside {fewest:,} connections; slowest {slowest:.1f} s"
    return Verdict(f"{CROWD:,} idle or trickling connections stop no client", figures, breaches)


def no_defects(seen):
    breaches = [
        *(str(each) for each in seen.exchanges if each.status == 500),
        *seen.defects,
        *_unless(seen.exchanges, "nothing was asked"),
    ]
    return Verdict("No 500 and no traceback", f"{len(seen.exchanges):,} requests", breaches)


# These hold however slow the machine is, and however short the run.
OF_CORRECTNESS = (
    applied_once,
    all_logged,
    connections_kept,
    reloads_unnoticed,
    recovered_alone,
    crowd_unnoticed,
    no_defects,
)
ALL = (*OF_CORRECTNESS, oauth_in_time, no_growth)


def _surplus(more, less, here, there):
    return [f"{name}: {more[name]} {here}, {less[name]} {there}" for name in sorted(more - less)]


def _failed(exchanges):
    return [str(each) for each in exchanges if each.trouble]


def _unless(condition, breach):
    return [] if condition else [breach]
