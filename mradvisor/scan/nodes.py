"""Finds slow and failing nodes, by comparing each node's tasks with their like in the same job."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlite_utils import Database
lazy import numpy as np  # The processes that read histories do not pay for it.

from mradvisor.hadoop import diagnostics
from mradvisor.hadoop.executions import FinishedTask
from mradvisor.hadoop.jhist import Events, Setback
from mradvisor.model.bill import Node
from mradvisor.model.outcome import Cause
from mradvisor.model.scanned import OnNode

NO_NODE = "", "UNKNOWN"
RECORDS = {"map": "MAP_INPUT_RECORDS", "reduce": "REDUCE_INPUT_RECORDS"}
# Tasks are alike if their records are within this factor of the median's. Shorter ones are mostly noise.
ALIKE, LEAST_SECONDS = 1.5, 2.0
# A node is slow if at least so many of its tasks took, in the geometric mean, so many times as long.
LEAST_COMPARED, SLOW = 5, 1.4
# A node is failing after so many failures, at so many times the others' rate.
LEAST_FAILURES, FAILING = 3, 3
BATCH = 2000


def of_run(events: Events) -> dict[str, OnNode]:
    counts: defaultdict[str, list[float]] = defaultdict(lambda: [0.0] * len(OnNode._fields))

    def add(host: str, **amounts: float) -> None:
        for field, amount in amounts.items():
            counts[host][OnNode._fields.index(field)] += amount

    for task in events.account.tasks:
        add(task.host, attempts=1)
    for setback in events.setbacks:
        add(setback.host, attempts=1, failed=1, blamed=_points_at_node(setback))
    for kind in RECORDS:
        for host, slowness in _slowness([task for task in events.account.tasks if task.kind == kind]):
            add(host, compared=1, log_slowness=math.log(slowness))
    return {host[:255]: OnNode._make(numbers) for host, numbers in counts.items() if host not in NO_NODE}


def _points_at_node(setback: Setback) -> bool:
    failure = diagnostics.failure([("map", setback.error)])
    if failure and failure.cause is Cause.FETCH:  # The master blames the map whose output could not be fetched.
        return "Too many fetch" in setback.error
    return setback.was_overcome or bool(failure and failure.cause in diagnostics.OF_NODES)


def _slowness(tasks: Sequence[FinishedTask]) -> Iterator[tuple[str, float]]:
    if len({task.host for task in tasks}) < 2:
        return
    records = [task.counters.get(RECORDS[task.kind], 0) + 1 for task in tasks]
    usual = statistics.median_low(records)
    alike = [task for task, count in zip(tasks, records, strict=True) if usual / ALIKE <= count <= usual * ALIKE]
    # Until its shuffle has ended, a reducer waits for other nodes.
    seconds = [max(1, task.finish - (task.shuffled or task.start)) / 1000 for task in alike]
    if len(alike) > 1 and (usual_seconds := statistics.median_low(seconds)) >= LEAST_SECONDS:
        yield from ((task.host, own / usual_seconds) for task, own in zip(alike, seconds, strict=True))


def troubled(db: Database) -> tuple[Node, ...]:
    names: dict[int, str] = dict(db.execute("select id, name from nodes").fetchall())
    size, width = max(names, default=0) + 1, len(OnNode._fields) + 1
    # The last row counts the runs in which a node had a failure.
    sums = np.zeros((width, size))
    cursor = db.conn.execute("select numbers from chosen cross join placements using (run)")
    while batch := cursor.fetchmany(BATCH):
        ids, *columns = np.frombuffer(b"".join(numbers for (numbers,) in batch), np.float32).reshape(-1, width).T
        nodes = ids.astype(int)
        columns.append(np.sign(columns[OnNode._fields.index("failed")]))
        for row, column in enumerate(columns):
            sums[row] += np.bincount(nodes, column, size)
    everywhere = OnNode._make(sums[:-1].sum(axis=1).tolist())
    found = (
        _node(names[number], OnNode._make(column[:-1]), column[-1], everywhere)
        for number, column in enumerate(sums.T.tolist())
        if column[0]
    )
    listed = (node for node in found if node.is_slow or node.is_failing)
    return tuple(sorted(listed, key=lambda node: (-node.is_failing * node.failed_attempts, -node.slowness)))


def _node(name: str, own: OnNode, failing_runs: float, everywhere: OnNode) -> Node:
    other_attempts = everywhere.attempts - own.attempts
    others_rate = (everywhere.failed - own.failed) / max(1, other_attempts)
    has_evidence = own.blamed >= LEAST_FAILURES or (failing_runs >= LEAST_FAILURES and other_attempts > 0)
    slowness = math.exp(own.log_slowness / max(1, own.compared))
    # Among many nodes, some have a few failures more than the rest by chance.
    is_chance = own.failed < own.attempts * others_rate + 3 * math.sqrt(own.attempts * others_rate) + LEAST_FAILURES - 1
    return Node(
        name=name,
        attempts=round(own.attempts),
        failed_attempts=round(own.failed),
        slowness=round(slowness, 2),
        is_slow=own.compared >= LEAST_COMPARED and slowness >= SLOW,
        is_failing=has_evidence and not is_chance and own.failed / own.attempts >= FAILING * others_rate,
    )
