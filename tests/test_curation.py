"""An administrator's commands, on their own database and on the team's."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks import crowd
from mradvisor.curate import exchange
from mradvisor.model.errors import AdvisorError
from mradvisor.store import database, references, shared
from tests.harness import MRADVISOR, Gateway, tree
from tests.records import REFERENCES

SHIPPED = database.shipped()

AWKWARD = "[red]it's <b>; -- $(x)"


def by_name(gateway, *words):
    return {entry["name"]: entry for entry in gateway.json("db", *words, "list")}


def test_references_are_added_matched_retired_and_removed(gateway, jar, text):
    assert gateway.names() == sorted(SHIPPED)
    words = jar, "Driver", "Plain", "Sum", "Sum", text, "out"
    gateway.ours("db", "add", AWKWARD, *words)
    assert not (gateway.folder / "out").exists()
    assert AWKWARD in gateway.ours("db", "list").stdout
    assert "4 x 64 KB" in gateway.ours("db", "show", AWKWARD).stdout
    assert gateway.advise("--probe", "always", *words)["match"]["reference"] == AWKWARD
    assert "--replace" in gateway.refusal("db", "add", AWKWARD, *words)

    gateway.ours("db", "retire", AWKWARD)
    assert gateway.advise(*words)["match"]["nearest"] != AWKWARD
    gateway.ours("db", "restore", AWKWARD)
    gateway.ours("db", "export", "all.json")
    gateway.ours("db", "remove", AWKWARD)
    gateway.ours("db", "import", "all.json")
    assert gateway.advise(*words)["match"]["reference"] == AWKWARD


def test_edits_are_logged_and_outlive_an_upgrade(gateway):
    gateway.ours("db", "rename", "exim", "mail")
    gateway.ours("db", "annotate", "mail", AWKWARD)
    gateway.ours("db", "edit", "mail", "waves=3", "records_per_spill=none")
    gateway.ours("db", "retire", "grep")
    gateway.ours("db", "remove", "join")
    assert "waves" in gateway.refusal("db", "edit", "mail", "records_per_spill=5000", "waves=0")
    assert "mapreduce.map.java.opts" in gateway.refusal("db", "edit", "mail", "mapreduce.map.java.opts=-Xmx1g")
    assert "already" in gateway.refusal("db", "rename", "mail", "grep")
    with sqlite3.connect(gateway.data / "mradvisor.db") as db:  # As after an upgrade that ships other references.
        db.execute("update meta set value = '' where key = 'shipped'")

    found = by_name(gateway)
    assert found.keys() == SHIPPED.keys() - {"exim", "join"} | {"mail"}
    assert (found["mail"]["note"], found["mail"]["settings"]) == (AWKWARD, {"records_per_spill": None, "waves": 3})
    assert [name for name, entry in found.items() if entry["retired"]] == ["grep"]
    log = gateway.json("db", "log")
    assert [entry["action"] for entry in log] == ["remove", "retire", "edit", "annotate", "rename"]
    assert all(entry["who"] and entry["at"] for entry in log)


@pytest.mark.parametrize(
    ("where", "key", "value"),
    [
        (["settings"], "mapreduce.map.java.opts", "-XX:OnError=x"),
        (["settings"], "waves", 10**6),
        (["profile"], "yardstick_seconds", 0),
        (["profile", "sets", 0], "counters", {}),
        (["profile", "sets", 0], "series", {"mean": [], "deviation": []}),
        (["profile", "sets", 0], "config", {"maps": 10**400, "reducers": 1, "split_kb": 1, "sort_mb": 1}),
        ([], "name", "two\nlines"),
    ],
)
def test_an_import_is_refused_whole_and_names_the_key(gateway, where, key, value):
    gateway.ours("db", "export", "all.json")
    export = json.loads((gateway.folder / "all.json").read_text())
    for entry in export["references"]:
        entry["name"] += " again"
    inside = export["references"][-1]
    for step in where:
        inside = inside[step]
    inside[key] = value
    (gateway.folder / "all.json").write_text(json.dumps(export))
    assert key in gateway.refusal("db", "import", "all.json")
    assert (gateway.names(), gateway.json("db", "log")) == (sorted(SHIPPED), [])


def read_from(command):
    """Read an export from a pipe that a shell command writes."""
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE) as writer:
        return exchange.read(Path(f"/dev/fd/{writer.stdout.fileno()}"))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("cat /dev/zero", "malformed"),
        ("yes", "malformed"),
        ("yes '{'", "malformed"),
        ('while echo \'{"format": 1, "references": []}\'; do sleep 0.05; done', "trailing characters"),
        ("printf '{\"a\":'; yes '['", "nested too deeply"),
        ("yes ''", "blank"),
        ("""while printf '{"format": 1, "references": []%99999s}' ''; do sleep 0.05; done""", "trailing characters"),
    ],
)
def test_an_endless_import_is_refused_within_a_second(command, said):
    began = time.process_time()
    with pytest.raises(AdvisorError, match=said):
        read_from(command)
    assert time.process_time() - began < 1


def test_an_endless_import_that_is_sound_so_far_ends_at_the_limit():
    with pytest.raises(AdvisorError, match="larger than the limit of 256 MB"):
        read_from("""printf '{"padding": ['; yes 0,""")


def test_an_import_does_not_wait_for_ever_on_a_silent_pipe(tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_SECONDS", 0.05)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(AdvisorError, match="did not end within"):
        exchange.read(tmp_path / "pipe")


def test_an_import_may_be_a_slow_pipe_that_breaks_anywhere(tmp_path, monkeypatch):
    found = tuple(exchange._as_anyones(reference) for reference in REFERENCES.values())
    text = exchange.document(found).replace("by mradvisor", "by \\u00e9 \\ud83d\\ude00 \u00e9")
    (file := tmp_path / "all.json").write_text(text, encoding="utf-8-sig")
    assert read_from(f"sleep 0.1; cat {file}") == found
    monkeypatch.setattr("mradvisor.bounded.PIECE_BYTES", 1)
    monkeypatch.setattr(exchange, "BEGINNING_BYTES", 4000)
    assert exchange.read(file) == found


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")])
def test_a_shared_database_that_is_no_file_is_left_alone(tmp_path, capsys, make):
    make(tmp_path / "team.db")
    assert shared.of_team(str(tmp_path / "team.db")) is None
    assert "not a regular file; going on without it" in capsys.readouterr().err
    with pytest.raises(AdvisorError, match="not a regular file"), shared.editing(tmp_path / "team.db"):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["team.db"]


def test_an_export_can_be_piped_to_an_import(gateway):
    exported = gateway.ours("db", "export", "/dev/stdout").stdout
    assert f"{len(SHIPPED)} were here already" in gateway.ours("db", "import", "/dev/stdin", input=exported).stdout


def test_an_export_replaces_no_file_of_the_users(gateway):
    (gateway.folder / "mine.json").write_text("{}")
    assert "did not write it" in gateway.refusal("db", "export", "mine.json")
    assert (gateway.folder / "mine.json").read_text() == "{}"


@pytest.mark.parametrize(("date", "said"), [("2019-01-01", "recorded on 2019"), ("Jan 2019", "age is not known")])
def test_check_finds_duplicates_old_age_and_damage(gateway, date, said):
    assert gateway.json("db", "check") == []
    gateway.ours("db", "export", "all.json")
    export = json.loads((gateway.folder / "all.json").read_text())
    export["references"][0] |= {"name": "twin", "recorded_at": date}
    (gateway.folder / "all.json").write_text(json.dumps(export))
    gateway.ours("db", "import", "all.json")
    found = {(entry["kind"], entry["subject"]) for entry in gateway.json("db", "check")}
    assert found == {("near-duplicate", "twin"), ("stale", "twin")}
    assert said in gateway.ours("db", "check").stdout

    with sqlite3.connect(gateway.data / "mradvisor.db") as db:
        db.execute("update refs set document = '{' where name = 'twin'")
    assert "db check" in gateway.refusal("db", "list")
    damaged = gateway.ours("db", "check", check=False)
    assert (damaged.returncode, "twin" in damaged.stdout) == (1, True)
    gateway.ours("db", "remove", "twin")
    assert gateway.json("db", "check") == []


@pytest.mark.matrix
def test_users_read_the_teams_database_while_it_is_changed(gateway, hadoop, cache, examples, text):
    (folder := gateway.folder / "team").mkdir()
    (gateway.folder / "site.toml").write_text(f'shared_db = "{folder}/team.db"')
    (gateway.folder / "user").mkdir()
    user = Gateway(hadoop, gateway.folder / "user", cache)
    user.env["MRADVISOR_SITE_CONFIG"] = gateway.env["MRADVISOR_SITE_CONFIG"] = str(gateway.folder / "site.toml")
    assert "going on without it" in user.ours("db", "list").stderr

    gateway.ours("db", "--shared", "rename", "wordcount", "counters")
    gateway.ours("db", "--shared", "retire", "grep")
    before = tree(folder)
    found = by_name(user)
    assert ("wordcount" in found, found["counters"]["shared"], found["grep"]["retired"]) == (False, True, True)
    assert user.advise(examples, "wordcount", text, "out")["match"]["reference"] == "counters"
    assert "--shared" in user.refusal("db", "remove", "counters")
    assert tree(folder) == before

    notes = [
        subprocess.Popen([*MRADVISOR, "db", "--shared", "annotate", "counters", f"n{n}"], env=gateway.env)
        for n in range(6)
    ]
    while any(entry.poll() is None for entry in notes):
        assert references.find(shared.read(folder / "team.db"), "counters")
    assert len(gateway.json("db", "--shared", "log")) == 2 + 6


@pytest.mark.matrix
def test_tune_runs_the_job_in_full_and_leaves_its_real_output_alone(gateway, examples, jar, text):
    words = jar, "Driver", "-Ddriver.delete=true", "InHouse", "Sum", "Sum", text, "out"
    gateway.plain("jar", *words)
    gateway.ours("db", "list")
    before = set(gateway.folder.iterdir()), tree(gateway.folder / "out")
    gateway.ours("db", "tune", "--minutes", "0.6", "counter", *words)
    assert (set(gateway.folder.iterdir()), tree(gateway.folder / "out")) == before
    kept = gateway.json("db", "show", "counter")
    assert len(kept["trials"]) > 1
    assert kept["settings"] in [entry["settings"] for entry in kept["trials"]]

    effect = "-Deffect=hadoop", f"-Deffect.target={gateway.folder}/effects", "Effect", "Sum", "Sum", text, "new"
    assert "side effects" in gateway.ours("db", "tune", "x", jar, "Driver", *effect, check=False).stderr
    assert not (gateway.folder / "effects").exists()
    rare = gateway.ours("db", "tune", "x", jar, "Driver", "RareEffect", "Sum", "Sum", text, "new", check=False)
    assert "side effects: Maps$RareEffect.map" in rare.stderr


@pytest.mark.matrix
def test_runs_are_listed_pinned_promoted_and_pruned(gateway, examples, text):
    def run(*options):
        shutil.rmtree(gateway.folder / "out", ignore_errors=True)
        gateway.ours(*options, "jar", examples, "wordcount", text, "out")
        return gateway.json("runs")[0], gateway.report()[0]

    tuned, first = run("--probe", "always")
    assert tuned["saving"] == "predicted"
    gateway.ours("pin", "--untuned", tuned["run"])
    _, untuned = run()
    assert (untuned["settings"], untuned["untuned"]["why"]) == ([], "pinned")
    assert (untuned["since"]["run"], untuned["since"]["differences"]) == (tuned["run"], [])
    gateway.ours("pin", tuned["run"])
    again, pinned = run()
    assert (pinned["shape"], again["saving"]) == (first["shape"], "measured")
    [trend] = gateway.json("runs", "--by-job")
    assert (trend["runs"], len(trend["seconds"]), trend["pinned_by"]) == (3, 3, tuned["run"])
    assert "(measured)" in gateway.ours("runs").stdout
    gateway.ours("pin", "--release", tuned["run"])
    assert gateway.advise(examples, "wordcount", text, "dry")["untuned"] is None

    gateway.ours("db", "promote", again["run"], "mine")
    assert by_name(gateway)["mine"]["settings"] == pinned["scaled"]
    with sqlite3.connect(gateway.data / "mradvisor.db") as db:
        db.execute("update jobs set saved = -60, decision = json_set(decision, '$.cluster.hadoop_version', '2.10.2')")
    found = {(entry["kind"], entry["subject"]) for entry in gateway.json("db", "check")}
    assert {("lost", "wordcount"), ("foreign", "mine")} <= found

    crowd.fill(gateway.data, gateway.folder / "crowded", references=0, runs=50)
    gateway.env["MRADVISOR_HOME"] = str(gateway.folder / "crowded")
    assert gateway.ours("db", "prune", "--days", "30").stdout == "Removed 50 runs.\n"
    assert len(gateway.json("runs")) == 3
    gateway.ours("db", "prune", "--days", "0")
    assert (gateway.json("runs"), list(gateway.folder.glob("crowded/runs/*"))) == ([], [])
