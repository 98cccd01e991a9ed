"""Maps that read several splits give plain Hadoop's bytes and counters."""

import gzip

import pytest

from mradvisor.model.classes import ONE_RUN, TURNS
from mradvisor.model.settings import COMBINE
from tests import careless
from tests.combining import naming_script, pinned, runners, same_as_plain
from tests.harness import BLOCK_BYTES, changed, left_alone

STATEFUL = dict.fromkeys(["named", "heads", "tagged", "old-named"], ("splits", "files"))
RUNNERS = {
    **dict.fromkeys(["keys", "sequences", "old-keys"], ONE_RUN),
    **dict.fromkeys([*STATEFUL, "old-sequences", "old-tagged"], TURNS),
}


def write_input(folder):
    (text := folder / "in/text").mkdir(parents=True)
    for number in range(7):
        (text / f"t{number}").write_text("".join(f"line {line}\tof {number}\n" for line in range(10 * number)))
    (text / "no-last-newline").write_text("one\ntwo")
    (text / "marked").write_text("\ufeffbegins with a byte order mark\r\nand goes on\r\n")
    for number in range(2):
        (text / f"z{number}.gz").write_bytes(gzip.compress(f"packed {number}\n".encode() * 50))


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
@pytest.mark.parametrize(("mapper", "runner"), [("Plain", ONE_RUN), ("FileName", TURNS)])
def test_the_proof_gives_turns_to_a_mapper_that_asks_for_its_file(files, jar, mapper, runner):
    [job] = same_as_plain(files, pinned(files, 2), jar, "Driver", mapper, "Sum", "Sum", "in/text", "OUT")
    assert changed(job).get(COMBINE) == runner, job["proof"]


@pytest.mark.matrix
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


@pytest.mark.matrix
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
    [job] = same_as_plain(files, pinned(files, 2), streaming, *naming_script(files.folder, "in/text"))
    assert changed(job)[COMBINE] == TURNS


@pytest.mark.matrix
def test_a_split_size_of_the_users_own_stays(files, jar):
    size = "-Dmapreduce.input.fileinputformat.split.maxsize=1000000"
    [job] = same_as_plain(files, pinned(files, 2, {"keys": ()}), jar, "Combined", size, "keys", "in", "OUT")
    assert (COMBINE in changed(job), "user-set" in left_alone(job).values()) == (False, True)


@pytest.mark.matrix
def test_a_map_only_job_keeps_its_files_unless_told(files, jar):
    words = jar, "Combined", "-Dmapreduce.job.reduces=0", "keys,old-named", "in", "OUT"
    launcher = pinned(files, 2, {"keys": (), **STATEFUL})
    assert runners(same_as_plain(files, launcher, *words)) == {"keys": None, "old-named": None}

    files.run(*launcher, "--allow-layout", "jar", *words[:-1], "merged")
    assert runners(files.report()) == {"keys": ONE_RUN, "old-named": TURNS}
    for kind in "keys", "old-named":
        own, merged = (list(files.folder.glob(f"{folder}/{kind}/part-*")) for folder in ("*-out1", "merged"))
        assert (len(own), len(merged)) == (11, 2)
        assert lines_of(merged) == lines_of(own)


def lines_of(parts):
    return sorted(line for part in parts for line in part.read_bytes().splitlines())
