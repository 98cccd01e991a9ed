"""The picture of a cluster: its nodes, the job's queue, and its cores. Real schedulers answer in the matrix."""

import time

import pytest
from msgspec.structs import replace

from benchmarks import cluster as bed
from mradvisor.hadoop import describe, queues
from mradvisor.hadoop.messages.cluster import ClusterFacts, Node, QueueReport, QueueShares, YarnFacts
from mradvisor.model import cores
from mradvisor.model.cluster import THIS_MACHINE, NodeGroup, Queue
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Policy
from mradvisor.model.workers import Workers
from tests.harness import Gateway
from tests.records import job

QUEUE = "mapreduce.job.queuename"
FAIR = {
    "yarn.resourcemanager.scheduler.class": "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
}
TREE = {"root.queues": "default,org", "root.org.queues": "etl,lab"}


def nodes(count, memory_mb=10_000, vcores=8, label="", used_mb=0):
    return [
        Node(host=f"w{n}", rack=f"/r{n % 3}", label=label, memory_mb=memory_mb, used_mb=used_mb, vcores=vcores)
        for n in range(count)
    ]


def report(path, shares=None, **fields):
    usual = {"default_label": "", "used_mb": 0, "running_jobs": 0, "fair_share": 0.0, "max_mb": 0}
    by_label = {label: QueueShares(*numbers) for label, numbers in (shares or {}).items()}
    return QueueReport(path=path, shares=by_label, **usual | fields)


REPORTS = (
    report("root.default", {"": (0.5, 1.0, 0.1)}, used_mb=3000, running_jobs=1),
    report("root.org", {"": (0.5, 0.6, 0.1)}, used_mb=45_000, running_jobs=5),
    report("root.org.etl", {"": (0.1, 0.3, 0.2)}, used_mb=5000, running_jobs=2),
    report("root.org.lab", {"": (0.4, 0.6, 0.1)}, used_mb=40_000, running_jobs=3),
)


def described(asked=None, workers=None, file=TREE, reports=REPORTS, site=None, policy=None, **yarn):
    """Describe ten nodes of 10,000 MB. The file is the capacity scheduler's, or as text the fair scheduler's."""
    is_fair = isinstance(file, str)
    capacity = {} if is_fair else {queues.CAPACITY + name: str(value) for name, value in file.items()}
    allocations = file.encode() if is_fair else None
    submitted = job(site=(site or {}) | (FAIR if is_fair else {}) | ({QUEUE: asked} if asked else {}))
    submitted = replace(submitted, queues=queues.possible(submitted, capacity, allocations))
    facts = ClusterFacts(
        native_libraries=[],
        framework="yarn",
        default_fs="hdfs://namenode",
        hadoop_version="3.4.3",
        java_version="17",
        cores=6,
        free_heap_mb=500,
        container_min_mb=512,
        yarn=YarnFacts(
            **{"container_max_mb": 8192, "site_vcores": -1} | yarn,
            scheduler=capacity,
            allocations=allocations,
            nodes=nodes(10) if workers is None else workers,
            queues=list(reports),
        ),
    )
    return describe.cluster(facts, policy or Policy(), submitted)


def test_the_commonest_nodes_stand_for_the_cluster_and_the_others_are_kept():
    found = described(workers=nodes(1, 2048) + nodes(6, 65536, 16, used_mb=1000) + nodes(2, 16384) + nodes(1, 0))
    assert found.groups == (NodeGroup(6, 65536, 16, 16, 6000), NodeGroup(2, 16384, 8, 4), NodeGroup(1, 2048, 8, 1))
    assert (found.nodes, found.node_mb, found.cores_per_node, found.cores, found.racks) == (9, 65536, 16, 105, 3)
    assert (found.used_mb, found.running_jobs) == (6000, 6)
    with pytest.raises(AdvisorError, match="no running NodeManager"):
        described(workers=[])


def test_500_unlike_nodes_and_1000_queues_are_described_quickly_in_few_groups():
    workers = [node for extra in range(500) for node in nodes(1, 60_000 + 7 * extra)]
    reports = [report(f"root.q{number}", {"": (0.001, 0.5, 0.1)}) for number in range(1000)]
    began = time.process_time()
    found = described(workers=workers, file={}, reports=reports)
    assert time.process_time() - began < 0.3
    assert [(group.count, group.memory_mb) for group in found.groups] == [(500, 60_000)]


@pytest.mark.parametrize(
    ("site", "default_label", "memories"),
    [
        ({}, "", [10_000]),
        ({}, "big", [40_000]),
        ({"mapreduce.job.node-label-expression": "big"}, "", [40_000]),
        ({"mapreduce.reduce.node-label-expression": "big"}, "", [10_000, 40_000]),
        ({"mapreduce.reduce.node-label-expression": "big", "mapreduce.job.reduces": "0"}, "", [10_000]),
    ],
)
def test_only_nodes_with_the_jobs_label_count(site, default_label, memories):
    reports = [report("root.default", {"": (1, 1, 0.1), "big": (0.5, 0.5, 0.1)}, default_label=default_label)]
    found = described(workers=nodes(3) + nodes(2, 40_000, label="big"), reports=reports, site=site, container_max_mb=0)
    assert [group.memory_mb for group in found.groups] == memories
    assert found.container_max_mb == memories[0]
    assert found.queue.limit_mb == (30_000 if memories[0] == 10_000 else 40_000)


