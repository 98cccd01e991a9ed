"""Whatever a job's settings, figures and failure, each value that we advise is legal, fits, and can be pasted."""

import shlex
import subprocess

from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from msgspec.structs import replace

from mradvisor import findings
from mradvisor.hadoop import executions
from mradvisor.model import settings
from mradvisor.model.cluster import NodeGroup, Queue
from mradvisor.model.decision import Decision
from mradvisor.model.job import heap_mb
from mradvisor.model.outcome import Cause, Failure, Outcome, Tasks
from mradvisor.model.plan import Plan
from mradvisor.report import facts
from tests import records

SIZES = {"master": settings.MASTER_MB, **settings.TASK_MB}
OPTIONS = {"master": settings.MASTER_OPTIONS, **settings.TASK_OPTIONS}
sizes_mb = st.sampled_from([1, 300, 512, 1000, 1536, 3072, 4096, 7000, 8192, 9000, 65536])
counts = st.integers(0, 12).flatmap(lambda digits: st.integers(0, 10**digits))
options = st.lists(
    st.sampled_from(
        ["-Xmx200m", "-Xmx6g", "-Xms2g", "-Xmn1g", "-Xss2m", "-Dfile.encoding=UTF-8", "-Dkey='s3cr3t;$(x)'"]
    )
).map(" ".join)
values = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(SIZES.values(), sizes_mb.map(str)),
        **dict.fromkeys([*OPTIONS.values(), settings.CHILD_OPTIONS], options),
        settings.SORT_MB: st.sampled_from(["1", "900", "2047", "5000", "4g", "many"]),
        settings.SORT_FACTOR: st.sampled_from(["2", "500", "1k"]),
        settings.SHUFFLE_SHARE: st.sampled_from(["0.01", "0.9", "70"]),
        settings.SHUFFLE_MERGE_SHARE: st.sampled_from(["0.001", "0.2"]),
        settings.MAX_SPLIT: st.sampled_from(["1", "1000000", "256M"]),
        settings.MIN_SPLIT: st.sampled_from(["-5", "999999999999"]),
        settings.TIMEOUT: st.sampled_from(["0", "2000000000"]),
        settings.REDUCERS: st.sampled_from(["0", "1", "50"]),
        settings.NEW_API: st.just("false"),
    },
)


@st.composite
def tasks(draw):
    count, seconds = draw(st.sampled_from([1, 2, 12, 5000])), draw(st.sampled_from([0, 3, 60, 5000]))
    skew, records_read = draw(st.sampled_from([1, 10])), draw(counts)
    return Tasks(
        count=count,
        median_seconds=seconds,
        longest_seconds=seconds * skew,
        total_seconds=seconds * (count + skew - 1),
        median_records=records_read,
        most_records=records_read * skew,
        gc_seconds=seconds * count * draw(st.sampled_from([0, 0.5])),
        peak_mb=draw(sizes_mb),
        shuffle_seconds=draw(st.sampled_from([None, seconds])),
        waiting_seconds=draw(st.sampled_from([0, 10**5])),
    )


@st.composite
def clusters(draw):
    nodes, node_mb = draw(st.sampled_from([1, 2, 50])), draw(st.sampled_from([2048, 3072, 8192, 65536]))
    return records.cluster(
        nodes=nodes,
        node_mb=node_mb,
        groups=(NodeGroup(count=nodes, memory_mb=node_mb, vcores=8, cores=8),),
        container_min_mb=draw(st.sampled_from([128, 768, 1024])),
        container_max_mb=min(node_mb, draw(st.sampled_from([3000, 8192]))),
        queue=draw(st.sampled_from([Queue(), Queue(limit_mb=5000, maximum_mb=5000)])),
    )


