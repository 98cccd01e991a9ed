"""Each rule, on a job that is well but for one thing. test_history.py has real jobs that go wrong."""

import pytest
from msgspec.structs import replace

from mradvisor import findings
from mradvisor.hadoop import diagnostics, executions
from mradvisor.hadoop.executions import Account, FinishedTask, outcome_of
from mradvisor.model import counters, settings
from mradvisor.model.cluster import NodeGroup
from mradvisor.model.decision import Decision, ProbeSummary
from mradvisor.model.execution import Execution, Setup
from mradvisor.model.outcome import Outcome, Tasks
from mradvisor.model.plan import Change, LeftAlone, Plan
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.report import JobReport
from mradvisor.model.risk import Kind
from mradvisor.model.shape import Shape
from mradvisor.probe.sample import Sample
from tests import records
from tests.records import cluster, stored

GB = 10**9
TASKS = Tasks(
    count=80, median_seconds=60, longest_seconds=70, total_seconds=4800, median_records=10**6, most_records=10**6
)
COUNTERS = {"MAP_OUTPUT_RECORDS": 10**8, "MAP_OUTPUT_BYTES": 10 * GB, "SPILLED_RECORDS": 3 * 10**8}
COUNTERS |= {"REDUCE_INPUT_RECORDS": 10**8, "REDUCE_INPUT_GROUPS": 10**6, "BYTES_WRITTEN": 9 * GB}


def found(maps=(), reducers=(), counters=(), values=(), setup=(), said=None, outcome=(), **ours):
    input_bytes = ours.pop("input_bytes", 10 * GB)
    usual = Outcome(
        state="SUCCEEDED",
        seconds=400,
        counters=COUNTERS | dict(counters),
        map_tasks=replace(TASKS, **{"peak_mb": 600, **dict(maps)}),
        reduce_tasks=replace(TASKS, **{"count": 10, "total_seconds": 600, **dict(reducers)}),
        failure=diagnostics.failure([said] if said else []),
    )
    outcome = replace(usual, **dict(outcome))
    given = {"mapreduce.framework.name": "yarn", **dict(values)}
    setup = Setup(values=given, chosen=tuple(dict(values)), **dict(setup))
    job = Execution(name="", input_bytes=input_bytes, maps=80, reducers=10, setup=setup, outcome=outcome)
    return {finding.rule: finding for finding in findings.find(*tuned(job, **ours))}


def tuned(job, changed=None, shape=None, hot_share=0.0):
    probe = ProbeSummary(hottest_key_share=hot_share)
    decision = Decision(fingerprint="", cluster=cluster(), probe=probe, plan=Plan(maps=80, shape=shape))
    return replace(job, changed=changed or {}), decision if shape or hot_share else None


def find(**fault):
    return {rule: finding.values for rule, finding in found(**fault).items()}


