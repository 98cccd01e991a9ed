"""Finds a driver that reads those of Hadoop's counters and reports which a plan changes."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from mradvisor.model import settings
from mradvisor.model.proof import Aspect
from mradvisor.proof import flow
from mradvisor.proof.classfile import ClassFile, DamagedError, Member, Method
from mradvisor.proof.events import short
from mradvisor.proof.given import Given
from mradvisor.proof.rules import Obstacle, Rule, obstacle, pinned
from mradvisor.proof.table import NEW, OLD


class Figures(NamedTuple):
    """Counters that change together."""

    names: str
    """Between bars. Where a job's own counter could have the name, as with BYTES_READ, that of its group stands."""
    changed_by: str
    aspects: tuple[Aspect, ...]
    settings: tuple[str, ...] = ()


REPORTS = "getTaskReports|getTaskCompletionEvents"
OF_COMBINER = Figures(
    "REDUCE_INPUT_RECORDS|COMBINE_INPUT_RECORDS|COMBINE_OUTPUT_RECORDS", "other spills", ("order", "splits")
)
FIGURES = (
    Figures("SPILLED_RECORDS|MERGED_MAP_OUTPUTS", "other spills", ("order", "splits"), (settings.COLLECTOR,)),
    Figures(
        "MAP_OUTPUT_MATERIALIZED_BYTES|REDUCE_SHUFFLE_BYTES|FILE_BYTES_READ|FILE_BYTES_WRITTEN|FileSystemCounter",
        "other spills",
        ("order", "splits"),
        (settings.COLLECTOR, settings.COMPRESS, settings.CODEC),
    ),
    # The native collector leaves out the length that goes before a Text (MapOutputCollector.cc).
    Figures("MAP_OUTPUT_BYTES", "other collectors", (), (settings.COLLECTOR,)),
    Figures(
        "TOTAL_LAUNCHED_MAPS|SHUFFLED_MAPS|SPLIT_RAW_BYTES|DATA_LOCAL_MAPS|RACK_LOCAL_MAPS|OTHER_LOCAL_MAPS"
        f"|NUM_UBER_SUBMAPS|HDFS_BYTES_READ|HDFS_READ_OPS|FileInputFormatCounter|FileInputFormat$Counter"
        f"|getMapTaskReports|{REPORTS}",
        "other splits",
        ("splits", "turns"),
    ),
    Figures(
        "TOTAL_LAUNCHED_REDUCES|SHUFFLED_MAPS|NUM_UBER_SUBREDUCES|HDFS_BYTES_WRITTEN|HDFS_BYTES_READ|HDFS_READ_OPS"
        f"|HDFS_WRITE_OPS|FileOutputFormatCounter|FileOutputFormat$Counter|getReduceTaskReports|{REPORTS}",
        "more reducers",
        ("ranges",),
    ),
)
NAMES = sorted({name for figures in (*FIGURES, OF_COMBINER) for name in figures.names.split("|")})
ANY_NAME = re.compile("|".join(map(re.escape, NAMES)).encode())

ALL_COUNTERS = f"{NEW}/Counters", f"{OLD}/Counters", f"{NEW}/counters/AbstractCounters"
GROUPS = f"{NEW}/CounterGroup", f"{OLD}/Counters$Group", f"{NEW}/counters/CounterGroupBase"
NARROWING = "findCounter", "getCounter", "getGroup", "incrCounter", "<init>"
LISTING = "iterator", "spliterator", "forEach", "size"
HADOOPS_GROUP = re.compile(rb"org.apache.hadoop.mapred[\w./$]*(Task|Job|Format|\$)Counter(?!s)")
LOGGER = re.compile(r".*/(Log|Logger|Category)")


def obstacles(given: Given, *, has_combiner: bool) -> Iterator[Obstacle]:
    changing = (*FIGURES, OF_COMBINER) if has_combiner else FIGURES
    for cls, data in given.driver_classes.items():
        named = {name.decode() for name in ANY_NAME.findall(data)}
        reads_all = b"Counter" in data and _reads_all(data)
        for figures in changing:
            for name in sorted(named.intersection(figures.names.split("|"))):
                yield from _refused(figures, f"{short(cls)} reads {name}")
            if reads_all:
                yield from _refused(figures, f"{short(cls)} goes through Hadoop's counters")


def _refused(figures: Figures, reading: str) -> Iterator[Obstacle]:
    detail = f"{reading}, which {figures.changed_by} change"
    if figures.aspects:
        yield obstacle(Rule.TUNED_SETTING, detail, *figures.aspects)
    yield from pinned(detail, *figures.settings)


def _reads_all(data: bytes) -> bool:
    """Say whether a class lists or prints all of a job's counters, or all of one of Hadoop's groups."""
    with contextlib.suppress(DamagedError):
        methods = ClassFile(data).methods.values()
        calls = [member for method in methods for _, member in flow.with_calls(method) if member]
        lists_group = any(_lists_group(member) for member in calls) and bool(HADOOPS_GROUP.search(data))
        return lists_group or any(map(_takes_all, calls)) or any(map(_hands_on_all, methods))
    return False


def _lists_group(member: Member) -> bool:
    is_of_enum = member.owner in (f"{NEW}/TaskCounter", f"{NEW}/JobCounter") and member.name in ("values", "valueOf")
    return is_of_enum or (member.owner in GROUPS and member.name in LISTING)


def _takes_all(member: Member) -> bool:
    is_joined = member.name.startswith("makeConcat") and any(f"L{cls};" in member.type for cls in ALL_COUNTERS)
    return is_joined or (member.owner in ALL_COUNTERS and member.name not in NARROWING)


def _hands_on_all(method: Method) -> bool:
    """Say whether the counters are passed on as any object, as they are to `println`, to `printf` or to `append`."""
    variables = set()
    for (before, giver), (after, taker) in itertools.pairwise(flow.with_calls(method)):
        is_loaded = before.opcode == flow.ALOAD and before.operands[0] in variables
        if not is_loaded and not (giver and giver.type.endswith(tuple(f")L{cls};" for cls in ALL_COUNTERS))):
            continue
        if after.opcode == flow.ASTORE:
            variables.add(after.operands[0])
        takes_any = taker and "Ljava/lang/Object;)" in taker.type and not LOGGER.fullmatch(taker.owner)
        if takes_any or after.opcode == flow.AASTORE:
            return True
    return False
