"""Everything that a decision may look at, and the shape of one candidate plan."""

import functools
from dataclasses import dataclass

from mradvisor.model import settings
from mradvisor.model.advice import Match, Past
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.policy import Policy
from mradvisor.model.profile import Aspect, Profile
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record


class Shape(Record, frozen=True):
    """One field a rule. Each default means "as the job has it"."""

    quick_polling: bool = False
    quick_heartbeat: bool = False
    lean_master: bool = False
    lean_maps: bool = False
    quick_reducers: bool = False
    large_io_buffer: bool = False
    splits_per_map: int = 1
    sort_mb: int | None = None
    wide_merge: bool = False
    slow_start: float | None = None
    no_speculation: bool = False
    shuffle_in_memory: bool = False
    uber: bool = False
    threads: int | None = None
    reducers: int | None = None


@dataclass(frozen=True)
class Situation:
    job: Job
    cluster: Cluster
    profile: Profile | None
    match: Match
    policy: Policy
    past: tuple[Past, ...] = ()
    """The latest first."""

    def objection(self, *aspects: Aspect) -> Objection | None:
        objections = self.profile.objections if self.profile else {}
        return next((objections[aspect] for aspect in aspects if aspect in objections), None)

    @property
    def held_mb(self) -> float:
        return self.profile.held_mb if self.profile else 0.0

    @functools.cached_property
    def input_bytes(self) -> int:
        return self.job.input_bytes

    @functools.cached_property
    def runs(self) -> list[list[int]]:
        """Split numbers, in stretches that are adjacent in one file and were cut only because a block ended.

        Any other cut was somebody's choice: NLineInputFormat's, for one, or a number of maps that the user asked for.
        """
        splits = self.job.splits
        runs: list[list[int]] = []
        for number in sorted(range(len(splits)), key=lambda n: (splits[n].path, splits[n].start)):
            split, last = splits[number], splits[runs[-1][-1]] if runs else None
            adjacent = last and (last.path, last.start + last.length) == (split.path, split.start)
            if adjacent and last and last.cuttable and split.cuttable and last.length == self.job.block_bytes:
                runs[-1].append(number)
            else:
                runs.append([number])
        return runs

    @functools.cached_property
    def _groups(self) -> dict[int, tuple[list[list[int]], int]]:
        return {}

    def groups(self, splits_per_map: int) -> tuple[list[list[int]], int]:
        """Each stretch in even parts of at most that many splits, and the bytes of the largest part."""
        if splits_per_map not in self._groups:
            groups = []
            for run in self.runs:
                parts = -(-len(run) // splits_per_map)
                groups += [run[len(run) * part // parts : len(run) * (part + 1) // parts] for part in range(parts)]
            largest = max((sum(self.job.splits[n].length for n in group) for group in groups), default=0)
            self._groups[splits_per_map] = groups, largest
        return self._groups[splits_per_map]

    def sort_mb(self, shape: Shape) -> int:
        return shape.sort_mb or int(self.job.number(settings.SORT_MB, 100))

    def threads(self, shape: Shape) -> int:
        return shape.threads or int(self.job.number(settings.LOCAL_THREADS, 1))

    def reducers(self, shape: Shape) -> int:
        return shape.reducers or self.job.reducers

    def io_buffer_bytes(self, shape: Shape) -> int:
        return LARGE_IO_BUFFER_BYTES if shape.large_io_buffer else int(self.job.number(settings.IO_BUFFER, 4096))

    @property
    def master_mb(self) -> int:
        return self.cluster.rounded_mb(self.job.number(settings.MASTER_MB, 1536))

    @property
    def slots(self) -> int:
        """How many maps the cluster's memory holds beside the master."""
        map_mb = self.cluster.rounded_mb(self.job.container_mb("map"))
        return max(
            1,
            (self.cluster.nodes - 1) * (self.cluster.node_mb // map_mb)
            + (self.cluster.node_mb - self.master_mb) // map_mb,
        )


LARGE_IO_BUFFER_BYTES = 64 << 10