SHORT = {"median_seconds": 3, "longest_seconds": 4, "total_seconds": 240}
SMALL_FILES = {"setup": {"files": 80}, "input_bytes": 10**8, "maps": SHORT}
CASES = [
    ("key-skew", {"reducers": {"most_records": 5 * 10**7, "longest_seconds": 150}}, {}),
    ("task-skew", {"maps": {"longest_seconds": 300, "most_records": 6 * 10**6}}, {settings.MAX_SPLIT: "125000000"}),
    ("task-skew", {"reducers": {"longest_seconds": 300}}, {}),
    (
        "task-skew",
        {"reducers": {"longest_seconds": 300}, "values": {settings.REDUCE_SPECULATION: "false"}},
        {settings.REDUCE_SPECULATION: "true"},
    ),
    ("reducers-early", {"reducers": {"waiting_seconds": 3000}}, {settings.SLOW_START: "1.0"}),
    ("cannot-start", {"outcome": {"state": "KILLED", "master_seconds": 400}}, {}),
    ("reducer-single", {"reducers": {"count": 1, "longest_seconds": 300}}, {settings.REDUCERS: "3"}),
    ("input-unsplittable", {"setup": {"unsplittable_bytes": GB}}, {}),
    ("input-small-files", SMALL_FILES, {settings.MAX_SPLIT: "134217728"}),
    ("combiner-missing", {"counters": {"BYTES_WRITTEN": 10**7, "REDUCE_INPUT_GROUPS": 1000}}, {}),
    ("combiner-useless", {"counters": {"COMBINE_INPUT_RECORDS": 3 * 10**8}}, {}),
    (
        "repeated-spills",
        {"counters": {"SPILLED_RECORDS": 4 * 10**8}, "values": {settings.SORT_MB: "5"}},
        {settings.SORT_FACTOR: "44"},
    ),
    ("garbage-collection", {"maps": {"gc_seconds": 900}}, {settings.MAP_MB: "2048"}),
    (
        "container-undersized",
        {"maps": {"peak_mb": 1000}},
        {settings.MAP_MB: "1536", settings.MAP_OPTIONS: "-Xmx820m"},
    ),
    ("container-oversized", {"values": {settings.MAP_MB: "8192"}}, {settings.MAP_MB: "1536"}),
    (
        "tasks-too-long",
        {"reducers": {"median_seconds": 3000, "longest_seconds": 3000, "total_seconds": 30000}},
        {settings.REDUCERS: "100"},
    ),
    (
        "tasks-too-short",
        {"maps": SHORT},
        {settings.MIN_SPLIT: "10000000000"},
    ),
    (
        "slow-shuffle",
        {"reducers": {"shuffle_seconds": 50}, "values": {settings.COMPRESS: "true"}},
        {settings.PARALLEL_COPIES: "18"},
    ),
    ("large-cache", {"setup": {"cache_bytes": 2 * GB}}, {}),
    ("options-ignored", {"setup": {"ignored_options": ("a.b",)}}, {}),
    ("settings-dead", {"values": {"mapreduce.job.jvm.numtasks": "-1"}}, {}),
    (
        "settings-shadowed",
        {"values": {settings.CHILD_OPTIONS: "-Xss2m", settings.MAP_OPTIONS: "-Xmx800m"}},
        {settings.MAP_OPTIONS: "-Xmx800m -Xss2m"},
    ),
    ("settings-out-of-range", {"values": {settings.MIN_SPLIT: "256M"}}, {settings.MIN_SPLIT: "268435456"}),
    ("settings-out-of-range", {"values": {settings.SLOW_START: "80"}}, {settings.SLOW_START: "0.8"}),
    (
        "settings-out-of-range",
        {"values": {settings.REDUCE_MB: "1024", settings.REDUCE_OPTIONS: "-Xmx2g"}},
        {settings.REDUCE_MB: "2560", settings.REDUCE_OPTIONS: "-Xmx2048m"},
    ),
    ("failed-run", {"said": ("reduce", "Error: Java heap space")}, {settings.REDUCE_MB: "2560"}),
    ("failed-run", {"said": ("map", "AttemptID:a Timed out after 600 secs")}, {settings.TIMEOUT: "1800000"}),
]


def test_a_well_job_has_no_finding_and_each_rule_has_a_case():
    assert find() == {}
    assert len({rule for rule, _, _ in CASES}) == len(findings.RULES)


@pytest.mark.parametrize(("rule", "fault", "values"), CASES, ids=[case[0] for case in CASES])
def test_one_fault_gives_one_finding_with_its_values(rule, fault, values):
    assert find(**fault) == {rule: values}


@pytest.mark.parametrize(("hot_share", "count"), [(0.0, "20"), (0.01, "20"), (0.25, "4"), (0.6, None)])
def test_the_advice_on_one_reducer_follows_the_hottest_key(hot_share, count):
    alone = {"count": 1, "longest_seconds": 2400, "most_records": 10**8, "keys_beside_most_records": 10**6}
    finding = found(reducers=alone, hot_share=hot_share)["reducer-single"]
    assert finding.values.get(settings.REDUCERS) == count
    assert (f"one key holds about {hot_share:.0%}" in finding.evidence) == (hot_share > 0.1)


