"""The maps that Cuts makes read every byte once, are even, and are near their data."""

import dataclasses
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor.decide.cuts import Cuts
from mradvisor.decide.groups import MAX_PIECES, OPEN_BYTES
from mradvisor.decide.layouts import Layouts
from mradvisor.decide.plan import decide
from mradvisor.decide.sizes import LEAST_BYTES
from mradvisor.model.classes import ONE_RUN, TURNS
from mradvisor.model.job import Split
from mradvisor.model.policy import Policy
from mradvisor.model.proof import Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.settings import COMBINE, MIN_SPLIT
from tests import records
from tests.records import stored

FORMAT = "mapreduce.job.inputformat.class"
BLOCK = 64 * MB
ALL = "splits", "files", "turns"


def cuts_of(job, granted=ALL):
    return Cuts(Layouts(job, records.cluster(nodes=len(job.hosts))), granted.__contains__)


def maps_of(cuts, wanted):
    maps = []
    for piece in cuts.ranges(wanted):
        if not piece.follows:
            maps.append([])
        maps[-1].append(piece)
    return maps


def sizes_of(maps):
    return [sum(piece.length for piece in pieces) for pieces in maps]


def local_share(job, maps):
    by_file = defaultdict(list)
    for split in job.splits:
        by_file[split.path].append(split)
    near = sum(
        max(0, min(piece.start + piece.length, split.start + split.length) - max(piece.start, split.start))
        for pieces in maps
        for piece in pieces
        for split in by_file[job.splits[piece.split].path]
        if pieces[0].host in split.hosts
    )
    return near / job.split_bytes


def covered(job, ranges):
    """Join each file's ranges, and assert that they follow each other."""
    ends = {}
    for path, start, length in sorted((job.splits[piece.split].path, piece.start, piece.length) for piece in ranges):
        assert start == ends.get(path, 0)
        ends[path] = start + length
    return ends


sizes = st.lists(st.integers(0, 9).flatmap(lambda digits: st.integers(0, 10**digits)), min_size=1, max_size=40)
grants = st.sampled_from([ALL, ("splits",), ("turns",), ("splits", "turns")])


