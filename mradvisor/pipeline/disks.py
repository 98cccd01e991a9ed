"""Connects the spill model to the store: what it has learned of disks, and what each probe adds to that."""

import dataclasses
import functools

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor.decide.situation import Situation
from mradvisor.model.cluster import THIS_MACHINE
from mradvisor.model.profile import Profile
from mradvisor.spill import markov
from mradvisor.store import spills


def added(db: Database, team: Database | None, situation: Situation) -> Situation:
    """Add the learned chains to a situation, and this machine's seek time if the job's tasks run on it."""
    sources = [team, db] if team else [db]
    cluster, policy = situation.cluster, situation.policy
    if policy.seek_ms is None and cluster.cores_from == THIS_MACHINE:
        measured = (seek_ms for seek_ms in map(spills.seek_ms, sources) if seek_ms is not None)
        policy = replace(policy, seek_ms=next(measured, None))
        cluster = replace(cluster, seek_ms=policy.seek_ms or 0.0)
    device_chains = [spills.chain(source, "devices") for source in sources]
    return dataclasses.replace(
        situation,
        cluster=cluster,
        policy=policy,
        probes_chain=spills.chain(db, "probes"),
        devices_chain=functools.reduce(markov.merged, device_chains),
    )


def learn_writes(db: Database, profile: Profile) -> None:
    states = markov.of_tasks(profile.trace.tasks, profile.trace.sizes)
    learned = markov.train(states, spills.chain(db, "probes"))
    with db.atomic():
        spills.put_chain(db, "probes", learned)
