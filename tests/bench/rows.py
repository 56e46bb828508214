"""The measurements. Each runs its sides in turns, and takes the medians."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from statistics import median
from urllib.parse import urlsplit

from tests.bench.fronts import Door
from tests.bench.load import Connection, Exchange, per_second, tool_call
from tests.bench.stage import CONNECTIONS
from tests.bench.steady_store import PROBE
from tests.support.serving import process_serving

MAGENTO_SECONDS = 0.08
CALLS_BEFORE_WEIGHING = 100


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    beside: str
    result: str
    target: str
    met: bool


def measure(stage, rounds, seconds):
    compare = partial(compare_rates, rounds, seconds)
    for callers, work in ((1, "8 kept-alive connections"), (CONNECTIONS, "rate counting over 8 callers")):
        baselines = {
            "SDK, one process": stage.baseline[callers],
            "SDK, a process per core": stage.baseline_on_each_core[callers],
        }
        yield from compare(f"`list_stores`, {work}", stage.ours[callers], baselines, 2)
    bare = {"bare loop": [stage.bare_anew] * CONNECTIONS}
    yield from compare("A new connection for each request", [stage.ours_anew] * CONNECTIONS, bare, 0.8)

    reads = _reads(stage)
    for tool, exchange in reads.items():
        yield _time_on_top(stage, tool, exchange, calls=max(1, round(4 * rounds * seconds)))
    yield _memory(stage, [stage.ours[1][0], *reads.values()])


def compare_rates(rounds, seconds, work, ours, others, target):
    sides = [partial(per_second, each, seconds) for each in (ours, *others.values())]
    our_rates, *other_rates = in_turns(rounds, sides)
    for name, rates in zip(others, other_rates, strict=True):
        ratios = sorted(our / their for our, their in zip(our_rates, rates, strict=True))
        figures = (f"{median(our_rates):,.0f}/s", f"{name}: {median(rates):,.0f}/s")
        result = f"{median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        yield Row(work, *figures, result, f"{target} times", median(ratios) >= target)


def in_turns(rounds, sides):
    """Each side's samples. The order is reversed from round to round, and the first round only warms up."""
    samples = {side: [] for side in sides}
    for number in range(rounds + 1):
        for side in sides if number % 2 else reversed(sides):
            samples[side].append(side())
    return [each[1:] for each in samples.values()]


def _reads(stage):
    def call(tool, **arguments):
        return tool_call(stage.door, stage.tokens[0], tool, **arguments)

    order = call("search_orders")[1]["items"][0]["order"]
    sku = call("search_products")[1]["items"][0]["sku"]
    return {"get_order": call("get_order", order=order)[0], "get_product": call("get_product", sku=sku)[0]}


def _time_on_top(stage, tool, exchange, calls):
    store, rounds = stage.store, []
    store.seconds = MAGENTO_SECONDS
    probe = Exchange(Door(urlsplit(store.base_url).port), PROBE, b"{}")
    with closing(Connection(exchange.door)) as ours, closing(Connection(probe.door)) as direct:

        def through_us():
            before, taken = store.rounds, ours.milliseconds(exchange)
            rounds.append(store.rounds - before)
            return taken

        through, alone = map(median, in_turns(calls, [through_us, partial(direct.milliseconds, probe)]))
    store.seconds = 0
    result = f"{max(rounds)} round, {through - alone:.1f} ms on top"
    met = max(rounds) == 1 and through - alone <= 3
    return Row(f"`{tool}`", f"{through:.1f} ms", f"the store: {alone:.1f} ms", result, "1 round, 3 ms", met)


def _memory(stage, calls):
    ours = _megabytes(stage.daemon.pid, stage.daemon.port, calls)
    bare = _megabytes(stage.bare_pid, stage.bare_port, [stage.bare_anew])
    work = f"Private memory of a worker after {CALLS_BEFORE_WEIGHING} calls"
    return Row(
        work, f"{ours:.1f} MB", f"bare loop: {bare:.1f} MB", f"{ours / bare:.1f} times", "12 MB", ours <= 12
    )


def _megabytes(parent, port, exchanges):
    """Past the proxy, so that one worker gets every call."""
    with closing(Connection(Door(port))) as connection:
        for exchange in islice(cycle(exchanges), CALLS_BEFORE_WEIGHING):
            connection.ask(exchange)
        return process_serving(connection.sock.getsockname(), parent).memory_full_info().uss / 1e6
