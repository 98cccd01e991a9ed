"""Scales the probe's unit costs to the CPU seconds and bytes of each task under a candidate plan."""

import math
from typing import NamedTuple

from mradvisor.decide import compression
from mradvisor.decide.situation import Situation
from mradvisor.model import settings
from mradvisor.model.profile import Costs, Flow
from mradvisor.model.record import MB
from mradvisor.model.shape import Shape

# A sort slows once its records no longer fit so much of the CPU's caches: less for small ones, which share cache lines.
CACHED_MB = 4
# A range from a small sample can be this much larger than the mean one.
UNEVEN_RANGES = 1.1
MAX_MERGE_FACTOR = 500
# Splits differ in what they emit, and one spill too many costs a whole merge.
ONE_SPILL_MARGIN = 1.03
# The spill threshold for that one spill. At 1.0, MapTask can overwrite its own index when the buffer does fill.
WHOLE_SHARE = 0.95
# For a job that has been neither probed nor run. They only rank neutral settings; no prediction is shown from them.
UNKNOWN = (
    Flow(
        records_per_byte=0.01,
        record_bytes=100,
        output_per_byte=1,
        spill_records=1,
        combined_share=1,
        combine_exponent=1,
    ),
    Costs(task=0, map_per_byte=2e-8, sort_per_comparison=3e-8, spill_per_record=3e-7, reduce_per_record=5e-7),
)


class MapWork(NamedTuple):
    map_seconds: float
    sort_seconds: float
    merge_seconds: float
    spills: int
    merge_passes: float
    spill_records: float
    spill_bytes: float
    spill_write_seconds: float
    spilled_records: float
    output_records: float
    output_bytes: float
    """Before any codec."""
    native_seconds: float
    """The part of its time that is not spent in Java."""

    @property
    def seconds(self) -> float:
        return self.map_seconds + self.sort_seconds + self.merge_seconds


