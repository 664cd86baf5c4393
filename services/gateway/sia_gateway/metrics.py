"""Prometheus metrics. Every gateway reports the whole system, from the database and Redis."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import get_args

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from sia_shared.domain.annotation import Verdict
from sia_shared.store.jobs import LATENCY_BUCKETS
from sia_shared.wire.api import Lane, QueueStatus

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4


def render(queues: Sequence[QueueStatus], counts: dict[str, int] | None) -> bytes:
    class Snapshot(Collector):
        def collect(self) -> Iterator[Metric]:
            yield from _queues(queues)
            if counts is not None:
                yield from _counts(counts)

    return generate_latest(Snapshot())


def _queues(queues: Sequence[QueueStatus]) -> Iterator[Metric]:
    backlog = GaugeMetricFamily("sia_backlog_jobs", "Jobs waiting", labels=["stage", "lane"])
    oldest = GaugeMetricFamily("sia_oldest_job_seconds", "The longest wait", labels=["stage"])
    running = GaugeMetricFamily("sia_running_jobs", "Jobs under a lease", labels=["stage"])
    workers = GaugeMetricFamily("sia_workers", "Live worker processes", labels=["stage"])
    for queue in queues:
        backlog.add_metric([queue.name, "interactive"], queue.interactive)
        backlog.add_metric([queue.name, "bulk"], queue.bulk)
        oldest.add_metric([queue.name], queue.oldest_seconds)
        running.add_metric([queue.name], queue.running)
        workers.add_metric([queue.name], queue.workers)
    yield from (backlog, oldest, running, workers)


def _counts(counts: dict[str, int]) -> Iterator[Metric]:
    ended = CounterMetricFamily("sia_jobs", "Jobs ended", labels=["state"])
    for state in ("done", "failed", "cancelled"):
        ended.add_metric([state], counts.get(f"ended:{state}", 0))
    verdicts = CounterMetricFamily("sia_verdicts", "The machine's answers", labels=["verdict"])
    for verdict in get_args(Verdict):
        verdicts.add_metric([verdict], counts.get(f"verdict:{verdict}", 0))
    latency = HistogramMetricFamily("sia_job_seconds", "From acceptance to end", labels=["lane"])
    bounds = [*(str(bound / 1000) for bound in LATENCY_BUCKETS), "+Inf"]
    for lane in get_args(Lane):
        each = (counts.get(f"latency:{lane}:{bound}", 0) for bound in (*LATENCY_BUCKETS, "inf"))
        buckets = list(zip(bounds, accumulate(each), strict=True))
        latency.add_metric([lane], buckets, counts.get(f"latency_sum:{lane}", 0) / 1000)
    retaken = CounterMetricFamily("sia_retaken_jobs", "Leases lapsed", counts.get("retaken", 0))
    yield from (ended, verdicts, latency, retaken)
