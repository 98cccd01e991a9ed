"""Makes a reference from a job, or from one of its runs."""

from msgspec.structs import replace

from mradvisor import dry_run
from mradvisor.model.decision import Decision
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Options, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.reference import Reference, ScaledSettings
from mradvisor.model.reference import of as made_reference
from mradvisor.model.run import AdvisedJob
from mradvisor.store import database, probes, runs


def probed(name: str, hadoop: list[str], arguments: list[str], options: Options) -> Reference:
    """Probe a job in a dry run. Its settings are those of its fastest full run on this input, if it has had one."""
    [job] = dry_run.advise(hadoop, arguments, replace(options, probing=Probing.ALWAYS)).jobs
    full_runs = [
        past
        for past in runs.past(database.connect(), job.decision.fingerprint)
        if past.state == "SUCCEEDED" and past.input_bytes == job.execution.input_bytes
    ]
    fastest = min(full_runs, key=lambda past: past.seconds or 0).scaled if full_runs else ScaledSettings()
    return reference(name, job, fastest)


def promoted(name: str, run_id: str, number: int | None) -> Reference:
    run_id, job = runs.one_job(database.connect(), run_id, number)
    outcome = job.execution.outcome
    if not outcome or outcome.state != "SUCCEEDED":
        raise AdvisorError(f"the job of run {run_id} was not seen to succeed; promote one that did")
    return reference(name, job, job.decision.plan.scaled)


def profile(decision: Decision) -> Profile:
    found = probes.find(database.connect(), decision.fingerprint)
    if decision.probe.skipped or not decision.probe.sets or not found:
        why = decision.probe.skipped or "its profile has been dropped since; `db add` probes it again"
        raise AdvisorError(f"no reference was made, because the job was not probed: {why}")
    return found


def reference(name: str, job: AdvisedJob, settings: ScaledSettings) -> Reference:
    return made_reference(name, profile(job.decision), job.decision.cluster, job.execution.input_bytes, settings)
