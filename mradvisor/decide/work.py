"""The probe's unit costs and a candidate plan in, the CPU seconds and bytes of each of the job's tasks out.

The constants were fitted to full runs of several jobs on the machine that docs/performance.md describes.
"""

import math

from mradvisor.decide.situation import Shape, Situation
from mradvisor.model import settings
from mradvisor.model.profile import Costs, Flow
from mradvisor.model.record import MB, Record

# A sort slows once the records no longer fit the CPU's caches, by a share for each doubling past that size. Measured
# from 2 to 300 MB: 0.09 for records of 100 bytes, and less for small ones, which share cache lines.
CACHED_MB, SLOWDOWN_PER_DOUBLING = 4, 0.09
# Reading, comparing and writing one record again in a merge, in comparisons: a fixed part, and one for each heap level.
MERGE_COMPARISONS, MERGE_COMPARISONS_PER_LEVEL = 26, 0.7
# Opening a spill and its index, and reading them back. Without libhadoop each of those forks `chmod`.
SPILL_SECONDS = 0.006
COPY_SECONDS_PER_BYTE = 1.2e-9
READ_SECONDS_PER_BYTE = 1.5e-9
OUTPUT_SECONDS_PER_BYTE = 4e-9
SYSTEM_CALL_SECONDS = 5e-6
MAX_MERGE_FACTOR = 500
# For a job with no profile. They only rank neutral settings; no prediction is shown from them.
UNKNOWN_FLOW = Flow(
    records_per_byte=0.01, record_bytes=100, output_per_byte=1, spill_records=1, combined_share=1, combine_exponent=1
)
UNKNOWN_COSTS = Costs(
    task=0, map_per_byte=2e-8, sort_per_comparison=3e-8, spill_per_record=3e-7, reduce_per_record=5e-7
)


class MapWork(Record, frozen=True):
    seconds: float
    spills: int
    spill_records: float
    spill_bytes: float
    spill_write_seconds: float
    output_records: float
    output_bytes: float


class Work:
    def __init__(self, situation: Situation, shape: Shape) -> None:
        self._situation, self._shape = situation, shape
        profile = situation.profile
        self.flow, self.costs = (profile.flow, profile.costs) if profile else (UNKNOWN_FLOW, UNKNOWN_COSTS)
        groups, largest_bytes = situation.groups(shape.splits_per_map)
        self.maps = len(groups)
        self._copy_seconds = COPY_SECONDS_PER_BYTE + 2 * SYSTEM_CALL_SECONDS / situation.io_buffer_bytes(shape)
        self.largest_map = self._map(largest_bytes)
        self.mean_map = self._map(situation.input_bytes / max(1, self.maps))
        self.reducer_bytes = self.maps * self.mean_map.output_bytes / max(1, situation.reducers(shape))

    def _combined(self, records: float) -> float:
        """Heaps' law, through the probe's largest spill."""
        flow = self.flow
        return min(
            records, flow.spill_records * flow.combined_share * (records / flow.spill_records) ** flow.combine_exponent
        )

    def merge_factor(self, spills: int) -> int:
        own = int(self._situation.job.number(settings.SORT_FACTOR, 10))
        # A quarter more than the estimate, since one spill too many costs a whole extra pass over some of them.
        return max(own, min(MAX_MERGE_FACTOR, math.ceil(spills * 1.25) + 2)) if self._shape.wide_merge else own

    def _merge(self, records: float, segments: float, factor: int) -> float:
        if segments <= 1:
            return 0.0
        passes = max(1.0, math.log(segments, max(2, factor)))
        comparisons = passes * MERGE_COMPARISONS + MERGE_COMPARISONS_PER_LEVEL * math.log2(segments)
        return records * (
            comparisons * self.costs.sort_per_comparison + passes * self.flow.record_bytes * self._copy_seconds
        )

    def _map(self, input_bytes: float) -> MapWork:
        job, flow, costs = self._situation.job, self.flow, self.costs
        seconds = costs.task + input_bytes * (costs.map_per_byte + READ_SECONDS_PER_BYTE)
        records = input_bytes * flow.records_per_byte if job.reducers else 0
        if not job.reducers:
            seconds += input_bytes * flow.output_per_byte * OUTPUT_SECONDS_PER_BYTE
        slot_bytes = flow.record_bytes + settings.RECORD_OVERHEAD_BYTES
        capacity = self._situation.sort_mb(self._shape) * MB * job.number(settings.SPILL_SHARE, 0.8) / slot_bytes
        spills = math.ceil(records / max(1.0, capacity))
        per_spill = records / max(1, spills)
        kept = self._combined(per_spill)
        # Quicksort sets equal keys aside, so its depth follows the number of distinct ones.
        depth = (
            math.log2(2 + kept) * math.log2(2 + flow.spill_records) / math.log2(2 + self._combined(flow.spill_records))
        )
        doublings = math.log2(max(1.0, per_spill * slot_bytes / MB / CACHED_MB))
        slowdown = 1 + SLOWDOWN_PER_DOUBLING * min(1.0, 0.5 + slot_bytes / 200) * doublings
        sort = per_spill * depth * costs.sort_per_comparison * slowdown
        write = per_spill * costs.spill_per_record + kept * flow.record_bytes * self._copy_seconds
        seconds += spills * (sort + write + SPILL_SECONDS) + self._merge(
            spills * kept, spills, self.merge_factor(spills)
        )
        output = (
            self._combined(records) if spills >= job.number("mapreduce.map.combine.minspills", 3) else spills * kept
        )
        return MapWork(
            seconds=seconds,
            spills=spills,
            spill_records=per_spill,
            spill_bytes=kept * (flow.record_bytes + 2),
            spill_write_seconds=write,
            output_records=output,
            output_bytes=output * (flow.record_bytes + 2),
        )

    @property
    def reducer_seconds(self) -> float:
        job = self._situation.job
        if not job.reducers:
            return 0.0
        records = self.reducer_bytes / (self.flow.record_bytes + 2)
        output_bytes = min(
            self._situation.input_bytes * self.flow.output_per_byte / self._situation.reducers(self._shape),
            4 * self.reducer_bytes,
        )
        seconds = records * self.costs.reduce_per_record + output_bytes * OUTPUT_SECONDS_PER_BYTE
        seconds += self.reducer_bytes * COPY_SECONDS_PER_BYTE
        if self._shape.shuffle_in_memory:
            return seconds
        # MergeManagerImpl: what is fetched goes to disk, and segments small enough for memory are merged on the way.
        small = self.reducer_bytes / max(1, self.maps) < 0.175 * job.heap_mb("reduce") * MB
        through_disk = self.reducer_bytes * self._copy_seconds * 2
        return seconds + through_disk + (self._merge(records, self.maps, self.maps) if small else 0.0)
