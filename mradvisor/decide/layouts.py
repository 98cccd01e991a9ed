"""Holds what follows from a job's splits and nodes alone, so that the plans under several policies share it."""

import functools

from mradvisor.decide.groups import Groups
from mradvisor.decide.placement import Placement
from mradvisor.decide.sizes import Layout, Sizes
from mradvisor.decide.stretches import Stretches
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job


class Layouts:
    def __init__(self, job: Job, cluster: Cluster) -> None:
        self.job, self.cluster = job, cluster

    @functools.cached_property
    def sizes(self) -> Sizes:
        return Sizes(self.job)

    @functools.cached_property
    def placement(self) -> Placement:
        return Placement(self.job, self.cluster, self.sizes.lengths)

    @functools.cached_property
    def own(self) -> Layout:
        count, largest_bytes = len(self.job.splits), int(self.sizes.lengths.max(initial=0))
        return Layout(maps=count, largest_bytes=largest_bytes, pieces=count, local_share=self.placement.own_share)

    @functools.cached_property
    def stretches(self) -> Stretches:
        return Stretches(self.job, self.sizes, self.placement)

    @functools.cached_property
    def whole_groups(self) -> Groups:
        return Groups(self.job, self.sizes, self.placement, may_cut=False)

    @functools.cached_property
    def cut_groups(self) -> Groups:
        return Groups(self.job, self.sizes, self.placement, may_cut=True)
