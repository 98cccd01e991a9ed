"""Reads class files as a job's loader would, from Hadoop's jars, the JDK's image and the job's own."""

import functools
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from mradvisor import places
from mradvisor.hadoop import cached, embedded

# The cache that holds the jars. A test may name another home later.
JDK_CLASSES = places.cache() / "jdk-classes"


def _index(jars):
    """Give each class's jar. The first jar that has a class wins."""
    found = {}
    for jar in reversed(jars):
        archive = zipfile.ZipFile(jar)
        found |= {name: archive for name in archive.namelist() if name.endswith(".class")}
    return found


def _jdk_jar():
    """Give the JDK's classes in a jar. Since JEP 493 a JDK may have them only in its run-time image."""
    java_home = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("javac")).resolve().parents[1])
    image = java_home / "lib/modules"
    if not image.exists():
        return java_home / "jre/lib/rt.jar"

    def extract(folder):
        modules = folder / "modules"
        wanted = r"regex:/java\.(?!desktop).*\.class"
        subprocess.run([java_home / "bin/jimage", "extract", "--include", wanted, "--dir", modules, image], check=True)
        with zipfile.ZipFile(folder / "classes.jar", "w") as jar:
            for file in modules.glob("*/*/**/*.class"):
                jar.write(file, Path(*file.relative_to(modules).parts[1:]))
        shutil.rmtree(modules)

    def state(folder):
        return f"{(java_home / 'release').read_text()} {(folder / 'classes.jar').stat().st_size}"

    return cached.kept(JDK_CLASSES / java_home.name, state, extract) / "classes.jar"


@functools.cache
def _platform():
    return _index([_jdk_jar(), *sorted(embedded.local_mode().parents[1].glob("lib/*.jar"))])


@functools.cache
def _platform_class(name):
    return _platform()[name].read(name)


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
            return self._jars[name].read(name)
        return next((file.read_bytes() for folder in self._folders if os.path.isfile(file := folder / name)), b"")  # noqa: PTH113
