"""What the probe itself sees and weighs on real Hadoop, whatever the proof says of the same job."""

import contextlib
import sqlite3

import pytest
from sqlite_utils import Database

from mradvisor.store import probes
from tests.harness import BLOCK_BYTES, MIN_SPLIT, THREADS, changed, keeps_splits, left_alone

STATELESS = "-Dmradvisor.stateless=true"


def profile_of(gateway, advice):
    with contextlib.closing(sqlite3.connect(gateway.data / "mradvisor.db")) as connection:
        return probes.find(Database(connection), advice["fingerprint"])


def probed(gateway, jar, text, *words):
    return profile_of(gateway, gateway.advise(jar, "Driver", *words, text, "out"))


def test_a_trial_overrules_a_false_word_and_sees_a_mapper_grow(gateway, jar, text):
    advice = gateway.advise(jar, "Driver", STATELESS, "Distinct", "Sum", "Sum", text, "out")
    profile = profile_of(gateway, advice)
    assert keeps_splits(advice)
    assert profile.objections.keys() == {"splits", "memory"}


@pytest.mark.matrix
def test_what_a_reducer_holds_only_during_a_key_is_weighed_too(gateway, jar, text):
    assert 20 < probed(gateway, jar, text, "Scores", "-", "Scratch").reducer_held_mb < 26


@pytest.mark.matrix
def test_order_is_kept_apart_from_splits_so_that_a_later_word_frees_them(gateway, jar, text):
    words = "Plain", "-", "First", text, "out"
    first = gateway.advise(jar, "Driver", *words)
    assert profile_of(gateway, first).objections.keys() == {"order", "ranges"}
    assert left_alone(first)[MIN_SPLIT] == "order-matters"
    vouched = gateway.advise(jar, "Driver", "-Dmradvisor.reorder=true", *words)
    assert (vouched["fingerprint"], vouched["probe"]["ran"]) == (first["fingerprint"], False)
    assert MIN_SPLIT in changed(vouched)


@pytest.mark.matrix
def test_order_that_matters_only_between_maps_is_seen(gateway, jar, text):
    (gateway.folder / "in").mkdir()
    # Each file is one split, so the sample reads both at the same offsets.
    lines = text.read_bytes()[: BLOCK_BYTES // 2]
    for name, data in ("lower", lines), ("upper", lines.upper()):
        (gateway.folder / "in" / name).write_bytes(data)
    objections = probed(gateway, jar, "in", "ByOffset", "-", "First").objections
    assert objections.keys() - {"ranges"} == {"order"}


@pytest.mark.matrix
def test_a_race_between_two_maps_refuses_threads_and_not_uber_mode(gateway, jar, text):
    profile = probed(gateway, jar, text, STATELESS, "HiddenScratch", "Sum", "Sum")
    assert profile.objections.keys() == {"threads"}


@pytest.mark.matrix
def test_tables_are_weighed_and_random_sync_marks_are_no_difference(gateway, jar, text):
    (gateway.folder / "table.txt").write_text("".join(f"{number}\n" for number in range(100_000)))
    avro = "-Dmapreduce.job.outputformat.class=Reduces$AvroOutput"
    profile = probed(gateway, jar, text, avro, "-Dhold.mb=50", "-Dtable.unnamed=true", "Lookup", "Holding", "Holding")
    assert not profile.objections
    assert 50 + 8 < profile.held_mb < 50 + 15
    assert 50 < profile.reducer_held_mb < 56
    assert profile.side_data.is_lost  # No setting names table.txt.


def test_a_reducer_that_grows_with_its_keys_has_no_known_weight(gateway, jar, text):
    profile = probed(gateway, jar, text, "ByOffset", "-", "Gathering")
    assert (profile.reducer_held_mb, profile.objections) == (None, {})


@pytest.mark.matrix
@pytest.mark.parametrize("setting", ["table", "table.local"])
def test_a_table_that_has_grown_is_weighed_again(gateway, jar, text, setting):
    def advise(day, lines, *options):
        (table := gateway.folder / f"table-{day}").write_text("".join(f"{number}\n" for number in range(lines)))
        return gateway.advise(*options, jar, "Driver", f"-D{setting}={table}", "Lookup", "Sum", "Sum", text, "out")

    small = advise("monday", 10)
    assert profile_of(gateway, small).held_mb < 6
    alike = advise("tuesday", 20)
    assert not alike["probe"]["ran"]
    assert THREADS not in left_alone(alike)
    assert left_alone(advise("wednesday", 400_000, "--probe", "never"))[THREADS] == "no-profile"
    grown = advise("thursday", 400_000)
    assert grown["probe"]["ran"]
    assert profile_of(gateway, grown).held_mb > 30
    assert b"table-" not in (gateway.data / "mradvisor.db").read_bytes()


@pytest.mark.matrix
def test_a_table_on_hdfs_is_found_again_and_weighed_again_once_it_has_grown(yarn, jar, text):
    for day, lines in ("monday", 10), ("tuesday", 20), ("wednesday", 400_000):
        (yarn.folder / day).write_text("".join(f"{number}\n" for number in range(lines)))
    yarn.plain("fs", "-put", "monday", "tuesday", "wednesday", text, "/")

    def advise(day):
        return yarn.advise(jar, "Driver", f"-Dtable=/{day}", "Lookup", "Sum", "Sum", f"/{text.name}", "/out")

    assert profile_of(yarn, advise("monday")).side_data.named_bytes == 20
    alike = advise("tuesday")
    assert not alike["probe"]["ran"]
    assert "no-profile" not in left_alone(alike).values()
    grown = advise("wednesday")
    assert grown["probe"]["ran"] or "no-profile" in left_alone(grown).values()
