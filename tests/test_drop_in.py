"""mradvisor stands in for `hadoop`: the same streams and exit codes, and the job runs whatever breaks."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import MRADVISOR, changed, our_lines, site_xml, tree


@pytest.fixture
def job(jar, gateway):
    (gateway.folder / "in").write_text("one two three\nfour five six\n")
    return jar, "Driver", "Plain", "Sum", "Sum", "in"


def test_stdin_stdout_and_the_exit_code_are_the_drivers(gateway, job):
    options = "-Ddriver.echo=true", "-Ddriver.print=true", "-Ddriver.exit=7", "-Ddriver.name=Running job [bold]<&>"
    gateway.compare(*job[:2], *options, *job[2:], "OUT", input="a line\n")
    done = gateway.last
    assert (done.returncode, done.stdout) == (7, "read a line\nfo\t13\non\t13\n")
    assert done.stderr.rindex("mradvisor:") < done.stderr.index("Running job")
    assert not re.search("Running job|Submitted application|Counters:", "".join(our_lines(done)))
    # Java 25 warns of what Hadoop's own classes call, with or without us. The shim and its flags must add nothing.
    assert not re.search(r"(?m)^WARNING: .*(by mradvisor\.|Java agent)|VM warning|\]\[(warning|error) *\]", done.stderr)
    assert "Running job [bold]<&>" in gateway.ours("report").stdout


@pytest.mark.parametrize("mistake", ["jar", "class", "input", "output"])
@pytest.mark.parametrize("command", ["jar", "advise"])
def test_a_mistake_gets_hadoops_own_message_and_exit_code(gateway, job, mistake, command):
    words = [*job, "out"]
    words[{"jar": 0, "class": 1, "input": -2, "output": -1}[mistake]] = "in" if mistake == "output" else "missing"
    plain, ours = gateway.plain("jar", *words, check=False), gateway.ours(command, *words, check=False)
    message = next(line for line in plain.stderr.splitlines() if "Exception" in line or "JAR does not" in line)
    assert (ours.returncode, ours.stdout) == (plain.returncode, plain.stdout) != (0, "")
    assert message in ours.stderr.splitlines()
    assert command == "advise" or not our_lines(ours)


def test_other_subcommands_go_to_hadoop_with_only_the_standard_library_loaded(gateway):
    (gateway.folder / "a file").write_text("text")
    done = gateway.run(sys.executable, "-X", "importtime", *MRADVISOR[1:], "--loglevel", "ERROR", "fs", "-cat", "a*")
    assert done.stdout == "text"
    assert " WARN " not in done.stderr
    assert not re.search(r"\| +(numpy|typer|rich|msgspec|sqlite_utils|jinja2)\b", done.stderr)


def test_hadoop_is_found_by_name_then_home_then_path_and_is_never_made_up(gateway, hadoop, tmp_path):
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not Path(folder, "hadoop").exists())
    bare = {name: value for name, value in gateway.env.items() if name != "MRADVISOR_HADOOP"} | {"PATH": path}
    for found in {"HADOOP_HOME": str(hadoop.parents[1])}, {"PATH": f"{hadoop.parent}:{path}"}:
        assert str(hadoop.parents[1]) in gateway.ours("classpath", env=bare | found).stdout
    for missing in {}, {"MRADVISOR_HADOOP": str(tmp_path / "absent"), "HADOOP_HOME": str(hadoop.parents[1])}:
        done = gateway.ours("fs", "-ls", env=bare | missing, check=False)
        assert done.returncode == 127
        assert len(done.stderr.splitlines()) == 1
        assert "MRADVISOR_HADOOP=embedded" in done.stderr


def test_hadoop_gets_the_callers_environment(gateway):
    (script := gateway.folder / "hadoop").write_text("#!/bin/sh\nexec /usr/bin/env\n")
    script.chmod(0o755)
    env = {"MRADVISOR_HADOOP": str(script)}
    assert gateway.ours("fs", env=env).stdout == gateway.run(script, env=env).stdout


def corrupt(gateway):
    (gateway.data / "mradvisor.db").write_bytes(b"not a database" * 100)


def newer(gateway):
    with sqlite3.connect(gateway.data / "mradvisor.db") as db:
        db.execute("insert into _sqlite_migrations (migration_set, name) values ('mradvisor', '999')")


def locked(gateway):
    gateway.holder = sqlite3.connect(gateway.data / "mradvisor.db")
    gateway.holder.execute("begin exclusive")


def unwritable(gateway):
    gateway.env["XDG_DATA_HOME"] = "/proc/nowhere"


def full_disk(gateway):
    (gateway.data / "mradvisor.db-journal").symlink_to("/dev/full")


def no_home(gateway):
    gateway.env = {name: value for name, value in gateway.env.items() if "XDG" not in name} | {"HOME": "/proc/nowhere"}


def no_compiler(gateway, javac=None):
    (tools := gateway.folder / "jre/bin").mkdir(parents=True)
    (tools / "java").symlink_to(shutil.which("java"))
    if javac:
        (tools / "javac").write_text(javac)
        (tools / "javac").chmod(0o755)
    gateway.env |= {"JAVA_HOME": str(tools.parent), "PATH": f"{tools}:{gateway.folder / 'shell'}"}
    (gateway.folder / "shell").mkdir()
    for tool in "bash", "chmod", "ls", "stat":
        (gateway.folder / "shell" / tool).symlink_to(shutil.which(tool))


def shim_does_not_compile(gateway):
    no_compiler(gateway, f'#!/bin/sh\nexec {shutil.which("javac")} "$@" -cp /nowhere\n')


def invalid_config(gateway):
    gateway.configure('# ours\nmode = "fast"\n')


def endless_config(gateway):
    (gateway.folder / "config/mradvisor").mkdir(parents=True)
    os.mkfifo(gateway.folder / "config/mradvisor/config.toml")


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (corrupt, "not a database"),
        (newer, "newer mradvisor"),
        (locked, "locked"),
        (unwritable, "MRADVISOR_HOME"),
        (full_disk, "mradvisor.db"),
        (no_home, "/proc/nowhere"),
        (no_compiler, "no javac"),
        (shim_does_not_compile, "does not compile"),
        (invalid_config, "line 2, key mode"),
        (endless_config, "did not end"),
    ],
)
def test_it_fails_open_with_one_line(gateway, job, fault, said):
    gateway.ours("db", "list")
    fault(gateway)
    [line] = our_lines(gateway.ours("jar", *job, "out"))
    assert said in line
    assert (gateway.folder / "out/part-r-00000").read_text() == "fo\t13\non\t13\n"


@pytest.mark.matrix
def test_an_unreachable_resource_manager_gives_hadoops_own_failure(gateway, job):
    (gateway.conf / "mapred-site.xml").write_text(site_xml({"mapreduce.framework.name": "yarn"}))
    site = {"yarn.resourcemanager.address": "127.0.0.1:19999", "ipc.client.connect.max.retries": 0}
    site |= {"yarn.resourcemanager.connect.max-wait.ms": 10, "yarn.resourcemanager.connect.retry-interval.ms": 10}
    (gateway.conf / "yarn-site.xml").write_text(site_xml(site))
    plain, ours = gateway.plain("jar", *job, "out", check=False), gateway.ours("jar", *job, "out", check=False)
    assert ours.returncode == plain.returncode == 1
    assert next(line for line in plain.stderr.splitlines() if line.startswith("Exception")) in ours.stderr
    assert not our_lines(ours)
    assert "cannot reach the ResourceManager" in gateway.ours("doctor", check=False).stdout


def test_off_observe_and_disable(gateway, job):
    gateway.configure('mode = "off"\n[[rule]]\njob = "Pl*"\nmode = "observe"\n')
    gateway.ours("--probe", "always", "jar", *job, "observed")
    [observed] = gateway.report()
    assert (observed["settings"], observed["probe"]["ran"], observed["outcome"]["state"]) == ([], False, "SUCCEEDED")
    assert observed["advised"]
    assert not our_lines(gateway.ours("jar", *job[:2], "InHouse", *job[3:], "off"))
    assert not our_lines(gateway.ours("jar", *job, "disabled", env=gateway.env | {"MRADVISOR_DISABLE": "1"}))
    assert gateway.report() == [observed]


@pytest.mark.matrix
def test_a_home_with_a_space_in_its_name_holds_everything(gateway, job):
    home = gateway.folder / "my home"
    gateway.env["MRADVISOR_HOME"] = str(home)
    [report] = gateway.compare(*job, "OUT")
    assert report["probe"]["ran"]
    assert {"mradvisor.db", "runs", "shims"} <= {entry.name for entry in home.iterdir()}
    assert not gateway.data.exists()


def test_links_tune_existing_scripts_and_survive_a_broken_python(gateway, job, hadoop):
    links = gateway.folder / "links"
    gateway.ours("link", links)
    gateway.env = {name: value for name, value in gateway.env.items() if name != "MRADVISOR_HADOOP"}
    gateway.env["PATH"] = f"{links}:{hadoop.parent}:{gateway.env['PATH']}"
    gateway.ours("link", links)  # It must not take its own link for Hadoop.
    assert str(hadoop) in (links / "hadoop").read_text()

    empty = (
        "env",
        "-i",
        *(
            f"{name}={gateway.env[name]}"
            for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "JAVA_HOME")
            if name in gateway.env
        ),
    )
    gateway.run(*empty, links / "hadoop", "jar", *job, "tuned")
    assert changed(gateway.report()[0])

    (gateway.folder / "broken/mradvisor").mkdir(parents=True)
    (gateway.folder / "broken/mradvisor/__init__.py").write_text("raise ImportError")
    done = gateway.run("hadoop", "jar", *job, "plain", env=gateway.env | {"PYTHONPATH": str(gateway.folder / "broken")})
    assert len(our_lines(done)) == 1
    assert tree(gateway.folder / "plain") == tree(gateway.folder / "tuned")

    gateway.ours("unlink", links)
    assert not list(links.iterdir())
    (links / "hadoop").write_text("somebody's")
    assert (
        gateway.ours("link", links, check=False).returncode
        == gateway.ours("unlink", links, check=False).returncode
        == 1
    )
    assert (links / "hadoop").read_text() == "somebody's"


@pytest.mark.matrix
def test_twenty_submissions_share_a_new_database_and_lose_no_record(gateway, job):
    options = {"cwd": gateway.folder, "env": gateway.env, "stderr": subprocess.DEVNULL}
    processes = [
        subprocess.Popen([*MRADVISOR, "--probe", "never", "jar", *job, f"out{n}"], **options) for n in range(20)
    ]
    assert [process.wait() for process in processes] == [0] * 20
    rows = sqlite3.connect(gateway.data / "mradvisor.db").execute("select execution from jobs").fetchall()
    assert [json.loads(execution)["outcome"]["state"] for (execution,) in rows] == ["SUCCEEDED"] * 20
