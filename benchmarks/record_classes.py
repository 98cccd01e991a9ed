"""Records which classes a master and its tasks load, as the list from which class-data archives are made.

    python -m benchmarks.record_classes [FOLDER]

It starts a cluster of one node, or uses the test bed that is running in the folder.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks import cluster
from benchmarks.cluster import bed
from mradvisor.decide import compression
from mradvisor.hadoop import class_archive, embedded
from mradvisor.model import settings

# A JVM also lists places in each class's constant pool, which hold only for that very build of the class.
PORTABLE = re.compile(r"([\w/$]+) id: \d+|(@lambda-.*)")


def class_list(lines: Iterable[str]) -> str:
    """A lambda's line must follow that of its class."""
    found = {match[1] or match[2] for line in lines if (match := PORTABLE.fullmatch(line.strip()))}
    return "".join(f"{line}\n" for line in sorted(found, key=lambda line: (line.startswith("@"), line)))


def record(hadoop: list, work: Path) -> str:
    keys = settings.MASTER_OPTIONS, *settings.TASK_OPTIONS.values()
    values = {key: f"-XX:DumpLoadedClassList={work}/{key}.list" for key in keys}
    values |= {settings.COMPRESS: "true", settings.CODEC: compression.SNAPPY}
    options = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([*hadoop, "fs", "-put", __file__, f"/{work.name}"], check=True)
    paths = f"/{work.name}", f"/{work.name}-counted"
    subprocess.run([*hadoop, "jar", embedded.tool_jars()[0], "wordcount", *options, *paths], check=True)
    subprocess.run([*hadoop, "fs", "-rm", "-r", *paths], check=True)
    return class_list(line for file in work.glob("*.list") for line in file.read_text().splitlines())


def main(*folders: str) -> None:
    with tempfile.TemporaryDirectory() as work, contextlib.ExitStack() as stack:
        if folders:
            running = bed.attach(Path(folders[0]))
            hadoop = [*running.on(), running.hadoop]
        else:
            hadoop = [stack.enter_context(cluster.running(Path(work)))]
        class_archive.CLASS_LIST.write_text(record(hadoop, Path(work)))


if __name__ == "__main__":
    main(*sys.argv[1:])
