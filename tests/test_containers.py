"""Smaller containers: what sizes them, and what keeps a task or a master at the size that it had."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor import findings
from mradvisor.decide import memory, task_options
from mradvisor.decide.plan import decide
from mradvisor.decide.rules.shuffle_memory import ShuffleMemory
from mradvisor.decide.work import work_of
from mradvisor.model import settings
from mradvisor.model.execution import Execution, Setup
from mradvisor.model.outcome import Cause, Outcome, Tasks
from mradvisor.model.past import Pin
from mradvisor.model.policy import Policy
from mradvisor.model.profile import SideData
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Reach
from mradvisor.model.shape import UNTUNED, Shape
from tests.records import REFERENCES, cluster, job, past, refusing, situation, values

CHECKS_VIRTUAL = "yarn.nodemanager.vmem-check-enabled"
SITE = {CHECKS_VIRTUAL: "false", settings.MAP_MB: "2048", settings.REDUCE_MB: "2048"}
LEAN = Shape(lean_maps=True, lean_reducers=True, lean_master=True)
SMALL = replace(LEAN, small_maps=True, small_reducers=True, small_master=True)
FOLDING = Proof(folds_values=True)
PROFILE = replace(REFERENCES["wordcount"].profile, reducer_held_mb=1)
GROWS = Objection(why=Why.MAPPER_STATE, detail="")
SIZES = {"map": settings.MAP_MB, "reduce": settings.REDUCE_MB, "master": settings.MASTER_MB}


def tasks(peak_mb, count=8, **fields):
    seconds = {"median_seconds": 10, "longest_seconds": 10, "total_seconds": 10 * count}
    return Tasks(count=count, peak_mb=peak_mb, **seconds | {"peak_virtual_mb": 4000} | fields)


def run(map_mb=290, reducer_mb=200, shape=LEAN, state="SUCCEEDED", **fields):
    measured = {
        "map_tasks": tasks(map_mb),
        "reduce_tasks": tasks(reducer_mb, count=1),
        "map_records": 10**7,
        "map_bytes": 10**8,
        "shuffled_records": 10**5,
    }
    return past(state, shape=shape, **measured | fields)


def roomy(**fields):
    """With a core for each task, a smaller container never makes a task slower, so no plan is refused for its cost."""
    return cluster(**{"cores_per_node": 64, "node_mb": 262144, "container_max_mb": 65536} | fields)


def known(runs=None, site=(), user=None, final=(), input_bytes=10**9, shape=SMALL, profile=(), **fields):
    """A word count that has run before, pinned to a shape so that the cost model has no say."""
    usual = {
        "job": job(input_bytes, site=SITE | dict(site), user=user, final=final),
        "past": (run(),) if runs is None else tuple(runs),
        "proof": FOLDING,
        "cluster": roomy(),
        "profile": profile if profile is None else replace(PROFILE, **dict(profile)),
        "pin": shape and Pin(run="r", shape=shape),
        "policy": Policy(allow_layout=True),  # Or else each plan would search for its advice on the layout.
    }
    return situation(**usual | fields)


def tuned(given):
    return replace(given.job, values=given.job.values | values(decide(given)))


def cut(given):
    """Name the JVMs whose containers the plan makes smaller."""
    after = tuned(given)
    return [jvm for jvm in SIZES if after.container_mb(jvm) < given.job.container_mb(jvm)]


def test_the_search_cuts_a_site_default_of_two_gigabytes_after_one_run_and_the_master_at_once():
    small = {"shape": None, "input_bytes": 10**8, "cluster": cluster(), "user": {settings.UBER: "false"}}
    assert cut(known(**small)) == ["map", "reduce", "master"]
    assert cut(known(runs=[], **small)) == ["master"]
    assert [tuned(known()).container_mb(jvm) for jvm in SIZES] == [512, 512, 512]


shapes = st.builds(
    Shape,
    **dict.fromkeys(("lean_maps", "lean_reducers", "lean_master", "shuffle_in_memory", "uber"), st.booleans()),
    **dict.fromkeys(("small_maps", "small_reducers", "small_master"), st.sampled_from([True, True, False])),
    **dict.fromkeys(("wide_merge", "large_io_buffer", "compress"), st.booleans()),
    key_ranges=st.sampled_from([None, 4]),
    sort_mb=st.sampled_from([None, 8, 400]),
    maps=st.sampled_from([None, 2]),
)
steps = st.sampled_from([1, 128, 512, 1024])


@given(shapes, st.integers(200, 2000), st.sampled_from([1024, 2048, 8192]), steps, st.booleans())
def test_a_smaller_container_holds_the_peak_with_headroom_and_this_plans_buffers(shape, peak_mb, own_mb, step, folds):
    site = dict.fromkeys(settings.TASK_MB.values(), str(own_mb))
    where = roomy(container_min_mb=step)
    runs = [run(peak_mb, peak_mb, UNTUNED), run(200, 200, UNTUNED)]
    given = known(runs, site, shape=shape, cluster=where, proof=Proof(folds_values=folds))
    plan, after = decide(given), tuned(given)
    share = after.number(settings.SHUFFLE_SHARE) * (1 + after.number(settings.SHUFFLE_SEGMENT_SHARE))
    buffers_mb = {
        "map": after.number(settings.SORT_MB),
        "reduce": after.number_or(settings.SHUFFLE_BYTES, 0) * share / MB,
    }
    for task, buffer_then_mb in ("map", 100), ("reduce", 0):
        if memory.is_small(plan.shape, task):
            assert after.heap_mb(task) >= buffers_mb[task] + 1.5 * (peak_mb - 80 - buffer_then_mb)
            assert after.container_mb(task) >= after.heap_mb(task) + 192
            assert after.container_mb(task) >= peak_mb - buffer_then_mb + buffers_mb[task]
            assert after.container_mb(task) % step == 0
    if plan.shape.uber:  # JobImpl.makeUberDecision
        assert after.container_mb("master") >= max(map(after.required_mb, ("map", "reduce")))
        assert after.master_heap_mb >= 256 + max(map(after.heap_mb, ("map", "reduce")))
    assert after.container_mb("master") >= after.master_heap_mb + 256


@given(shapes, st.sampled_from(sorted(SIZES)), st.booleans(), st.sampled_from(["user", "final", "forbid"]))
def test_a_size_or_a_heap_that_somebody_chose_stays(shape, jvm, by_heap, how):
    options = settings.MASTER_OPTIONS if jvm == "master" else settings.CHILD_OPTIONS
    value = {options: "-Xmx1500m"} if by_heap else {SIZES[jvm]: "2048"}
    given = {
        "user": known(user=value, shape=shape),
        "final": known(site=value, final=list(value), shape=shape),
        "forbid": known(site=value, policy=Policy(allow_layout=True, forbid=frozenset(value)), shape=shape),
    }[how]
    assert jvm not in cut(given)
    assert not value.keys() & values(decide(given)).keys()
    assert not by_heap or tuned(given).set_heap_mb(jvm) >= 1500


@pytest.mark.parametrize(
    ("fields", "still_cut"),
    [
        ({"site": {settings.CHILD_OPTIONS: "-Xms1g -Xmx1600m"}}, "master"),
        ({"site": {settings.MAP_OPTIONS: "-XX:MaxHeapSize=1g"}}, "reduce master"),
        ({"site": {"mapreduce.reduce.env": "JAVA_TOOL_OPTIONS=-Xms1g"}}, "map master"),
        ({"site": {"yarn.app.mapreduce.am.admin-command-opts": "-javaagent:/opt/a.jar"}}, "map reduce"),
        ({"site": {settings.MASTER_OPTIONS: "-Xmx1g $FLAGS"}}, "map reduce"),
        ({"site": {"mapreduce.map.resource.memory-mb": "2048"}}, "reduce master"),
        ({"site": {"yarn.app.mapreduce.am.resource.memory": "2Gi"}}, "map reduce"),
        ({"user": {settings.HEAP_SHARE: "0.5"}}, "master"),
        ({"site": {settings.FAILED_MAPS_PERCENT: "5"}}, "master"),
        ({"site": {settings.SKIPPED_KEYS: "1"}}, "master"),
        ({"site": {settings.UBER: "true", settings.UBER_BYTES: str(10**10)}}, ""),
        ({"site": {"stream.map.streamprocessor": "cat"}}, "master"),
        ({"site": {settings.OUTPUT: "s3a://bucket/out"}}, "map reduce"),
        ({"user": {"mapred.output.committer.class": "com.example.Committer"}}, "map reduce"),
        ({"site": {"mapreduce.job.emit-timeline-data": "true"}}, "map reduce"),
        ({"user": {"mapreduce.job.outputformat.class": "a.B"}, "proof": refusing("uber", "order")}, "map"),
        ({"cluster": roomy(hadoop_version="2.10.2")}, "master"),
        ({"profile": None}, "master"),
        ({"profile": {"runs_children": True}}, "master"),
        ({"profile": {"side_data": SideData(is_lost=True)}}, "master"),
        ({"profile": {"objections": {"memory": Objection(why=Why.NO_PROFILE, detail="grown")}}}, "master"),
        ({"profile": {"held_mb": 600, "reducer_held_mb": 600}}, "master"),
        ({"proof": replace(refusing("order"), folds_values=True)}, "map master"),
        ({"proof": refusing("rerun")}, ""),
        ({"runs": [run(0, 0)]}, "master"),
    ],
    ids=str,
)
def test_what_is_not_shown_safe_keeps_its_size(fields, still_cut):
    assert cut(known(**fields)) == still_cut.split()


def test_on_hadoop_2_a_small_heap_stays_and_its_container_is_cut():
    after = tuned(known(site={settings.CHILD_OPTIONS: "-Xmx200m"}, cluster=roomy(hadoop_version="2.10.2")))
    assert (after.heap_mb("map"), after.container_mb("map")) == (200, 1024)


def test_the_virtual_memory_check_keeps_a_container_large_enough_for_the_jvms_reservations():
    site = {CHECKS_VIRTUAL: "true", settings.MAP_MB: "8192", settings.MASTER_MB: "4096"}
    runs = [run(map_tasks=tasks(290, peak_virtual_mb=6554 + 2400))]
    after = tuned(known(runs, site))
    assert after.heap_mb("map") + 2400 <= 2.1 * after.container_mb("map") <= 2.1 * 2048
    assert after.master_heap_mb + 2760 <= 2.1 * after.container_mb("master") <= 2.1 * 2048
    assert "master" not in cut(known(site={CHECKS_VIRTUAL: ""}))


def test_what_may_grow_is_scaled_by_the_tasks_input_and_what_is_bounded_is_not():
    runs = [run(input_bytes=10**7)]
    assert "map" in cut(known(runs))
    assert "map" not in cut(known(runs, proof=replace(FOLDING, growth=GROWS)))
    assert "map" in cut(known(runs, proof=replace(FOLDING, growth=GROWS), input_bytes=10**6))
    assert "reduce" not in cut(known(runs, profile={"reducer_held_mb": None}))


def test_a_reducer_that_may_keep_a_keys_values_has_room_for_one_key_that_holds_them_all():
    def reducer(input_bytes, proof):
        fields = {
            "profile": {"flow": REFERENCES["terasort"].profile.flow, "hottest_key_share": 0},
            "user": {settings.REDUCERS: "16"},
        }
        return tuned(
            known([run(input_bytes=input_bytes, map_records=None)], input_bytes=input_bytes, proof=proof, **fields)
        )

    assert reducer(10**9, FOLDING).container_mb("reduce") == 512
    assert reducer(10**9, Proof()).container_mb("reduce") == 2048
    assert 8 * 50 <= reducer(50 * MB, Proof()).heap_mb("reduce") < 1600


def test_a_peak_is_corrected_for_the_buffers_of_its_own_plan():
    def map_mb(peak_mb, then_mb, now_mb):
        runs = [run(peak_mb, shape=replace(LEAN, sort_mb=then_mb))]
        return tuned(known(runs, shape=replace(SMALL, sort_mb=now_mb))).container_mb("map")

    assert [map_mb(590, 400, 8), map_mb(590, 8, 8), map_mb(200, 8, 400)] == [512, 1024, 1024]


@pytest.mark.parametrize("proof", [FOLDING, replace(FOLDING, growth=GROWS)], ids=["bounded", "growing"])
@pytest.mark.parametrize("garbage_mb", [0, 100, 250])
def test_sizes_settle_from_run_to_run_while_garbage_fills_what_it_can(proof, garbage_mb):
    runs, sizes = [], []
    for _ in range(12):
        given = known(runs, proof=proof, shape=replace(SMALL, small_reducers=False))
        after = tuned(given)
        sizes.append(after.container_mb("map"))
        runs.insert(0, run(100 + min(after.heap_mb("map"), 190 + garbage_mb), shape=decide(given).shape))
    assert sizes[0] == 2048
    assert len(set(sizes[1:])) == 1
    assert sizes[1] < 2048


@pytest.mark.parametrize(
    ("fields", "teaches"),
    [
        ({"retried": True, "cause": Cause.CONTAINER}, True),
        ({"retried": True}, True),
        ({"state": "FAILED", "cause": Cause.HEAP, "rescue": past("SUCCEEDED", Reach.NOTHING)}, True),
        ({"map_tasks": tasks(290, gc_seconds=40)}, True),
        ({"retried": True, "cause": Cause.HEAP, "shape": LEAN}, True),
        ({"retried": True, "cause": Cause.EXCEPTION}, False),
        ({"retried": True, "cause": Cause.CLUSTER, "disturbed": True}, False),
        ({"retried": True, "shape": LEAN}, False),
    ],
    ids=str,
)
def test_an_attempt_that_may_have_lacked_memory_ends_the_cut_even_if_its_job_succeeded(fields, teaches):
    runs = [*[run()] * 10, run(**{"shape": SMALL} | fields)]
    assert ("map" not in cut(known(runs))) == teaches


def test_a_master_grows_with_its_tasks_counters_and_settings():
    def heap_mb(maps, **site):
        submitted = job(
            maps * MB,
            site=SITE | site | {settings.MASTER_MB: "8192", settings.MASTER_OPTIONS: "-Xmx7g"},
            block_bytes=MB,
        )
        return tuned(known(job=submitted, shape=Shape(small_master=True))).master_heap_mb

    assert heap_mb(10) < 1024
    assert 3 * 10_000 * 60 / 1024 < heap_mb(10_000) < 7 * 1024
    assert heap_mb(10_000, **{"mapreduce.job.counters.max": "1000"}) == heap_mb(50_000) == 7 * 1024
    assert heap_mb(10, large="x" * 50 * MB) > 3 * 8 * 50


def test_an_uber_master_is_as_small_as_its_parts():
    def master_mb(**small):
        shape = Shape(uber=True, lean_master=True, **small)
        return memory.master(known(input_bytes=10**7), shape).container_mb

    assert [master_mb(), master_mb(small_master=True)] == [1536 + 2048, 512 + 2048]
    assert master_mb(small_master=True, small_maps=True, small_reducers=True) == 1024


def test_what_may_grow_is_scaled_to_the_combined_split_that_a_map_now_reads():
    def heap_mb(maps):
        given = known([run(400)], {settings.MAP_MB: "16384"}, proof=replace(FOLDING, growth=GROWS))
        return memory.size(given, replace(SMALL, maps=maps), "map").heap_mb

    assert heap_mb(None) < 1024
    assert heap_mb(2) >= 100 + 1.5 * 4 * (400 - 80 - 100)


def test_a_combiner_that_may_keep_a_keys_values_has_room_for_a_whole_spill():
    def heap_mb(sort_mb):
        given = known(
            [run(map_records=None)], {settings.MAP_MB: "16384"}, {"mapreduce.job.combine.class": "a.B"}, proof=Proof()
        )
        return memory.size(given, replace(SMALL, sort_mb=sort_mb), "map").heap_mb - sort_mb

    assert heap_mb(8) < 512
    assert heap_mb(100) > 8 * 30  # Four fifths of the buffer fill, and two fifths of that are records.


@pytest.mark.parametrize(("codec", "stream_mb"), [("SnappyCodec", 0.5), ("BZip2Codec", 3.7)])
def test_a_smaller_reducer_holds_a_codecs_buffers_for_each_file_that_it_merges(codec, stream_mb):
    site = {settings.COMPRESS: "true", settings.CODEC: codec, settings.SORT_FACTOR: "100"}
    given = known(job=job(10**9, site=SITE | site, block_bytes=5 * MB))
    size = memory.size(given, SMALL, "reduce")
    assert min(size.heap_mb - 192, size.container_mb - size.heap_mb - 240) >= 100 * stream_mb


@given(shapes, st.sampled_from([1024, 2048]))
def test_a_map_holds_the_native_collector_outside_its_heap_and_the_fallback_inside(shape, own_mb):
    given, shape = known(site={settings.MAP_MB: str(own_mb)}), replace(shape, native_sort=True, uber=False)
    after = replace(
        given.job, values=given.job.values | {k: str(v) for k, v in task_options.of(given, shape, "map").items()}
    )
    assert after.container_mb("map") - after.heap_mb("map") >= given.sort_mb(shape) + 192
    assert after.heap_mb("map") >= given.sort_mb(shape) + 100


def test_the_native_collector_does_not_resize_a_container_that_the_user_chose():
    native = replace(LEAN, native_sort=True)
    for own_mb, fits in ("1024", False), ("4096", True):
        given = known(user={settings.MAP_MB: own_mb})
        assert memory.native_fits(given, native) == fits
        assert task_options.of(given, native, "map") == task_options.of(given, LEAN, "map")


@pytest.mark.parametrize("maps", [2, 8, 200])
def test_a_kept_shuffle_takes_an_uneven_maps_output_and_no_less_than_it_did_untuned(maps):
    given = situation("terasort", job=job(400 * MB, block_bytes=400 * MB // maps))
    room = memory.shuffle_room(given, work_of(given, UNTUNED))
    assert room.segment_mb >= min(room.buffer_mb, max(0.7 * 0.25 * 820, 3 * 400 / maps))
    assert 820 + room.extra_heap_mb >= room.buffer_mb + 1.7 * room.segment_mb
    written = ShuffleMemory().settings(given, Shape(shuffle_in_memory=True))
    limit_mb = written[settings.SHUFFLE_BYTES] * written[settings.SHUFFLE_SEGMENT_SHARE] / MB
    assert limit_mb >= min(400, 0.99 * room.segment_mb)


@pytest.mark.parametrize(
    ("own_mb", "peak_mb", "advised"), [(4096, 300, "1024"), (4096, 900, "2560"), (4096, 2000, None), (1024, 300, None)]
)
def test_a_size_that_the_user_chose_gets_advice(own_mb, peak_mb, advised):
    given = {settings.FRAMEWORK: "yarn", settings.MAP_MB: str(own_mb)}
    outcome = Outcome(state="SUCCEEDED", seconds=60, counters={"MAP_INPUT_RECORDS": 1}, map_tasks=tasks(peak_mb))
    setup = Setup(values=given, chosen=(settings.MAP_MB,))
    ran = Execution(name="", input_bytes=10**9, maps=8, reducers=1, setup=setup, outcome=outcome)
    found = [finding for finding in findings.find(ran) if finding.rule == "container-oversized"]
    assert [finding.values[settings.MAP_MB] for finding in found] == ([advised] if advised else [])
    assert not advised or f"{(own_mb - int(advised)) * 80 // 1024} GB-seconds" in found[0].advice
