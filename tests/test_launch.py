"""How the shim gets into the driver's JVM: past the site's scripts, beside its options, and out of a damaged cache."""

import os
import shutil
import subprocess

import pytest

from mradvisor import places
from mradvisor.decide.jvm_options import HUGE_PAGES, LATE_OPTIMIZER
from mradvisor.hadoop import carrier, shim
from mradvisor.model.errors import AdvisorError
from tests.harness import changed, our_lines

DEFAULTS = "".join(f"export {name}=${{{name}:--D{name}=site}}\n" for name in ("HADOOP_OPTS", *carrier.VARIABLES))
RUN_JAR = "org.apache.hadoop.util.RunJar"


def script(file, text):
    file.write_text(text)
    file.chmod(0o755)
    return str(file)


def behind(gateway, site, shell="/bin/sh"):
    """Puts the site's lines before the gateway's Hadoop, as a hadoop-env.sh or a vendor's wrapper does."""
    text = f'#!{shell}\n{site}\nexec {gateway.hadoop} "$@"\n'
    gateway.env["MRADVISOR_HADOOP"] = gateway.hadoop = script(gateway.folder / "site-hadoop", text)
    del gateway.env["HADOOP_CLIENT_OPTS"]


@pytest.fixture
def job(jar, gateway):
    (gateway.folder / "in").write_text("one two three\n")
    return jar, "Driver", "Plain", "Sum", "Sum", "in"


def test_a_sites_defaults_survive_and_its_options_rule_out_our_flags(gateway, job):
    heap = "export HADOOP_CLIENT_OPTS=${HADOOP_CLIENT_OPTS:--Xmx321m -XX:+UseSerialGC}"
    jar_options = "export HADOOP_JAR_OPTS=${HADOOP_JAR_OPTS:--XX:+PrintCommandLineFlags $MORE}"
    behind(gateway, f"{heap}\n{jar_options}")
    ours = {HUGE_PAGES, *LATE_OPTIMIZER}
    started_with = set(gateway.ours("jar", *job, "out").stdout.split())
    assert {f"-XX:MaxHeapSize={321 << 20}", *LATE_OPTIMIZER} <= started_with
    assert changed(gateway.report()[0])

    (gateway.folder / "options").write_text("-XX:-UseLargePages\n-XX:TieredStopAtLevel=1\n")
    gateway.env["MORE"] = "-XX:VMOptionsFile=options"
    started_with = set(gateway.ours("jar", job[0], "Absent", check=False).stdout.split())
    assert "-XX:TieredStopAtLevel=1" in started_with
    assert not ours & started_with


def test_a_jvm_that_the_shim_would_stop_starts_without_it(gateway, job, hadoop):
    grant = f'grant codeBase "file:{hadoop.parents[3]}/-" {{ permission java.security.AllPermission; }};'
    (gateway.folder / "policy").write_text(grant)
    gateway.env["HADOOP_OPTS"] = "-Djava.security.manager -Djava.security.policy=policy"
    plain, ours = (run("jar", job[0], "Absent", check=False) for run in (gateway.plain, gateway.ours))
    assert (ours.returncode, ours.stdout) == (plain.returncode, plain.stdout)
    assert plain.returncode == 1
    # From Java 24 on, no JVM starts with a security manager.
    assert "ClassNotFoundException: Absent" in ours.stderr or "Security Manager is not supported" in plain.stdout
    assert "rule it out" in gateway.ours("advise", job[0], "Absent", check=False).stderr


@pytest.mark.parametrize(
    ("own", "ruled_out"),
    [
        ("-Djava.security.manager=org.example.Guard", True),
        ("-Djava.security.manager=allow -Xshare:on", False),
        ("-XX:SharedArchiveFile=site.jsa", True),
        ("-XX:ArchiveClassesAtExit=site.jsa", True),
        ("-XX:AOTCache=site.aot", True),
    ],
)
@pytest.mark.parametrize("way", [carrier.BASH, "HADOOP_JAR_OPTS"])
def test_bash_and_python_agree_on_what_rules_out_the_shim(tmp_path, own, ruled_out, way):
    text = f'#!/usr/bin/env bash\nJAVA=echo\nexec "$JAVA" $HADOOP_OPTS $HADOOP_JAR_OPTS {RUN_JAR}\n'
    env = carrier.carrying(way, {"HADOOP_OPTS": own, "PATH": os.environ["PATH"]}, "-Dshim", shim.RULED_OUT_BY, {})
    assert ("-Dshim" not in subprocess.check_output(script(tmp_path / "hadoop", text), env=env, text=True)) == ruled_out


