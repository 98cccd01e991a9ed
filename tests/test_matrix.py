"""Other Hadoop and Java versions, Kerberos, and the tools that call `hadoop`. Slow: .ci/matrix runs it."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import pytest

from benchmarks import cluster
from mradvisor import places
from mradvisor.hadoop import embedded
from mradvisor.model import settings
from tests.careless import rescued
from tests.harness import (
    MIN_SPLIT,
    SORT_MB,
    THREADS,
    UBER,
    Gateway,
    against_new_splits,
    changed,
    held_back,
    keeps_splits,
    our_lines,
)

pytestmark = pytest.mark.matrix
JAR_LISTS = {version: cluster.HERE / f"jar_lists/{version}.txt" for version in ("2.10.2", "3.3.6", "3.4.3")}
JAR_LISTS["3.5.0"] = embedded.HERE / "jar_lists/client.txt"
SUPPORTED = [("2.10.2", 8), ("3.3.6", 8), ("3.3.6", 11), ("3.3.6", 17), ("3.4.3", 8), ("3.4.3", 17), ("3.4.3", 25)]
SUPPORTED += [("3.5.0", 17), ("3.5.0", 21), ("3.5.0", 25)]


def java_home(major):
    named = [Path(home) for home in os.environ.get("JDKS", "").split(os.pathsep) if home]
    on_path = Path(shutil.which("javac")).resolve().parents[1]
    for home in *named, on_path, *Path("/usr/lib/jvm").glob("*"):
        if (home / "bin/javac").exists():
            said = subprocess.run([home / "bin/javac", "-version"], capture_output=True, text=True)
            if re.search(rf"javac (1\.)?{major}\b", said.stdout + said.stderr):
                return str(home)
    pytest.skip(f"no JDK {major} in $JDKS, on PATH or in /usr/lib/jvm")


def python_for(user):
    """Find this release of Python where the user can run it. Our own may lie in a home that is closed to others."""
    name = f"python{sysconfig.get_python_version()}"
    for python in Path(sys.executable), *(Path(folder, name) for folder in os.get_exec_path()):
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python.resolve(), "-c", ""], user=user, env={}, cwd="/", check=True, capture_output=True)
            return python.resolve()
    pytest.skip(f"{user} can run no {name}")


@pytest.mark.parametrize(("version", "java"), SUPPORTED)
def test_the_comparison_in_local_mode(version, java, tmp_path, cache, jar, text):
    gateway = Gateway(embedded.install(JAR_LISTS[version], places.shipped("hadoop-conf") / "local"), tmp_path, cache)
    gateway.env["JAVA_HOME"] = java_home(java)
    for words in ["Driver", "InHouse", "Sum", "Sum"], ["OldApi"]:
        [job] = gateway.compare(jar, *words, text, "OUT")
        assert job["cluster"]["hadoop_version"] == version
        assert re.match(rf"(1\.)?{java}\b", job["cluster"]["java_version"])
        # Before Hadoop 3.1, a job of the new API can have no key ranges.
        assert not held_back(job) or (version == "2.10.2" and held_back(job) == {"limits"})
        assert MIN_SPLIT in changed(job)
    [job] = gateway.compare(jar, "Driver", "Limit", "Sum", "Sum", text, "OUT")
    assert (keeps_splits(job), against_new_splits(job)) == (True, {"mapper-state"})
    assert ("hadoop-env.sh" in gateway.ours("hook").stdout) == (version == "2.10.2")
    assert len(our_lines(gateway.plain("jar", jar, "OldApi", text, "hooked"))) == 2


@pytest.mark.parametrize(("version", "java"), [*SUPPORTED[:2], ("3.4.3", 25), ("3.5.0", 17)])
def test_a_rescue_in_local_mode(version, java, tmp_path, cache, jar, text):
    gateway = Gateway(embedded.install(JAR_LISTS[version], places.shipped("hadoop-conf") / "local"), tmp_path, cache)
    gateway.env |= {"JAVA_HOME": java_home(java), "HADOOP_CLIENT_OPTS": "-Xmx320m"}
    rescued(gateway, [jar, "OldApi", text, "OUT"], {SORT_MB: 2000})
    leaves_its_buffer = {SORT_MB: 200, "mapreduce.map.sort.spill.percent": 0.0001, "tally.bad.sum": "true"}
    rescued(gateway, [jar, "Tally", f"-D{MIN_SPLIT}=9999999", "wait", text, "OUT"], leaves_its_buffer)


@pytest.fixture
def kdc(tmp_path):
    """MIT's KDC on loopback. Yields the environment that leads to it."""
    realm = tmp_path / "realm"
    realm.mkdir()
    (realm / "krb5.conf").write_text(f"""
[libdefaults]
default_realm = TEST
udp_preference_limit = 1
dns_canonicalize_hostname = false
[realms]
TEST = {{
  kdc = 127.0.0.1:18888
  kdc_listen = 127.0.0.1:18888
  kdc_tcp_listen = 127.0.0.1:18888
  database_name = {realm}/principal
  key_stash_file = {realm}/stash
}}
""")
    variables = dict.fromkeys(("KRB5_CONFIG", "KRB5_KDC_PROFILE"), str(realm / "krb5.conf"))
    variables |= {"KRB5CCNAME": str(realm / "tickets"), "PATH": f"{os.environ['PATH']}:/usr/sbin"}
    subprocess.run(["kdb5_util", "create", "-s", "-P", "throwaway"], env=variables, check=True)
    for name in "hdfs/localhost", "HTTP/localhost", "user":
        for query in f"addprinc -randkey {name}", f"ktadd -k {realm}/keytab {name}":
            subprocess.run(["kadmin.local", "-q", query], env=variables, check=True)
    with subprocess.Popen(["krb5kdc", "-n"], env=variables) as server:
        time.sleep(1)
        yield variables
        server.terminate()