@pytest.mark.parametrize(
    ("asked", "file", "most_mb"),
    [
        ("default", {"root.org.maximum-allocation-mb": 2048}, 8192),
        ("etl", {"root.org.maximum-allocation-mb": 2048}, 2048),
        ("etl", {"root.org.maximum-allocation-mb": 2048, "root.org.etl.maximum-allocation-mb": 4096}, 4096),
        ("etl", {"root.org.maximum-allocation": "vcores=2,memory-mb=3G", "root.org.maximum-allocation-mb": 1}, 3072),
        ("etl", {"root.org.etl.maximum-allocation-mb": "lots"}, 8192),
        ("default", {"root.org.lab.maximum-allocation-mb": 1024, "queue-mappings": "g:science:lab"}, 1024),
        ("default", {"root.org.lab.maximum-allocation-mb": 1024, "queue-mappings": "g:science:etl"}, 8192),
        ("org.new", {"root.org.leaf-queue-template.maximum-allocation-mb": 1536}, 1536),
    ],
)
def test_a_container_is_capped_by_the_queues_that_the_job_may_land_in(asked, file, most_mb):
    assert described(asked, file=TREE | file).container_max_mb == most_mb


@pytest.mark.parametrize(
    ("asked", "file", "limit_mb", "used_mb"),
    [
        ("default", {}, 50_000, 0),
        ("default", {"root.default.user-limit-factor": 10}, 100_000, 3000),
        ("etl", {"root.org.etl.user-limit-factor": -1}, 30_000, 15_000),  # Its sibling has filled their parent.
        ("etl", {"user-limit-factor": 2}, 20_000, 5000),
        ("default", {"queue-mappings": "g:science:etl"}, 10_000, 0),
    ],
)
def test_the_capacity_schedulers_limits(asked, file, limit_mb, used_mb):
    queue = described(asked, file=TREE | file).queue
    assert (queue.limit_mb, queue.used_mb, queue.counts_vcores) == (limit_mb, used_mb, False)


def test_the_masters_limit_and_vcores():
    queue = described("etl", file=TREE | {"resource-calculator": "a.b.DominantResourceCalculator"}).queue
    assert (queue.masters_limit_mb, queue.masters_used_mb, queue.admits_first_master) == (6000, 3072, True)
    assert (queue.counts_vcores, queue.limit_vcores) == (True, 24)


def test_the_resource_manager_alone_gives_the_maximum_and_the_file_alone_only_the_container():
    assert described("etl", file={}).queue.limit_mb == 30_000
    assert described(file={}).queue.limit_mb == 100_000
    unanswered = described("etl", file=TREE | {"root.org.maximum-allocation-mb": 2048}, reports=())
    assert (unanswered.queue, unanswered.container_max_mb, unanswered.running_jobs) == (Queue(), 2048, 0)


def fair_file(org="", etl="", top=""):
    return f'<allocations>{top}<queue name="org">{org}<queue name="etl">{etl}</queue></queue></allocations>'


def most(text):
    return f"<maxResources>{text}</maxResources>"


@pytest.mark.parametrize(
    ("file", "limits"),
    [
        (fair_file(), (None, None, 50_000)),
        (fair_file(etl=most("20000 mb, 6 vcores")), (20_000, 6, 10_000)),
        (fair_file(etl=most("vcores=6, memory-mb=20000") + "<maxAMShare>0.1</maxAMShare>"), (20_000, 6, 2000)),
        (fair_file(etl=most("25% cpu, 50% memory") + "<maxAMShare>-1.0</maxAMShare>"), (50_000, 20, None)),
        (fair_file(org=most("10%"), etl=most("50%")), (10_000, 8, 25_000)),
        (fair_file(top="<queueMaxResourcesDefault>30000mb,9vcores</queueMaxResourcesDefault>"), (30_000, 9, 15_000)),
        (fair_file(etl=most("plenty")), (None, None, 50_000)),
        ("<allocations", (None, None, 50_000)),
    ],
)
def test_the_fair_schedulers_limits_from_its_file(file, limits):
    queue = described("org.etl", file=file, reports=[report("root.org"), report("root.org.etl")]).queue
    assert (queue.limit_mb, queue.limit_vcores, queue.masters_limit_mb) == limits
    assert (queue.counts_vcores, queue.admits_first_master) == (True, False)


