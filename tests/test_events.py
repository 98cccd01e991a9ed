"""Our decoder of binary histories, against fastavro's."""

import contextlib
import io
import json

import fastavro
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import histories
from mradvisor.hadoop import events, jhist
from mradvisor.model.errors import AdvisorError

numbers = st.integers(-(2**63), 2**63 - 1)
counters = st.lists(
    st.fixed_dictionaries(
        {"name": st.text("ABC_", max_size=80), "displayName": st.text(max_size=200), "value": numbers}
    )
)


def opened(content):
    return io.BufferedReader(io.BytesIO(content))


def assert_read_as_by_fastavro(content):
    theirs = opened(content)
    theirs.readline()
    schema = fastavro.parse_schema(json.loads(theirs.readline()))
    for kind, event in events.read(opened(content), "history"):
        record = fastavro.schemaless_reader(theirs, schema)
        assert (kind, event.keys()) == (record["type"], record["event"].keys())
        for field, value in record["event"].items():
            if field.lower().endswith("counters"):
                assert events.counters_of(event[field]) == events.counters_of(value)
            elif not isinstance(value, list | dict):
                assert event[field] == value
    assert not theirs.read()


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    run = histories.Run(1, 1.7e9, name="é" * 100, maps=3, failing_node="node1")
    return histories.write(tmp_path_factory.mktemp("done"), run).read_bytes()


@pytest.mark.parametrize("window_bytes", [1, 100, 1 << 20])
def test_a_history_is_read_alike_wherever_the_window_ends(history, monkeypatch, window_bytes):
    monkeypatch.setattr(events, "WINDOW_BYTES", window_bytes)
    assert_read_as_by_fastavro(history)


@given(counters, numbers, st.text())
def test_any_counters_are_read_alike(counts, number, text):
    groups = [{"name": "org.apache.hadoop.mapreduce.A", "displayName": text, "counts": counts}]
    totals = dict.fromkeys(("totalCounters", "mapCounters", "reduceCounters"), {"name": text, "groups": groups})  # noqa: RUF024
    event = {"jobid": text, "finishTime": number, **totals}
    assert_read_as_by_fastavro(histories.encoded([("JOB_FINISHED", event)] * 2, as_json=False))


@given(st.floats(0, 1), st.binary(min_size=1, max_size=12))
def test_damage_anywhere_ends_in_our_own_error_or_a_job(history, place, damage):
    at = int(place * len(history))
    with contextlib.suppress(AdvisorError):
        assert jhist.read(opened(history[:at] + damage + history[at + len(damage) :]), "history").submitted_ms
