"""Seeded properties of plans, from one node up to 500 nodes and 100,000 splits."""

import functools
import random
from collections import defaultdict

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor.decide import cost
from mradvisor.decide.plan import decide
from mradvisor.decide.rules.splits import MAX_FETCHES, MAX_MAP_SECONDS
from mradvisor.model import settings
from mradvisor.model.cluster import NodeGroup, Queue
from mradvisor.model.job import heap_mb
from mradvisor.model.policy import Policy
from mradvisor.model.record import MB
from mradvisor.model.shape import UNTUNED, Shape
from tests.records import BLOCK_BYTES, cluster, clusters, job, kinds, refusing, situation, sizes, stored, values

NODES, SPLITS = 500, 100_000
LARGE = cluster(nodes=NODES, cores_per_node=16, node_mb=65536, racks=25)
WAITS = {settings.HEARTBEAT, settings.PROGRESS_POLL}
CONTAINERS = (
    (settings.MASTER_MB, settings.MASTER_OPTIONS),
    (settings.MAP_MB, settings.MAP_OPTIONS),
    (settings.REDUCE_MB, settings.REDUCE_OPTIONS),
)


def stretches(pieces):
    """Give the stretches of each file that the pieces cover. Pieces that overlap are not joined."""
    by_file = defaultdict(list)
    for path, start, length in sorted(pieces):
        found = by_file[path]
        if found and found[-1][1] == start:
            found[-1][1] += length
        else:
            found.append([start, start + length])
    return by_file


def check(given, plan):
    where, splits = given.cluster, given.job.splits
    chosen, tuned, untuned = values(plan), cost.forecast(given, plan.shape), cost.forecast(given, UNTUNED)
    assert plan.predicted_seconds <= plan.predicted_seconds_untuned * 1.02
    assert plan.shape.reducers or tuned.mb_seconds <= untuned.mb_seconds
    assert given.policy.allow_layout or not plan.shape.reducers

    assert int(chosen.get(settings.SORT_MB, 100)) + 400 <= (heap_mb(chosen.get(settings.MAP_OPTIONS, "")) or 820)
    for container, options in CONTAINERS:
        if container in chosen:
            assert heap_mb(chosen[options]) + 200 <= int(chosen[container]) <= where.container_max_mb
            assert int(chosen[container]) <= (where.queue.limit_mb or where.container_max_mb)
    if given.room.is_busy:
        assert int(chosen.get(settings.MASTER_MB, 0)) <= 1536
        assert max(int(chosen.get(name, 0)) for name in (settings.MAP_MB, settings.REDUCE_MB)) <= 1024

    assert int(chosen.get(settings.SORT_FACTOR, 10)) <= 500
    assert tuned.work.largest_map.spills <= max(1000, untuned.work.largest_map.spills)
    assert plan.maps * tuned.work.reducers <= max(MAX_FETCHES, len(splits) * given.job.reducers)
    if plan.ranges:
        assert tuned.work.largest_map.seconds <= max(MAX_MAP_SECONDS, 2 * untuned.work.largest_map.seconds)
        assert sum(not piece.follows for piece in plan.ranges) == plan.maps
        read = stretches((splits[piece.split].path, piece.start, piece.length) for piece in plan.ranges)
        assert read == stretches((split.path, split.start, split.length) for split in splits)


