"""What a probe found. It holds numbers and class names, never a record or a setting's value."""

from typing import Literal

from mradvisor.model.proof import Aspect
from mradvisor.model.reasons import Objection
from mradvisor.model.record import Record

# splits: other boundaries between maps. order: other spills and merges. shared_jvm: tasks in one JVM.
# memory: what a map holds is bounded, and was measured.
Tried = Literal["splits", "order", "shared_jvm", "memory"]
MAX_POINTS = 100
COUNTERS = (
    *("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES"),
    *("COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "SPILLED_RECORDS"),
    *("REDUCE_INPUT_GROUPS", "REDUCE_INPUT_RECORDS", "REDUCE_OUTPUT_RECORDS"),
)


class ConfigSet(Record, frozen=True):
    """The first paper's four parameters (input size is maps x split size), and the sort buffer and codec."""

    maps: int
    reducers: int
    split_kb: int
    sort_mb: int
    codec: str | None = None

    def __str__(self) -> str:
        codec = f", {self.codec}" if self.codec else ""
        return f"{self.maps} x {self.split_kb} KB, {self.reducers} red., {self.sort_mb} MB{codec}"


class Series(Record, frozen=True):
    """CPU use in percent of one core, every 10 ms, over the repeats of one set."""

    mean: tuple[float, ...]
    deviation: tuple[float, ...]


class SetProfile(Record, frozen=True):
    config: ConfigSet
    repeats: int
    series: Series
    cpu_seconds: float
    record_bytes: int
    counters: dict[str, int]
    digest: str | None
    """Of the output; None if it differed between repeats."""


class Flow(Record, frozen=True):
    """Data flow, per byte of input file."""

    records_per_byte: float
    record_bytes: float
    """The mean size of a map output record."""
    output_per_byte: float
    spill_records: float
    """The size of the largest spill that the probe made..."""
    combined_share: float
    """...the share of its records that the combiner left..."""
    combine_exponent: float
    """...and how that count grows with the spill (Heaps' law); 1 without a combiner."""
    map_records: float = 0.0
    """From a full run: what one of its maps emitted..."""
    map_combined_share: float = 1.0
    """...and the share of that which was shuffled."""


class Costs(Record, frozen=True):
    """Seconds of one core, as measured in the probe."""

    task: float
    map_per_byte: float
    sort_per_comparison: float
    """For n records, a sort takes this x n log2 n."""
    spill_per_record: float
    reduce_per_record: float


class WriteTrace(Record, frozen=True):
    """Spill write requests, in the order that they were made."""

    tasks: tuple[int, ...] = ()
    sizes: tuple[int, ...] = ()


class Profile(Record, frozen=True):
    sets: tuple[SetProfile, ...]
    flow: Flow
    costs: Costs
    trace: WriteTrace
    objections: dict[Tried, Objection]
    """An aspect that is not here has evidence that it may change."""
    held_mb: float
    files_per_task: float
    input_bytes: int
    probe_seconds: float
    yardstick_seconds: float
    """The time of a fixed piece of work on the probing machine, to compare CPU costs between machines."""
    counts_on_unique_keys: bool = False
    """Order was found not to matter only because the keys look too random to repeat."""
    hottest_key_share: float = 0.0
    runs_children: bool = False
    effect: Objection | None = None
    """Why running the tasks once more may change something outside the output folder."""
    reducer_held_mb: float | None = None
    """What a reducer holds before it has any values. None where that is not known."""

    def objection(self, aspect: Aspect) -> Objection | None:
        """Give what the sample's trials saw against the aspect. They can refuse it, and never grant it."""
        if aspect == "rerun":
            return self.effect
        return self.objections.get("shared_jvm" if aspect == "uber" or aspect == "threads" else aspect)
