"""Runs tests' commands on a test bed of several hosts."""

import contextlib

import pytest

from benchmarks.cluster import bed
from tests.harness import Gateway


def skip_without_root():
    if why := bed.obstacle():
        pytest.skip(why)


@contextlib.contextmanager
def running_bed(folder, layout):
    skip_without_root()
    with bed.running(folder, layout) as running:
        yield running


class BedGateway(Gateway):
    """A gateway on the master's host."""

    def __init__(self, running, folder, cache):
        super().__init__(running.hadoop, folder, cache, local=False)
        self.bed = running

    def run(self, *command, **options):
        return super().run(*self.bed.on(), *command, **options)