@given(kinds, sizes, clusters(), st.booleans())
@example("terasort", 10**14, cluster(nodes=1000, cores_per_node=16, node_mb=131072, seek_ms=12.5), True)
@example("wordcount", 10**6, cluster(nodes=1000, cores_per_node=16, node_mb=131072), True)
def test_every_plan_keeps_to_the_limits_and_covers_the_input(kind, input_bytes, where, allow_layout):
    # Sites with more data have larger blocks. That also keeps this test quick.
    submitted = job(input_bytes, block_bytes=max(BLOCK_BYTES, input_bytes // 20_000))
    given = situation(kind, job=submitted, cluster=where, policy=Policy(allow_layout=allow_layout))
    check(given, decide(given))


@functools.cache
def large_job(files):
    draw = random.Random(1)
    file_sizes = {
        "large": [6400 * MB] * (SPLITS // 100),
        "small": [draw.randint(1, 2 * MB) for _ in range(SPLITS)],
    }[files]
    return stored(file_sizes, nodes=NODES, copies=3, racks=25)


def with_values(submitted, **more):
    return replace(submitted, values=submitted.values | more)


@pytest.mark.parametrize("seed", range(6))
def test_plans_for_500_unlike_nodes_keep_to_the_limits_and_near_their_data(seed):
    draw = random.Random(seed)
    old = draw.randint(1, NODES // 2)
    used_share = draw.choice([0, 0.3, 0.9])
    groups = tuple(
        NodeGroup(count=count, memory_mb=mb, vcores=cores, cores=cores, used_mb=round(count * mb * used_share))
        for count, mb, cores in ((NODES - old, 131072, 32), (old, 16384, 4))
    )
    queue = Queue(limit_mb=draw.choice([None, 200_000, 5_000_000]))
    where = replace(LARGE, groups=groups, queue=queue, seek_ms=draw.choice([0.0, 12.5]))
    submitted = large_job("small" if seed % 2 else "large")
    submitted = with_values(submitted, **{settings.REDUCERS: str(draw.choice([1, 50, 1000]))})
    given = situation(draw.choice(["wordcount", "exim", "index", "terasort"]), job=submitted, cluster=where)
    plan = decide(given)
    check(given, plan)
    if seed % 2:
        assert plan.maps < SPLITS / 10
    else:
        assert given.cuts.local_share(plan.shape.maps) > 0.9


@pytest.mark.parametrize("nodes", [1, 4, 12, 500])
def test_waits_are_shortened_by_the_resource_managers_load_and_not_by_the_count_of_nodes(nodes):
    quiet = replace(LARGE, nodes=nodes)
    assert values(decide(situation(cluster=quiet))).keys() >= WAITS
    assert not WAITS & values(decide(situation(cluster=replace(quiet, running_jobs=400)))).keys()


def test_with_a_thousand_reducers_the_buffer_is_not_made_tiny():
    def spills(reducers):
        given = situation(job=job(10**10, user={settings.REDUCERS: str(reducers)}), cluster=cluster(nodes=4))
        return cost.forecast(given, decide(given).shape).work.mean_map.spills / given.maps(decide(given).shape)

    assert spills(1000) < spills(1) / 2


@pytest.mark.parametrize(("cores", "files", "is_placed"), [(1, 5, False), (16, 640, True)])
def test_maps_name_their_nodes_unless_one_stray_map_would_cost_more_than_far_reads(cores, files, is_placed):
    where = cluster(nodes=4, cores_per_node=cores, node_mb=4096 * cores)
    plan = decide(situation(job=stored([64 * MB] * files), cluster=where))
    asked = {piece.host for piece in plan.ranges if not piece.follows}
    assert asked == {"n0", "n1", "n2", "n3"}
    assert plan.shape.spread_maps != is_placed


@pytest.mark.parametrize(
    ("fields", "is_spread"),
    [({}, True), ({"cores_per_node": 16}, False), ({"racks": 2}, False), ({"container_step_mb": 512}, False)],
)
def test_a_jobs_own_splits_are_spread_where_they_would_pile_up_on_few_cores(fields, is_spread):
    where = cluster(**{"nodes": 4, "cores_per_node": 1, "node_mb": 8192} | fields)
    plan = decide(situation(job=stored([64 * MB] * 8), cluster=where, proof=refusing("order", "uber")))
    assert (plan.maps, values(plan).get(settings.SPLIT_LOCATIONS)) == (8, "0" if is_spread else None)


@pytest.mark.parametrize(("files", "gains"), [(4, False), (5, True)])
def test_an_early_reducer_gains_where_some_nodes_run_out_of_maps(files, gains):
    where = cluster(nodes=4, cores_per_node=1, node_mb=4096, link_bytes_per_second=12.5e6)
    given = situation("terasort", job=stored([64 * MB] * files), cluster=where)
    early, late = (cost.forecast(given, Shape(spread_maps=True, slow_start=share)) for share in (0.05, 1.0))
    assert (early.seconds < late.seconds - 3) == gains


def test_a_job_that_is_not_worth_a_probe_still_starts_sooner():
    unprobed = {"job": stored([64 * MB] * 8), "cluster": cluster(nodes=4, cores_per_node=1), "profile": None}
    shape = decide(situation(**unprobed, has_class_archive=True, is_probe_put_off=True)).shape
    assert set(msgspec.to_builtins(shape)) == {
        *("quick_polling", "quick_heartbeat", "quick_close", "lean_master", "class_archive", "spread_maps")
    }
    assert decide(situation(**unprobed, has_class_archive=True)).shape == Shape(quick_polling=True)
