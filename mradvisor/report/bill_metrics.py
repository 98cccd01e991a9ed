"""Writes a bill as metrics for the node exporter's textfile collector, in Prometheus's base units."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from mradvisor.model.bill import Bill, Totals

# Each job is a series of its own, and a cluster can have thousands.
MOST_JOBS = 100
GB_HOUR = 2**30 * 3600
# Each metric's name and help, with its field of Totals and that field's size in the metric's unit.
FIGURES = (
    ("runs", "Runs that ended in the period", "runs", 1),
    ("failed_runs", "Runs that failed or were killed", "failed_runs", 1),
    ("memory_byte_seconds", "Memory that containers held", "gb_hours", GB_HOUR),
    ("wasted_memory_byte_seconds", "Memory that the cures would save", "wasted_gb_hours", GB_HOUR),
    ("core_seconds", "Virtual cores that containers held", "core_hours", 3600),
    ("lost_seconds", "Time that the cures would save", "lost_hours", 3600),
    ("cost", "What the runs cost at the config's prices", "cost", 1),
    ("wasted_cost", "What the cures would save at the config's prices", "wasted_cost", 1),
)
Labels = tuple[str, ...]


def text(bill: Bill) -> str:
    return f"# Written by mradvisor.\n{generate_latest(_Bill(bill)).decode()}"


class _Bill(Collector):
    def __init__(self, bill: Bill) -> None:
        self._bill = bill

    def collect(self) -> Iterator[Metric]:
        bill, saved = self._bill, self._bill.saved
        yield from _of_totals("", (), [((), bill.totals)])
        for grouping, lines in bill.by.items():
            yield from _of_totals(f"{grouping}_", (grouping,), [((line.name,), line) for line in lines])
        # Prometheus puts a label `job` of its own on every series.
        yield from _of_totals("job_", ("name", "user"), [((job.name, job.user), job) for job in bill.jobs[:MOST_JOBS]])
        failures = {(failed.cause,): failed.runs for failed in bill.failures}
        yield _gauge("cause_failed_runs", "Runs that failed, by cause", ("cause",), failures)
        slowness = {(node.name,): node.slowness for node in bill.nodes if node.is_slow}
        yield _gauge("node_slowness_ratio", "A slow node's task times over their like's", ("node",), slowness)
        failed = {(node.name,): node.failed_attempts for node in bill.nodes if node.is_failing}
        yield _gauge("node_failed_attempts", "Attempts that failed on a failing node", ("node",), failed)
        savings = {("measured",): saved.measured_hours * 3600, ("predicted",): saved.predicted_hours * 3600}
        yield _gauge("saved_seconds", "Time that mradvisor has saved", ("basis",), savings)
        yield _gauge("slower_jobs", "Jobs that have got slower", (), {(): len(bill.slower)})
        yield _gauge("unread_files", "Histories that could not be read", (), {(): len(bill.read.unread)})
        yield _gauge("scan_timestamp_seconds", "When the scan ended", (), {(): round(time.time())})


def _of_totals(prefix: str, names: Labels, lines: Sequence[tuple[Labels, Totals]]) -> Iterable[Metric]:
    """Two jobs can share a name, and the exporter refuses a file that has a series twice."""
    for name, meaning, field, unit in FIGURES:
        sums: Counter[Labels] = Counter()
        for labels, line in lines:
            if getattr(line, field) is not None:
                sums[labels] += getattr(line, field) * unit
        if sums:
            yield _gauge(prefix + name, meaning, names, sums)


def _gauge[Key: Labels](name: str, meaning: str, names: Labels, values: Mapping[Key, float]) -> Metric:
    family = GaugeMetricFamily(f"mradvisor_{name}", meaning, labels=names)
    for labels, value in values.items():
        family.add_metric(labels, value)
    return family
