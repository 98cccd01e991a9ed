"""Records which classes a master and its tasks load, as the lists from which class-data archives are made.

    python -m benchmarks.record_classes [FOLDER]

It starts a cluster of one node, or uses the test bed that is running in the folder.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import cluster
from benchmarks.cluster import bed
from mradvisor.decide import compression
from mradvisor.hadoop import class_archive, embedded
from mradvisor.model import settings

# A JVM also lists places in each class's constant pool, which hold only for that very build of the class.
PORTABLE = re.compile(r"([\w/$]+) id: \d+|(@lambda-.*)")


def loaded(*files: Path) -> set[str]:
    lines = (line.strip() for file in files for line in file.read_text().splitlines())
    return {match[1] or match[2] for line in lines if (match := PORTABLE.fullmatch(line))}


def save(of_tasks: set[str], of_master: set[str]) -> None:
    """A lambda's line must follow that of its class."""
    for jvm, lines in {"task": of_tasks, "master": of_master - of_tasks}.items():
        in_order = sorted(lines, key=lambda line: (line.startswith("@"), line))
        class_archive.CLASS_LISTS[jvm].write_text("".join(f"{line}\n" for line in in_order))


def record(hadoop: list, work: Path) -> None:
    keys = settings.MASTER_OPTIONS, *settings.TASK_OPTIONS.values()
    values = {key: f"-XX:DumpLoadedClassList={work}/{key}" for key in keys}
    values |= {settings.COMPRESS: "true", settings.CODEC: compression.SNAPPY}
    options = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([*hadoop, "fs", "-put", __file__, f"/{work.name}"], check=True)
    paths = f"/{work.name}", f"/{work.name}-counted"
    subprocess.run([*hadoop, "jar", embedded.tool_jars()[0], "wordcount", *options, *paths], check=True)
    subprocess.run([*hadoop, "fs", "-rm", "-r", *paths], check=True)
    save(loaded(*(work / key for key in settings.TASK_OPTIONS.values())), loaded(work / settings.MASTER_OPTIONS))


def main(*folders: str) -> None:
    with tempfile.TemporaryDirectory() as work, contextlib.ExitStack() as stack:
        if folders:
            running = bed.attach(Path(folders[0]))
            hadoop = [*running.on(), running.hadoop]
        else:
            hadoop = [stack.enter_context(cluster.running(Path(work)))]
        record(hadoop, Path(work))


if __name__ == "__main__":
    main(*sys.argv[1:])
