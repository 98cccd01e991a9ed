"""Asks a waiting driver for its job's splits, a page at a time."""

from collections.abc import Iterator

from msgspec.structs import replace

from mradvisor.hadoop.channel import Server
from mradvisor.hadoop.messages.hook import AskSplits, JobFacts, SplitRow, SplitRows
from mradvisor.model import classes
from mradvisor.model.job import Job, Split

# A page takes about a megabyte of the driver's heap.
PAGE_SPLITS = 2000


def added(job: Job, facts: JobFacts, driver: Server) -> Job:
    """Give the job with its splits, and with what they say of its input."""
    splits, more_paths, hides_paths = [], [], False
    for row in _rows(facts, driver):
        splits.append(_split(row))
        more_paths += row.inner_paths
        hides_paths |= not classes.SPLITS_THAT_NAME_ALL.issuperset(row.classes)
    return replace(job, splits=tuple(splits), more_paths=tuple(more_paths), hides_paths=hides_paths)


def _rows(facts: JobFacts, driver: Server) -> Iterator[SplitRow]:
    for first in range(0, facts.split_count, PAGE_SPLITS):
        request = AskSplits(
            first=first,
            count=PAGE_SPLITS,
            examined_classes=list(classes.PLAIN_SPLITS),
            uniform_formats=list(classes.UNIFORM_FORMATS),
        )
        yield from driver.ask(request, SplitRows).rows


def _split(row: SplitRow) -> Split:
    is_plain = row.mapper is None and row.classes[0] in classes.PLAIN_SPLITS
    cuttable = is_plain and row.codec is None and row.is_splittable
    return Split(path=row.path or "", start=row.start, length=row.length, cuttable=cuttable, tag=row.mapper or "")
