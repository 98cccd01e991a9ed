"""Turns the one-node cluster's site files into those of several hosts. One folder serves them all."""

from pathlib import Path

from benchmarks.cluster import home
from benchmarks.cluster.layout import MASTER, Layout, Queue
from mradvisor.model import settings

# A JVM under a quota would pick the serial collector by itself, as no server's does.
NO_QUOTA_SEEN = "-XX:-UseContainerSupport"
TASK_OPTIONS = f"{settings.PLAIN_TASK_ADMIN_OPTIONS} {NO_QUOTA_SEEN}"
SCHEDULER = "yarn.scheduler.capacity."
FILES = {
    SCHEDULER: "capacity-scheduler.xml",
    "mapreduce.": "mapred-site.xml",
    "yarn.app.mapreduce.": "mapred-site.xml",
    "yarn.": "yarn-site.xml",
    "dfs.": "hdfs-site.xml",
    "": "core-site.xml",
}


def write(top: Path, layout: Layout) -> None:
    conf = top / "etc/hadoop"
    for site_file in conf.glob("*.xml"):
        site_file.write_text(site_file.read_text().replace("127.0.0.1", MASTER))
    values = _hosts(top, layout) | _racks(conf, layout) | _queues(layout.queues) | layout.site
    for name, value in values.items():
        file_name = next(file_name for prefix, file_name in FILES.items() if name.startswith(prefix))
        home.put_settings(conf / file_name, {name: value})


def _hosts(top: Path, layout: Layout) -> dict:
    """A worker's daemons get its own folder and memory on their command lines."""
    return {
        "hadoop.tmp.dir": top / "data" / MASTER,
        "dfs.replication": min(2, len(layout.workers)),
        "dfs.blocksize": 64 << 20,
        "dfs.datanode.address": "0.0.0.0:19866",
        "dfs.datanode.http.address": "0.0.0.0:19864",
        "dfs.datanode.ipc.address": "0.0.0.0:19867",
        "yarn.nodemanager.hostname": "0.0.0.0",
        "yarn.nodemanager.log-dirs": "${hadoop.tmp.dir}/containers",
        "yarn.nodemanager.resource.memory-mb": layout.workers[0].memory_mb,
        # As before Hadoop 3.5. Its own thread can put two reducers on one worker and none on the next. A worker here
        # has less than a core, so that doubles a stage's time by chance.
        f"{SCHEDULER}schedule-asynchronously.enable": "false",
        settings.MASTER_ADMIN_OPTIONS: NO_QUOTA_SEEN,
        settings.MAP_ADMIN_OPTIONS: TASK_OPTIONS,
        settings.REDUCE_ADMIN_OPTIONS: TASK_OPTIONS,
    }


def _racks(conf: Path, layout: Layout) -> dict:
    racks = {host: worker.rack for host, worker in layout.by_host.items() if worker.rack}
    if not racks:
        return {}
    table = conf / "racks.txt"
    table.write_text("".join(f"{host} /{rack}\n{layout.addresses[host]} /{rack}\n" for host, rack in racks.items()))
    return {
        "net.topology.node.switch.mapping.impl": "org.apache.hadoop.net.TableMapping",
        "net.topology.table.file.name": table,
    }


def _queues(queues: tuple[Queue, ...]) -> dict:
    values = {f"{SCHEDULER}root.queues": ",".join(queue.name for queue in queues)}
    for queue in queues:
        prefix = f"{SCHEDULER}root.{queue.name}"
        values[f"{prefix}.capacity"] = queue.percent
        values[f"{prefix}.maximum-capacity"] = queue.most_percent
        if queue.largest_container_mb:
            values[f"{prefix}.maximum-allocation-mb"] = queue.largest_container_mb
    return values
