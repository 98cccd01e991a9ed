"""Classes of ours reach maps, reducers and the master on real YARN, however the job loads its own."""

import zipfile

import pytest

from tests.careless import launcher, states
from tests.harness import UBER

CODEC = {
    "mapreduce.map.output.compress": "true",
    "mapreduce.map.output.compress.codec": "mradvisor.task.PortableSnappy",
}
pytestmark = pytest.mark.matrix


@pytest.fixture
def source(yarn):
    (yarn.folder / "in").write_text("to be or not to be\n" * 1000)
    yarn.plain("fs", "-put", "in", f"/{yarn.folder.name}")
    return f"/{yarn.folder.name}"


@pytest.mark.parametrize(
    ("loading", "uber"),
    [("classloader", "false"), ("user.classpath.first", "true"), ("classloader", "true")],
)
def test_beside_the_jobs_own_archive(yarn, jar, source, loading, uber):
    with zipfile.ZipFile(yarn.folder / "own.zip", "w") as archive:
        archive.writestr("note", "the job's own")
    words = [
        jar,
        "Driver",
        f"-Dmapreduce.job.{loading}=true",
        "-archives",
        "own.zip",
        "Plain",
        "Sum",
        "Sum",
        source,
        "OUT",
    ]
    code, _, files = yarn.outcome(launcher(yarn, CODEC | {UBER: uber}), words)
    assert (code, states(yarn)) == (0, [("SUCCEEDED", None)]), yarn.last.stderr[-5000:]
    assert "part-r-00000" in files
    [output] = yarn.folder.glob("*-out1/part-r-00000")
    assert output.read_text() == "to\t18000\n"
    assert yarn.report()[0]["outcome"]["uber"] == (uber == "true")
