"""The test bed: real HDFS and YARN on several hosts, with CPU quotas, rate-limited links and memory kills."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.cluster import daemons, home, network, one_node, quotas, register, site_files
from benchmarks.cluster.daemons import MAIN_CLASSES
from benchmarks.cluster.layout import MASTER, Layout

NATIVE_VARIABLE = "MRADVISOR_NATIVE"
TOOLS = "ip", "tc", "nsenter", "unshare", "setsid", "hostname"
# Twelve workers have 24 daemons. Where nothing is timed, they start with half the work and memory.
WORKER_HEAP = "-Xmx384m"
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms32m"
START_SECONDS = 400


class Bed:
    def __init__(self, top: Path, name: str, layout: Layout) -> None:
        self.top, self.name, self.layout = top, name, layout
        self.hadoop = top / "bin/hadoop"

    def on(self, host: str = MASTER) -> list[str]:
        """Give the words that run a command on a host. Clients run on the master's."""
        return [str(self.top / "on"), host]

    def get(self, port: int, path: str, method: str = "GET") -> dict:
        """Ask a web server of the master's host."""
        url = f"http://{self.layout.addresses[MASTER]}:{port}{path}"
        return network.call_inside(f"{self.name}-{MASTER}", lambda: daemons.get(url, method))

    def set_native(self, libraries: Path | None) -> None:
        """Give the workers a folder as lib/native, or take it away. The next container sees the change."""
        home.set_native(self.top, libraries)

    def set_limits(self, *, on: bool) -> None:
        if not self.layout.limited:
            return
        for host, worker in self.layout.by_host.items():
            quotas.limit(self.name, host, worker.cpu_share if on else None)
            network.limit(self.name, host, self.layout.link_mbit if on else None)

    @contextlib.contextmanager
    def unlimited(self) -> Iterator[None]:
        """Lift the quotas and link rates for work that is not timed."""
        self.set_limits(on=False)
        try:
            yield
        finally:
            self.set_limits(on=True)


def obstacle() -> str | None:
    """Say why no bed can run here, if none can."""
    if os.geteuid() != 0:
        return "a bed of several hosts needs root, for its namespaces and control groups"
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        return f"a bed of several hosts needs {', '.join(missing)}; install iproute2 and util-linux"
    if subprocess.run(["unshare", "--net", "--uts", "--mount", "true"], capture_output=True).returncode:
        return "a bed of several hosts needs namespaces, which root may not make here"
    return None


def native_libraries() -> Path | None:
    if not (named := os.environ.get(NATIVE_VARIABLE)):
        return None
    if not Path(named).is_dir():
        raise SystemExit(f"{NATIVE_VARIABLE} names {named}, which is not a folder")
    return Path(named)


@contextlib.contextmanager
def running(folder: Path, layout: Layout) -> Iterator[Bed]:
    """Format a new bed in the folder and wait until it takes jobs. Remove it at the end; its daemons' logs stay."""
    with hosts(folder, layout) as bed:
        _start_daemons(bed)
        bed.set_limits(on=True)
        yield bed


@contextlib.contextmanager
def hosts(folder: Path, layout: Layout) -> Iterator[Bed]:
    """Make a bed's hosts and files, with no daemons and no limits yet."""
    _demand_root()
    register.remove_dead()
    demand_unused(folder)
    top = home.of(folder)
    with register.entered(top) as name:
        bed = Bed(top, name, layout)
        _lay_out(bed, folder)
        network.make(name, layout)
        if layout.limited:
            for host in layout.by_host:
                quotas.make(name, host)
        yield bed


def start(folder: Path, layout: Layout) -> Bed:
    """Start a bed that runs until `stop`."""
    with running(folder, layout) as bed:
        register.keep(bed.name)
    return bed


def stop(folder: Path) -> None:
    _demand_root()
    register.remove_dead()
    if name := register.bed_in(home.of(folder)):
        register.remove(name)


def attach(folder: Path) -> Bed:
    _demand_root()
    top = home.of(folder)
    if not (name := register.bed_in(top)):
        raise SystemExit(f"no bed is running in {folder}")
    return Bed(top, name, msgspec.json.decode((top / "layout.json").read_bytes(), type=Layout))


def demand_unused(folder: Path) -> None:
    if one_node.runs_in(folder) or (not obstacle() and register.bed_in(home.of(folder))):
        raise SystemExit(f"a cluster is running in {folder}; stop it first")


def _demand_root() -> None:
    if why := obstacle():
        raise SystemExit(why)


def _lay_out(bed: Bed, folder: Path) -> None:
    home.lay_out(folder)
    site_files.write(bed.top, bed.layout)
    bed.set_native(native_libraries())
    (bed.top / "layout.json").write_bytes(msgspec.json.encode(bed.layout))
    addresses = {"localhost": "127.0.0.1"} | bed.layout.addresses
    (bed.top / "hosts").write_text("".join(f"{address} {host}\n" for host, address in addresses.items()))
    script = Path(__file__).with_name("on.sh").read_text()
    for name, value in {"BED": bed.name, "GROUPS": quotas.GROUPS, "NAMESPACES": network.NAMESPACES}.items():
        script = script.replace(f"@{name}@", str(value))
    (bed.top / "on").write_text(script)
    (bed.top / "on").chmod(0o755)


def _start_daemons(bed: Bed) -> None:
    flags = site_files.NO_QUOTA_SEEN if bed.layout.limited else QUICK_START
    master, workers = bed.layout.addresses[MASTER], len(bed.layout.workers)
    started = {}

    def launch(host: str, daemon: str, heap: str = "", *arguments: str) -> None:
        env = daemons.environment(bed.top, f"{flags} {heap}")
        log = bed.top / f"{host}-{daemon}.log"
        started[log] = daemons.start([*bed.on(host), bed.hadoop, MAIN_CLASSES[daemon], *arguments], log, env)

    def wait(done) -> None:
        def checked() -> bool:
            if ended := [log for log, daemon in started.items() if daemon.poll() is not None]:
                raise SystemExit(f"a daemon ended; see {ended[0]}")
            return network.call_inside(f"{bed.name}-{MASTER}", done)

        daemons.wait(checked, bed.top, START_SECONDS)

    launch(MASTER, "resourcemanager")
    formatting = [*bed.on(), bed.hadoop, MAIN_CLASSES["namenode"], "-format"]
    subprocess.run(formatting, env=daemons.environment(bed.top, QUICK_START), check=True, capture_output=True)
    launch(MASTER, "namenode")
    wait(lambda: daemons.listens(master, daemons.NAMENODE_PORT))
    launch(MASTER, "history")
    for host, worker in bed.layout.by_host.items():
        own_folder = f"-Dhadoop.tmp.dir={bed.top}/data/{host}"
        own_memory = f"-Dyarn.nodemanager.resource.memory-mb={worker.memory_mb}"
        launch(host, "datanode", WORKER_HEAP, own_folder)
        launch(host, "nodemanager", WORKER_HEAP, own_folder, own_memory)
    wait(lambda: daemons.listens(master, daemons.HISTORY_PORT))
    wait(lambda: daemons.live_data_nodes(master) == daemons.live_node_managers(master) == workers)