@given(sizes, st.integers(1, 12), st.integers(0, 3), st.integers(1, 70), grants, st.sets(st.integers(0, 39)))
def test_every_byte_is_read_once_by_as_many_maps_as_were_promised(sizes, nodes, copies, wanted, granted, whole):
    job = stored(sizes, nodes, copies, racks=3, whole=whole)
    cuts = cuts_of(job, granted)
    maps = maps_of(cuts, wanted)
    pieces = [piece for pieces in maps for piece in pieces]
    assert covered(job, pieces) == {f"hdfs://in/{number}": size for number, size in enumerate(sizes)}
    assert len(maps) == cuts.layout(wanted)[0]
    assert cuts.runner(wanted) or len(pieces) == len(maps)
    for piece in pieces:
        split = job.splits[piece.split]
        assert (piece.start, piece.length) == (split.start, split.length) or (split.cuttable and "splits" in granted)
        assert piece.length or not split.length
    if copies:
        assert max(Counter(pieces[0].host for pieces in maps).values()) <= -(-len(maps) // nodes)
    else:
        assert {piece.host for piece in pieces} == {None}


@given(sizes, st.integers(1, 12), st.integers(0, 3), st.integers(1, 70), st.booleans())
def test_no_map_is_much_heavier_than_the_mean(sizes, nodes, copies, wanted, may_cut):
    job = stored(sizes, nodes, copies)
    maps = maps_of(cuts_of(job, ALL if may_cut else ("turns",)), wanted)
    mean = (job.split_bytes + OPEN_BYTES * len(job.splits)) / len(maps)
    largest_whole = 2 * LEAST_BYTES if may_cut else max(split.length for split in job.splits)
    assert max(sizes_of(maps)) <= mean * (1.06 if may_cut else 1) + largest_whole + OPEN_BYTES


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("sizes", [[40 * MB] * 8, [5 * BLOCK], [8 * MB] * 48, [100_000] * 2000, [BLOCK] * 3])
def test_four_workers_get_four_even_maps_near_their_data(sizes, seed):
    job = stored(sizes, seed=seed)
    cuts = cuts_of(job)
    maps = maps_of(cuts, 4)
    assert sorted(pieces[0].host for pieces in maps) == ["n0", "n1", "n2", "n3"]
    assert max(sizes_of(maps)) == pytest.approx(job.split_bytes / 4, rel=0.011)
    assert cuts.layout(4) == (4, pytest.approx(max(sizes_of(maps)), rel=0.011))
    assert local_share(job, maps) >= (0.95 if len(sizes) > 8 else 0.6)
    assert cuts.local_share(4) == pytest.approx(local_share(job, maps), abs=0.26)


def test_data_on_one_node_does_not_draw_every_map_there():
    job = stored([8 * MB] * 48, holders=1)
    cuts = cuts_of(job)
    maps = maps_of(cuts, 4)
    assert len({pieces[0].host for pieces in maps}) == 4
    assert cuts.local_share(4) == local_share(job, maps) == 0.25


def test_a_larger_node_gets_more_maps():
    job = stored([8 * MB] * 48, nodes=3)
    job = replace(job, hosts=(replace(job.hosts[0], memory_mb=16384), *job.hosts[1:]))
    assert Counter(pieces[0].host for pieces in maps_of(cuts_of(job), 6)) == {"n0": 4, "n1": 1, "n2": 1}


def test_what_no_node_can_take_stays_in_its_rack():
    job = stored([MB] * 4000, nodes=40, copies=1, racks=2)
    racks = {host.name: host.rack for host in job.hosts}
    maps = maps_of(cuts_of(job), 8)
    near = [racks[pieces[0].host] == racks[job.splits[piece.split].hosts[0]] for pieces in maps for piece in pieces]
    assert sum(near) > 0.8 * len(near)


def test_opening_a_file_is_charged():
    job = stored([0] * 400 + [200 * OPEN_BYTES] * 2, copies=0, whole={400, 401})
    assert sorted(map(len, maps_of(cuts_of(job), 4))) == [1, 1, 200, 200]


def test_no_map_is_given_more_splits_than_its_heap_holds():
    assert cuts_of(stored([0] * (2 * MAX_PIECES + 1), copies=0)).layout(1)[0] == 3


def test_100000_splits_on_500_nodes_stay_even_and_near_their_data():
    job = stored([100 * BLOCK] * 1000, nodes=500, copies=3, racks=25)
    cuts = cuts_of(job)
    estimates = [cuts.local_share(500 * waves) for waves in range(1, 21)]
    maps = maps_of(cuts, 8000)
    assert max(sizes_of(maps)) < 1.011 * job.split_bytes / 8000
    on_host = sum(
        piece.length for pieces in maps for piece in pieces if pieces[0].host in job.splits[piece.split].hosts
    )
    assert min(on_host / job.split_bytes, *estimates) > 0.97


def test_turns_set_the_mapper_up_for_each_piece():
    job = stored([MB] * 48)
    assert (cuts_of(job).runner(4), cuts_of(job).runs(4)) == (ONE_RUN, 4)
    assert (cuts_of(job, ("turns",)).runner(4), cuts_of(job, ("turns",)).runs(4)) == (TURNS, 48)


@pytest.mark.parametrize(
    ("format_class", "splits"),
    [
        ("org.apache.hadoop.mapreduce.lib.input.NLineInputFormat", [Split(f"/{n}", 0, 9, False) for n in range(9)]),
        ("com.example.Lines", [Split("/in", 10 * n, 10, True) for n in range(9)]),
        ("com.example.Generator", [Split("", 0, 0, False)] * 9),
    ],
)
def test_maps_that_a_format_chose_are_not_combined(format_class, splits):
    job = replace(stored([], **{FORMAT: format_class}), splits=tuple(splits))
    assert (cuts_of(job).runner(2), cuts_of(job).layout(2)[0]) == (None, 9)


def runner_for(job=None, seen=None, **fields):
    profile = replace(records.REFERENCES["wordcount"].profile, objections=seen or {})
    job = job or stored([100_000] * 200)
    plan = decide(records.situation(job=job, cluster=records.cluster(nodes=4), profile=profile, **fields))
    assert COMBINE in plan.values or plan.maps >= len(job.splits)
    return plan.values.get(COMBINE)


def test_the_trials_refuse_turns_for_all_but_a_mappers_own_state():
    def seen(aspect, why):
        return {aspect: Objection(why=why, detail="seen")}

    assert runner_for() == ONE_RUN
    assert runner_for(seen=seen("splits", Why.MAPPER_STATE)) == TURNS
    assert runner_for(seen=seen("splits", Why.SIDE_FILES)) is None
    assert runner_for(seen=seen("splits", Why.MAPPER_STATE) | seen("uber", Why.OUTPUT_VARIES)) is None
    assert runner_for(seen=seen("memory", Why.MAPPER_STATE)) != ONE_RUN
    assert runner_for(seen=seen("memory", Why.MAPPER_STATE), proof=records.refusing("splits")) == TURNS
    vouched = {"proof": records.refusing(*ALL), "policy": Policy(words=frozenset([Word.STATELESS]))}
    assert runner_for(**vouched)
    assert runner_for(seen=seen("splits", Why.MAPPER_STATE), **vouched) is None


def test_small_files_stay_apart_where_the_site_or_the_layout_says_so():
    job = stored([100_000] * 200)
    assert runner_for(policy=Policy(forbid=frozenset([COMBINE]))) is None
    assert runner_for(replace(job, final=frozenset([FORMAT]))) is None
    assert runner_for(replace(job, final=frozenset(["mapreduce.job.cache.archives"]))) is None
    map_only = replace(job, values=job.values | {"mapreduce.job.reduces": "0"})
    assert (runner_for(map_only), runner_for(map_only, policy=Policy(allow_layout=True))) == (None, ONE_RUN)


def test_blocks_are_still_merged_where_no_class_of_ours_may_read_them():
    job = stored([size * BLOCK for size in (10, 23, 37, 41, 59)])
    given = {"job": job, "cluster": records.cluster(nodes=4)}
    free = decide(records.situation(**given))
    forbidden = decide(records.situation(**given, policy=Policy(forbid=frozenset([COMBINE]))))
    assert COMBINE in free.values
    assert (MIN_SPLIT in forbidden.values, COMBINE in forbidden.values) == (True, False)
    assert {MIN_SPLIT, COMBINE} & {change.name for change in free.portable} == {MIN_SPLIT}


@pytest.mark.parametrize("hosts", [(), ("*",), ("store.example",)])
def test_the_files_of_an_object_store_make_even_maps_that_no_one_host_draws(hosts):
    job = stored([100_000] * 2000)
    splits = [replace(split, path=split.path.replace("hdfs", "s3a"), hosts=hosts) for split in job.splits]
    cuts = cuts_of(job := replace(job, splits=tuple(splits)))
    maps = maps_of(cuts, 4)
    assert sizes_of(maps) == [job.split_bytes / 4] * 4
    assert [pieces[0].host for pieces in maps].count(None) >= 3
    assert cuts.local_share(4) <= 0.25


@pytest.mark.parametrize(
    ("format_class", "runner"),
    [
        ("org.apache.hadoop.mapred.KeyValueTextInputFormat", ONE_RUN),
        ("org.apache.hadoop.mapred.SequenceFileInputFormat", TURNS),
        ("com.example.WholeSequenceFiles", TURNS),
    ],
)
def test_in_the_old_api_one_key_serves_only_files_that_must_hold_its_class(format_class, runner):
    job = stored([MB] * 48, **{"mapred.mapper.new-api": "false", "mapred.input.format.class": format_class})
    assert cuts_of(job).runner(4) == runner


def test_a_situation_with_another_job_is_laid_out_anew():
    first = records.situation(job=stored([MB] * 3))
    assert dataclasses.replace(first, policy=Policy(allow_layout=True)).layouts is first.layouts
    assert first.cuts.layout(None) == (3, MB)
    assert dataclasses.replace(first, job=stored([MB] * 5)).cuts.layout(None) == (5, MB)
