"""The probe on the gateways that people have: old kernels, mount tables, nameservices, slow scripts, old SQLite."""

import json
import sqlite3
import sys

import pytest

from mradvisor import places
from mradvisor.model import settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.reasons import NoProbeError, Why
from mradvisor.probe import namespace
from mradvisor.store import database
from tests import records
from tests.harness import held_back, site_xml

SUM = "Driver", "InHouse", "Sum", "Sum"
ON_LANDLOCK = (
    "from mradvisor.probe import landlock; landlock.version = lambda: {}; import mradvisor.__main__ as m; m.main()"
)


def advised_on_landlock(gateway, version, *words):
    """Only the kernel's answer is faked. It then enforces what was asked for, as an older one would."""
    done = gateway.run(sys.executable, "-c", ON_LANDLOCK.format(version), "advise", "--json", *words)
    return json.loads(done.stdout)["jobs"][0]


@pytest.mark.matrix
def test_without_landlock_a_user_namespace_contains_the_probe_and_the_dry_run(gateway, jar, text):
    if not namespace.works():
        pytest.skip("this machine allows no user namespace")
    assert not held_back(advised_on_landlock(gateway, 0, jar, *SUM, text, "out"))
    effect = "-Deffect=append", f"-Deffect.target={gateway.folder / 'effects'}"
    job = advised_on_landlock(gateway, 0, jar, "Driver", *effect, "Effect", "Sum", "Sum", text, "out")
    assert job["probe"]["skipped"]["why"] == "denied"
    assert not {"effects", "out"} & {file.name for file in gateway.folder.iterdir()}


@pytest.mark.matrix
def test_landlocks_first_version_serves_a_committer_that_renames_folders(gateway, jar, text):
    first = "-Dmapreduce.fileoutputcommitter.algorithm.version=1"
    job = advised_on_landlock(gateway, 1, jar, "Driver", first, *SUM[1:], text, "out")
    assert (job["probe"]["skipped"], held_back(job)) == (None, set())


def test_where_nothing_contains_a_probe_the_first_run_is_tuned_from_the_proof_and_the_references(tmp_path, monkeypatch):
    def uncontained():
        raise NoProbeError(Why.NO_CONTAINMENT, "")

    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    many_files, nodes = records.stored([4 << 20] * 2000, nodes=20), records.cluster(nodes=20, cores_per_node=4)
    db = database.connect()
    proved = records.advised(db, many_files, cluster=nodes, probe=uncontained).decision.plan
    assert proved.maps <= 200
    assert proved.predicted_seconds is None
    assert not (
        proved.shape.uber or proved.shape.lean_maps or proved.shape.quick_maps
    )  # Those need the job's own figures.
    refusing = records.refusing("order", "splits", "turns")
    refused = records.advised(db, many_files, cluster=nodes, probe=uncontained, proof=refusing).decision.plan
    assert (refused.maps, settings.HEARTBEAT in refused.values) == (2000, True)


@pytest.mark.matrix
def test_a_job_on_viewfs_is_probed(gateway, jar, text):
    (gateway.folder / "mounted").mkdir()
    links = {"/texts": text.parent, "/results": gateway.folder / "mounted"}
    core = {f"fs.viewfs.mounttable.Main.link.{point}": folder.as_uri() for point, folder in links.items()}
    (gateway.conf / "core-site.xml").write_text(site_xml(core | {"fs.defaultFS": "viewfs://Main"}))
    job = gateway.advise(jar, *SUM, f"/texts/{text.name}", "/results/out")
    assert (job["probe"]["skipped"], held_back(job)) == (None, set())


@pytest.mark.matrix
def test_a_job_that_names_its_own_local_files_is_probed_with_those_of_its_cache(gateway, jar, text):
    (gateway.folder / "stop.txt").write_text("the\n")
    words = "Driver", "-files", "stop.txt", "-Ddriver.local.files=/absent", "FromLocalFiles", "Sum", "Sum", text, "OUT"
    [job] = gateway.compare(jar, *words)
    assert job["probe"]["skipped"] is None


@pytest.mark.matrix
def test_scripts_that_are_slow_to_start_are_still_probed(gateway, streaming, text):
    (gateway.folder / "slow.sh").write_text('sleep 0.6\nexec "$@"\n')
    scripts = "-mapper", "sh slow.sh cut -c1-2", "-reducer", "sh slow.sh uniq -c"
    words = "-Dmapreduce.input.fileinputformat.split.minsize=9999999", "-files", "slow.sh", *scripts
    [job] = gateway.compare(streaming, *words, "-input", text, "-output", "OUT")
    assert (job["probe"]["ran"], job["name"]) == (True, "slow.sh | slow.sh")


def test_no_folder_is_left_in_the_sites_temporary_folder(gateway, jar, text):
    (temporary := gateway.folder / "site-tmp").mkdir()
    gateway.env["HADOOP_OPTS"] = f"-Djava.io.tmpdir={temporary}"
    gateway.ours("doctor")
    assert gateway.advise("--probe", "never", jar, "Driver", "-Ddriver.temp=true", *SUM[1:], text, "out")
    assert not list(temporary.iterdir())


def test_an_old_sqlite_is_named_before_anything_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.7.17")
    with pytest.raises(AdvisorError, match=r"SQLite is 3\.7\.17, and mradvisor needs 3\.24 or later"):
        database.connect()
    assert not list(places.data().iterdir())
