"""The class-data archive: which jars go first, what a worker makes of it, and when it is planned."""

import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks.cluster import home
from mradvisor.decide import survey
from mradvisor.decide.plan import decide
from mradvisor.hadoop import class_archive, sightings
from mradvisor.hadoop.class_archive import jars, make
from mradvisor.hadoop.messages.common import Count
from mradvisor.model import classes, settings, workers
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.proof import Proof
from mradvisor.model.reasons import Why
from mradvisor.report import export
from tests.harness import MRADVISOR, UBER, changed, left_alone
from tests.records import cluster, job, situation, values

JAVA_HOME = Path(shutil.which("java")).resolve().parents[1]
VERSION_INFO = "org.apache.hadoop.util.VersionInfo"
SERVICES = "META-INF/services"


def jar_of(path, members):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        for name, content in members.items():
            jar.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("members", "moved"),
    [
        ({"a/1.jar": {"x/A": "1"}, "b/2.jar": {"x/A": "2"}}, "12"),
        ({"a/1.jar": {"x/A": "1"}, "a/2.jar": {"x/A": "1"}}, "12"),
        ({"a/1.jar": {"x/A": "1"}, "a/2.jar": {"x/A": "2"}, "a/3.jar": {"x/B": ""}}, "3"),
        ({"a/1.jar": {"log4j.properties": "", "x/A": "1"}, "b/2.jar": {"x/A": "2"}, "b/3.jar": {"y/A": ""}}, "3"),
        (
            {"a/1.jar": {"LICENSE": "1", "META-INF/NOTICE": "1"}, "a/2.jar": {"LICENSE": "", "META-INF/NOTICE": ""}},
            "12",
        ),
        ({f"a/{name}.jar": {f"{SERVICES}/javax.xml.Parser": name} for name in "12"}, ""),
        ({f"a/{name}.jar": {f"{SERVICES}/org.apache.hadoop.fs.FileSystem": name} for name in "12"}, "12"),
        ({"a/1.jar": {"META-INF/MANIFEST.MF": "Class-Path: other.jar\n"}, "a/2.jar": {}}, "2"),
        ({"a b/1.jar": {}, "$(a)/2.jar": {}}, ""),
    ],
)
def test_only_jars_that_hide_nothing_go_first(tmp_path, members, moved):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/log4j.properties").touch()
    paths = [jar_of(tmp_path / name, content) for name, content in members.items()]
    assert "".join(jar.path.stem for jar in jars.movable(paths, [tmp_path / "conf"])) == moved


