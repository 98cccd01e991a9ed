"""The shim's messages in, Job and Cluster records out."""

import base64
import re
import socket
import zlib
from collections import Counter

import msgspec
from msgspec.structs import replace

from mradvisor import engines
from mradvisor.hadoop import queues
from mradvisor.hadoop.channel import Message
from mradvisor.model.cluster import THIS_MACHINE, Cluster
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job, Split
from mradvisor.model.policy import Policy

# What a contained JVM asks of a trusted one.
READS = {"home", "status", "list", "read"}
# core-default.xml, mapred-site.xml, hdfs-rbf-site.xml
SITE_FILE = re.compile(r"(core|hdfs|hdfs-rbf|mapred|yarn)-(default|site)\.xml")


class _SplitRow(msgspec.Struct, array_like=True, gc=False):
    """One line of what SplitTable.java writes."""

    path: str
    start: int
    length: int
    cuttable: bool
    tag: str
    more_paths: tuple[str, ...]
    hides_paths: bool


def job(message: Message) -> Job:
    # "Configuration: core-default.xml, core-site.xml, ...". A name that is there twice was also given with -conf.
    loaded = Counter(message.text("resources").removeprefix("Configuration: ").split(", "))
    site_files = {name for name, times in loaded.items() if times == 1 and SITE_FILE.fullmatch(name)}
    rows = list(message.rows("name", "value", "source"))
    pages = (zlib.decompress(base64.urlsafe_b64decode(page)) for page in message.all("splits"))
    split_rows = [row for page in pages for row in msgspec.json.Decoder(_SplitRow).decode_lines(page)]
    found = Job(
        values={name: value for name, value, _ in rows},
        chosen=frozenset(name for name, _, source in rows if source not in site_files),
        final=frozenset(message.all("final")),
        splits=tuple(
            Split(path=row.path, start=row.start, length=row.length, cuttable=row.cuttable, tag=row.tag)
            for row in split_rows
        ),
        more_paths=tuple(path for row in split_rows for path in row.more_paths),
        hides_paths=any(row.hides_paths for row in split_rows),
        block_bytes=message.number("block_bytes"),
        user=message.text("user"),
        cwd=message.text("cwd"),
        code_urls=tuple(message.all("code")),
        class_path=message.text("class_path"),
        unexpanded=dict(zip(message.all("unexpanded.name"), message.all("unexpanded.value"), strict=True)),
        running_classes=frozenset(message.all("running")),
        driver_waits=message.all("waits") != ["false"],
        old_names=frozenset(message.all("old_name")),
    )
    scheduler = dict(zip(message.all("scheduler.name"), message.all("scheduler.value"), strict=True))
    found = replace(
        found,
        queues=queues.possible(found, scheduler, message.data("allocations")),
        writes_files=not found.flag("mradvisor.seen.other-output"),
        ends_on_full_heap=found.flag("mradvisor.seen.ends-on-full-heap"),
    )
    return engines.interpreted(found)


def cluster(message: Message, policy: Policy) -> Cluster:
    if message.op == "failed":
        raise AdvisorError(f"cannot reach the ResourceManager: {message.all('message')[-1]}; check yarn-site.xml")
    hosts = message.all("node.host")
    local = message.text("framework") == "local"
    if not local and not hosts:
        raise AdvisorError("the cluster has no running NodeManager; start one")
    # YARN's vcores are whatever the site wrote, by default 8, so they are the last resort.
    if policy.worker_cores and not local:
        cores, source = policy.worker_cores, "the site config"
    elif local or set(hosts) <= {"localhost", "127.0.0.1", socket.gethostname()}:
        cores, source = max(1, message.number("cores") // max(1, len(hosts))), THIS_MACHINE
    else:
        cores, source = min(message.numbers("node.vcores")), "YARN's vcores"
    node_mb = message.number("free_heap_mb") if local else min(message.numbers("node.mb"))
    return Cluster(
        framework=message.text("framework"),
        hadoop_version=message.text("hadoop_version"),
        java_version=message.text("java_version"),
        nodes=max(1, len(hosts)),
        cores_per_node=cores,
        cores_from=source,
        node_mb=node_mb,
        container_min_mb=message.number("container_min_mb"),
        container_max_mb=node_mb
        if local
        else min(mb for mb in (*message.numbers("container_max_mb"), max(message.numbers("node.mb"))) if mb > 0),
        seek_ms=policy.seek_ms or 0.0,
        used_mb=sum(message.numbers("node.used_mb")),
    )


def counters(message: Message) -> dict[str, int]:
    """Hadoop's own counters. A job's are left out, because their names can be made from its input."""
    totals: Counter[str] = Counter()
    for group, name, count in message.rows("group", "counter", "count"):
        if is_hadoop_counter(group):
            totals[name] += int(count)
    return dict(totals)


def is_hadoop_counter(group: str) -> bool:
    return group.startswith("org.apache.hadoop.mapreduce.") or group == "Shuffle Errors"
