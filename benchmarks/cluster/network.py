"""A bed's hosts: a network namespace each, named BED-HOST. The bridge lies in the master's, so nothing reaches in."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.cluster.layout import MASTER, Layout

NAMESPACES = Path("/run/netns")
# The bucket holds two of the largest packets that segmentation offload makes.
BUCKET = "burst 128kb latency 50ms"


def make(bed: str, layout: Layout) -> None:
    master = f"{bed}-{MASTER}"
    for host, address in layout.addresses.items():
        own = f"{bed}-{host}"
        _run(f"ip netns add {own}")
        if host == MASTER:
            _run(f"ip -n {master} link add name eth0 type bridge")
        else:
            _run(f"ip -n {master} link add name {host} type veth peer name eth0 netns {own}")
            _run(f"ip -n {master} link set dev {host} master eth0 up")
        _run(f"ip -n {own} address add {address}/24 dev eth0")
        _run(f"ip -n {own} link set dev eth0 up")
        _run(f"ip -n {own} link set dev lo up")


def limit(bed: str, host: str, mbit: int | None) -> None:
    """Hold a worker's link to a rate in each direction, or free it."""
    queue = f"tbf rate {mbit}mbit {BUCKET}" if mbit else "pfifo limit 10000"
    _run(f"tc -n {bed}-{host} qdisc replace dev eth0 root {queue}")
    _run(f"tc -n {bed}-{MASTER} qdisc replace dev {host} root {queue}")


def call_inside[Result](namespace: str, function: Callable[[], Result]) -> Result:
    """Call the function in a thread whose sockets belong to the namespace."""

    def enter_and_call() -> Result:
        with (NAMESPACES / namespace).open() as handle:
            os.setns(handle, os.CLONE_NEWNET)
        return function()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(enter_and_call).result()


def namespaces(bed: str) -> list[str]:
    return sorted(file.name for file in NAMESPACES.glob(f"{bed}-*"))


def processes(bed: str) -> list[int]:
    found = [int(pid) for namespace in namespaces(bed) for pid in _run(f"ip netns pids {namespace}").split()]
    return [pid for pid in found if pid != os.getpid()]


def remove(bed: str) -> None:
    """End whatever runs on the bed's hosts, and remove them. Their links go with them."""
    while running := processes(bed):
        for pid in running:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.1)
    for namespace in namespaces(bed):
        _run(f"ip netns delete {namespace}")


def _run(command: str) -> str:
    done = subprocess.run(command.split(), capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"`{command}` failed: {done.stderr.strip()}")
    return done.stdout
