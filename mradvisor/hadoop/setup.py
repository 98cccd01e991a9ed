"""Picks the little that may be kept of a job's settings and its command line."""

import itertools
import re
from collections.abc import Iterator, Sequence

from mradvisor import engines
from mradvisor.model import settings
from mradvisor.model.execution import Setup, Splitting
from mradvisor.model.job import HIDDEN, Job, Split

MAX_VALUE_LENGTH = 500
CACHES = "mapreduce.job.cache.files", "mapreduce.job.cache.archives"
# The suffixes of Hadoop's codecs that cannot be entered in the middle.
COMPRESSED_WHOLE = re.compile(r"\.(gz|deflate|snappy|lz4|zst)$")


def of(job: Job, arguments: Sequence[str], cache_bytes: int) -> Setup:
    kept = sorted(settings.kept(settings.EDITION) & job.values.keys())
    whole_bytes = [split.length for split in job.splits if _is_whole(job, split)]
    return Setup(
        values={name: kept_value(job, name) for name in kept},
        edition=settings.EDITION,
        chosen=tuple(name for name in kept if name in job.chosen),
        final=tuple(name for name in kept if name in job.final),
        has_combiner=bool(job.role("combiner")),
        runs_children=engines.of(job).runs_children(job),
        takes_options=job.flag("mapreduce.client.genericoptionsparser.used"),
        ignored_options=tuple(name for name, value in dict(_defines(arguments)).items() if _lost(job, name, value)),
        files=len({split.path for split in job.splits if split.path}),
        unsplittable_bytes=max(whole_bytes, default=0),
        cache_bytes=_staged_bytes(job, cache_bytes),
        splitting=splitting(job, has_files=any(split.path for split in job.splits), has_whole=bool(whole_bytes)),
    )


def _staged_bytes(job: Job, cache_bytes: int) -> int:
    """Count the cached files that were copied for this job, which no node has yet. A dry run has only all of them."""
    staged_bytes, has_sizes = 0, False
    for name in CACHES:
        for uri, size in zip(job.items(name), job.items(f"{name}.filesizes"), strict=False):
            has_sizes = True
            staged_bytes += count_in(size) if "/.staging/" in uri else 0
    return staged_bytes if has_sizes else cache_bytes


def count_in(text: str) -> int:
    """Give 0 for anything but a number that fits a long."""
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def kept_value(job: Job, name: str) -> str:
    value = job.shown(name) or ""
    return value if len(value) <= MAX_VALUE_LENGTH else f"{value[:MAX_VALUE_LENGTH].rpartition(' ')[0]} {HIDDEN}"


def _is_whole(job: Job, split: Split) -> bool:
    """A split of a format that can be cut is never much longer than a block."""
    if not split.path or split.cuttable or split.start:
        return False
    return split.length > 1.1 * job.block_bytes or bool(COMPRESSED_WHOLE.search(split.path))


def splitting(job: Job, *, has_files: bool, has_whole: bool) -> Splitting:
    input_format = job.role("input").rpartition(".")[2]
    if "Combine" in input_format:
        return "combined"
    if not has_files or "NLine" in input_format:
        return "other"
    return "whole" if has_whole else "sized"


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
