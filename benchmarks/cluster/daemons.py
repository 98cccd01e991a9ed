"""Starts Hadoop's daemons, and asks them whether they are ready."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

MAIN_CLASSES = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
    "history": "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer",
}
NAMENODE_PORT, NAMENODE_WEB_PORT, YARN_WEB_PORT, HISTORY_PORT = 19000, 19870, 8088, 10020


def environment(top: Path, jvm_options: str) -> dict[str, str]:
    """A container looks for native libraries under HADOOP_COMMON_HOME."""
    java = Path(shutil.which("java") or "").resolve()
    java_home = os.environ.get("JAVA_HOME") or str(java.parents[1])
    options = "-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED -Xmx1g"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HADOOP_")}
    own = {"JAVA_HOME": java_home, "HADOOP_COMMON_HOME": str(top), "HADOOP_CLIENT_OPTS": f"{options} {jvm_options}"}
    return inherited | own


def start(command: Sequence[object], log_file: Path, env: dict[str, str]) -> subprocess.Popen:
    words = list(map(str, command))
    with log_file.open("w") as log:
        return subprocess.Popen(
            words, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )


def opened(url: str, method: str = "GET") -> BinaryIO:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return opener.open(urllib.request.Request(url, method=method), timeout=60)


def get(url: str, method: str = "GET") -> dict:
    with opened(url, method) as response:
        return json.load(response)


def live_data_nodes(host: str) -> int:
    return _counted(f"{host}:{NAMENODE_WEB_PORT}", "NameNode,name=FSNamesystemState", "NumLiveDataNodes")


def live_node_managers(host: str) -> int:
    return _counted(f"{host}:{YARN_WEB_PORT}", "ResourceManager,name=ClusterMetrics", "NumActiveNMs")


def _counted(server: str, bean: str, field: str) -> int:
    try:
        return get(f"http://{server}/jmx?qry=Hadoop:service={bean}")["beans"][0][field]
    except OSError, IndexError:
        return 0


def listens(host: str, port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def wait(done: Callable[[], bool], logs: Path, seconds: int = 120) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the cluster did not respond in {seconds} s; see the logs under {logs}")
        time.sleep(0.25)
