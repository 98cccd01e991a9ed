"""Jobs that are started together on one gateway."""

import contextlib
import time

import pytest

from mradvisor.decide import arrivals
from mradvisor.decide.plan import decide
from mradvisor.hadoop import peers
from mradvisor.model import settings
from mradvisor.model.cluster import NodeGroup
from mradvisor.model.ranges import NEW_REDUCER_API
from mradvisor.model.record import MB
from tests.records import cluster, job, refusing, situation

JOB = job(256 * MB, site={NEW_REDUCER_API: "true", settings.OUTPUT: "/out"}, block_bytes=64 * MB)


def workers(count, **fields):
    group = NodeGroup(count=count, memory_mb=4096, vcores=8, cores=1)
    return cluster(nodes=count, cores_per_node=1, node_mb=4096, groups=(group,), **fields)


def jvms(where):
    given = situation("terasort", job=JOB, cluster=where, proof=refusing("uber"))
    shape = decide(given).shape
    return given.maps(shape) + given.reducers(shape)


def test_a_command_counts_those_that_have_just_started_for_the_same_hadoop(tmp_path, monkeypatch):
    with contextlib.ExitStack() as stack:
        first, second, third, elsewhere = (
            stack.enter_context(contextlib.closing(peers.Peers([str(tmp_path / name)]))) for name in "aaab"
        )
        assert (first.others(), second.others(), elsewhere.others()) == (2, 2, 0)
        third.close()
        assert first.others() == 1
        later = time.time() + peers.RECENT_SECONDS
        monkeypatch.setattr(time, "time", lambda: later)
        assert first.others() == 0


def test_a_job_among_many_starts_fewer_jvms_than_it_would_alone():
    assert jvms(arrivals.added(workers(4), JOB, started=5)) < jvms(workers(4))


@pytest.mark.parametrize("where", [workers(500), workers(4, running_jobs=5)])
def test_others_change_nothing_where_there_is_room_or_they_are_counted_already(where):
    assert jvms(arrivals.added(where, JOB, started=5)) == jvms(where)