UNEVEN = {"most_records": 64 * 10**6, "median_records": 4 * 10**6, "median_keys": 1000}


def test_a_hot_key_is_told_from_keys_that_are_spread_unevenly():
    hot = found(reducers=UNEVEN | {"keys_beside_most_records": 1001})["key-skew"]
    assert ("one key holds about 60%" in hot.evidence, "suffix of 0 to 11 " in hot.advice) == (True, True)
    assert "spread unevenly" in found(reducers=UNEVEN | {"keys_beside_most_records": 16_000})["key-skew"].advice


@pytest.mark.parametrize(
    ("fault", "shape"),
    [
        ({"reducers": UNEVEN | {"keys_beside_most_records": 16_000}}, Shape(key_ranges=10)),
        (
            {"reducers": {"count": 400, "median_seconds": 3, "longest_seconds": 4, "total_seconds": 1200}},
            Shape(key_ranges=40),
        ),
        ({"maps": {"median_seconds": 1000, "longest_seconds": 1000}}, Shape(maps=80)),
        ({"maps": {"longest_seconds": 300, "most_records": 6 * 10**6}}, Shape(maps=80)),
        (SMALL_FILES, Shape(maps=80)),
    ],
)
def test_the_job_is_not_blamed_for_the_tasks_that_we_chose(fault, shape):
    assert find(**fault)
    assert not find(**fault, shape=shape)


def test_the_job_is_not_blamed_for_a_container_that_we_made_smaller():
    smaller = {"changed": {settings.MAP_MB: "512"}, "shape": Shape(small_maps=True)}
    assert find(maps={"gc_seconds": 900, "peak_mb": 300}, **smaller) == {
        "garbage-collection": {settings.MAP_MB: "1024"}
    }
    assert find(maps={"peak_mb": 300}, said=("map", "Error: Java heap space"), **smaller) == {"failed-run": {}}


def test_time_with_no_task_running_is_a_wait_and_not_the_plans():
    tasks = [FinishedTask("map", 0, 30_000, {}), FinishedTask("reduce", 10_000, 40_000, {})]
    accounts = [Account("job", "SUCCEEDED", seconds, tasks=tasks) for seconds in (48, 655)]
    assert [outcome_of(account).waited_seconds for account in accounts] == [0, 600]


TWELVE = Tasks(count=12, median_seconds=16, longest_seconds=18, total_seconds=192, cpu_seconds=6, nodes=1)


def of_twelve_files(maps, seconds=42):
    outcome = Outcome(state="SUCCEEDED", seconds=seconds, counters={"MAP_INPUT_RECORDS": 1}, map_tasks=maps)
    setup = Setup(values={settings.FRAMEWORK: "yarn"}, files=12)
    job = Execution(name="", input_bytes=600_000, maps=12, reducers=0, setup=setup, outcome=outcome)
    return [finding.rule for finding in findings.find(job)]


def test_a_finding_follows_the_share_that_is_lost_and_no_count():
    assert of_twelve_files(TWELVE) == ["input-small-files"]
    assert of_twelve_files(replace(TWELVE, total_seconds=2400, cpu_seconds=2300), seconds=400) == []
    # Each on a node of its own, they were not slow for lack of a core: they waited for something.
    assert of_twelve_files(replace(TWELVE, total_seconds=2400, nodes=12), seconds=210) == []
    assert "large-cache" not in find(setup={"cache_bytes": 2 * GB}, outcome={"seconds": 4000})


LONG_MAPS = {"median_seconds": 1200, "longest_seconds": 1200, "total_seconds": 96_000}


@pytest.mark.parametrize(
    ("fault", "values"),
    [
        ({}, {settings.MAX_SPLIT: "31250000"}),
        ({"values": {settings.NEW_API: "false"}}, {settings.MAPS_HINT: "320"}),
        ({"values": {settings.MIN_SPLIT: "125000000"}}, {settings.MAX_SPLIT: "31250000", settings.MIN_SPLIT: "1"}),
        *(({"setup": {"splitting": splitting}}, {}) for splitting in ("whole", "unsure", "other")),
        ({"input_bytes": 0}, {}),
    ],
)
def test_a_split_size_is_advised_only_where_it_acts(fault, values):
    assert find(maps=LONG_MAPS, outcome={"seconds": 1400}, **fault)["tasks-too-long"] == values


