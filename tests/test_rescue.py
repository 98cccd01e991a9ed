"""A job that fails under our plan runs again as its driver made it. tests/test_yarn.py has the cases for a cluster."""

import pytest

from mradvisor.decide import rescue
from mradvisor.hadoop import ending, executions
from mradvisor.hadoop.messages.hook import JobEnd, JobState, TaskEnd, TaskKind, TaskState
from mradvisor.model.proof import Proof, Refusal
from mradvisor.model.reasons import Objection, Why
from tests import careless, records
from tests.careless import rescued, states
from tests.harness import MIN_SPLIT, MRADVISOR, SORT_MB, slow

NO_ROOM = {SORT_MB: 2000}
MAP_ONLY = "-Dmapreduce.job.reduces=0"
ONE_MAP = f"-D{MIN_SPLIT}=999999"


@pytest.fixture
def small_heap(gateway):
    gateway.env["HADOOP_CLIENT_OPTS"] += " -Xmx320m"
    return gateway


@pytest.fixture
def lines(gateway):
    """Two blocks, of lines of 100 bytes."""
    (gateway.folder / "lines").write_text(f"{'x' * 99}\n" * 4000)
    return "lines"


def test_a_table_that_our_buffer_leaves_no_room_for(small_heap, jar, lines):
    words = jar, "Tally", "-Dtally.mapper=Table", "-Dtally.table.mb=130", "wait", lines, "OUT"
    rescued(small_heap, words, {SORT_MB: 200})
    assert "OutOfMemoryError" in small_heap.last.stderr
    [job] = small_heap.report()
    first, second = job["outcome"], job["outcome"]["rescue"]
    assert (
        f"{first['job_id']} failed (heap); it runs again as its driver made it, as {second['job_id']}"
        in small_heap.last.stderr
    )
    assert (second["maps"], second["counters"]["MAP_INPUT_RECORDS"]) == (2, 4000)


def test_a_driver_that_wakes_while_the_heap_is_full(small_heap, jar, lines):
    long_sleep = "-Dmapreduce.client.progressmonitor.pollinterval=2000"
    words = jar, "Tally", "-Dtally.mapper=Hog", long_sleep, "wait", lines, "OUT"
    rescued(small_heap, words, {SORT_MB: 200, "tally.full.ms": 3000})


@pytest.mark.matrix
@pytest.mark.parametrize("collector", ["G1", "Serial", "Parallel"])
@pytest.mark.parametrize("how", ["wait", "quiet"])
def test_a_heap_that_fills_slowly_and_stays_full_for_long(small_heap, jar, lines, how, collector):
    small_heap.env["HADOOP_CLIENT_OPTS"] += f" -XX:+Use{collector}GC"
    words = jar, "Tally", "-Dtally.mapper=Hog", ONE_MAP, how, lines
    rescued(small_heap, [*words, "OUT"], {SORT_MB: 150, "tally.pause.ms": 2, "tally.full.ms": 12_000})


@pytest.mark.matrix
def test_the_buffer_of_a_task_that_failed_in_a_spill_is_freed(small_heap, jar, lines):
    plan = {SORT_MB: 220, "mapreduce.map.sort.spill.percent": 0.0001, "tally.bad.sum": "true"}
    rescued(small_heap, [jar, "Tally", ONE_MAP, "wait", lines, "OUT"], plan)


def test_the_old_api_is_rescued_though_the_advisor_has_died(small_heap, jar, lines):
    rescued(small_heap, [jar, "OldApi", lines, "OUT"], NO_ROOM, dies=True)


@pytest.mark.parametrize("how", ["noting", slow("adding")])
def test_only_what_the_failed_job_committed_is_removed(gateway, jar, lines, how):
    """Three of four maps commit their files. The job as it was made has two maps, and would not replace them all."""
    rescued(gateway, [jar, "Tally", MAP_ONLY, how, lines, "OUT"], {"tally.bad.offset": 100}, halve=True)


@pytest.mark.matrix
def test_thousands_of_splits_are_kept_for_the_second_job(gateway, jar, lines):
    words = jar, "Tally", MAP_ONLY, "-Dmapreduce.input.fileinputformat.split.maxsize=190", "wait", lines, "OUT"
    plan = {"mapreduce.local.map.tasks.maximum": 0}
    code, said, files = gateway.outcome(careless.launcher(gateway, plan), words)
    [job] = gateway.report()
    assert (code, "records 4000" in said) == (0, True)
    assert len(files) - 1 == job["outcome"]["rescue"]["maps"] == job["maps_before"] > 2000


@pytest.mark.matrix
def test_streaming_gets_its_files_again(small_heap, streaming, lines):
    (small_heap.folder / "tools").mkdir()
    (script := small_heap.folder / "tools/cut.sh").write_text("cut -c1-3\n")
    words = "-Dmradvisor.stateless=true", "-files", script, "-mapper", "sh cut.sh", "-reducer", "uniq -c"
    rescued(small_heap, [streaming, *words, "-input", lines, "-output", "OUT"], NO_ROOM)


@pytest.mark.matrix
def test_terasort_keeps_the_partition_file_that_its_driver_put_in_the_output(small_heap, examples):
    small_heap.plain("jar", examples, "teragen", "2000", "rows")
    rescued(
        small_heap,
        [examples, "terasort", "-Dmapreduce.job.reduces=2", "rows", "OUT"],
        NO_ROOM,
        stdout=False,
    )


