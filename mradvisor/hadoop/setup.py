"""A job and its command line in, the little of them that may be kept out."""

import itertools
from collections.abc import Iterator, Sequence

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.model.outcome import Setup

MAX_VALUE_LENGTH = 500


def of(job: Job, arguments: Sequence[str], cache_bytes: int) -> Setup:
    kept = sorted(settings.REPORTED & job.values.keys())
    whole = (split for split in job.splits if split.path and not split.cuttable and not split.start)
    return Setup(
        values={name: (job.shown(name) or "")[:MAX_VALUE_LENGTH] for name in kept},
        chosen=tuple(name for name in kept if name in job.chosen),
        final=tuple(name for name in kept if name in job.final),
        has_combiner=bool(job.role("combiner")),
        runs_children=job.runs_children,
        takes_options=job.flag("mapreduce.client.genericoptionsparser.used"),
        ignored_options=tuple(name for name, value in dict(_defines(arguments)).items() if _lost(job, name, value)),
        files=len({split.path for split in job.splits if split.path}),
        # A split of a format that can be cut is never much longer than a block.
        unsplittable_bytes=max((split.length for split in whole if split.length > 1.1 * job.block_bytes), default=0),
        cache_bytes=cache_bytes,
    )


def _defines(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Both `-Dname=value` and `-D name=value`."""
    for word, following in itertools.pairwise([*arguments, ""]):
        name, equals, value = (following if word == "-D" else word[2:]).partition("=")
        if word.startswith("-D") and equals and "." in name:
            yield name, value


def _lost(job: Job, name: str, value: str) -> bool:
    if name in job.old_names or "${" in value or name == "mapreduce.job.maps":  # The local runner overwrites that one.
        return False
    return job.text(name) != value.strip()
