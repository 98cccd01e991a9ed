"""A name and a job in, a stored reference out."""

import datetime
import os
import platform

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import dry_run
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Probing
from mradvisor.model.profile import Profile
from mradvisor.model.reference import Reference, ScaledSettings
from mradvisor.session import Options
from mradvisor.store import probes, references, runs

MAX_NAME_LENGTH = 100


def add(
    db: Database, name: str, hadoop: list[str], arguments: list[str], options: Options, *, overwrite: bool
) -> Reference:
    """Probes the job in a dry run. Its settings are those of its fastest full run on this input, if it has had one."""
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise AdvisorError(f"a reference's name is 1 to {MAX_NAME_LENGTH} printable characters; choose another")
    if references.find(db, name) and not overwrite:
        raise AdvisorError(f"a reference is named {name!r} already; choose another name, or give --replace")
    advice = dry_run.advise(hadoop, arguments, replace(options, probing=Probing.ALWAYS)).jobs[0]
    profile = probes.find(db, advice.fingerprint)
    if not advice.probe.ran or not isinstance(profile, Profile):
        raise AdvisorError(f"no reference was added, because the job was not probed: {advice.probe.skipped}")
    full_runs = [
        past
        for past in runs.past(db, advice.fingerprint)
        if past.state == "SUCCEEDED" and past.input_bytes == advice.input_bytes
    ]
    cluster = advice.cluster
    reference = Reference(
        name=name,
        measured_on=f"Hadoop {cluster.hadoop_version} ({cluster.framework}), Java {cluster.java_version}, "
        f"{os.cpu_count()} {platform.machine()} cores, {advice.input_bytes / 1e6:,.0f} MB of input",
        recorded_at=datetime.date.today().isoformat(),
        profile=profile,
        settings=min(full_runs, key=lambda past: past.seconds or 0).scaled if full_runs else ScaledSettings(),
    )
    references.put(db, reference)
    return reference