def kerberized(keytab):
    site = {"hadoop.security.authentication": "kerberos", "yarn.resourcemanager.principal": "hdfs/localhost@TEST"}
    site |= {f"dfs.{node}.keytab.file": keytab for node in ("namenode", "datanode")}
    site |= {f"dfs.{node}.kerberos.principal": "hdfs/localhost@TEST" for node in ("namenode", "datanode")}
    site |= {"dfs.web.authentication.kerberos.principal": "HTTP/localhost@TEST", "dfs.permissions.enabled": "false"}
    site |= {"dfs.block.access.token.enable": "true", "ignore.secure.ports.for.testing": "true"}
    return site | {"dfs.blocksize": 1 << 20}


def test_a_job_is_probed_tuned_and_rescued_on_kerberized_yarn(kdc, tmp_path, cache, jar, text):
    keytab, krb5 = tmp_path / "realm/keytab", f"-Djava.security.krb5.conf={kdc['KRB5_CONFIG']}"
    site = kerberized(keytab)
    for daemon in "yarn.resourcemanager", "yarn.nodemanager", "mapreduce.jobhistory":
        site |= {f"{daemon}.keytab": keytab, f"{daemon}.principal": "hdfs/localhost@TEST"}
    # Containers have no krb5.conf to read a realm in.
    site["hadoop.security.auth_to_local"] = "RULE:[1:$1]\nRULE:[2:$1]"
    with cluster.running(tmp_path, site, krb5) as hadoop:
        gateway = Gateway(hadoop, tmp_path, cache, local=False)
        gateway.env |= kdc | {"HADOOP_CLIENT_OPTS": krb5}
        gateway.run("kinit", "-k", "-t", keytab, "hdfs/localhost")
        gateway.plain("fs", "-chmod", "-R", "1777", "/")  # The history server has made /tmp, for itself alone.
        gateway.run("kinit", "-k", "-t", keytab, "user")
        gateway.plain("fs", "-put", text, "/text")
        # With security on and no libhadoop, plain Hadoop cannot shuffle, so the jobs only map.
        [job] = gateway.compare(jar, "Driver", "Plain", "-", "-", "/text", "OUT")
        assert (job["cluster"]["framework"], job["probe"]["ran"]) == ("yarn", True)
        assert settings.HEARTBEAT in changed(job)
        assert "HDFS_DELEGATION_TOKEN" in gateway.last.stderr
        tally = jar, "Tally", "-Dmapreduce.job.reduces=0", "wait", "/text", "OUT"
        rescued(gateway, tally, {"tally.bad.offset": 0, settings.MAP_ATTEMPTS: 1})
        gateway.run("kinit", "-k", "-t", keytab, "hdfs/localhost")
        gateway.plain("fs", "-chmod", "770", "/tmp/hadoop-yarn/staging/history/done")
        gateway.run("kinit", "-k", "-t", keytab, "user")
        bill = gateway.json("scan")
        assert (bill["totals"]["runs"], bill["totals"]["failed_runs"], bill["read"]["unread"]) == (5, 1, [])


def test_kerberized_hdfs_from_a_ticket_cache_and_from_a_keytab(kdc, tmp_path, cache, jar, text):
    keytab, krb5 = tmp_path / "realm/keytab", f"-Djava.security.krb5.conf={kdc['KRB5_CONFIG']}"
    site = kerberized(keytab) | {"mapreduce.framework.name": "local"}
    with cluster.running(tmp_path, site, krb5, nodes=0) as hadoop:
        gateway = Gateway(hadoop, tmp_path, cache, local=False)
        gateway.env |= kdc | {"HADOOP_CLIENT_OPTS": krb5}
        assert gateway.plain("fs", "-ls", "/", check=False).returncode
        gateway.run("kinit", "-k", "-t", keytab, "user")
        gateway.plain("fs", "-put", text, "/text")
        assert not held_back(gateway.advise(jar, "Driver", "InHouse", "Sum", "Sum", "/text", "dry"))
        # With security on and no libhadoop, plain Hadoop cannot shuffle, so the jobs that are launched only map.
        words = "Plain", "-", "-", "/text"
        [job] = gateway.compare(jar, "Driver", *words, "OUT")
        assert job["probe"]["ran"]
        assert THREADS in changed(job)

        tally = jar, "Tally", "-Dmapreduce.job.reduces=0", "wait", "/text", "OUT"
        rescued(gateway, tally, {"tally.bad.offset": 0})
        first, second = re.findall(
            r"Executing with tokens: .*HDFS_DELEGATION_TOKEN.*sequenceNumber=(\d+)", gateway.last.stderr
        )
        assert first != second  # On YARN the first job's token would have been cancelled.

        gateway.run("kdestroy")
        login = f"-Ddriver.keytab={keytab}", "-Ddriver.principal=user@TEST"
        gateway.ours("--probe", "always", "jar", jar, "Driver", *login, *words, "/by-keytab")
        [job] = gateway.report()
        assert (job["probe"]["ran"], job["outcome"]["state"]) == (True, "SUCCEEDED")
        assert THREADS in changed(job)


