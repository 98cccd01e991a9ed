"""A name, and a job or one of its runs, in; a reference out."""

import datetime

from msgspec.structs import replace

from mradvisor import dry_run
from mradvisor.model.advice import Advice
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Probing
from mradvisor.model.profile import Profile, SideData, WriteTrace
from mradvisor.model.reference import Reference, ScaledSettings
from mradvisor.model.units import plural, size
from mradvisor.session import Options
from mradvisor.store import database, probes, runs


def probed(name: str, hadoop: list[str], arguments: list[str], options: Options) -> Reference:
    """From a dry run. Its settings are those of its fastest full run on this input, if it has had one."""
    advice = dry_run.advise(hadoop, arguments, replace(options, probing=Probing.ALWAYS)).jobs[0]
    full_runs = [
        past
        for past in runs.past(database.connect(), advice.fingerprint)
        if past.state == "SUCCEEDED" and past.input_bytes == advice.input_bytes
    ]
    fastest = min(full_runs, key=lambda past: past.seconds or 0).scaled if full_runs else ScaledSettings()
    return reference(name, advice, fastest)


def promoted(name: str, run_id: str, number: int | None) -> Reference:
    run_id, advice = runs.one_job(database.connect(), run_id, number)
    if not advice.outcome or advice.outcome.state != "SUCCEEDED":
        raise AdvisorError(f"the job of run {run_id} was not seen to succeed; promote one that did")
    return reference(name, advice, advice.scaled)


def profile(advice: Advice) -> Profile:
    found = probes.find(database.connect(), advice.fingerprint)
    if advice.probe.skipped or not advice.probe.sets or not found:
        why = advice.probe.skipped or "its profile has been dropped since; `db add` probes it again"
        raise AdvisorError(f"no reference was made, because the job was not probed: {why}")
    return found


def reference(name: str, advice: Advice, settings: ScaledSettings) -> Reference:
    measured, cluster = profile(advice), advice.cluster
    assert cluster
    return Reference(
        name=name,
        measured_on=f"Hadoop {cluster.hadoop_version} ({cluster.framework}), Java {cluster.java_version}, "
        f"{plural(cluster.nodes, 'node')} of {plural(cluster.cores_per_node, 'core')}, "
        f"{size(advice.input_bytes)} of input",
        hadoop_version=cluster.hadoop_version,
        recorded_at=datetime.date.today().isoformat(),
        # What was seen of one job's safety says nothing of the jobs that match it.
        profile=replace(measured, trace=WriteTrace(), objections={}, effect=None, side_data=SideData()),
        settings=settings,
    )
