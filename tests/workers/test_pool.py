"""The master's decisions, with no process and no clock."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers import Generation, Options
from workers.pool import LEAVING_SECONDS, Backoff, Phase, Pool, is_crowded


def generation(keeper=None, **options):
    return Generation(options=Options(**options), open_worker=None, keeper=keeper)


class Simulation:
    def __init__(self, **settings):
        self.pool, self.now, self._last_pid = Pool(), 0.0, 0
        self.pool.propose(generation(**settings))

    def turn(self):
        plan = self.pool.plan(self.now)
        for pid in plan.retire:
            self.pool.children[pid].retired_at = self.now
        for child in plan.fork:
            self._last_pid += 1
            self.pool.children[self._last_pid] = child
        return plan

    def pids(self, phase):
        return [pid for pid, child in self.pool.children.items() if child.phase is phase]

    def move(self, source, target, count=None):
        for pid in self.pids(source)[:count]:
            self.pool.observe(pid, target, math.inf)

    def end(self, pid):
        return self.pool.lose(self.pool.children.pop(pid), self.now)

    def settle(self):
        while self.turn().fork:
            self.move(Phase.BOOTING, Phase.SPARE)
        return self


def test_one_worker_goes_first_and_the_rest_follow_it():
    run = Simulation(keeper=object())
    assert [child.phase for child in run.turn().fork] == [Phase.BOOTING]
    assert not run.turn().fork
    assert run.pool.observe(1, Phase.SERVING, math.inf)  # it was never seen as a spare
    assert [child.phase for child in run.turn().fork] == [Phase.BOOTING] * 4 + [Phase.KEEPING]


def test_the_old_generation_is_retired_only_when_the_new_one_is_warm():
    run = Simulation(keeper=object()).settle()
    old, (keeper,) = list(run.pool.children), run.pids(Phase.KEEPING)
    run.pool.propose(generation(keeper=object()))
    assert not run.turn().retire
    run.move(Phase.BOOTING, Phase.SPARE)
    assert run.turn().retire == old
    assert run.pids(Phase.KEEPING) == [keeper]
    run.end(keeper)
    assert [child.phase for child in run.turn().fork] == [Phase.KEEPING]


def test_at_the_cap_one_spare_gives_way_to_the_trial():
    run = Simulation(max_workers=4).settle()
    run.pool.propose(generation(max_workers=4))
    (leaving,) = run.turn().retire
    assert not run.turn().retire
    run.end(leaving)
    assert [child.lineage for child in run.turn().fork] == [run.pool.candidate]


def test_a_lowered_cap_leaves_room_to_serve_while_the_old_workers_drain():
    run = Simulation().settle()
    run.move(Phase.SPARE, Phase.SERVING)
    run.pool.propose(generation(max_workers=2))
    run.settle()
    assert sum(child.lineage is run.pool.current for child in run.pool.children.values()) == 2


def test_a_candidate_gets_three_tries():
    run, verdicts = Simulation(), []
    for _ in range(3):
        run.turn()
        verdicts.append(run.end(*run.pids(Phase.BOOTING)))
        plan = run.turn()
        assert not plan.fork
        run.now = plan.wake_at
    assert verdicts == [False, False, True]


@pytest.mark.parametrize("dies_as", [Phase.BOOTING, Phase.SPARE])
def test_workers_that_keep_dying_are_forked_slowly(dies_as):
    run, forks = Simulation().settle(), 0
    while run.now < 60:
        for pid in list(run.pool.children):
            run.end(pid)
        forks += len(run.turn().fork)
        run.move(Phase.BOOTING, dies_as)
        run.now += 0.01
    assert 30 <= forks <= (40 if dies_as is Phase.BOOTING else 4 * 40)  # a round every 2 s


def test_a_back_off_doubles_to_its_limit_and_is_forgotten():
    backoff, delays = Backoff(longest=1), []
    for pause in (0, 0, 0, 0, 0, 0, 60):
        backoff.fail(max(backoff.until, 0) + pause)
        delays.append(backoff.delay)
    assert delays == [0.1, 0.2, 0.4, 0.8, 1, 1, 0.1]


def test_after_a_stop_only_a_worker_with_a_connection_and_the_keeper_may_take_their_time():
    run = Simulation(spare_workers=2, keeper=object(), timeout=50).settle()
    run.pool.observe(1, Phase.SERVING, 100)
    run.pool.stop()
    assert run.turn().retire == [1, 2, 3]
    assert run.pool.plan(LEAVING_SECONDS + 1).kill == [2]
    assert run.pool.plan(51).kill == [2, 3]
    assert run.pool.plan(101).kill == [1, 2, 3]


@pytest.mark.parametrize(("cap", "most_kept"), [(32, 28), (8, 6), (2, 1), (1, 0)])
def test_crowding(cap, most_kept):
    options = Options(max_workers=cap)
    assert (is_crowded(most_kept, options), is_crowded(most_kept + 1, options)) == (False, True)


@given(
    cap=st.integers(1, 6),
    events=st.lists(st.sampled_from(["reload", "warm", "accept", "wait", *Phase]), min_size=20, max_size=80),
)
def test_whatever_happens_the_cap_holds_and_the_pool_recovers(cap, events):
    settings = {"max_workers": cap, "keeper": object()}
    run = Simulation(**settings).settle()
    for event in events:
        if event == "reload":
            run.pool.propose(generation(**settings))
        elif event == "warm":
            run.move(Phase.BOOTING, Phase.SPARE, 1)
        elif event == "accept":
            run.move(Phase.SPARE, Phase.SERVING, 1)
        elif event == "wait":
            run.now += 1
        elif run.pids(event):
            run.end(run.pids(event)[0])
        run.turn()
        keepers = len(run.pids(Phase.KEEPING))
        assert keepers <= 1
        assert len(run.pool.children) - keepers <= cap
    for _ in range(4):
        run.now += 60
        for pid, child in list(run.pool.children.items()):
            if child.retired_at is not None or child.phase is Phase.SERVING:
                run.end(pid)
        run.move(Phase.BOOTING, Phase.SPARE)
        run.settle()
    assert {child.lineage for child in run.pool.children.values()} == {run.pool.current}
    assert (len(run.pids(Phase.SPARE)), len(run.pids(Phase.KEEPING))) == (min(cap, 4), 1)


@pytest.mark.parametrize(
    "options", [{"max_workers": 0}, {"max_workers": 5000}, {"spare_workers": 0}, {"timeout": math.nan}]
)
def test_options_that_could_never_serve_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Options(**options)
