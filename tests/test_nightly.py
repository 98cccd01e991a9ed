"""A month of one job through the pipeline and a real database, with a shipped profile and made-up times."""

import random
import statistics
import zipfile

from msgspec.structs import replace

from mradvisor.model.outcome import Outcome
from mradvisor.pipeline import memory
from mradvisor.probe.fingerprint import fingerprint
from mradvisor.store import database, runs
from tests.records import REFERENCES, advised, job

QUEUED, KILLED, EDITED = (10, 11, 12), (20, 21), 31


def test_thirty_nights_cost_one_probe_and_an_edited_mapper_gets_another(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    db, chance, profile = database.connect(), random.Random(1), REFERENCES["wordcount"].profile
    probed, errors = [], []
    for night in range(1, EDITED + 1):
        jar = tmp_path / f"app-{night}.jar"
        with zipfile.ZipFile(jar, "w") as built:
            built.writestr(
                zipfile.ZipInfo("Words.class", (2027, 1, night, 0, 0, 0)), "new" if night == EDITED else "old"
            )
        own = {"stop.words": f"hdfs://namenode/lists/2027/01/{night}", "report.for": f"2027-01-{night:02}"}
        nightly = replace(job(round(10**9 * 1.03**night), user=own), code_urls=(jar.as_uri(),))
        identity = fingerprint(nightly, lambda uri: b"")
        advice = advised(db, nightly, profile, fingerprint=identity)
        plan = advice.decision.plan
        assert plan.maps in (2, 4)
        assert not plan.untuned
        probed += [night] * advice.decision.probe.ran

        seconds = 5 + nightly.split_bytes / 10**7 * chance.uniform(0.94, 1.06)
        errors.append(abs(plan.predicted_seconds / seconds - 1))
        waited = 600 * (night in QUEUED)
        outcome = Outcome(state="SUCCEEDED", seconds=seconds + waited, waited_seconds=waited)
        outcome = Outcome(state="KILLED", seconds=3) if night in KILLED else outcome
        runs.save(db, f"night-{night}", f"2027-01-{night:02}", ended := advice.with_outcome(outcome))
        memory.forget_drifted_profile(db, ended)

    assert probed == [1, EDITED]
    assert statistics.median(errors[1:-1]) < 0.06 < errors[0]
    assert max(errors[1:-1]) < 0.2
