"""The engine seam: who recognises a job, and that each thing an engine says is heeded."""

import pytest
from msgspec.structs import replace

from mradvisor import engines, review
from mradvisor.engines.engine import WAITING_CALLS, Engine
from mradvisor.engines.streaming import SUBMITTING_CALL
from mradvisor.model import settings
from mradvisor.model.run import Run
from mradvisor.probe.fingerprint import fingerprint
from mradvisor.report import export
from mradvisor.store import database
from tests.records import advised, job

MAPPER = {"stream.map.streamprocessor": "python3+%27my+map.py%27"}
MAIN = SUBMITTING_CALL, "org.apache.hadoop.util.RunJar.main", "java.lang.reflect.Method.invoke"


@pytest.mark.parametrize(
    ("user", "name", "runs_children"),
    [
        ({}, "java", False),
        ({"stream.of.mine": "x"}, "java", False),
        (MAPPER, "streaming", True),
        ({"stream.combine.streamprocessor": "cat"}, "streaming", True),
        ({"stream.numinputspecs": "1"}, "streaming", False),
        ({"mapreduce.pipes.executable": "/bin/count"}, "pipes", True),
    ],
)
def test_a_job_is_recognised_by_its_settings(user, name, runs_children):
    submitted = job(user=user)
    engine = engines.of(submitted)
    assert (engine.name, engine.runs_children(submitted)) == (name, runs_children)
    assert engines.named(name) is engine


@pytest.mark.parametrize(
    ("engine", "calls", "command", "waits"),
    [
        ("java", [WAITING_CALLS[0], "Main.main"], "", True),
        ("java", ["org.apache.hadoop.mapreduce.Job.submit", "Main.main"], "RunJar app.jar", False),
        ("streaming", MAIN, "RunJar streaming.jar -input a", True),
        ("streaming", MAIN, "RunJar streaming.jar -background -input a", False),
        ("streaming", MAIN, "", False),
        ("streaming", [*MAIN, "Wrapper.main"], "RunJar app.jar", False),
    ],
)
def test_a_driver_waits_only_if_it_is_seen_to(engine, calls, command, waits):
    assert engines.named(engine).driver_waits(calls, command) is waits


class Queries(Engine):
    """Stands for a tool that copies defaults into its jobs, and whose splits are no measure of their data."""

    name = "queries"

    def recognises(self, job):
        return "query.text" in job.values

    def job_name(self, job):
        return job.text("query.text")

    def chosen(self, job):
        return job.chosen - {settings.SORT_MB}

    def identifying_settings(self, job):
        return {"query.text": job.text("query.text")}

    def input_bytes(self, job):
        return 3 * job.split_bytes

    def advice(self, values):
        return "\n".join(f"SET {name}={value};" for name, value in values.items())


def test_a_new_engine_needs_only_its_class(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    monkeypatch.setattr(engines, "ENGINES", (Queries(), *engines.ENGINES))
    query = engines.interpreted(job(user={"query.text": "select 1", "query.id": "a", settings.SORT_MB: "100"}))
    again = replace(query, values=query.values | {"query.id": "b"})
    assert fingerprint(query, bytes) == fingerprint(again, bytes)

    db = database.connect()
    tuned, as_java = advised(db, query), advised(db, job())
    execution = tuned.execution
    assert (execution.engine, execution.name, execution.input_bytes) == ("queries", "select 1", 3 * 10**9)
    assert tuned.decision.plan.predicted_seconds > 2 * as_java.decision.plan.predicted_seconds
    [reported] = review.of_run(Run(id=None, started_at="", jobs=(tuned,))).jobs
    assert f"SET {settings.SORT_MB}=" in export.flags(reported)
