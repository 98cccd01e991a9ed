"""Resolves each set of Hadoop jars with Maven and writes its jar list: one `sha256 bytes path` line a jar.

Run `python -m benchmarks.list_jars [SET...]` after changing a version here. Nothing else in the project needs Maven.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
SHIPPED, TESTED = ROOT / "mradvisor/hadoop/jar_lists", ROOT / "benchmarks/jar_lists"
SERVERS = (
    "common hdfs hdfs-client yarn-server-resourcemanager yarn-server-nodemanager yarn-server-timelineservice "
    "mapreduce-client-jobclient mapreduce-client-hs mapreduce-client-nativetask"
)
# The newest release of this part that Maven Central has. Its own dependencies are among the servers' already.
OLDER_PARTS = {"mapreduce-client-nativetask": "3.4.2"}
NO_DEPENDENCIES = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"


class JarSet(NamedTuple):
    folder: Path
    version: str
    artifacts: str
    with_dependencies: bool = True


SETS = {
    "client": JarSet(SHIPPED, "3.5.0", "client"),
    "tools": JarSet(SHIPPED, "3.4.2", "mapreduce-examples streaming", with_dependencies=False),
    "2.10.2": JarSet(TESTED, "2.10.2", "client"),
    "3.3.6": JarSet(TESTED, "3.3.6", "client"),
    "3.4.3": JarSet(TESTED, "3.4.3", "client"),
    "cluster": JarSet(TESTED, "3.5.0", SERVERS),
}


def write_list(name: str) -> None:
    jar_set = SETS[name]
    with tempfile.TemporaryDirectory() as work:
        Path(work, "pom.xml").write_text(_pom(jar_set))
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true"]
        subprocess.run(["mvn", "-q", "-B", *goal, "-DoutputDirectory=jars"], cwd=work, check=True)
        repository = Path(work, "jars")
        lines = [_line(jar, repository) for jar in sorted(repository.rglob("*.jar"))]
    jar_set.folder.mkdir(exist_ok=True)
    (jar_set.folder / f"{name}.txt").write_text("".join(lines))


def _pom(jar_set: JarSet) -> str:
    dependencies = "".join(_dependency(artifact, jar_set) for artifact in jar_set.artifacts.split())
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>jars</groupId><artifactId>jars</artifactId>"
        f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
    )


def _dependency(artifact: str, jar_set: JarSet) -> str:
    version = OLDER_PARTS.get(artifact, jar_set.version)
    exclusions = "" if jar_set.with_dependencies and artifact not in OLDER_PARTS else NO_DEPENDENCIES
    return (
        f"<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-{artifact}</artifactId>"
        f"<version>{version}</version>{exclusions}</dependency>"
    )


def _line(jar: Path, repository: Path) -> str:
    sha256 = hashlib.sha256(jar.read_bytes()).hexdigest()
    return f"{sha256} {jar.stat().st_size} {jar.relative_to(repository)}\n"


if __name__ == "__main__":
    for wanted in sys.argv[1:] or SETS:
        write_list(wanted)
