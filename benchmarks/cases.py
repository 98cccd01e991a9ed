"""What the benchmark times: each job and the mixed batch, with their sizes."""

from enum import StrEnum
from typing import NamedTuple

from benchmarks import workloads
from mradvisor.model import settings


class Group(StrEnum):
    TEN = "the ten"
    HELD_OUT = "held out"
    """Never used to fit the model."""
    SMALL_FILES = "small files"
    BATCH = "batch"


class Case(NamedTuple):
    name: str
    group: Group
    size_mb: int
    """Of each job's input."""
    jobs: tuple[str, ...]
    """Names in workloads.KINDS. Several are started at once."""
    options: dict[str, object]
    """The jobs' own, which every contender gets."""
    site: dict[str, object]
    """Defaults in the client's mapred-site.xml."""

    @property
    def label(self) -> str:
        """Results are stored under it, so it changes with all that makes another case of this one."""
        own = (f"{name}={value}" for name, value in self.options.items())
        return ", ".join([self.name, f"{self.size_mb} MB", *own])

    @property
    def repeats_itself(self) -> bool:
        """Whether plain Hadoop writes the same bytes each time. Between maps, the order of values is chance."""
        return self.name != "unordered-join"

    @property
    def takes_reducers(self) -> bool:
        """K-means' driver reads part-r-00000 alone."""
        return self.name != "kmeans"


class Sizes(NamedTuple):
    """In MB, for a stock run of about a minute."""

    on_workers: int
    on_one_machine: int


SIZES = {
    Group.TEN: {
        **dict.fromkeys(("wordcount", "terasort", "exim", "index", "join"), Sizes(320, 1000)),
        "grep": Sizes(128, 128),
        "kmeans": Sizes(100, 100),
        "streaming": Sizes(320, 128),
        "gzip": Sizes(240, 100),
        "small-files": Sizes(6, 25),
    },
    Group.HELD_OUT: dict.fromkeys((*workloads.HELD_OUT, "unordered-join"), Sizes(320, 320)),
    Group.SMALL_FILES: {"files-of-8-mb": Sizes(384, 384), "files-of-100-kb": Sizes(200, 200)},
    Group.BATCH: {"batch": Sizes(128, 128)},
}
GROUP_OF = {name: group for group, sizes in SIZES.items() for name in sizes}
# Stock asks for 45 GB of containers for these, and four workers have 16.
BATCH = "wordcount", "terasort", "exim", "index", "sessions", "largest"
BATCH_SITE = {settings.MAP_MB: 2048, settings.REDUCE_MB: 2048}
# Starting a job takes a worker half a minute.
ITERATIONS_ON_WORKERS = {"kmeans.iterations": 2}
# On a cluster, a baseline would take over an hour for this case. It reads a tenth of the files.
SAMPLED, SAMPLED_TIMES = "files-of-100-kb", 10


def named(name: str, *, on_workers: bool, scale: float = 1) -> Case:
    group = GROUP_OF[name]
    sizes = SIZES[group][name]
    size_mb = max(1, round(scale * (sizes.on_workers if on_workers else sizes.on_one_machine)))
    if group is Group.BATCH:
        return Case(name, group, size_mb, BATCH, {}, BATCH_SITE)
    options = ITERATIONS_ON_WORKERS if on_workers and name == "kmeans" else {}
    return Case(name, group, size_mb, (name,), options, {})
