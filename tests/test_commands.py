"""The commands other than `jar`, the installed package, and the docs' lists."""

import hashlib
import http.server
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import typer.main

from benchmarks import workloads
from mradvisor import findings
from mradvisor.__main__ import OURS
from mradvisor.cli.app import app
from mradvisor.hadoop import embedded, fetch
from mradvisor.model import settings
from mradvisor.model.errors import AdvisorError
from mradvisor.model.reasons import Why
from mradvisor.store import database
from tests.harness import MRADVISOR, changed, restore, tree

ROOT = Path(__file__).parent.parent


@pytest.mark.matrix
def test_a_new_install_matches_exim_on_other_data(gateway, hadoop):
    workload = workloads.prepare("exim", hadoop, gateway.folder, size_mb=4, seed=99)
    advice = gateway.advise(*workload.command("out"))
    assert advice["match"]["reference"] == "exim"
    assert advice["predicted_seconds"] > 0
    assert 0 <= advice["spill"]["interfered_share"] <= 1
    assert {"name", "before", "after", "reason"} <= advice["settings"][0].keys()


@pytest.mark.parametrize(
    "words", [("report",), ("report", "nope"), ("db", "show", "x"), ("db", "remove", "x"), ("--probe", "yes", "jar")]
)
def test_our_own_errors_are_one_line(gateway, words):
    done = gateway.ours(*words, check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_doctor_says_what_it_found_and_how_to_fix_the_rest(gateway):
    found = gateway.ours("doctor").stdout
    assert all(fact in found for fact in ("Hadoop 3.5.0 on Java", "local mode", "28 references"))
    broken = gateway.ours("doctor", env=gateway.env | {"MRADVISOR_HADOOP": "/absent"}, check=False)
    assert broken.returncode == 1
    assert "point it at" in broken.stdout


def test_a_database_of_the_second_format_opens_whole(gateway):
    restore(gateway.data, 2)
    [job], [trend] = gateway.report(), gateway.json("runs", "--by-job")
    assert (job["outcome"]["saving"], trend["pinned_by"]) == ("predicted", trend["last_run"])
    found = {each["name"]: each for each in gateway.json("db", "list")}
    assert (found["mine"]["note"], found["grep"]["retired"], "exim" in found) == ("a note", True, False)
    assert len(gateway.json("db", "log")) == 6


def test_a_database_of_the_first_format_opens_whole(gateway):
    restore(gateway.data, 1)
    [job] = gateway.report()
    assert job["outcome"]["state"] == "SUCCEEDED"
    assert settings.MIN_SPLIT in changed(job)
    assert set(gateway.names()) == database.shipped().keys() - {"exim"} | {"mine"}
    [listed] = gateway.json("runs")
    assert (listed["name"], listed["seconds"]) == (job["name"], job["outcome"]["seconds"])
    assert gateway.ours("report", "--html", "page.html").stdout
    assert "--untuned" in gateway.ours("pin", listed["run"], check=False).stderr


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (served := tmp_path / "served").mkdir()

    def handler(*request):
        return http.server.SimpleHTTPRequestHandler(*request, directory=served)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MRADVISOR_MAVEN_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path / "home"))
        yield served
        server.shutdown()


def test_a_jar_is_kept_only_if_it_matches_its_checksum(mirror, tmp_path):
    (jar_list := tmp_path / "jars.txt").write_text(f"{hashlib.sha256(b'right').hexdigest()} 5 a.jar\n")
    with pytest.raises(AdvisorError, match="404"):
        fetch.fetch(jar_list)
    (mirror / "a.jar").write_bytes(b"wrong")
    with pytest.raises(AdvisorError, match="checksum"):
        fetch.fetch(jar_list)
    assert not list((tmp_path / "home/jars").iterdir())
    (mirror / "a.jar").write_bytes(b"right")
    assert fetch.fetch(jar_list)[0].read_bytes() == b"right"


def overwrite(file, content):
    file.write_bytes(content)
    os.utime(file, (0, 0))  # A test is quicker than the file system's clock.


