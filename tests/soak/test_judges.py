"""Each judge passes a sound run, and fails one that is spoilt in a way that it answers for."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.soak import judges
from tests.soak.evidence import Episode, Evidence, Exchange, Footprint

AT_REST = Footprint(12, 200, 16, {"master A": 100_000_000})
RELOADING, CROWDED, STORE_AWAY, KILLING = 10, 30, 50, 70  # the times at which they begin


def exchange(began, *, door="mcp", what="get_order", seconds=0.1, status=200, trouble=None):
    return Exchange(door, what, began, began + seconds, status, trouble)


def refresh(began, **how):
    return exchange(began, door="oauth", what="refresh", **how)


@pytest.fixture
def seen():
    faults = {RELOADING: judges.RELOAD, CROWDED: judges.CROWDED, STORE_AWAY: "store away", KILLING: "kills"}
    effects = {"refund-1": 1, "PEG-00001": 40}
    return Evidence(
        exchanges=[
            exchange(RELOADING + 1),
            exchange(CROWDED + 1),
            exchange(STORE_AWAY + 1, trouble="Cannot reach the store"),
            refresh(STORE_AWAY + 1, seconds=9.9),
            refresh(KILLING + 1, status=502, trouble="Bad Gateway"),
        ],
        episodes=[Episode(fault, began, began + 5, began + 8) for began, fault in faults.items()],
        asked=Counter(effects | {"refund-2": 1}),
        told=Counter(effects),
        stored=Counter(effects),
        logged=Counter(effects),
        pairings=1,
        reloads=2,
        crowds=[1000],
        footprints=[AT_REST, replace(AT_REST, descriptors=199, memory={"master A": 101_000_000})],
    )


def adding(name, entry):
    return lambda seen: getattr(seen, name).append(entry)


def counting(effect, amount, *tallies):
    return lambda seen: [getattr(seen, name).update({effect: amount}) for name in tallies]


def growing(**how):
    return adding("footprints", replace(AT_REST, **how))


SPOILT = {
    judges.applied_once: {
        "a refund made twice, and owned up to": counting("refund-1", 1, "stored", "logged", "told"),
        "a write made after it was reported as failed": counting("refund-2", 1, "stored", "logged"),
        "a write reported as applied that is not there": counting("refund-2", 1, "told"),
        "a delivery overwritten by another": counting("PEG-00001", -7, "stored", "logged"),
    },
    judges.all_logged: {
        "a write that is not logged": counting("refund-2", 1, "stored", "told"),
        "a logged write that is not there": counting("PEG-00001", 7, "logged"),
    },
    judges.connections_kept: {"a refused refresh": adding("lost_connections", "invalid_grant")},
    judges.reloads_unnoticed: {
        "a 502": adding("exchanges", exchange(RELOADING + 1, status=502, trouble="Bad Gateway")),
        "a call begun before": adding("exchanges", exchange(RELOADING - 1, seconds=2, trouble="busy")),
        "a call soon after": adding("exchanges", exchange(RELOADING + 7, status=None, trouble="reset")),
        "masters that did not reload": lambda seen: setattr(seen, "reloads", 0),
    },
    judges.oauth_in_time: {
        "a slow answer": adding("exchanges", refresh(KILLING, seconds=10.1)),
        "no answer": adding("exchanges", refresh(KILLING, status=None, trouble="reset")),
        "a 503 for want of the store": adding("exchanges", refresh(STORE_AWAY, status=503, trouble="later")),
    },
    judges.recovered_alone: {
        "an episode that never ends": adding("episodes", Episode("kills", 90, 91, obstacle="daemon A")),
        "a change left to a person": adding("unsettled", "ch_1 is outcome_unknown"),
    },
    judges.no_growth: {
        "a process": growing(processes=13),
        "a descriptor": growing(descriptors=201),
        "a database connection": growing(database_connections=17),
        "memory": growing(memory={"master A": 104_000_000}),
        "a process that could not be measured": growing(memory={}),
    },
    judges.crowd_unnoticed: {
        "a refused client": adding("exchanges", exchange(CROWDED + 1, status=None, trouble="refused")),
        "too small a crowd": adding("crowds", 999),
    },
    judges.no_defects: {
        "a 500": adding("exchanges", exchange(KILLING, status=500, trouble="The server failed")),
        "a traceback": adding("defects", "Traceback"),
    },
}


def missed(seen):
    return [judge for judge in judges.ALL if judge(seen).breaches]


def test_a_sound_run_satisfies_every_judge(seen):
    assert missed(seen) == []


def test_an_empty_run_satisfies_none():
    assert missed(Evidence()) == list(judges.ALL)
    assert set(SPOILT) == set(judges.ALL)


@pytest.mark.parametrize(
    ("judge", "spoil"),
    [pytest.param(judge, spoil, id=name) for judge, ways in SPOILT.items() for name, spoil in ways.items()],
)
def test_a_breach_is_found_by_its_judge_alone(seen, judge, spoil):
    spoil(seen)
    assert missed(seen) == [judge]