def test_the_fair_schedulers_answer_comes_before_its_file():
    file = fair_file(org="<maxContainerAllocation>3072 mb, 2 vcores</maxContainerAllocation>", etl=most("10%"))
    reports = [report("root.org"), report("root.org.etl", max_mb=40_000, used_mb=900, fair_share=0.2)]
    found = described("org.etl", workers=nodes(5) + nodes(5, label="ignored"), file=file, reports=reports)
    assert (found.queue.limit_mb, found.queue.used_mb, found.queue.masters_limit_mb) == (40_000, 900, 10_000)
    assert found.queue.limit_vcores == 8
    assert (found.container_max_mb, found.nodes, found.rounded_mb(1100)) == (3072, 10, 2048)
    finer = described("org.etl", file=file, reports=reports, site={"yarn.scheduler.increment-allocation-mb": "128"})
    assert (finer.rounded_mb(100), finer.rounded_mb(1100)) == (512, 1152)


@pytest.mark.parametrize(
    ("given", "before", "after", "source"),
    [
        ({"workers": nodes(4, 4096)}, 1, 0.45, cores.SEEN),
        ({"workers": nodes(4, 24576)}, 6, 0.45, cores.SEEN),
        ({"workers": nodes(4, 262144)}, 8, 0.45, cores.SEEN),
        ({"workers": nodes(4, 4096), "site_vcores": 8}, 8, 0.45, cores.SEEN),
        ({"workers": nodes(4, 4096, vcores=12)}, 12, 0.45, cores.SEEN),
        ({"policy": Policy(worker_cores=2.5)}, 2.5, 2.5, cores.CONFIG),
        ({"workers": [replace(node, host="localhost") for node in nodes(2)]}, 3, 3, THIS_MACHINE),
    ],
)
def test_a_nodes_cores_before_and_after_its_workers_were_seen(given, before, after, source):
    found = described(**given)
    assert cores.with_seen_cores(found) == found
    seen = cores.with_seen_cores(replace(found, workers=Workers(cores=0.45)))
    assert (found.groups[0].cores, seen.groups[0].cores, seen.cores_from) == (before, pytest.approx(after), source)


def test_seen_cores_keep_unlike_nodes_in_proportion():
    found = replace(described(workers=nodes(3, 8192) + nodes(1, 24576)), workers=Workers(cores=6))
    assert [group.cores for group in cores.with_seen_cores(found).groups] == [4, 12]


REAL_CAPACITY = {
    "root.queues": "default,org",
    "root.org.queues": "etl",
    "root.default.capacity": 50,
    "root.default.user-limit-factor": 2,
    "root.org.capacity": 50,
    "root.org.maximum-capacity": 75,
    "root.org.maximum-allocation-mb": 2048,
    "root.org.etl.capacity": 100,
    "root.org.etl.user-limit-factor": 4,
    "root.org.etl.maximum-am-resource-percent": 0.5,
}
REAL_FAIR = fair_file(
    top='<queue name="default"/>',
    org="<maxContainerAllocation>2048 mb, 2 vcores</maxContainerAllocation>",
    etl=most("6144 mb, 6 vcores"),
)


@pytest.mark.matrix
@pytest.mark.parametrize("scheduler", ["capacity", "fair"])
def test_a_real_scheduler_with_two_queues_and_another_job(tmp_path, cache, jar, streaming, scheduler):
    allocations = tmp_path / "allocations.xml"
    allocations.write_text(REAL_FAIR)
    site = {queues.CAPACITY + name: value for name, value in REAL_CAPACITY.items()}
    site = site if scheduler == "capacity" else FAIR | {"yarn.scheduler.fair.allocation.file": allocations}
    with bed.running(tmp_path, site) as hadoop:
        gateway = Gateway(hadoop, tmp_path, cache, local=False)
        gateway.plain("fs", "-put", allocations, "/in")
        sleeps = "-background", "-input", "/in", "-output", "/never", "-mapper", "sleep 300", "-numReduceTasks", 0
        gateway.plain("jar", streaming, f"-D{QUEUE}=root.org.etl", "-Dmapreduce.job.maps=1", *sleeps)
        deadline = time.monotonic() + 120
        while (used := bed.get("http://127.0.0.1:8088/ws/v1/cluster/metrics")["clusterMetrics"])[
            "containersAllocated"
        ] < 2:
            assert time.monotonic() < deadline
            time.sleep(0.5)

        def words(queue):
            return jar, "Driver", f"-D{QUEUE}={queue}", "Plain", "Sum", "Sum", "/in", "/out"

        dry = gateway.advise("--probe", "never", *words("root.org.etl"))["cluster"]
        gateway.ours("--probe", "never", "jar", *words("root.default"))
        [run] = gateway.report()
    used_mb, queue = used["allocatedMB"], dry["queue"]
    assert (dry["container_max_mb"], dry["running_jobs"], dry["groups"][0]["used_mb"]) == (2048, 1, used_mb)
    assert (queue["limit_mb"], queue["used_mb"], queue["masters_used_mb"]) == (6144, used_mb, 1536)
    assert (queue["masters_limit_mb"], queue["counts_vcores"]) == (3072, scheduler == "fair")
    live = run["cluster"]
    assert (live["container_max_mb"], live["queue"]["limit_mb"], live["queue"]["used_mb"]) == (8192, 8192, 0)
    assert run["outcome"]["state"] == "SUCCEEDED"