@st.composite
def cases(draw):
    cluster = draw(clusters())
    site = {settings.SMALLEST_CONTAINER_MB: str(cluster.container_min_mb)}
    execution = executions.of_job(records.job(site=site, user=draw(values)), (), 0)
    failure = draw(st.none() | st.sampled_from(Cause).map(lambda cause: Failure(cause, "map", limit=600)))
    if failure:
        limit_mb = cluster.container_max_mb if failure.cause is Cause.ABOVE_MAXIMUM else None
        failure = replace(failure, task=draw(st.sampled_from(["map", "reduce", "master"])), limit_mb=limit_mb)
    names = "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "SPILLED_RECORDS", "REDUCE_INPUT_RECORDS", "REDUCE_INPUT_GROUPS"
    outcome = Outcome(
        state="FAILED" if failure else "SUCCEEDED",
        seconds=draw(st.sampled_from([0.0, 30.0, 9000.0])),
        counters={name: draw(counts) for name in names},
        map_tasks=draw(tasks()),
        reduce_tasks=draw(tasks()) if execution.reducers else None,
        failure=failure,
    )
    execution = replace(
        execution,
        engine=draw(st.sampled_from(["java", "streaming", "hive", "pig", "mrjob", "distcp"])),
        input_bytes=draw(counts),
        outcome=draw(st.sampled_from([None, outcome, outcome])),
    )
    return execution, Decision(fingerprint="", cluster=cluster, plan=Plan(maps=execution.maps))


def cured(execution, finding):
    setup = replace(execution.setup, values=execution.setup.values | finding.values)
    return replace(execution, setup=setup, outcome=None)


@examples(max_examples=700)
@given(cases(), st.booleans())
def test_each_advised_value_is_legal_fits_the_cluster_and_is_safe_to_paste(case, is_from_history):
    execution, decision = case
    cluster = decision.cluster
    for finding in findings.find(execution, None if is_from_history else decision):
        for name, value in finding.values.items():
            assert name not in settings.TABLE or not settings.TABLE[name].fault(value), finding
            assert value.isascii(), finding
            assert value.isprintable(), finding
            assert not set(value) & set("$`;'\"\\"), finding
        assert "s3cr3t" not in str(finding)
        assert shlex.split(" ".join(facts.to_paste("java", finding))) == [
            f"-D{name}={value}" for name, value in finding.values.items()
        ]
        job = cured(execution, finding).as_job(tuned=False)
        for jvm, name in OPTIONS.items():
            if "-Xmx" in finding.values.get(name, "") and finding.rule != "settings-shadowed":
                least_mb = heap_mb(finding.values[name].replace("-Xmx", "").replace("-Xms", "-Xmx"))
                assert least_mb <= job.set_heap_mb(jvm) <= cluster.rounded_mb(job.container_mb(jvm)), finding
        is_typo = finding.advice == "correct it"
        for jvm in (jvm for jvm, name in SIZES.items() if name in finding.values and not (is_from_history or is_typo)):
            size_mb = cluster.rounded_mb(job.container_mb(jvm))
            if size_mb < cluster.rounded_mb(execution.as_job(tuned=False).container_mb(jvm)) and execution.outcome:
                continue  # It is smaller than one that has run.
            other_mb = cluster.rounded_mb(job.container_mb("map" if jvm == "master" else "master"))
            assert size_mb <= cluster.container_max_mb, finding
            if other_mb > cluster.container_max_mb:
                continue  # Another finding has that one.
            assert cluster.nodes_can_hold(size_mb, other_mb), finding
            assert size_mb + other_mb <= (cluster.queue.limit_mb or size_mb + other_mb), finding


@examples(max_examples=400)
@given(cases())
def test_a_job_that_cannot_start_can_after_our_advice(case):
    execution, decision = replace(case[0], outcome=None), case[1]
    for finding in findings.find(execution, decision):
        if finding.rule == "cannot-start":
            assert finding.values, finding
            assert "cannot-start" not in {each.rule for each in findings.find(cured(execution, finding), decision)}


def test_a_shell_passes_pasted_options_on_as_one_word():
    finding = findings.Finding("", "", "", {settings.MAP_OPTIONS: "-Xss2m -Xmx800m", "a": "{{HOME}}"})
    [line] = facts.to_paste("java", finding)
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    assert words == [f"-D{settings.MAP_OPTIONS}=-Xss2m -Xmx800m", "-Da={{HOME}}"]