@pytest.mark.parametrize(
    "ending",
    [
        f'exec "$JAVA" $HADOOP_OPTS $HADOOP_CLIENT_OPTS {RUN_JAR} "$@"',
        f'set -euo pipefail; IFS=:; start() {{ exec "${{JAVA}}" $YARN_JAR_OPTS {RUN_JAR} "$@"; }}; start "$@"',
        f'exec 3>&1 >/dev/null; exec "$JAVA" $HADOOP_JAR_OPTS {RUN_JAR} "$@" | tac >&3',
        f'echo $(exec "$JAVA" other.Main | tr -dc - | wc -c) >/dev/null; exec "$JAVA" {RUN_JAR} "$@"',
    ],
)
@pytest.mark.parametrize("own_file", [None, "$HOME/start.sh"])
def test_the_jvm_gets_the_same_words_and_variables_and_our_options(tmp_path, ending, own_file):
    java = script(tmp_path / "java", "#!/bin/sh\nprintf '%s\\n' \"$@\"; env | sort\n")
    hadoop = script(tmp_path / "hadoop", f"#!/usr/bin/env bash\nJAVA={java}\n{DEFAULTS}{ending}\n")
    (tmp_path / "start.sh").write_text("export STARTED=yes")
    caller = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]} | ({"BASH_ENV": own_file} if own_file else {})
    optional = {"-Dkept": "Absent", "-Ddropped": "."}
    plain, ours = (
        subprocess.run([hadoop, "a *", "", "Absent"], env=env, capture_output=True, text=True, check=True, input="")
        for env in (caller, carrier.carrying(carrier.BASH, caller, "-Da -Db", carrier.NOTHING, optional))
    )
    added = ["-Da", "-Db", "-Dkept"]
    assert [line for line in ours.stdout.splitlines() if line not in added] == plain.stdout.splitlines()
    assert sorted(line for line in ours.stdout.splitlines() if line in added) == added
    assert ("STARTED=yes" in ours.stdout, ours.stderr) == (bool(own_file), "")


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ("${HADOOP_CLIENT_OPTS:--Xmx99m} $HADOOP_JAR_OPTS", "HADOOP_JAR_OPTS"),
        ("$HADOOP_CLIENT_OPTS ${HADOOP_JAR_OPTS:--Xmx99m}", "HADOOP_CLIENT_OPTS"),
        ("${HADOOP_CLIENT_OPTS:--Xmx99m}", None),
        ("$HADOOP_CLIENT_OPTS -XX:SharedArchiveFile=site.jsa", None),
    ],
)
def test_another_kind_of_script_is_given_a_variable_that_it_does_not_default(tmp_path, options, found):
    hadoop = [script(tmp_path / "hadoop", f'#!/bin/sh\nexec java {options} {RUN_JAR} "$@"\n')]
    if found:
        assert carrier.find(hadoop, tmp_path / "empty.jar", shim.RULED_OUT_BY) == found
    else:
        with pytest.raises(AdvisorError, match=r"losing its own|rules out the shim"):
            carrier.find(hadoop, tmp_path / "empty.jar", shim.RULED_OUT_BY)


def test_a_script_that_starts_no_java_is_quoted(tmp_path):
    hadoop = [script(tmp_path / "hadoop", "#!/bin/sh\necho ERROR: JAVA_HOME is not set >&2; exit 1\n")]
    with pytest.raises(AdvisorError, match="does not start Java: ERROR: JAVA_HOME is not set"):
        carrier.find(hadoop, tmp_path / "empty.jar", shim.RULED_OUT_BY)


def test_a_job_is_tuned_through_such_a_variable(gateway, job, hadoop):
    start = f'java -cp "$({hadoop} classpath)" ${{HADOOP_CLIENT_OPTS:--Xmx321m}} $HADOOP_JAR_OPTS {RUN_JAR} "$@"'
    behind(gateway, f'[ "$1" = jar ] && shift && exec {start}')
    gateway.ours("jar", *job, "out")
    assert gateway.report()[0]["cluster"]["node_mb"] < 321


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: flip_a_byte(folder / "shim.jar"),
        lambda folder: (folder / "shim.jar").unlink(),
        lambda folder: (folder / "empty.jar").write_text(""),
        lambda folder: (folder / "carrier").write_text("PATH"),
        lambda folder: shutil.rmtree(folder / "first"),
        lambda folder: (folder / "seal").unlink(),
        lambda folder: (shutil.rmtree(folder), folder.symlink_to("absent")),
        lambda folder: (shutil.rmtree(folder.parent), folder.parent.write_text("")),
    ],
)
def test_each_damage_to_the_shims_folder_is_noticed(hadoop, tmp_path, monkeypatch, damage):
    compiled = []
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    monkeypatch.setattr(shim, "_compile", lambda *arguments: compiled.append(arguments))
    folder = shim.build([str(hadoop)])
    assert (shim.build([str(hadoop)]), len(compiled)) == (folder, 1)
    damage(folder)
    assert (shim.build([str(hadoop)]), len(compiled)) == (folder, 2)
    assert (shim.build([str(hadoop)]), len(compiled)) == (folder, 2)
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.matrix
def test_a_job_is_tuned_after_its_shim_and_the_link_to_it_were_damaged(gateway, job):
    home = gateway.folder / "my home"
    gateway.env["MRADVISOR_HOME"] = str(home)
    gateway.ours("jar", job[0], "Absent", check=False)
    [folder] = (home / "shims").iterdir()
    [link] = (entry for entry in places.plain().iterdir() if entry.resolve() == folder.resolve())
    (folder / "shim.jar").write_text("damaged")
    link.unlink()
    link.symlink_to("/absent")
    done = gateway.ours("jar", *job, "out")
    link.unlink()
    assert changed(gateway.report()[0]), our_lines(done)