def test_bytes_come_from_the_file_system_where_the_format_counts_none():
    of_hive = {"BYTES_READ": 0, "HDFS_BYTES_READ": 900, "SPLIT_RAW_BYTES": 100, "FILE_BYTES_READ": 5000}
    assert counters.bytes_read(of_hive) == 800
    assert (
        find(counters={"BYTES_WRITTEN": 0}) == find(counters={"BYTES_WRITTEN": 0, "HDFS_BYTES_WRITTEN": 9 * GB}) == {}
    )


def test_the_cause_is_that_of_the_task_that_failed_the_job():
    fatal, survived = ("map", "Error: java.lang.NullPointerException"), ("map", "Timed out after 600 secs")
    account = Account("job", "FAILED", 9, diagnostics=[fatal], survived=[survived])
    assert outcome_of(account).failure.cause == "exception"


def test_a_setting_is_never_both_changed_and_left_alone():
    kept = [LeftAlone(name=name, objection=Objection(why=Why.LIMITS, detail="")) for name in "ab"]
    change = Change(name="a", before=None, after="1", reason="", kind=Kind.NEUTRAL)
    decision = Decision(
        fingerprint="", cluster=cluster(), plan=Plan(maps=1, settings=(change,), left_alone=tuple(kept))
    )
    assert JobReport(Execution(name="", input_bytes=0, maps=1, reducers=0), decision).left_alone == kept[1:]


@pytest.mark.parametrize("files", [2, 5, 8, 100])
def test_the_sample_takes_the_first_split_and_the_last(files):
    job = stored([1000] * files)
    paths = [split.path for split in Sample(job).splits]
    assert (paths[0], paths[-1]) == (min(each.path for each in job.splits), max(each.path for each in job.splits))


@pytest.mark.parametrize(
    ("said", "cause", "limit"),
    [
        ("AttemptID:a Timed out after 3600 secs", "timeout", 3600),
        ("task timeout set: 5s, taskTimedOut: true; task stuck timeout set: 600s, taskStuck: false", "timeout", 5),
        (
            "task timeout set: 5s, taskTimedOut: false; task stuck timeout set: 60s, taskStuck: true",
            "never-reported",
            60,
        ),
    ],
)
def test_a_timeout_has_the_seconds_of_each_releases_message(said, cause, limit):
    failure = diagnostics.failure([("map", said)])
    assert (failure.cause, failure.limit) == (cause, limit)


@pytest.mark.parametrize(
    ("user", "values"),
    [
        ({settings.REDUCE_MB: "2g"}, {settings.REDUCE_MB: "2048"}),
        ({settings.MAP_OPTIONS: "-Xmx1gb"}, {settings.MAP_OPTIONS: "-Xmx1g"}),
        ({settings.MAP_CORES: "16"}, {settings.MAP_CORES: "1"}),
        ({settings.SORT_MB: "900"}, {settings.SORT_MB: "205"}),
        ({settings.MAP_MB: "7000"}, {settings.MAP_MB: "6656"}),
        ({settings.MAP_MB: "6656", settings.SLOW_START: "80"}, None),
        ({settings.SHUFFLE_SEGMENT_SHARE: "0.9", settings.REDUCE_MB: "6144"}, None),
    ],
)
def test_only_a_job_that_cannot_succeed_is_told_so(user, values):
    one_node = cluster(groups=(NodeGroup(count=1, memory_mb=8192, vcores=8, cores=8),))
    decision = Decision(fingerprint="", cluster=one_node, plan=Plan(maps=8))
    fatal = findings.fatal(executions.of_job(records.job(user=user), (), 0), decision)
    assert (fatal and fatal.values) == values