class Worker:
    """Starts a JVM as a NodeManager's script does, with a real archive of a few of Hadoop's classes."""

    def __init__(self, hadoop, folder):
        self.lib, self.container = folder / "lib", folder / "container"
        self.lib.mkdir()
        for pattern in "hadoop-common-*.jar", "slf4j-api-*.jar":
            shutil.copy2(next((hadoop.parents[1] / "lib").glob(pattern)), self.lib)
        self.class_path = f"{self.lib}/*:job.jar/*"
        (folder / "classes.txt").write_text(f"java/lang/Object\n{VERSION_INFO.replace('.', '/')}\nno/such/Class\n")
        archive = class_archive.Archive(folder / "archives/key", str(JAVA_HOME), f".:{self.class_path}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(make, "CLASS_LISTS", {"task": folder / "classes.txt"})
            make.make(archive)
        assert archive.is_ready
        shutil.unpack_archive(archive.file, self.container / "mradvisor.classes")

    def start(self, java_home=JAVA_HOME, first=""):
        """Give where the main class came from, and what the JVM was told of the archive."""
        java = (
            f"$JAVA_HOME/bin/java {classes.ARCHIVE_OPTIONS.format('task')} -Xlog:class+load -XshowSettings:properties"
        )
        script = f'set -o pipefail -e; exec /bin/bash -c "{java} {VERSION_INFO}"'
        variables = {"JAVA_HOME": str(java_home), "CLASSPATH": f"{self.container}:{first}{self.class_path}"}
        done = subprocess.run(
            ["/bin/bash", "-c", script], env=variables, cwd=self.container, capture_output=True, text=True
        )
        assert "\nHadoop 3." in done.stdout, done.stderr
        [loaded] = [line for line in done.stdout.splitlines() if f" {VERSION_INFO} source: " in line]
        told = [line.split()[-1] for line in done.stderr.splitlines() if "mradvisor.class.archive" in line]
        return "archive" if "shared objects file" in loaded else "jar", *told


def test_a_worker_takes_the_archive_only_where_nothing_else_would_change(hadoop, tmp_path):
    worker = Worker(hadoop, tmp_path)
    assert worker.start() == ("archive", "true")

    own_folder = worker.container / "org"
    own_folder.mkdir()
    assert worker.start() == ("jar",)
    own_folder.rmdir()

    assert worker.start(first="job.jar/*:") == ("jar", "false")

    patch = jar_of(worker.lib / ".patch.jar", {})
    assert worker.start() == ("jar", "false")
    patch.unlink()

    other_java = tmp_path / "other-java"
    other_java.mkdir()
    (other_java / "bin").symlink_to(JAVA_HOME / "bin")
    (other_java / "release").write_text('JAVA_VERSION="1.8.0"\n')
    assert worker.start(other_java) == ("jar", "false")

    os.utime(next(worker.lib.iterdir()), (0, 0))
    assert worker.start() == ("jar", "false")

    shutil.rmtree(worker.container / "mradvisor.classes")
    assert worker.start() == ("jar",)


def test_a_java_that_makes_no_archive_is_asked_once(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho asked >> {tmp_path}/log\nexit 1\n")
    (tmp_path / "bin/java").chmod(0o755)
    (tmp_path / "release").touch()
    archive = class_archive.Archive(tmp_path / "archives/key", str(tmp_path), str(jar_of(tmp_path / "a.jar", {})))
    for _ in range(2):
        make.make(archive)
    assert (archive.was_tried, archive.is_ready, (tmp_path / "log").read_text()) == (True, False, "asked\n")


def test_an_archive_is_named_after_the_java_and_the_jars_that_the_gateway_has(tmp_path):
    jar = jar_of(tmp_path / "a.jar", {})
    submitted = replace(job(), java_home=str(JAVA_HOME), container_class_path=f".:{tmp_path}/*:job.jar/*")
    before = class_archive.of(submitted, cluster())
    assert before == class_archive.of(submitted, cluster())
    os.utime(jar, (0, 0))
    assert before.folder != class_archive.of(submitted, cluster()).folder
    assert not class_archive.of(submitted, cluster(java_version="1.8.0_472"))
    assert not class_archive.of(submitted, cluster(framework="local"))
    assert not class_archive.of(replace(submitted, container_class_path=".:./mr-framework/*:job.jar/*"), cluster())


def test_a_plan_adds_to_the_administrators_options_and_exports_none_of_it():
    site = {settings.MASTER_ADMIN_OPTIONS: "-Dpassword=secret"}
    plan = decide(situation(job=job(site=site), has_class_archive=True))
    added = values(plan)
    before = f"${{{settings.BEFORE}{settings.MASTER_ADMIN_OPTIONS}}}"
    assert added[settings.MASTER_ADMIN_OPTIONS] == f"{before} {classes.ARCHIVE_OPTIONS.format('master')}"
    assert added[settings.MAP_ADMIN_OPTIONS].startswith("-Djava.net.preferIPv4Stack=true ")
    assert not {change.name for change in export.changes(plan)} & set(settings.ADMIN_OPTIONS.values())
    assert plan.predicted_seconds < decide(situation(job=job(site=site))).predicted_seconds


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"job": job(user={settings.MAP_OPTIONS: "-javaagent:watch.jar"})}, Why.TASK_OPTIONS),
        ({"job": job(site={settings.MASTER_OPTIONS: "-cp own.jar"})}, Why.TASK_OPTIONS),
        ({"job": job(site={"mapreduce.map.env": "JAVA_TOOL_OPTIONS=-Xshare:off"})}, Why.TASK_OPTIONS),
        ({"job": job(final=[settings.REDUCE_ADMIN_OPTIONS])}, Why.FINAL),
        ({"job": replace(job(), driver_waits=False)}, Why.NO_RESCUE),
        ({"proof": Proof(settings_read=(settings.ARCHIVES,))}, Why.OPAQUE),
        ({"cluster": cluster(workers=workers.Workers(takes_class_archive=False))}, Why.LIMITS),
    ],
)
def test_what_rules_the_archive_out(fields, why):
    plan = decide(situation(has_class_archive=True, **fields))
    assert not plan.shape.class_archive
    assert {left.name: left.objection.why for left in plan.left_alone}[settings.MASTER_ADMIN_OPTIONS] is why


