"""Makes a class-data archive, at the lowest priority. Its arguments are the fields of an Archive."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TextIO

from mradvisor import error_log, locks
from mradvisor.hadoop import cached
from mradvisor.hadoop.class_archive import CLASS_LISTS, SCRIPT, Archive, jars, signature, state

# 4096 1767225600 /opt/hadoop/share/hadoop/common/hadoop-common-3.5.0.jar
JAR_LINE = re.compile(rb"^\d+ \d+ (.+)$", re.MULTILINE)
# It takes about 30 s of CPU, but gets only what nobody else wants.
LONGEST_SECONDS = 1800
# Each upgrade of Java or Hadoop leaves one behind. One that is still wanted is made again.
KEPT_SECONDS = 30 * 24 * 3600


def make(archive: Archive) -> None:
    """Make it, unless another process is making one."""
    cached.make_folder(archive.folder.parent)
    with contextlib.suppress(BlockingIOError), locks.held(archive.folder.parent / "lock", wait=False):
        for other in archive.folder.parent.glob("*/"):
            if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                cached.remove(other)
        cached.kept(archive.folder, state, lambda folder: _pack(archive, folder))


def _pack(archive: Archive, folder: Path) -> None:
    """If the JVM makes no archive, leave only what it said, so that it is not asked again."""
    description = signature(archive)
    paths = [Path(os.fsdecode(path)) for path in JAR_LINE.findall(description)]
    folders = [entry for entry in map(Path, archive.class_path.split(":")) if entry.is_absolute() and entry.is_dir()]
    first = jars.movable(paths, folders)
    class_path = ":".join(str(jar.path) for jar in first)
    top_names = {name for jar in first for name in jar.top_names} - {"", ".", ".."}
    with tempfile.TemporaryDirectory(dir=folder) as work, (folder / "dump.log").open("w") as log:
        if not first:
            return
        contents, listed = Path(work), ""
        for jvm, class_list in CLASS_LISTS.items():
            listed += class_list.read_text()
            if not _dump(archive, class_path, listed, contents / f"{jvm}.jsa", log):
                return
        shutil.copy(SCRIPT, contents)
        (contents / "description").write_bytes(description)
        (contents / "jars").write_text(class_path)
        (contents / "names").write_text("".join(f"{name}\n" for name in sorted(top_names)))
        shutil.make_archive(str(folder / archive.file.stem), "zip", contents)


def _dump(archive: Archive, class_path: str, listed: str, dumped: Path, log: TextIO) -> bool:
    with tempfile.NamedTemporaryFile("w", dir=dumped.parent) as class_list:
        print(listed, end="", file=class_list, flush=True)
        files = f"-XX:SharedClassListFile={class_list.name}", f"-XX:SharedArchiveFile={dumped}"
        command = [f"{archive.java_home}/bin/java", "-Xshare:dump", "-Xmx256m", *files, "-cp", class_path]
        done = subprocess.run(command, env={}, cwd=dumped.parent, stdout=log, stderr=log, timeout=LONGEST_SECONDS)
    return done.returncode == 0 and dumped.exists()


def main(folder: str, java_home: str, class_path: str) -> None:
    os.nice(19)
    os.chdir("/")  # The job's folder may be removed meanwhile.
    with error_log.swallowing("making a class-data archive", OSError, subprocess.SubprocessError):
        make(Archive(Path(folder), java_home, class_path))


if __name__ == "__main__":
    main(*sys.argv[1:])
