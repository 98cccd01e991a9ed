"""Learns from a cluster's latest runs: its pace, and a reference from each job. It runs in a process of its own."""

import itertools
import os
import sys

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import config, error_log, locks
from mradvisor.decide import pacing
from mradvisor.model import reference
from mradvisor.model.pace import Calibration
from mradvisor.model.past import Past
from mradvisor.model.reference import Reference, ScaledSettings
from mradvisor.pipeline import calibration, workers
from mradvisor.store import calibrations, database, probes, references, runs, shared
from mradvisor.store.transaction import writing
lazy from mradvisor.decide import calibrate

# Each match decodes them all.
MOST_LEARNED = 100
LOWEST_PRIORITY = 19
LOCK_NAME = "learning.lock"


def learn(db: Database, team: Database | None, cluster: str) -> Calibration | None:
    """Fit the cluster's pace under the Java of its latest run, and correct each job's reference against that pace."""
    jobs = runs.with_breakdowns(db, cluster)
    if not jobs:
        return None
    latest = runs.latest(db, next(iter(jobs)), cluster).decision.cluster
    java, cores = latest.java_release, workers.recalled(db, cluster, latest).mean_cores
    jobs = {job: [run for run in past if run.breakdown and run.breakdown.java == java] for job, past in jobs.items()}
    earlier = calibration.of_histories(db, team, cluster, java)
    # Until a job has been planned for the cores that workers were seen to have, the guess before serves.
    found = calibrate.fit(jobs, cores, earlier) or calibrate.fit(jobs, latest.mean_cores, earlier)
    if not found:
        return None
    learned = (_reference(db, cluster, fingerprint, past, found) for fingerprint, past in jobs.items())
    kept = list(itertools.islice(filter(None, learned), MOST_LEARNED))
    with writing(db):
        calibrations.put(db, "runs", cluster, java, found)
        references.put_learned(db, kept[::-1], MOST_LEARNED)
    return found


def _reference(db: Database, cluster: str, fingerprint: str, past: list[Past], found: Calibration) -> Reference | None:
    corrections, profile = pacing.of_reference(past, found), probes.find(db, fingerprint)
    if not corrections or not profile:
        return None
    job = runs.latest(db, fingerprint, cluster)
    name, size = reference.learned_name(fingerprint), job.execution.input_bytes
    return replace(
        reference.of(name, profile, job.decision.cluster, size, ScaledSettings()),
        note=job.execution.name[: reference.MAX_NOTE_LENGTH],
        learned=True,
        corrections=corrections,
    )


def main(cluster: str) -> None:
    os.nice(LOWEST_PRIORITY)
    if not database.path().exists():  # Its folder was removed meanwhile, and must not come back.
        return
    with error_log.swallowing("learning from a run", Exception), locks.held(database.path().with_name(LOCK_NAME)):
        learn(database.connect(), shared.of_team(config.load().policy().shared_db), cluster)


if __name__ == "__main__":
    main(sys.argv[1])
