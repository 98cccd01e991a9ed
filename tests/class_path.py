"""Reads class files as a job's loader would, with no JVM: from Hadoop's jars, the JDK's modules and the job's own."""

import functools
import os
import shutil
import zipfile
from pathlib import Path

from mradvisor.hadoop import embedded


def _index(jars, prefix=""):
    """Give each class's jar and its name there. The first jar that has a class wins."""
    found = {}
    for jar in reversed(jars):
        archive = zipfile.ZipFile(jar)
        found |= {name.removeprefix(prefix): (archive, name) for name in archive.namelist() if name.endswith(".class")}
    return found


@functools.cache
def _platform():
    java_home = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("javac")).resolve().parents[1])
    jdk = [*java_home.glob("jmods/java.*.jmod"), *java_home.glob("jre/lib/rt.jar")]
    assert jdk, f"{java_home} has neither jmods nor rt.jar"
    return _index(sorted(embedded.local_mode().parents[1].glob("lib/*.jar"))) | _index(jdk, "classes/")


@functools.cache
def _platform_class(name):
    archive, member = _platform()[name]
    return archive.read(member)


class ClassPath:
    def __init__(self, entries=()):
        entries = list(map(Path, entries))
        self._platform = _platform()
        self._folders = [entry for entry in entries if entry.is_dir()]
        self._jars = _index([entry for entry in entries if entry.is_file()])

    def __call__(self, names):
        return [self._read(f"{name}.class") for name in names]

    def _read(self, name):
        if name in self._platform:
            return _platform_class(name)
        if name in self._jars:
            archive, member = self._jars[name]
            return archive.read(member)
        return next((file.read_bytes() for folder in self._folders if os.path.isfile(file := folder / name)), b"")  # noqa: PTH113
