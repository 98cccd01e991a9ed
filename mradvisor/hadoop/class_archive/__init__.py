"""A class-data archive of Hadoop, from which the JVMs of a master and its tasks start sooner.

The gateway makes one for its own Java and jars. options.sh takes it up on each worker that has the very same.
"""

import hashlib
import subprocess
from pathlib import Path
from typing import NamedTuple

from mradvisor import detached, places
from mradvisor.hadoop import cached
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job

HERE = Path(__file__).parent
SCRIPT = HERE / "options.sh"
# All of an archive counts as a container's memory, so tasks get a smaller one. The master's has both lists.
CLASS_LISTS = {"task": HERE / "task_classes.txt", "master": HERE / "master_classes.txt"}
# From here on a JVM archives an application's classes and their lambdas with no further option.
FIRST_JAVA = 17


class Archive(NamedTuple):
    folder: Path
    java_home: str
    class_path: str
    """That of a container, as far as the gateway can fill it in."""

    @property
    def file(self) -> Path:
        """Its name tells it from others in the user's staging folder too."""
        return self.folder / f"mradvisor-classes-{self.folder.name}.zip"

    @property
    def variables(self) -> dict[str, str]:
        return {"JAVA_HOME": self.java_home, "CLASSPATH": self.class_path}

    @property
    def was_tried(self) -> bool:
        return cached.is_whole(self.folder, state)

    @property
    def is_ready(self) -> bool:
        return self.was_tried and self.file.exists()


def state(folder: Path) -> str:
    """Sum up a folder. One without an archive stands for a Java that could not make one."""
    return " ".join(f"{file.name} {file.stat().st_size}" for file in sorted(folder.glob("*.zip")))


def signature(archive: Archive) -> bytes:
    """Describe the Java and the jars, as a worker will."""
    command = ["/bin/bash", str(SCRIPT)]
    return subprocess.run(command, env=archive.variables, stdin=subprocess.DEVNULL, capture_output=True).stdout


def of(job: Job, cluster: Cluster) -> Archive | None:
    """Name the archive for the job's containers, made or not. Give None if the gateway lacks their jars."""
    if cluster.is_local or cluster.java_release < FIRST_JAVA:
        return None
    archive = Archive(places.cache() / "class-archives", job.java_home, job.container_class_path)
    if b".jar\n" not in (described := signature(archive)):
        return None
    sources = (file.read_bytes() for file in sorted(HERE.glob("*.*")))
    digest = hashlib.sha256(b"".join([described, *sources]))
    return archive._replace(folder=archive.folder / digest.hexdigest()[:16])


def start_making(archive: Archive) -> None:
    """Have it made for later jobs. That can take longer than this job does, so nothing waits for it."""
    detached.start(f"{__name__}.make", *map(str, archive))
