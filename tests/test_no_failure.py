"""What a plan may not do to a job: take its heap, pass the site's limits, or change what its tasks find."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor.decide import cost
from mradvisor.decide.plan import decide
from mradvisor.decide.rules.uber import Uber
from mradvisor.model import settings
from mradvisor.model.job import Split, heap_mb
from mradvisor.model.outcome import Tasks
from mradvisor.model.past import Pin
from mradvisor.model.policy import Policy
from mradvisor.model.proof import Proof, Refusal
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Reach
from mradvisor.model.shape import UNTUNED, Shape
from tests.records import LOCAL, REFERENCES, cluster, job, kinds, past, refusing, situation, values

SMALL = 10**7
MAP_ADMIN, REDUCE_ADMIN = (f"mapreduce.admin.{task}.child.java.opts" for task in ("map", "reduce"))
MASTER_ADMIN = "yarn.app.mapreduce.am.admin-command-opts"
OPTIONS = {"map": settings.MAP_OPTIONS, "reduce": settings.REDUCE_OPTIONS, "master": settings.MASTER_OPTIONS}

# A pin asks for any shape, and so reaches plans that the search would not choose.
pins = st.none() | st.builds(
    Pin,
    run=st.just("r"),
    shape=st.builds(
        Shape,
        **dict.fromkeys(("lean_master", "lean_maps", "lean_reducers", "quick_maps", "uber"), st.booleans()),
        **dict.fromkeys(("large_io_buffer", "wide_merge", "shuffle_in_memory", "no_speculation"), st.booleans()),
        **dict.fromkeys(("maps", "threads", "reduce_threads"), st.sampled_from([None, 2, 8])),
        sort_mb=st.sampled_from([None, 4, 101, 400]),
    ),
)
inputs = st.sampled_from([SMALL, 10**8, 10**9, 10**11])


def local(free_mb, **fields):
    return cluster(framework="local", node_mb=free_mb, **fields)


def left_alone(plan):
    return {each.name: each.objection.why for each in plan.left_alone}


@given(kinds, inputs, st.sampled_from([300, 820, 3000]), pins)
@example("terasort", 10**9, 820, None)
@example("terasort", 10**8, 820, None)
@example("terasort", 10**9, 820, Pin(run="r", shape=Shape(sort_mb=400, shuffle_in_memory=True)))
def test_on_yarn_no_plan_takes_heap_from_a_task(kind, input_bytes, own_mb, pin):
    submitted = job(input_bytes, site={settings.CHILD_OPTIONS: f"-Xmx{own_mb}m"})
    chosen = values(decide(situation(kind, job=submitted, pin=pin)))
    tuned = replace(submitted, values=submitted.values | chosen)
    buffers_mb = {
        "map": int(chosen.get(settings.SORT_MB, 100)) - 100,
        "reduce": int(chosen.get(settings.SHUFFLE_BYTES, 0)) * float(chosen.get(settings.SHUFFLE_KEPT_SHARE, 0)) / MB,
    }
    for task, buffer_mb in buffers_mb.items():
        jvm, masters_mb = ("master", 1024) if settings.UBER in chosen else (task, 0)
        options = tuned.options(jvm)
        old_share = 1 if "-Xmn" in options else 2 / 3
        assert (heap_mb(options) - masters_mb - own_mb) * old_share >= buffer_mb
        assert tuned.container_mb(jvm) - heap_mb(options) >= submitted.container_mb(task) - own_mb


@given(kinds, inputs, st.sampled_from([150, 480, 8000]), st.sampled_from([0, 60, 256]), st.integers(1, 4), pins)
@example("terasort", 10**8, 8000, 0, 1, None)
@example("wordcount", SMALL, 480, 256, 4, Pin(run="r", shape=Shape(reduce_threads=2)))
def test_in_local_mode_buffers_and_threads_have_room(kind, input_bytes, free_mb, held_mb, reducers, pin):
    profile = replace(REFERENCES[kind].profile, held_mb=held_mb, reducer_held_mb=held_mb)
    submitted = job(input_bytes, site=LOCAL, user={settings.REDUCERS: str(reducers)})
    plan = decide(situation(job=submitted, cluster=local(free_mb, cores_per_node=8), profile=profile, pin=pin))
    sort_mb, threads = plan.shape.sort_mb or 100, plan.shape.threads or 1
    assert not values(plan).keys() & {*settings.TASK_MB.values(), *settings.TASK_OPTIONS.values()}
    assert (sort_mb <= 100 and threads == 1) or threads * (2 * sort_mb + 2 * held_mb) <= free_mb
    running = min(plan.shape.key_ranges or reducers, plan.shape.reduce_threads or 1)
    if running > 1 or plan.shape.shuffle_in_memory:
        assert running * 2 * held_mb <= free_mb
        assert running * int(values(plan)[settings.SHUFFLE_BYTES]) <= 0.6 * free_mb * MB


def test_threads_need_a_figure_for_what_tasks_hold():
    def plan(proof=None, **fields):
        profile = replace(REFERENCES["terasort"].profile, **fields)
        four = job(2 * 10**8, site=LOCAL, user={settings.REDUCERS: "4"})
        return decide(situation(job=four, cluster=local(4000), profile=profile, proof=proof or Proof())).shape

    assert (plan(reducer_held_mb=1).threads, plan(reducer_held_mb=1).reduce_threads) == (2, 2)
    assert not plan(reducer_held_mb=None).reduce_threads
    grows = Objection(why=Why.MAPPER_STATE, detail="")
    assert not plan(objections={"memory": grows}).threads
    assert not plan(Proof(growth=grows)).threads
    assert plan(Proof(refusals=dict.fromkeys(("splits", "turns"), (Refusal(objection=grows),)))).threads


def test_more_maps_do_not_fill_a_jobs_own_threads_unless_that_is_safe():
    own = {"job": job(2 * SMALL, site=LOCAL, user={settings.LOCAL_THREADS: "4"}), "cluster": local(4000)}
    assert decide(situation(**own)).maps > 1
    assert decide(situation(**own, proof=refusing("threads"))).maps == 1


@given(kinds, inputs, st.sampled_from([10, 100]), pins)
@example("terasort", 10**11, 100, None)
@example("terasort", 10**11, 10, Pin(run="r", shape=Shape(sort_mb=4, wide_merge=True, large_io_buffer=True)))
def test_open_files_take_no_more_than_a_megabyte_of_a_tasks_heap(kind, input_bytes, factor, pin):
    submitted = job(input_bytes, site={settings.SORT_FACTOR: str(factor)}, block_bytes=2 << 30)
    given = situation(kind, job=submitted, pin=pin)
    plan = decide(given)

    def held_mb(shape, chosen):
        work = cost.forecast(given, shape).work
        width, each = int(chosen.get(settings.SORT_FACTOR, factor)), int(chosen.get(settings.IO_BUFFER, 4096)) / MB
        on_disk = work.maps if work.mean_map.output_bytes > 0.175 * 820 * MB else 0
        return min(width, work.largest_map.spills) * each + min(100, shape.sort_mb or 100), min(width, on_disk) * each

    for tuned, untuned in zip(held_mb(plan.shape, values(plan)), held_mb(UNTUNED, {}), strict=True):
        assert tuned <= untuned + 1


def test_the_limit_on_maps_is_kept_and_not_got_round():
    wide = cluster(cores_per_node=8, node_mb=32768)
    assert decide(situation(job=job(10**8), cluster=wide)).maps > 2
    assert decide(situation(job=job(10**8, site={settings.MAX_MAPS: "2"}), cluster=wide)).maps <= 2
    assert decide(situation(job=job(site={settings.MAX_MAPS: "7"}))).maps == 8


@pytest.mark.parametrize(
    ("name", "value", "container_mb"),
    [("memory-mb", "3000", 3000), ("memory", "2Gi", 2048), ("memory-mb", "2 G", 1907), ("memory", "1048576Ki", 1024)],
)
def test_a_container_that_a_resource_key_sizes_does_not_get_a_larger_heap(name, value, container_mb):
    site = {f"mapreduce.{task}.resource.{name}": value for task in ("map", "reduce")}
    assert (job(site=site).container_mb("map"), job(site=site).heap_mb("map")) == (container_mb, 820)
    assert "-Xmx" in values(decide(situation("terasort")))[settings.MAP_OPTIONS]
    chosen = values(decide(situation("terasort", job=job(site=site))))
    assert "-Xmx" not in chosen.get(settings.MAP_OPTIONS, "") + chosen.get(settings.REDUCE_OPTIONS, "")
    assert settings.UBER in chosen or int(chosen.get(settings.SORT_MB, 100)) <= 100
    in_master = Uber().settings(situation(job=job(SMALL, site=site)), Shape(uber=True))
    assert in_master[settings.MASTER_MB] >= 1536 + container_mb


@pytest.mark.parametrize(
    ("site", "version"),
    [
        ({"mapreduce.admin.user.env": "_JAVA_OPTIONS=-Xmx700m"}, "3.4.3"),
        ({settings.CHILD_OPTIONS: "-Xmx700m $SITE_FLAGS"}, "3.4.3"),
        ({settings.CHILD_OPTIONS: "-server"}, "2.10.2"),
        ({settings.UBER: "true", settings.UBER_BYTES: str(10**10)}, "3.4.3"),
    ],
)
def test_a_heap_that_would_not_follow_gets_no_larger_buffer(site, version):
    shape = decide(situation("terasort", job=job(site=site), cluster=cluster(hadoop_version=version))).shape
    assert (shape.sort_mb or 100) <= 100
    assert not shape.shuffle_in_memory


@pytest.mark.parametrize(
    ("site", "jvms"),
    [
        ({settings.CHILD_OPTIONS: "-XX:+UseG1GC"}, "map reduce"),
        ({MAP_ADMIN: "-XX:+UseG1GC"}, "map"),
        ({REDUCE_ADMIN: "-XX:+UseParallelGC"}, "reduce"),
        ({MASTER_ADMIN: "-XX:+UseG1GC"}, "master"),
        ({"mapreduce.reduce.env": "A=1,JAVA_TOOL_OPTIONS=-XX:+UseG1GC"}, "reduce"),
        ({"mapreduce.map.env.JDK_JAVA_OPTIONS": "@/etc/flags"}, "map"),
        ({"mapred.child.env": "_JAVA_OPTIONS=-XX:+UseZGC"}, "map reduce"),
        ({"yarn.app.mapreduce.am.admin.user.env._JAVA_OPTIONS": "-XX:+UseG1GC"}, "master"),
        ({"yarn.nodemanager.admin-env": "JAVA_TOOL_OPTIONS=-XX:+UseG1GC"}, "map reduce master"),
        ({"yarn.nodemanager.env-whitelist": "JAVA_HOME,JAVA_TOOL_OPTIONS"}, "map reduce master"),
        ({MAP_ADMIN: "$GC_FLAGS"}, "map"),
        ({"yarn.nodemanager.admin-env": "MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX"}, ""),
    ],
)
def test_no_jvm_gets_a_second_collector(site, jvms):
    chosen = values(decide(situation(job=job(site=site))))
    assert [jvm for jvm, key in OPTIONS.items() if "SerialGC" not in chosen.get(key, "")] == jvms.split()


def is_uber(site=None, submitted=None, **fields):
    return decide(situation(job=submitted or job(SMALL, site=site), **fields)).shape.uber


@pytest.mark.parametrize(
    "option", ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Xss8m", "-ea", "-XX:MaxDirectMemorySize=1g"]
)
def test_uber_mode_needs_the_same_options_in_tasks_and_the_master(option):
    tasks = [MAP_ADMIN, REDUCE_ADMIN]
    for keys in [MAP_ADMIN], [REDUCE_ADMIN], tasks, [MASTER_ADMIN], [settings.MASTER_OPTIONS], [settings.CHILD_OPTIONS]:
        assert not is_uber(dict.fromkeys(keys, option))
    assert is_uber(dict.fromkeys([*tasks, MASTER_ADMIN], option))
    assert is_uber({settings.CHILD_OPTIONS: f"-Xmx600m -XX:+UseG1GC {option}", MASTER_ADMIN: option})


@pytest.mark.parametrize("variable", ["TZ", "LD_LIBRARY_PATH", "CLASSPATH"])
def test_uber_mode_needs_the_same_environment_in_tasks_and_the_master(variable):
    tasks = ["mapreduce.admin.user.env", "mapred.child.env", "mapreduce.map.env", "mapreduce.reduce.env"]
    masters = ["yarn.app.mapreduce.am.admin.user.env", "yarn.app.mapreduce.am.env"]
    for key in tasks + masters:
        assert not is_uber({key: f"{variable}=x"})
    assert is_uber({tasks[1]: f"{variable}=x", masters[1]: f"{variable}=x"})
    assert not is_uber({tasks[1]: f"{variable}=x", masters[1]: f"{variable}=y"})
    both_forms = {tasks[0]: f"{variable}=x", masters[0]: f"{variable}=y", f"{masters[0]}.{variable}": "x"}
    assert is_uber(both_forms)
    assert not is_uber(both_forms | {settings.CHILD_OPTIONS: "-Xmx200m"}, cluster=cluster(hadoop_version="2.10.2"))


@pytest.mark.parametrize(
    "site",
    [
        {"mapreduce.job.classloader": "true"},
        {"mapreduce.map.failures.maxpercent": "5"},
        {"mapreduce.map.resource.yarn.io/gpu": "1"},
        {"mapreduce.reduce.node-label-expression": "large"},
        {"mapreduce.reduce.cpu.vcores": "2"},
        {"yarn.app.mapreduce.am.resource.memory-mb": "2048"},
        {settings.UBER_REDUCERS: "0"},
        {"mapreduce.job.map.class": "org.apache.hadoop.mapreduce.lib.chain.ChainMapper"},
        {"mapreduce.job.map.class": "com.example.Steps", "mapreduce.chain.mapper.size": "2"},
    ],
    ids=lambda site: "=".join(list(site.items())[-1]),
)
def test_no_master_is_sized_for_tasks_that_hadoop_would_not_run_in_it_as_they_are(site):
    plan = decide(situation(job=job(SMALL, site=site)))
    assert not {settings.UBER, settings.MASTER_MB} & values(plan).keys()
    assert settings.UBER in left_alone(plan)


def test_uber_mode_is_not_ruled_out_by_a_name_or_by_vcores_that_the_master_has():
    assert is_uber({"mapreduce.job.map.class": "com.example.MarkovChainMapper"})
    assert is_uber({"mapreduce.map.cpu.vcores": "2", "yarn.app.mapreduce.am.resource.cpu-vcores": "2"})


def test_splits_that_are_not_files_get_uber_mode_only_after_a_short_run():
    generator = replace(job(), splits=(Split(path="", start=0, length=0, cuttable=False),) * 2)

    def after(seconds):
        maps = Tasks(count=2, median_seconds=seconds, longest_seconds=seconds, total_seconds=2 * seconds)
        return (past("SUCCEEDED", Reach.POLLING, input_bytes=0, map_tasks=maps),)

    assert [is_uber(submitted=generator, past=runs) for runs in ((), after(900), after(4))] == [False, False, True]


def test_without_the_order_grant_a_reducer_merges_by_the_heap_that_it_had():
    for input_bytes, field in (SMALL, "uber"), (10**9, "lean_reducers"):
        given = {"job": job(input_bytes), "proof": refusing("order")}
        plan = decide(situation(**given))
        assert getattr(plan.shape, field)
        assert values(plan)[settings.SHUFFLE_BYTES] == str(820 * MB)
        forbidding = Policy(forbid=frozenset([settings.SHUFFLE_BYTES]))
        assert not getattr(decide(situation(**given, policy=forbidding)).shape, field)


@given(kinds, inputs, st.booleans(), pins)
def test_a_job_with_no_rescue_gets_only_shorter_waits_and_a_quicker_master(kind, input_bytes, is_local, pin):
    where = {"job": job(input_bytes, site=LOCAL), "cluster": local(4000)} if is_local else {"job": job(input_bytes)}
    plan = decide(situation(kind, **where, proof=refusing("rerun"), policy=Policy(allow_layout=True), pin=pin))
    chosen = values(plan)
    assert chosen.pop(settings.MASTER_OPTIONS, None) in (None, "-Xmx1024m -XX:TieredStopAtLevel=1")
    waits = {settings.PROGRESS_POLL, settings.COMPLETION_POLL, settings.HEARTBEAT, settings.SLOW_START}
    assert chosen.keys() <= waits | {settings.CLOSE_DELAY, settings.CLOSE_RETRIES}
    assert pin or settings.PROGRESS_POLL in chosen
    assert not plan.ranges
    assert left_alone(plan)[settings.SORT_MB] == "no-rescue"
