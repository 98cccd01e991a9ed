"""Runs what comes between a job's maps and its output: the comparators, the combiner and the reducer."""

from dataclasses import dataclass

from mradvisor.proof import keys
from mradvisor.proof.machine import Machine
from mradvisor.proof.tasks import Scripts, Task


@dataclass
class Shuffle:
    sorting: keys.Comparison
    grouping: keys.Comparison | None
    key_order: keys.KeyOrder | None
    combine: Task | None
    reduce: Task

    @property
    def tasks(self) -> list[Task]:
        grouping = self.grouping.task if self.grouping else None
        return [task for task in (self.sorting.task, grouping, self.combine, self.reduce) if task]


def run_shuffle(machine: Machine, scripts: Scripts, maps: list[Task]) -> Shuffle:
    sorting = keys.compare(machine, keys.SORTING)
    grouping = keys.compare(machine, keys.GROUPING) if machine.given.text(keys.GROUPING) else None
    key_order = keys.order_of(sorting, maps)
    ties_are_alike = key_order is not None and key_order.is_total
    keys_vary = grouping is not None or not ties_are_alike
    return Shuffle(sorting, grouping, key_order, scripts.combine(), scripts.reduce(keys_vary=keys_vary))
