"""The counts and the vitals as Prometheus metrics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from server import __version__
from server.monitoring.counts import BUCKETS
from server.monitoring.vitals import Vitals
from server.settings import Settings
from workers import BOARD
from workers.tally import Key

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_COUNTERS = {
    "http_requests": ("Requests answered.", "endpoint", "status"),
    "tool_calls": ("Tool calls.", "tool", "outcome"),
    "tool_seconds": ("Time spent in tool calls.", "tool"),
    "store_requests": ("Requests to the store. A read's retries count with it.", "outcome"),
    "workers_started": ("Workers forked.",),
    "children_lost": ("Workers and keepers that ended before their time.", "cause"),
    "reloads": ("Reloads.", "outcome"),
}

_Series = Mapping[Key, float]


def exposition(settings: Settings, vitals: Vitals | None) -> bytes:
    """`vitals` is None while the database is away."""
    shared = _shared(vitals) if vitals else ()
    return generate_latest(_Ready([*_counted(), *_own(settings, vitals), *shared]))


@dataclass
class _Ready(Collector):
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def _counted() -> Iterator[Metric]:
    counted: defaultdict[str, dict[Key, float]] = defaultdict(dict)
    for key, total in BOARD.tally.totals().items():
        counted[key[0]][key[1:]] = total
    # Hundreds of tools are never called. The others show their zeros, so that a first failure is a rise.
    called = {tool for (tool, _), total in counted["tool_calls"].items() if total}
    for name, (meaning, *labels) in _COUNTERS.items():
        counter = CounterMetricFamily(f"storehand_{name}", meaning, labels=labels)
        for values, total in counted[name].items():
            if "tool" not in labels or values[0] in called:
                counter.add_metric(values, total)
        yield counter
    yield _histogram("http_request_seconds", "Time to answer a request.", ["endpoint"], counted["http"])
    yield _histogram("store_request_seconds", "Time that the store took.", [], counted["store"])


def _histogram(name: str, meaning: str, labels: list[str], series: _Series) -> Metric:
    histogram = HistogramMetricFamily(f"storehand_{name}", meaning, labels=labels)
    for label in dict.fromkeys(label for label, _ in series):
        counts = accumulate(series[label, str(bound)] for bound in BUCKETS)
        buckets = list(zip(map(floatToGoString, BUCKETS), counts, strict=True))
        histogram.add_metric([label] if labels else [], buckets, series[label, "sum"])
    return histogram


def _own(settings: Settings, vitals: Vitals | None) -> Iterator[Metric]:
    yield _gauges("build_info", "The release that runs.", "version", {__version__: 1})
    yield _gauge("start_time_seconds", "When the master started, in Unix time.", BOARD.started_at)
    yield _gauges("workers", "Workers, the one that answers this included.", "phase", BOARD.census())
    yield _gauge("workers_limit", "The setting max_workers.", settings.max_workers)
    yield _gauge("database_up", "Whether the database answers.", vitals is not None)


def _shared(vitals: Vitals) -> Iterator[Metric]:
    yield _gauge("keeper_up", "Whether a keeper works on the database.", vitals.has_keeper)
    yield _gauge("writes_stopped", "Whether an admin has stopped all writes.", vitals.stop is not None)
    states = vitals.backlog._asdict() | vitals.attention._asdict()
    yield _gauges("open_changes", "Changes that have not ended.", "state", states)
    if vitals.model_age is not None:
        yield _gauge("store_model_age_seconds", "Time since a keeper last read the store.", vitals.model_age)
    if vitals.mirror and vitals.mirror_lag is not None:
        yield _gauge("mirror_lag_seconds", "How far the mirror is behind the store.", vitals.mirror_lag)
        yield _gauge("mirror_backfilled", "Whether its first copy is whole.", vitals.mirror.backfilled)
        yield _gauge("mirror_in_trouble", "Whether its last step failed.", bool(vitals.mirror.trouble))


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"storehand_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"storehand_{name}", meaning, labels=[label])
    for each, value in values.items():
        gauge.add_metric([each], value)
    return gauge
