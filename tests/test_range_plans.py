"""When key ranges are planned, and where their boundaries fall."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor.decide.plan import decide
from mradvisor.hadoop.messages.probe import SampledKeys
from mradvisor.model import ranges, settings
from mradvisor.model.cluster import NodeGroup
from mradvisor.model.job import Split
from mradvisor.model.past import Pin
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.proof import Proof, Word
from mradvisor.model.ranges import Ranging
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Kind
from mradvisor.model.shape import Shape
from mradvisor.probe.keys import KeySample, Places
from mradvisor.report import export
from tests.records import LOCAL, REFERENCES, cluster, job, refusing, situation, values

FILES = {ranges.NEW_REDUCER_API: "true", settings.OUTPUT: "/out"}
WORKER = NodeGroup(count=4, memory_mb=4096, vcores=8, cores=0.45)
SMALL_WORKERS = cluster(
    nodes=4, cores_per_node=1, node_mb=4096, container_max_mb=4096, groups=(WORKER,), link_bytes_per_second=12.5e6
)
THIS_MACHINE = cluster(framework="local", cores_per_node=4, node_mb=4000)
SORT = REFERENCES["terasort"].profile


def eight_files(site=None, user=None, file_mb=40):
    splits = [Split(path=f"/in/{number}", start=0, length=file_mb * MB, cuttable=True) for number in range(8)]
    return replace(job(site=FILES | (site or {}), user=user), splits=tuple(splits))


def planned(kind="terasort", **fields):
    return decide(situation(kind, **{"job": eight_files(), "cluster": SMALL_WORKERS} | fields))


def why_not(plan):
    assert not plan.shape.key_ranges
    return next(left.objection.why for left in plan.left_alone if left.name == settings.PARTITIONER)


def test_reducers_that_ranges_bring_are_not_also_advised_or_left_alone():
    plan = planned()
    assert settings.REDUCERS in values(plan)
    assert settings.REDUCERS not in {entry.name for entry in (*plan.advised, *plan.left_alone)}


def test_a_sort_on_four_small_workers_gets_a_range_for_each_which_is_never_exported():
    plan = planned()
    assert values(plan)[settings.REDUCERS] == "4"
    of_ranges = set(ranges.values(eight_files(), 4, MB))
    assert {change.kind for change in plan.settings if change.name in of_ranges} == {Kind.RESHAPING}
    assert not of_ranges & {change.name for change in export.changes(plan)}
    assert not of_ranges & {change.name for change in export.changes(replace(plan, portable=None))}
    observed = planned(policy=Policy(mode=Mode.OBSERVE))
    assert not of_ranges & {change.name for change in export.changes(observed)}


def test_local_mode_gets_threads_for_its_ranges():
    local = eight_files(LOCAL | {"fs.defaultFS": "file:///"}, file_mb=50)
    slow_reducer = replace(SORT, reducer_held_mb=2.0, costs=replace(SORT.costs, reduce_per_record=5e-6))
    shape = planned(job=local, cluster=THIS_MACHINE, profile=slow_reducer).shape
    assert shape.key_ranges == shape.reduce_threads == 4


def test_in_local_mode_a_shuffle_that_is_large_for_the_heap_and_has_a_hot_key_needs_a_reducer_that_only_folds():
    profile = replace(SORT, reducer_held_mb=2.0, hottest_key_share=0.25)
    local = {"job": eight_files(LOCAL, file_mb=100), "profile": profile}
    local["pin"] = Pin(run="r", shape=Shape(key_ranges=4, reduce_threads=4))
    assert not planned(**local, cluster=THIS_MACHINE).shape.reduce_threads
    assert planned(**local, cluster=THIS_MACHINE, proof=Proof(folds_values=True)).shape.reduce_threads
    small_heap = replace(THIS_MACHINE, node_mb=1000)
    shared = values(planned(**local, cluster=small_heap, proof=Proof(folds_values=True)))
    assert 4 * int(shared[settings.SHUFFLE_BYTES]) <= 500 * MB


def test_a_job_that_shuffles_little_takes_no_sample():
    assert not planned("grep").shape.key_ranges
    assert not planned(job=eight_files(file_mb=1)).shape.key_ranges


@pytest.mark.parametrize("seen_by", ["the probe", "this run's sample"])
def test_a_hot_key_takes_the_gain_away(seen_by):
    def with_share(share):
        if seen_by == "the probe":
            return planned(profile=replace(SORT, hottest_key_share=share))
        return planned(ranging=Ranging(hottest_share=share))

    assert with_share(0.0).predicted_seconds < with_share(0.5).predicted_seconds
    assert not with_share(0.98).shape.key_ranges


@pytest.mark.parametrize(
    "site",
    [
        {"mapreduce.output.fileoutputformat.compress": "true"},
        {"mapreduce.job.outputformat.class": "org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat"},
        {"mapreduce.job.output.group.comparator.class": "Own"},
        {settings.OUTPUT: "s3a://bucket/out"},
        {settings.COMMITTER_FACTORY: "Own"},
    ],
    ids=lambda site: next(iter(site)),
)
def test_parts_that_would_not_join_into_the_same_file_are_refused(site):
    assert why_not(planned(job=eight_files(site))) is Why.LAYOUT


def test_one_reducer_that_the_user_asked_for_stays():
    assert why_not(planned(job=eight_files(user={settings.REDUCERS: "1"}))) is Why.USER_SET


def test_the_owners_word_gives_ranges_only_after_their_trial():
    vouched = {"proof": refusing("ranges"), "policy": Policy(words=frozenset([Word.STATELESS]))}
    assert why_not(planned(proof=refusing("ranges"))) is Why.OPAQUE
    assert why_not(planned(**vouched, profile=replace(SORT, untried=frozenset(["ranges"])))) is Why.NO_PROFILE
    assert planned(**vouched).shape.key_ranges


def sample_of(sizes):
    keys = [number.to_bytes(2) for number in range(len(sizes))]
    return KeySample(SampledKeys(keys=keys, pairs=sizes, pair_bytes=sizes))


@given(st.lists(st.floats(0, 1e6), min_size=2, max_size=50), st.integers(2, 50), st.booleans())
def test_boundaries_rise_and_leave_each_range_a_key(sizes, wanted, is_combined):
    count = min(wanted, len(sizes))
    firsts = [0, *map(int.from_bytes, sample_of(sizes).boundaries(count, is_combined=is_combined))]
    assert len(firsts) == count
    assert all(one < other for one, other in itertools.pairwise(firsts))


def test_a_hot_key_gets_a_range_of_its_own_unless_a_combiner_folds_it():
    sample = sample_of([900.0] + [1.0] * 99)
    assert [int.from_bytes(key) for key in sample.boundaries(4, is_combined=False)] == [1, 34, 67]
    assert [int.from_bytes(key) for key in sample.boundaries(4, is_combined=True)] == [25, 50, 75]
    assert (round(sample.hottest_share(is_combined=False), 1), sample.hottest_share(is_combined=True)) == (0.9, 0.01)


def test_the_sample_reads_little_and_of_every_file():
    reads = Places(eight_files(), 32).reads()
    assert sum(read.length for read in reads) <= MB / 2
    per_file = Counter(read.path for read in reads)
    assert (len(per_file), max(per_file.values()) - min(per_file.values()) <= 2) == (8, True)


def test_the_word_reorder_frees_ranges_whose_trial_saw_only_what_the_order_explains():
    seen = Objection(why=Why.ORDER_MATTERS, detail="the output differed")
    word = Policy(words=frozenset([Word.REORDER]))
    both = replace(SORT, objections={"order": seen, "ranges": seen})
    assert not planned(profile=both, proof=refusing("order")).shape.key_ranges
    assert planned(profile=both, proof=refusing("order"), policy=word).shape.key_ranges
    alone = replace(SORT, objections={"ranges": seen})
    assert why_not(planned(profile=alone, proof=refusing("order"), policy=word)) is Why.ORDER_MATTERS
