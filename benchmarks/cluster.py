"""Starts and stops a one-node HDFS + YARN cluster: `python -m benchmarks.cluster start|stop [FOLDER]`.

It has no authentication, and Hadoop offers no way to keep the shuffle port or a running master's ports on loopback.
So keep it up only while a test or a benchmark needs it.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from mradvisor import places
from mradvisor.hadoop import embedded

HERE = Path(__file__).parent
DAEMONS = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
    "nodemanager2": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
    "history": "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer",
}
SECOND_NODE = {
    "yarn.nodemanager.localizer.address": "127.0.0.1:18040",
    "yarn.nodemanager.webapp.address": "127.0.0.1:18042",
    "mapreduce.shuffle.port": "13563",
    "yarn.nodemanager.local-dirs": "{}/data/second/local",
    "yarn.nodemanager.log-dirs": "{}/data/second/containers",
}
NAMENODE_PORT, HISTORY_PORT = 19000, 10020


def start(folder: Path, site: dict | None = None, jvm_options: str = "", *, nodes: int = 1) -> Path:
    """Format a new cluster in the folder, wait until it takes jobs, and give its `hadoop` command.

    `site` holds more settings, which are made final. With no nodes, only HDFS runs. Two share the one's memory.
    """
    if _listens(NAMENODE_PORT):
        raise SystemExit(f"port {NAMENODE_PORT} is taken; stop the cluster that is running first")
    halves = {"yarn.nodemanager.resource.memory-mb": 4096} if nodes == 2 else {}
    home = _lay_out(folder.absolute(), halves | (site or {}))
    hadoop = home / "bin/hadoop"
    env = _environment(jvm_options)
    subprocess.run([hadoop, DAEMONS["namenode"], "-format"], env=env, check=True, capture_output=True)
    try:
        for name in _daemons_for(nodes):
            if name == "datanode":
                _wait(lambda: _listens(NAMENODE_PORT), home)
            _start_daemon(home, name, env)
        _wait(lambda: _ready(nodes), home)
    except BaseException:
        stop(folder)
        raise
    return hadoop


def _environment(jvm_options: str) -> dict[str, str]:
    java = Path(shutil.which("java") or "").resolve()
    java_home = os.environ.get("JAVA_HOME") or str(java.parents[1])
    options = "-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED -Xmx1g"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HADOOP_")}
    return inherited | {"JAVA_HOME": java_home, "HADOOP_CLIENT_OPTS": f"{options} {jvm_options}"}


def _daemons_for(nodes: int) -> list[str]:
    if nodes == 0:
        return ["namenode", "datanode"]
    if nodes == 1:
        return [name for name in DAEMONS if name != "nodemanager2"]
    return list(DAEMONS)


def _start_daemon(home: Path, name: str, env: dict[str, str]) -> None:
    command = [str(home / "bin/hadoop"), DAEMONS[name]]
    if name == "nodemanager2":
        command += [f"-D{key}={value.format(home)}" for key, value in SECOND_NODE.items()]
    with (home / f"{name}.log").open("w") as log:
        daemon = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    (home / f"{name}.pid").write_text(str(daemon.pid))


def stop(folder: Path) -> None:
    """Stop the daemons one by one, last first: a NodeManager that outlives its ResourceManager holds its ports."""
    for name in reversed(DAEMONS):
        pid_file = folder / "cluster" / f"{name}.pid"
        if pid_file.exists():
            pid = int(pid_file.read_text())
            if _runs(pid, name):
                os.kill(pid, signal.SIGTERM)
                _wait(lambda pid=pid, name=name: not _runs(pid, name), folder)
            pid_file.unlink()
    shutil.rmtree(folder / "cluster/data", ignore_errors=True)


@contextlib.contextmanager
def running(folder: Path, site: dict | None = None, jvm_options: str = "", *, nodes: int = 1) -> Iterator[Path]:
    hadoop = start(folder, site, jvm_options, nodes=nodes)
    try:
        yield hadoop
    finally:
        stop(folder)


def _lay_out(folder: Path, site: dict) -> Path:
    template = embedded.install(HERE / "jar_lists/cluster.txt", places.shipped("hadoop-conf") / "yarn").parents[1]
    home = folder / "cluster"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(template, home)
    for site_file in home.glob("etc/hadoop/*.xml"):
        text = site_file.read_text()
        site_file.write_text(text.replace("@HOME@", str(home)).replace("@DATA@", str(home / "data")))
    core = home / "etc/hadoop/core-site.xml"
    more = "".join(
        f"<property><name>{name}</name><value>{value}</value><final>true</final></property>"
        for name, value in site.items()
    )
    core.write_text(core.read_text().replace("</configuration>", f"{more}</configuration>"))
    for pages in "hdfs", "datanode", "static":  # The HDFS jar has no web pages, and its servers insist on the folders.
        (home / "etc/hadoop/webapps" / pages).mkdir(parents=True)
    return home


def _runs(pid: int, name: str) -> bool:
    try:
        return DAEMONS[name] in Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return False


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def get(url: str) -> dict:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5) as response:
        return json.load(response)


def _ready(nodes: int) -> bool:
    def bean(port: int, name: str) -> dict:
        return get(f"http://127.0.0.1:{port}/jmx?qry=Hadoop:service={name}")["beans"][0]

    try:
        if not bean(19870, "NameNode,name=FSNamesystemState")["NumLiveDataNodes"]:
            return False
        if not nodes:
            return True
        active_nodes = bean(8088, "ResourceManager,name=ClusterMetrics")["NumActiveNMs"]
        return active_nodes == nodes and _listens(HISTORY_PORT)
    except (OSError, IndexError):
        return False


def _wait(done: Callable[[], bool], logs: Path) -> None:
    deadline = time.monotonic() + 120
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the cluster did not respond in 120 s; see the logs under {logs}")
        time.sleep(0.25)


if __name__ == "__main__":
    where = Path(sys.argv[2]) if len(sys.argv) > 2 else places.cache()
    match sys.argv[1:2]:
        case ["start"]:
            print(f"export MRADVISOR_HADOOP={start(where)}")
        case ["stop"]:
            stop(where)
        case _:
            raise SystemExit(__doc__)
