"""The test bed's hosts, their limits and their removal. No daemon runs here; tests/test_matrix_bed.py has those."""

import os
import subprocess
import sys
import time

import pytest

from benchmarks.cluster import bed, home, network, quotas, register
from benchmarks.cluster.layout import Layout, Worker
from tests.bed_gateway import skip_without_root

pytestmark = pytest.mark.usefixtures("hadoop")
TWO = Layout((Worker(cpu_share=0.05), Worker()), link_mbit=8)
SPIN = """
import time
began, used = time.monotonic(), time.process_time()
while time.monotonic() < began + 1:
    pass
print((time.process_time() - used) / (time.monotonic() - began))
"""
RECEIVE = """
import socket, time
with socket.create_server((socket.gethostname(), 9000)) as server:
    print(flush=True)
    sender, _ = server.accept()
    began = time.monotonic()
    print(len(sender.makefile("rb").read()), time.monotonic() - began)
"""
SEND = "import socket; socket.create_connection(('worker2', 9000)).sendall(bytes(1_000_000))"
CRASH = """
import os, subprocess, sys
from pathlib import Path
from benchmarks.cluster import bed
from benchmarks.cluster.layout import Layout
with bed.hosts(Path(sys.argv[1]), Layout()) as made:
    daemon = subprocess.Popen([*made.on("worker1"), "sh", "-c", "echo; exec sleep 600"], stdout=subprocess.PIPE)
    daemon.stdout.readline()
    print(made.name, daemon.pid, flush=True)
    sys.stdin.read()
"""


def python_on(made, host, program):
    return [*made.on(host), sys.executable, "-S", "-c", program]


def left_of(name):
    return [*network.namespaces(name), *quotas.groups(name), *register.RECORDS.glob(f"{name}.*")]


def test_workers_are_held_to_their_share_of_a_core_and_their_links_rate(tmp_path):
    skip_without_root()
    with bed.hosts(tmp_path, TWO) as made:
        made.set_limits(on=True)
        assert float(subprocess.check_output(python_on(made, "worker1", SPIN))) < 0.1
        with subprocess.Popen(python_on(made, "worker2", RECEIVE), stdout=subprocess.PIPE) as receiver:
            receiver.stdout.readline()
            subprocess.run(python_on(made, "master", SEND), check=True)
            received_bytes, seconds = map(float, receiver.stdout.read().split())
        assert (received_bytes, seconds > 0.5) == (1_000_000, True)
        assert left_of(made.name)
    assert not left_of(made.name)


def test_a_bed_is_removed_when_its_starter_is_killed(tmp_path):
    skip_without_root()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CRASH, tmp_path], cwd=home.HERE.parent, text=True, **pipes) as starter:
        name, daemon = starter.stdout.readline().split()
        assert network.processes(name) == [int(daemon)]
        with pytest.raises(SystemExit, match="stop it first"):
            bed.demand_unused(tmp_path)
        starter.kill()
    deadline = time.monotonic() + 60
    while left_of(name):
        assert time.monotonic() < deadline, left_of(name)
        time.sleep(0.1)


def test_without_root_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="needs root"):
        bed.start(tmp_path, TWO)
    assert not home.of(tmp_path).exists()
