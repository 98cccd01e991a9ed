"""Starts and stops HDFS and YARN on one node. It needs no root.

It has no authentication, and Hadoop offers no way to keep the shuffle port or a running master's ports on loopback.
So keep it up only while a test or a benchmark needs it.
"""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cluster import daemons, home
from benchmarks.cluster.daemons import HISTORY_PORT, MAIN_CLASSES, NAMENODE_PORT

HOST = "127.0.0.1"
DAEMONS = MAIN_CLASSES | {"nodemanager2": MAIN_CLASSES["nodemanager"]}
SECOND_NODE = {
    "yarn.nodemanager.localizer.address": f"{HOST}:18040",
    "yarn.nodemanager.webapp.address": f"{HOST}:18042",
    "mapreduce.shuffle.port": "13563",
    "yarn.nodemanager.local-dirs": "{}/data/second/local",
    "yarn.nodemanager.log-dirs": "{}/data/second/containers",
}


def start(folder: Path, site: dict | None = None, jvm_options: str = "", *, nodes: int = 1) -> Path:
    """Format a new cluster in the folder, wait until it takes jobs, and give its `hadoop` command.

    `site` holds more settings, which are made final. With no nodes, only HDFS runs. Two share the one's memory.
    """
    if daemons.listens(HOST, NAMENODE_PORT):
        raise SystemExit(f"port {NAMENODE_PORT} is taken; stop the cluster that is running first")
    halves = {"yarn.nodemanager.resource.memory-mb": 4096} if nodes == 2 else {}
    top = home.lay_out(folder)
    home.put_settings(top / "etc/hadoop/core-site.xml", halves | (site or {}), final=True)
    hadoop = top / "bin/hadoop"
    env = daemons.environment(top, jvm_options)
    subprocess.run([hadoop, DAEMONS["namenode"], "-format"], env=env, check=True, capture_output=True)
    try:
        for name in _daemons_for(nodes):
            if name == "datanode":
                daemons.wait(lambda: daemons.listens(HOST, NAMENODE_PORT), top)
            _start_daemon(top, name, env)
        daemons.wait(lambda: _ready(nodes), top)
    except BaseException:
        stop(folder)
        raise
    return hadoop


def _daemons_for(nodes: int) -> list[str]:
    if nodes == 0:
        return ["namenode", "datanode"]
    return list(MAIN_CLASSES if nodes == 1 else DAEMONS)


def _start_daemon(top: Path, name: str, env: dict[str, str]) -> None:
    command = [top / "bin/hadoop", DAEMONS[name]]
    if name == "nodemanager2":
        command += [f"-D{key}={value.format(top)}" for key, value in SECOND_NODE.items()]
    daemon = daemons.start(command, top / f"{name}.log", env)
    (top / f"{name}.pid").write_text(str(daemon.pid))


def stop(folder: Path) -> None:
    """Stop the daemons one by one, last first: a NodeManager that outlives its ResourceManager holds its ports."""
    top = home.of(folder)
    for name in reversed(DAEMONS):
        pid_file = top / f"{name}.pid"
        if pid_file.exists():
            pid = int(pid_file.read_text())
            if _runs(pid, name):
                os.kill(pid, signal.SIGTERM)
                daemons.wait(lambda pid=pid, name=name: not _runs(pid, name), top)
            pid_file.unlink()
    shutil.rmtree(top / "data", ignore_errors=True)


@contextlib.contextmanager
def running(folder: Path, site: dict | None = None, jvm_options: str = "", *, nodes: int = 1) -> Iterator[Path]:
    hadoop = start(folder, site, jvm_options, nodes=nodes)
    try:
        yield hadoop
    finally:
        stop(folder)


def runs_in(folder: Path) -> bool:
    return any(_runs(int(file.read_text()), file.stem) for file in home.of(folder).glob("*.pid"))


def _runs(pid: int, name: str) -> bool:
    try:
        return DAEMONS[name] in Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return False


def _ready(nodes: int) -> bool:
    if not daemons.live_data_nodes(HOST):
        return False
    return not nodes or (daemons.live_node_managers(HOST) == nodes and daemons.listens(HOST, HISTORY_PORT))