def test_none_is_made_where_the_config_would_not_let_it_be_used():
    assert Policy().allows_class_archive
    assert not Policy(mode=Mode.OBSERVE).allows_class_archive
    assert not Policy(forbid=frozenset([settings.MAP_ADMIN_OPTIONS])).allows_class_archive


def test_the_first_job_with_an_archive_asks_whether_workers_take_it():
    def is_surveyed(*said):
        counts = [Count(group=sightings.GROUP, name=f"cores=2.00 snappy{name}", value=8) for name in said]
        seen = workers.summed_up(list(sightings.among(counts, 0, "3.5.0")), is_stale=False)
        known = situation(has_class_archive=True, cluster=cluster(workers=seen))
        return seen.takes_class_archive, settings.COLLECTOR in values(survey.added(known, decide(known)))

    assert is_surveyed("") == (None, True)
    assert is_surveyed("", " archive=false") == (False, False)
    assert is_surveyed(" archive=false", " archive=true") == (True, False)


@pytest.mark.matrix
def test_on_yarn_the_first_job_makes_it_and_every_jvm_of_the_next_takes_it(yarn, jar, text, cache):
    del yarn.env["MRADVISOR_SITE_CONFIG"]
    yarn.configure(f'forbid = ["{UBER}"]')
    yarn.plain("fs", "-put", text, "/text")
    logging = (
        "-Dmapreduce.map.env=JDK_JAVA_OPTIONS=-verbose:class",
        "-Dyarn.app.mapreduce.am.env=JDK_JAVA_OPTIONS=-verbose:class",
    )
    words = jar, "Driver", *logging, "Plain", "Sum", "Sum", "/text", "OUT"
    expected = yarn.outcome([yarn.hadoop], words)
    assert yarn.outcome([*MRADVISOR, "--probe", "always"], words) == expected
    assert settings.MASTER_ADMIN_OPTIONS not in changed(yarn.report()[0])
    deadline = time.monotonic() + 300
    while not list(cache.glob("mradvisor/class-archives/*/*.zip")):
        assert time.monotonic() < deadline
        time.sleep(1)

    top = home.of(Path(yarn.hadoop).parents[2])
    for _ in "sent", "kept":
        assert yarn.outcome(MRADVISOR, words) == expected
        [tuned] = yarn.report()
        assert settings.MASTER_ADMIN_OPTIONS in changed(tuned), left_alone(tuned)
        assert not tuned["outcome"]["rescue"]
        application = tuned["outcome"]["job_id"].replace("job_", "application_")
        logs = "".join(file.read_text() for file in top.glob(f"data/containers/{application}/*/stdout"))
        assert "MRAppMaster source: shared objects file" in logs
        assert "YarnChild source: shared objects file" in logs
    assert len(list(top.glob("data/nm-local-dir/usercache/*/filecache/*/mradvisor-classes-*"))) == 1