def test_a_small_scheduler_maximum_and_the_virtual_memory_check(tmp_path, cache, jar, text):
    site = {"yarn.scheduler.maximum-allocation-mb": 1536, "yarn.nodemanager.vmem-check-enabled": "true"}
    site["yarn.nodemanager.vmem-pmem-ratio"] = 3.5  # An untuned task needs 3.2.
    site["yarn.nodemanager.container-monitor.interval-ms"] = 300
    with cluster.running(tmp_path, site) as hadoop:
        gateway = Gateway(hadoop, tmp_path, cache, local=False)
        gateway.plain("fs", "-put", text, "/text")
        words = jar, "Driver", "-Dmapreduce.reduce.speculative=false", "Plain", "Sum", "Sum", "/text", "OUT"
        roomy_uber = [f"{UBER}=true", "yarn.app.mapreduce.am.resource.mb=2560"]
        for careless in roomy_uber, ["mapreduce.map.java.opts=-Xmx8g", "mapreduce.map.memory.mb=1024"]:
            [job] = gateway.compare(*words, careless=careless)
            assert job["cluster"]["container_max_mb"] == 1536
            assert job["probe"]["sets"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it becomes another user")
def test_a_read_only_install_serves_another_user_with_no_compiler_and_no_network(hadoop, jar, text):
    ours = [python_for("nobody"), "-P", "-m", "mradvisor"]
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        installed = [sys.executable, "-m", "pip", "install", "-q", "--target", top / "site", cluster.HERE.parent]
        subprocess.run(installed, check=True)
        for source in jar, text:
            shutil.copy(source, top)
        shutil.copytree(hadoop.parents[1], top / "hadoop")
        (top / "bin").mkdir()
        for tool in "java", "bash", "chmod", "ls", "stat":
            (top / "bin" / tool).symlink_to(Path(shutil.which(tool)).resolve())
        variables = {"PYTHONPATH": f"{top}/site", "MRADVISOR_HADOOP": f"{top}/hadoop/bin/hadoop", "HOME": f"{top}/home"}
        subprocess.run([*ours, "prebuild"], env=variables | {"PATH": os.environ["PATH"]}, check=True)
        subprocess.run(["chmod", "-R", "a+rX,go-w", top], check=True)
        (top / "home").mkdir()
        shutil.chown(top / "home", "nobody")
        private = [f"-D{key}={top}/home/tmp" for key in ("hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir")]
        words = [top / jar.name, "Driver", *private, "Plain", "Sum", "Sum", top / "text", "out"]
        done = subprocess.run(
            [*ours, "--probe", "always", "jar", *words],
            env=variables | {"PATH": f"{top}/bin", "MRADVISOR_MAVEN_URL": "file:///nowhere"},
            user="nobody",
            cwd=top / "home",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert re.search("probed in .* settings changed", done.stderr, re.DOTALL)
        assert (top / "home/out/_SUCCESS").exists()


LUIGI = """
import sys, luigi, luigi.contrib.hadoop_jar, luigi.contrib.hdfs

class Words(luigi.contrib.hadoop_jar.HadoopJarJobTask):
    def jar(self): return sys.argv[1]
    def main(self): return "wordcount"
    def output(self): return luigi.contrib.hdfs.HdfsTarget("/luigi-out")
    def args(self): return ["/luigi-in", self.output()]

sys.exit(not luigi.build([Words()], local_scheduler=True))
"""


def test_luigi_runs_through_the_links(yarn, examples):
    yarn.ours("link", "links")
    yarn.env["PATH"] = f"{yarn.folder / 'links'}:{yarn.env['PATH']}"
    (yarn.folder / "flow.py").write_text(LUIGI)
    (yarn.folder / "in").write_text("a b\nc d\na e\n")
    yarn.plain("fs", "-put", "in", "/luigi-in")
    yarn.run(sys.executable, "flow.py", examples)
    assert yarn.plain("fs", "-cat", "/luigi-out/part*").stdout == "a\t2\nb\t1\nc\t1\nd\t1\ne\t1\n"
    [by_luigi] = yarn.report()
    assert by_luigi["name"] == "word count"
    assert changed(by_luigi)
