"""Works out what share of a job's shuffled records its hottest key holds. No partitioning can divide that share."""

from mradvisor.model.outcome import Tasks
from mradvisor.model.profile import Profile

# Key ranges come from a sample, so they are uneven by chance. A range this many times the median is not chance.
UNEVEN_RANGES = 2


def in_sample(profile: Profile) -> float:
    """Give the share after any combiner, which leaves about one record of a key in each spill."""
    flow = profile.flow
    if flow.combined_share >= 1:
        return profile.hottest_key_share
    hot_records = profile.hottest_key_share * flow.spill_records
    return min(1.0, hot_records) / max(1.0, flow.spill_records * flow.combined_share)


def in_run(reducers: Tasks | None, shuffled_records: int, sampled_share: float, *, by_ranges: bool) -> float:
    """Read the share from the reducers' counts. Where those only bound it, keep the sample's within the bounds."""
    if not reducers or not reducers.keys_beside_most_records or not shuffled_records:
        return sampled_share
    records, keys = reducers.most_records, reducers.keys_beside_most_records
    # The fullest reducer's hottest key has at least the mean, and leaves a record for each other key.
    least, most = records / keys, records - keys + 1
    stands_out = not by_ranges or records >= UNEVEN_RANGES * reducers.median_records
    if reducers.count > 1 and reducers.median_keys and stands_out:
        usual_key_records = reducers.median_records / reducers.median_keys
        hot_records = records - (keys - 1) * usual_key_records
    else:
        hot_records = sampled_share * shuffled_records
    return min(1.0, max(least, min(hot_records, most)) / shuffled_records)
