"""What release 0.2.2 stored. It wrote 2-probed.sql after one pinned run of wordcount and dry runs of the other jobs."""

import pytest
from msgspec.structs import replace

from mradvisor.curate import exchange
from mradvisor.model import settings
from mradvisor.model.policy import Probing
from mradvisor.model.proof import Proof
from mradvisor.store import database, probes, references
from tests.harness import MIN_SPLIT, SAVED, THREADS, changed, left_alone, restore
from tests.records import LOCAL, REFERENCES, advised, cluster, job, refusing

FINGERPRINTS = {
    "wordcount": "3f4241fe8a5185a8",
    "no output": "e478e4163443128b",
    "keeps the first value": "28815c8deb7ca951",
    "static field and effect in its bytecode": "891b6009407b9743",
    "field in its bytecode": "ecb8f8586932162b",
    "writes side files": "b0592c1f78334fa6",
    "holds a growing set": "8827c38bed7523cb",
}
ONE_MACHINE = cluster(framework="local", node_mb=4000)


@pytest.fixture
def opened(tmp_path, monkeypatch):
    def open_saved(name="2-probed"):
        monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
        restore(tmp_path, name)
        return database.connect()

    return open_saved


def advise(db, name, size, proof, probing=Probing.AUTO, reducers=1):
    local = job(size, site=LOCAL, user={"mapreduce.job.reduces": str(reducers)})
    fresh = replace(REFERENCES["wordcount"].profile, reducer_held_mb=2.0)
    fields = {"fingerprint": FINGERPRINTS[name], "cluster": ONE_MACHINE, "probing": probing, "proof": proof}
    return advised(db, local, fresh, **fields).decision


def test_only_what_the_old_trials_saw_still_stands(opened):
    db = opened()
    found = {name: probes.find(db, fingerprint) for name, fingerprint in FINGERPRINTS.items()}
    assert {name: set(profile.objections) for name, profile in found.items() if profile.objections} == {
        "keeps the first value": {"order"},
        "writes side files": {"splits", "uber", "threads"},
        "holds a growing set": {"memory"},
    }
    assert [name for name, profile in found.items() if profile.effect] == ["writes side files"]


@pytest.mark.parametrize("saved", ["1", "2", "2-probed"])
def test_an_old_grant_or_pin_needs_the_proof(opened, saved):
    db = opened(saved)
    granted = advise(db, "wordcount", 10**9, Proof(), Probing.NEVER).plan.shape
    refused = advise(db, "wordcount", 10**9, refusing("order", "threads"), Probing.NEVER).plan.shape
    assert (granted.maps, granted.threads) == (2, 2)
    assert (refused.maps, refused.sort_mb, refused.threads) == (None, None, None)


def test_an_old_lack_of_evidence_blocks_nothing_and_the_trials_are_made_when_that_pays(opened):
    db = opened()
    shape = advise(db, "no output", 10**9, Proof(), Probing.NEVER).plan.shape
    assert shape.maps
    assert shape.threads
    assert [advise(db, "no output", size, Proof()).probe.ran for size in (10**7, 10**9, 10**9)] == [False, True, False]


def test_an_old_profile_gets_its_reducers_weight_when_a_plan_would_gain_by_it(opened):
    db = opened()
    db.execute("delete from pins")
    db.execute("update probes set profile = json_set(profile, '$.costs.reduce_per_record', 1e-4)")
    db.conn.commit()
    assert not advise(db, "wordcount", 10**5, Proof(), reducers=4).probe.ran
    assert not advise(db, "wordcount", 10**8, refusing("order", "threads"), reducers=4).probe.ran
    assert [advise(db, "wordcount", 10**8, Proof(), reducers=4).probe.ran for _ in range(2)] == [True, False]


def test_an_old_export_is_imported_and_exported_again_with_the_same_content(opened, tmp_path):
    db, found = opened(), exchange.read(SAVED / "export-1.json")
    assert [reference.name for reference in found] == ["mine", "streaming"]
    assert found[0] == references.get(db, "mine")
    (tmp_path / "again.json").write_text(exchange.document(found))
    assert exchange.read(tmp_path / "again.json") == found


def test_jobs_are_still_known_and_pinned_with_no_step_by_the_user(gateway, examples, text):
    restore(gateway.data, "2-probed")
    gateway.ours("jar", examples, "wordcount", text, "counted")
    [pinned] = gateway.report()
    assert (pinned["probe"]["ran"], pinned["untuned"]["why"]) == (False, "pinned")
    assert {MIN_SPLIT, THREADS} <= changed(pinned).keys()
    selective = gateway.advise("--probe", "never", examples, "grep", text, "found", "nowhere[0-9]")
    assert selective["probe"]["sets"]
    # That release did not weigh reducers, so they do not share the heap.
    assert left_alone(selective).keys() - {settings.REDUCERS, settings.PARTITIONER} == {settings.LOCAL_REDUCE_THREADS}
