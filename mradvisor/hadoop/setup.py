"""Picks the little that may be kept of a job's settings and its command line."""

import itertools
from collections.abc import Iterator, Sequence

from mradvisor import engines
from mradvisor.model import settings
from mradvisor.model.execution import Setup
from mradvisor.model.job import Job

MAX_VALUE_LENGTH = 500


def of(job: Job, arguments: Sequence[str], cache_bytes: int) -> Setup:
    kept = sorted(settings.kept(settings.EDITION) & job.values.keys())
    whole = (split for split in job.splits if split.path and not split.cuttable and not split.start)
    return Setup(
        values={name: (job.shown(name) or "")[:MAX_VALUE_LENGTH] for name in kept},
        edition=settings.EDITION,
        chosen=tuple(name for name in kept if name in job.chosen),
        final=tuple(name for name in kept if name in job.final),
        has_combiner=bool(job.role("combiner")),
        runs_children=engines.of(job).runs_children(job),
        takes_options=job.flag("mapreduce.client.genericoptionsparser.used"),
        ignored_options=tuple(name for name, value in dict(_defines(arguments)).items() if _lost(job, name, value)),
        files=len({split.path for split in job.splits if split.path}),
        # A split of a format that can be cut is never much longer than a block.
        unsplittable_bytes=max((split.length for split in whole if split.length > 1.1 * job.block_bytes), default=0),
        cache_bytes=cache_bytes,
    )


def _defines(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Read both `-Dname=value` and `-D name=value`."""
    for word, following in itertools.pairwise([*arguments, ""]):
        name, equals, value = (following if word == "-D" else word[2:]).partition("=")
        if word.startswith("-D") and equals and "." in name:
            yield name, value


def _lost(job: Job, name: str, value: str) -> bool:
    if name in job.old_names or "${" in value or name == settings.MAPS_HINT:  # The local runner overwrites that one.
        return False
    return job.text(name) != value.strip()