@pytest.mark.matrix
def test_each_job_of_a_chain(small_heap, examples, lines):
    rescued(small_heap, [examples, "grep", lines, "OUT", "x{40}"], NO_ROOM, jobs=2)


@pytest.mark.matrix
@pytest.mark.parametrize("how", ["control", "threads"])
def test_jobs_that_run_side_by_side(small_heap, jar, lines, how):
    rescued(small_heap, [jar, "Tally", how, lines, "OUT"], NO_ROOM, jobs=2)


@pytest.mark.matrix
def test_a_job_that_fails_either_way_ends_as_under_plain_hadoop(gateway, jar, lines):
    words = jar, "Tally", "-Dtally.bad.offset=0", "wait", lines, "OUT"
    expected = gateway.outcome([gateway.hadoop], words)
    assert (
        gateway.outcome(careless.launcher(gateway, {SORT_MB: 10}), words)
        == expected
        == (1, "FAILED, same id: true\n", {})
    )
    assert states(gateway) == [("FAILED", "FAILED")]


@pytest.mark.matrix
@pytest.mark.parametrize(("early", "recorded"), [("true", ("KILLED", None)), ("false", ("FAILED", "KILLED"))])
def test_a_kill_reaches_whichever_job_runs_and_is_not_undone(small_heap, jar, text, early, recorded):
    plan = {SORT_MB: 10} if early == "true" else NO_ROOM
    words = jar, "Tally", f"-Dtally.kill.early={early}", "kill", text, "OUT"
    assert small_heap.outcome(careless.launcher(small_heap, plan), words)[:2] == (0, "KILLED\n")
    assert states(small_heap) == [recorded]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("how", "flag", "said"),
    [
        ("late", "", "not seen to wait"),
        ("nowhere", "", "not a folder"),
        ("wait", "-XX:+ExitOnOutOfMemoryError", "heap"),
    ],
)
def test_the_shim_sees_what_rules_a_rescue_out(gateway, jar, lines, how, flag, said):
    (gateway.folder / "go-on").touch()
    gateway.env["HADOOP_CLIENT_OPTS"] += f" {flag}"
    gateway.ours("--probe", "never", "jar", jar, "Tally", how, lines, "out")
    assert said in gateway.report()[0]["no_rescue"]["detail"]


@pytest.mark.matrix
def test_streaming_in_the_background_is_not_rescued(gateway, streaming, lines):
    words = streaming, "-background", "-mapper", "cat", "-input", lines, "-output", "OUT"
    gateway.outcome([*MRADVISOR, "--probe", "never"], words)
    assert "not seen to wait" in gateway.report()[0]["no_rescue"]["detail"]


def test_a_notification_and_tasks_with_effects_rule_a_rescue_out():
    assert rescue.obstacle(records.situation()) is None
    notifying = records.job(site={rescue.NOTIFICATION: "http://example.org/$jobId"})
    prints = Proof(refusals={"rerun": (Refusal(objection=Objection(why=Why.SIDE_FILES, detail="it prints")),)})
    for situation, said in (
        (records.situation(job=notifying), "told of"),
        (records.situation(proof=prints), "it prints"),
    ):
        obstacle = rescue.obstacle(situation)
        assert obstacle.why is Why.NO_RESCUE
        assert said in obstacle.detail


OWN = (
    'Error: java.lang.NumberFormatException: For input string: "x"\n'
    "\tat java.base/java.lang.Long.parseLong(Long.java:711)\n\tat Sales$Rows.map(Sales.java:20)\n"
    "\tat org.apache.hadoop.mapreduce.Mapper.run(Mapper.java:146)\n"
)
HADOOPS = "Error: java.io.IOException: Spill failed\n\tat org.apache.hadoop.mapred.MapTask.check(MapTask.java:1)\n"
FILES = OWN.replace("java.lang.Long.parseLong", "java.io.FileInputStream.open")


@pytest.mark.parametrize(
    ("state", "uber", "diagnostics", "due"),
    [
        ("FAILED", False, OWN * 4, False),
        ("FAILED", False, OWN * 3 + OWN.replace("java:20", "java:31"), True),
        ("FAILED", True, OWN * 4, True),
        ("FAILED", False, OWN * 4 + "Error: Java heap space", True),
        ("FAILED", False, (OWN + "Caused by: java.io.IOException: No space left\n") * 4, True),
        ("FAILED", False, HADOOPS * 4, True),
        ("FAILED", False, FILES * 4, True),
        ("FAILED", False, "", True),
        ("KILLED", False, "Kill job job_1_0001 received from bob", False),
        ("KILLED", False, "MAP capability required is more than the supported max container capability", True),
    ],
)
def test_only_a_kill_and_a_failure_that_is_plainly_the_jobs_own_are_left(state, uber, diagnostics, due):
    task = TaskEnd(TaskKind.MAP, TaskState(state), start_ms=0, finish_ms=0, counters={}, diagnostics=[diagnostics])
    report = JobEnd(
        "job_1_1",
        JobState(state),
        was_refused=False,
        diagnostics="",
        is_uber=uber,
        queue=None,
        counters=[],
        tasks=[task],
        times=None,
    )
    threw = ending.threw_every_time(report, rescue.attempts(records.job()))
    outcome = executions.outcome_of(ending.from_shim(report, 1.0))
    assert rescue.is_due(outcome, threw_every_time=threw, cut_on_trust=False) == due
