"""Resolves each set of Hadoop jars with Maven and writes its jar list: one `sha256 bytes path` line a jar.

Run `python -m benchmarks.list_jars [SET...]` after changing a version here. Nothing else in the project needs Maven.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
SHIPPED, TESTED = ROOT / "mradvisor/hadoop/jar_lists", ROOT / "benchmarks/jar_lists"
SERVERS = (
    "common hdfs hdfs-client yarn-server-resourcemanager yarn-server-nodemanager yarn-server-timelineservice "
    "mapreduce-client-jobclient mapreduce-client-hs"
)
# name: (folder, version, artifacts, whether their dependencies come too)
SETS = {
    "client": (SHIPPED, "3.4.3", "client", True),
    "tools": (SHIPPED, "3.4.2", "mapreduce-examples streaming", False),
    **{version: (TESTED, version, "client", True) for version in ("2.10.2", "3.3.6", "3.5.0")},
    "cluster": (TESTED, "3.4.2", SERVERS, True),
}


def write_list(name: str) -> None:
    folder, version, artifacts, transitive = SETS[name]
    alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
    dependencies = "".join(
        f"<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-{artifact}</artifactId>"
        f"<version>{version}</version>{'' if transitive else alone}</dependency>"
        for artifact in artifacts.split()
    )
    with tempfile.TemporaryDirectory() as work:
        Path(work, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>jars</groupId><artifactId>jars</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true"]
        subprocess.run(["mvn", "-q", "-B", *goal, "-DoutputDirectory=jars"], cwd=work, check=True)
        jars = Path(work, "jars")
        lines = [
            f"{hashlib.sha256(jar.read_bytes()).hexdigest()} {jar.stat().st_size} {jar.relative_to(jars)}\n"
            for jar in sorted(jars.rglob("*.jar"))
        ]
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_text("".join(lines))


if __name__ == "__main__":
    for wanted in sys.argv[1:] or SETS:
        write_list(wanted)
