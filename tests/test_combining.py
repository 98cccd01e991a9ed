"""Maps that read several splits give plain Hadoop's bytes and counters."""

import gzip
import sys

import pytest

from mradvisor.model.classes import ONE_RUN, TURNS
from tests import careless
from tests.harness import BLOCK_BYTES, UBER, changed, left_alone, our_lines

COMBINE = "mradvisor.combine"
# The real planner, held to a shape, with the real proof unless REFUSED names what to refuse in its place.
PINNED = """
import dataclasses
from mradvisor import __main__, pipeline
from mradvisor.decide import plan
from mradvisor.model.past import Pin
from mradvisor.model.risk import Reach
from mradvisor.model.shape import Shape
from tests.records import refusing

def decide(situation, real=pipeline.decide):
    refused = REFUSED.get(situation.job.name)
    proof = situation.proof if refused is None else refusing(*refused)
    pin = Pin(run="a test", shape=Shape(maps=MAPS, quick_polling=True))
    return real(dataclasses.replace(situation, pin=pin, proof=proof))

plan._reach = lambda situation: (Reach.JVM, None)  # As if the job had been probed.
pipeline.decide = decide
__main__.main()
"""
STATEFUL = dict.fromkeys(["named", "heads", "tagged", "old-named"], ("splits", "files"))
RUNNERS = {
    **dict.fromkeys(["keys", "sequences", "old-keys"], ONE_RUN),
    **dict.fromkeys([*STATEFUL, "old-sequences", "old-tagged"], TURNS),
}


def pinned(gateway, maps, refused=None):
    gateway.env["PYTHONPATH"] = careless.__file__.removesuffix("/tests/careless.py")
    script = PINNED.replace("MAPS", str(maps)).replace("REFUSED.", f"{refused or {}}.")
    return [sys.executable, "-P", "-c", script, "--probe", "never"]


def write_input(folder):
    (text := folder / "in/text").mkdir(parents=True)
    for number in range(7):
        (text / f"t{number}").write_text("".join(f"line {line}\tof {number}\n" for line in range(10 * number)))
    (text / "no-last-newline").write_text("one\ntwo")
    (text / "marked").write_text("\ufeffbegins with a byte order mark\r\nand goes on\r\n")
    for number in range(2):
        (text / f"z{number}.gz").write_bytes(gzip.compress(f"packed {number}\n".encode() * 50))


def same_as_plain(gateway, launcher, *words):
    expected = gateway.outcome([gateway.hadoop], words)
    assert expected[0] == 0, gateway.last.stderr[-3000:]
    assert gateway.outcome(launcher, words) == expected, gateway.last.stderr[-3000:]
    jobs = gateway.report()
    assert [(job["outcome"]["state"], job["outcome"]["not_taken"]) for job in jobs] == [("SUCCEEDED", [])] * len(jobs)
    return jobs


def runners(jobs):
    return {job["name"]: changed(job).get(COMBINE) for job in jobs}


@pytest.fixture
def files(gateway):
    write_input(gateway.folder)
    return gateway


def test_every_kind_of_mapper_and_file_gives_the_same_bytes_and_counters(files, jar):
    launcher = pinned(files, 2, dict.fromkeys(RUNNERS, ()) | STATEFUL)
    kinds = ",".join(["write", *RUNNERS])
    jobs = same_as_plain(files, launcher, jar, "Combined", "-Dmapreduce.task.io.sort.mb=1", kinds, "in", "OUT")
    assert runners(jobs) == RUNNERS
    assert {job["outcome"]["maps"] for job in jobs} == {2}


@pytest.mark.matrix
def test_the_proof_gives_turns_to_a_mapper_that_asks_for_its_file(files, jar):
    kinds = "lines", "named", "old-named"
    jobs = same_as_plain(files, pinned(files, 2), jar, "Combined", ",".join(kinds), "in", "OUT")
    assert runners(jobs) == {"lines": ONE_RUN, "named": TURNS, "old-named": TURNS}


def test_files_are_cut_to_even_the_maps(gateway, jar, text):
    (gateway.folder / "in/large").mkdir(parents=True)
    for number in range(3):
        (gateway.folder / f"in/large/{number}").write_bytes(text.read_bytes()[number : BLOCK_BYTES + number])
    words = jar, "Combined", "large", "in", "OUT"
    code, said, written = gateway.outcome([gateway.hadoop], words)
    ours = gateway.outcome(pinned(gateway, 2, {"large": ()}), words)
    # A reader goes past a cut to end its line, so more bytes are read.
    assert (ours[0], ours[1].partition(",")[0], ours[2]) == (code, said.partition(",")[0], written)
    [job] = gateway.report()
    assert (changed(job)[COMBINE], job["outcome"]["maps"]) == (ONE_RUN, 2)


def test_a_corrupt_piece_fails_the_job_and_its_rescue_has_the_jobs_own_splits(files, jar):
    (files.folder / "in/text/z1.gz").write_bytes(b"this is no gzip")
    code, said, _ = files.outcome(pinned(files, 1, {"keys": ()}), [jar, "Combined", "keys", "in", "OUT"])
    assert (code, said) == (1, "")
    assert "not a gzip file" in files.last.stderr
    assert runners(files.report()) == {"keys": ONE_RUN}
    assert careless.states(files) == [("FAILED", "FAILED")]
    assert "number of splits:11" in files.last.stderr


@pytest.mark.matrix
def test_a_script_sees_each_file_in_its_environment(files, streaming):
    script = files.folder / "name.sh"
    script.write_text('#!/bin/sh\nsed "s|^|$mapreduce_map_input_file $mapreduce_map_input_length |"\n')
    script.chmod(0o755)
    vouched = "-Dmradvisor.stateless=true", "-Dmradvisor.reorder=true"
    words = streaming, *vouched, "-input", "in/text", "-output", "OUT", "-mapper", script, "-reducer", "sort"
    [job] = same_as_plain(files, pinned(files, 2), *words)
    assert changed(job)[COMBINE] == TURNS


@pytest.mark.matrix
def test_a_split_size_of_the_users_own_stays(files, jar):
    size = "-Dmapreduce.input.fileinputformat.split.maxsize=1000000"
    [job] = same_as_plain(files, pinned(files, 2, {"keys": ()}), jar, "Combined", size, "keys", "in", "OUT")
    assert (COMBINE in changed(job), "user-set" in left_alone(job).values()) == (False, True)


@pytest.mark.matrix
@pytest.mark.parametrize("options", [[], [f"-D{UBER}=true", f"-D{UBER.replace('enable', 'maxmaps')}=20"]])
def test_on_yarn_the_workers_get_our_classes(yarn, jar, options):
    (yarn.folder / "few/text").mkdir(parents=True)
    for number in range(3):
        (yarn.folder / f"few/text/{number}").write_text(f"line of {number}\n")
    yarn.plain("fs", "-put", "few", name := yarn.folder.name)
    launcher = pinned(yarn, 1, {"keys": (), **STATEFUL})
    jobs = same_as_plain(yarn, launcher, jar, "Combined", *options, "keys,old-named", name, "OUT")
    assert runners(jobs) == {"keys": ONE_RUN, "old-named": TURNS}, our_lines(yarn.last)
    assert {job["outcome"]["uber"] for job in jobs} == {bool(options)}