class Work:
    def __init__(self, situation: Situation, shape: Shape) -> None:
        self._situation, self._shape = situation, shape
        self._constants = constants = situation.constants
        self.flow, self.costs = situation.measures or situation.likely or UNKNOWN
        self.maps, largest_split_bytes = situation.cuts.layout(shape.maps)
        self._largest_bytes = largest_split_bytes * situation.input_per_split_byte
        self.reducers = situation.reducers(shape)
        calling_seconds = 2 * constants.system_call_seconds / situation.io_buffer_bytes(shape)
        self._comparing_seconds = self.costs.sort_per_comparison * constants.warm_sort
        self._copy_seconds = constants.copy_seconds_per_byte + calling_seconds
        self.compression = compression.of(situation, shape)
        setting_up = situation.cuts.runs(shape.maps) * self.costs.task
        opening = situation.cuts.pieces(shape.maps) * constants.open_seconds
        self._fixed_seconds = (setting_up + opening) / max(1, self.maps)
        self.largest_map = self._map(self._largest_bytes)
        self.mean_map = self._map(situation.input_bytes / max(1, self.maps))
        self.reducer_bytes = self.maps * self.mean_map.output_bytes / max(1, self.reducers)
        self.largest_partition_share = self._largest_partition_share()
        self.skew = self.largest_partition_share * max(1, self.reducers)
        """The largest reducer's input over the mean one's."""
        self.largest_reducer_bytes = self.reducer_bytes * self.skew
        self.shuffle_seconds = self._shuffle_seconds() * situation.pace.reduce
        self.reduce_seconds = self._reduce_seconds() * situation.pace.reduce

    def _largest_partition_share(self) -> float:
        """One key is never divided. By its hash it gets a share of the other keys too, and in a range it need not."""
        if self.reducers <= 1:
            return 1.0
        hottest = self._situation.hottest_key_share
        if self._shape.key_ranges:
            return min(1.0, max(hottest, UNEVEN_RANGES / self.reducers))
        return hottest + (1 - hottest) / self.reducers

    @property
    def _slot_bytes(self) -> float:
        return self.flow.record_bytes + settings.RECORD_OVERHEAD_BYTES

    @property
    def one_spill_mb(self) -> int:
        """Size a buffer that holds all that the largest map emits."""
        emitted_bytes = self._largest_bytes * self.flow.records_per_byte * self._slot_bytes
        return 3 + math.ceil(emitted_bytes * ONE_SPILL_MARGIN / WHOLE_SHARE / MB)

    def combined(self, records: float) -> float:
        """Count what the combiner leaves of so many records, by Heaps' law through the probe's largest spill."""
        flow = self.flow
        left_in_probe = flow.spill_records * flow.combined_share
        growth: float = (records / flow.spill_records) ** flow.combine_exponent
        return min(records, left_in_probe * growth)

    def _combined_map(self, records: float) -> float:
        """Count what it leaves of a whole map. That is far beyond the sample, so a full run's count comes first."""
        flow, by_sample = self.flow, self.combined(records)
        if not flow.map_records:
            return by_sample
        return by_sample * min(1.0, flow.map_records * flow.map_combined_share / self.combined(flow.map_records))

    def merge_factor(self, spills: int) -> int:
        own = int(self._situation.job.number(settings.SORT_FACTOR))
        if not self._shape.wide_merge:
            return own
        # A quarter more than the estimate, since one spill too many costs a whole extra pass over some of them.
        wanted = math.ceil(spills * 1.25) + 2
        return max(own, min(MAX_MERGE_FACTOR, wanted))

    @staticmethod
    def _passes(segments: float, factor: int) -> float:
        return max(1.0, math.log(segments, max(2, factor))) if segments > 1 else 0.0

    def _heap_seconds(self, segments: float) -> float:
        """Time one record's way through the heap of a merge."""
        return self._constants.merge_comparisons_per_level * math.log2(max(1, segments)) * self._comparing_seconds

    def _merge(self, records: float, segments: float, factor: int) -> float:
        passes = self._passes(segments, factor)
        comparing = passes * self._constants.merge_comparisons * self._comparing_seconds + self._heap_seconds(segments)
        copying = passes * self.flow.record_bytes * self._copy_seconds
        return records * (comparing + copying)

    def _sort_seconds(self, records: float) -> float:
        """Time the sort of one spill. Quicksort sets equal keys aside, so its depth follows the distinct ones."""
        in_probe = self.flow.spill_records
        depth = math.log2(2 + self.combined(records)) * math.log2(2 + in_probe) / math.log2(2 + self.combined(in_probe))
        doublings = math.log2(max(1.0, records * self._slot_bytes / MB / CACHED_MB))
        slowdown = 1 + self._constants.slowdown_per_doubling * min(1.0, 0.5 + self._slot_bytes / 200) * doublings
        return records * depth * self._comparing_seconds * slowdown

    def _map(self, input_bytes: float) -> MapWork:
        situation, flow, costs = self._situation, self.flow, self.costs
        constants, pace = self._constants, situation.pace
        per_byte = costs.map_per_byte * constants.warm_map + constants.read_seconds_per_byte
        mapping = self._fixed_seconds + input_bytes * per_byte
        records = input_bytes * flow.records_per_byte if self.reducers else 0
        if not self.reducers:
            mapping += input_bytes * flow.output_per_byte * constants.output_seconds_per_byte
        elif not self._shape.native_sort:
            mapping += situation.sort_mb(self._shape) * constants.buffer_seconds_per_mb
        buffer_records = situation.sort_mb(self._shape) * MB * situation.spill_share(self._shape) / self._slot_bytes
        spills = math.ceil(records / max(1.0, buffer_records))
        per_spill = records / max(1, spills)
        kept = self.combined(per_spill)
        write = per_spill * costs.spill_per_record * constants.warm_spill
        write += kept * flow.record_bytes * self._copy_seconds
        opening = constants.spill_seconds + self.reducers * constants.segment_seconds
        sorting = spills * (self._sort_seconds(per_spill) + write + opening)
        combines_again = spills >= situation.job.number(settings.SPILLS_TO_COMBINE)
        output = self._combined_map(records) if combines_again or spills == 1 else spills * kept
        factor = self.merge_factor(spills)
        passes = self._passes(spills, factor)
        merging = self._merge(spills * kept, spills, factor)
        if self._shape.native_sort:
            sorting, merging = sorting * constants.native_share, merging * constants.native_share
        codec, spilled_bytes = self.compression, spills * kept * flow.record_bytes
        packing = spilled_bytes * codec.pack_seconds_per_byte
        repacking = passes * (packing + spilled_bytes * codec.unpack_seconds_per_byte)
        return MapWork(
            map_seconds=mapping * pace.map,
            sort_seconds=(sorting + packing) * pace.sort,
            merge_seconds=(merging + repacking) * pace.sort,
            native_seconds=(packing + repacking + (sorting + merging) * self._shape.native_sort) * pace.sort,
            spills=spills,
            merge_passes=passes,
            spill_records=per_spill,
            spill_bytes=kept * (flow.record_bytes + 2) * codec.share,
            spill_write_seconds=write * pace.sort,
            spilled_records=spills * kept * max(1.0, passes) + output * (spills > 1),
            output_records=output,
            output_bytes=output * (flow.record_bytes + 2),
        )

    @property
    def reducer_records(self) -> float:
        return self.reducer_bytes / (self.flow.record_bytes + 2)

    @property
    def sent_bytes(self) -> float:
        """What all reducers fetch, as it crosses the network."""
        return self.reducer_bytes * self.reducers * self.compression.share

    @property
    def segments_fit_memory(self) -> bool:
        """Whether a reducer fetches its part of a map's output into memory, and not straight to disk."""
        return self.reducer_bytes / max(1, self.maps) < self._situation.segment_limit_bytes

    @property
    def output_bytes(self) -> float:
        most = 4 * self.reducer_bytes * self.reducers if self.reducers else math.inf
        return min(self._situation.input_bytes * self.flow.output_per_byte, most)

    def _shuffle_seconds(self) -> float:
        """Time the CPU of the mean reducer's fetching."""
        codec = self.compression
        per_byte = self._constants.copy_seconds_per_byte * codec.share + codec.unpack_seconds_per_byte
        seconds = self.reducer_bytes * per_byte + self.maps * self._constants.fetch_seconds
        if self._shape.shuffle_in_memory:
            return seconds
        # MergeManagerImpl: what is fetched goes to disk, and segments small enough for memory are merged on the way.
        seconds += self.reducer_bytes * codec.share * self._copy_seconds * 2
        if self.segments_fit_memory:
            seconds += self._merge(self.reducer_records, self.maps, self.maps)
            seconds += self.reducer_bytes * (codec.pack_seconds_per_byte + codec.unpack_seconds_per_byte)
        return seconds

    def _reduce_seconds(self) -> float:
        """Time the mean reducer's last merge, its code and its output."""
        constants = self._constants
        own_bytes = self.output_bytes / self.reducers if self.reducers else 0.0
        per_record = self.costs.reduce_per_record * constants.warm_reduce + self._heap_seconds(self.maps)
        return self.reducer_records * per_record + own_bytes * constants.output_seconds_per_byte


def work_of(situation: Situation, shape: Shape) -> Work:
    """Work it out once for all the shapes that move the same data in the same way."""
    key = (
        *(shape.maps, shape.sort_mb, shape.spill_share, shape.wide_merge, shape.large_io_buffer, shape.native_sort),
        *(shape.compress, shape.reducers, shape.key_ranges, shape.shuffle_in_memory),
    )
    if key not in situation.works:
        situation.works[key] = Work(situation, shape)
    found: Work = situation.works[key]
    return found