@pytest.mark.parametrize(
    "damage",
    [
        lambda home: (home / "lib/a.jar").resolve().unlink(),
        lambda home: overwrite(home / "lib/a.jar", b"wrong"),
        lambda home: shutil.rmtree(home / "lib"),
        lambda home: shutil.rmtree(home.parents[1] / "jars"),
        lambda home: (home / "bin/hadoop").write_text(""),
        lambda home: (home / "bin/hadoop").chmod(0o644),
        lambda home: (home / "etc/hadoop/core-site.xml").unlink(),
        lambda home: (home / "seal").write_bytes(b"\xff"),
        lambda home: (shutil.rmtree(home), home.write_text("")),
    ],
)
def test_a_damaged_embedded_hadoop_is_made_again(mirror, tmp_path, damage):
    (jar_list := tmp_path / "jars.txt").write_text(f"{hashlib.sha256(b'right').hexdigest()} 5 a.jar\n")
    (mirror / "a.jar").write_bytes(b"right")
    command = embedded.install(jar_list, ROOT / "hadoop-conf/local")
    home = command.parents[1]
    whole, made = tree(home), home.stat().st_ino
    assert embedded.install(jar_list, ROOT / "hadoop-conf/local").parents[1].stat().st_ino == made
    damage(home)
    assert embedded.install(jar_list, ROOT / "hadoop-conf/local") == command
    assert tree(home) | {"seal": ""} == whole | {"seal": ""}
    assert os.access(command, os.X_OK)


def test_a_built_wheel_runs_the_demo_and_then_serves_a_host_with_no_compiler(gateway, hadoop, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    site = tmp_path / "site"
    gateway.run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    home = tmp_path / "home"
    shutil.copytree(hadoop.parents[3] / "jars", home / "jars", copy_function=lambda old, new: Path(new).symlink_to(old))
    gateway.env |= {"PYTHONPATH": str(site), "MRADVISOR_HOME": str(home), "MRADVISOR_HADOOP": "embedded"}
    shown = gateway.ours("demo", "--size-mb", "3").stdout
    assert "identical, byte for byte" in shown
    assert "MRADVISOR_HADOOP=embedded mradvisor jar" in shown.splitlines()[-1]

    assert str(site) in gateway.ours("prebuild").stdout
    shutil.rmtree(home / "shims")
    assert str(site) in gateway.ours("doctor").stdout.replace("\n", "").replace(" ", "")
    assert not (home / "shims").exists()

    [prebuilt] = site.glob("mradvisor/prebuilt/*/shim.jar")
    prebuilt.write_bytes(b"")
    assert str(home / "shims") in gateway.ours("doctor").stdout.replace("\n", "").replace(" ", "")


def test_the_docs_list_every_command_setting_and_reason():
    commands = typer.main.get_command(app).commands
    assert commands.keys() == OURS | {"jar", "streaming", "distcp"}
    manual = (ROOT / "docs/commands.md").read_text()
    assert [
        name
        for name in (*commands, *(f"db {sub}" for sub in commands["db"].commands))
        if f"mradvisor {name}" not in manual
    ] == []
    assert [name for name in settings.TUNABLE if f"`{name}`" not in (ROOT / "docs/settings.md").read_text()] == []
    rules = [rule.__name__.rpartition(".")[2].replace("_", "-") for rule in findings.RULES]
    assert [rule for rule in rules if f"`{rule}`" not in (ROOT / "docs/advice.md").read_text()] == []
    assert [why for why in Why if f"`{why}`" not in (ROOT / "docs/reasons.md").read_text()] == []


def test_bash_completes_commands_and_references(gateway):
    (gateway.folder / "mradvisor").write_text(f'#!/bin/sh\nexec {" ".join(MRADVISOR)} "$@"\n')
    (gateway.folder / "mradvisor").chmod(0o755)
    gateway.env["PATH"] = f"{gateway.folder}:{gateway.env['PATH']}"

    def completions(*words):
        script = f"""
            eval "$(mradvisor --show-completion)"
            COMP_WORDS=(mradvisor {" ".join(words)}) COMP_CWORD={len(words)}
            _mradvisor_completion mradvisor; echo "${{COMPREPLY[@]}}"
        """
        return gateway.run("bash", "-c", script).stdout.split()

    assert completions("j") == ["jar"]
    assert completions("db", "re") == ["rename", "retire", "restore", "remove"]
    assert completions("db", "show", "wordc") == ["wordcount"]
    assert completions("advise", "--allow-") == ["--allow-layout", "--allow-reorder", "--allow-uncontained"]


def test_a_scan_in_local_mode_says_that_it_needs_a_folder(gateway):
    assert "keeps no history; name a folder" in gateway.refusal("scan")
