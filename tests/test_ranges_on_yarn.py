"""Key ranges on real YARN and HDFS, through the failures of a reducer, the master, the join and the client."""

import subprocess
import time

import pytest

from mradvisor.model import settings
from tests import ranged
from tests.careless import rescue_lines, states
from tests.harness import changed

pytestmark = pytest.mark.matrix
# The output has several blocks, and no attribute that a copy would get by default.
ATTRIBUTES = "-Ddfs.blocksize=1048576", "-Ddfs.replication=2", "-Dfs.permissions.umask-mode=027"
CONCAT = f"-D{settings.JOIN_COPY_BYTES}=0"
FIRST_ALGORITHM = "-Dmapreduce.fileoutputcommitter.algorithm.version=1"
# It writes the same file on HDFS as a job on YARN does, in a fraction of the time.
IN_CLIENT = "-Dmapreduce.framework.name=local"
END_SECONDS = 200


class Folders:
    def __init__(self, yarn, jar):
        self._yarn, self._jar = yarn, jar
        self.lines, self.plain, self.ours = (f"/{yarn.folder.name}-{name}" for name in ("lines", "plain", "ours"))
        (yarn.folder / "lines").write_text(ranged.sorted_lines(100_000))
        yarn.plain("fs", ATTRIBUTES[0], "-put", "lines", self.lines)

    def words(self, folder, *words):
        # The input has four blocks, and one map for all of them saves the test three JVMs.
        one_map = f"-D{settings.MIN_SPLIT}={1 << 30}"
        return "jar", self._jar, "Ranged", *ATTRIBUTES, one_map, *words, self.lines, folder

    def run(self, plain_words, our_words, how="known"):
        plain = self._yarn.plain(*self.words(self.plain, *plain_words))
        self._yarn.last = self._yarn.run(*ranged.command(how), *self.words(self.ours, *our_words))
        assert self._yarn.last.stdout == plain.stdout
        [job] = self._yarn.report()
        assert changed(job).get(settings.REDUCERS) == "3", job["left_alone"]
        return self._yarn.last.stderr

    def _told(self, *words):
        """Give what a command says of plain Hadoop's files, and of ours."""
        lines = self._yarn.plain("fs", *words, f"{self.plain}/*", f"{self.ours}/*").stdout.splitlines()
        unnamed = [line.rpartition("/")[2] for line in lines]
        return unnamed[: len(lines) // 2], unnamed[len(lines) // 2 :]

    def assert_same(self, *, has_short_blocks=False):
        plain, ours = self._told("-stat", "%n %F %a %u %g %r %o %b")
        assert ours == plain
        assert [line.split()[0][:5] for line in ours] == ["_SUCC", "part-"]
        plain, ours = self._told("-checksum")
        assert (ours != plain) == has_short_blocks
        if has_short_blocks:
            plain, ours = self._told("-Ddfs.checksum.combine.mode=COMPOSITE_CRC", "-checksum")
            assert ours == plain


@pytest.fixture
def folders(yarn, jar):
    return Folders(yarn, jar)


def test_a_copied_file_is_plain_hadoops_though_a_reducer_fails_once(folders, yarn):
    said = folders.run(["new", "All"], ["new", "Unlucky"], "unproved")
    assert "Failed reduce tasks=1" in said
    assert states(yarn) == [("SUCCEEDED", None)]
    folders.assert_same()


def test_ranges_that_write_nothing_leave_no_trace(folders):
    said = folders.run([IN_CLIENT, "new", "Last"], [CONCAT, FIRST_ALGORITHM, "new", "Last"])
    assert "Launched reduce tasks=3" in said
    folders.assert_same()


def test_a_join_that_fails_is_rescued(folders, yarn):
    folders.run([IN_CLIENT, "new", "All"], ["new", "LosesPart"], "unproved")
    assert (states(yarn), len(rescue_lines(yarn))) == ([("FAILED", "SUCCEEDED")], 1)
    folders.assert_same()


def test_a_second_master_takes_the_parts_over(folders, yarn):
    folders.run([IN_CLIENT, "new", "All"], ["new", "LosesMaster"], "unproved")
    assert states(yarn) == [("SUCCEEDED", None)]
    folders.assert_same()


def test_hdfs_joins_the_parts_after_the_client_is_killed(folders, yarn):
    yarn.plain(*folders.words(folders.plain, IN_CLIENT, "old", "All"))
    command = [*ranged.command(), *map(str, folders.words(folders.ours, CONCAT, "old", "All"))]
    with subprocess.Popen(command, cwd=yarn.folder, env=yarn.env, stderr=subprocess.PIPE, text=True) as client:
        assert any("Running job" in line for line in client.stderr)
        client.kill()
    deadline = time.monotonic() + END_SECONDS
    while yarn.plain("fs", "-test", "-e", f"{folders.ours}/_SUCCESS", check=False).returncode:
        assert time.monotonic() < deadline
        time.sleep(5)
    folders.assert_same(has_short_blocks=True)
