"""The job's settings as the proof reads them. It notes each answer, so that a stored proof can be checked."""

import contextlib
import functools
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mradvisor.model import settings
from mradvisor.model.job import ROLES, Job
from mradvisor.proof.classfile import ClassFile, DamagedError

# The settings through which Hadoop's own code may load a class in a task.
LOADING = re.compile(
    r"(mapred|mapreduce|io|fs|stream)\..*(class|codec|impl|serializ|plugin|format|factory|comparator).*"
)
DELIMITER = "textinputformat.record.delimiter"
# Not settings, but questions about all of them, or about the job's jar.
LOADERS, VARIABLES, JAR = "?loaders", "?variables", "?jar"
# The driver's own classes are the nearest, so past this many only libraries are left.
MAX_SEARCHED = 1000
PLATFORM = (
    *("java/", "javax/", "jdk/", "sun/", "mradvisor/"),
    *(f"org/apache/hadoop/{package}" for package in ("mapred", "util", "fs", "hdfs", "ipc", "net", "security", "yarn")),
)
VARIABLE = re.compile(r"\$\{([^}$ ]+)}")


def package_of(cls: str) -> str:
    """Give the start of a class's package, such as "com/example"."""
    return "/".join(cls.split("/")[:-1][:2])


class Given:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.answers: dict[str, str] = {}

    def text(self, name: str) -> str:
        if name not in self.answers:
            self.answers[name] = self._answer(name)
        return self.answers[name]

    def _answer(self, name: str) -> str:
        job = self._job
        if name == LOADERS:
            return " ".join(sorted(filter(LOADING.fullmatch, job.chosen)))
        if name == VARIABLES:
            raw = {key: value for key, value in job.values.items() if "${" in value} | job.unexpanded
            return " ".join(sorted({f"{key}${used}" for key, value in raw.items() for used in VARIABLE.findall(value)}))
        if name == JAR:
            return str(self._jar and (self._jar, self._jar.stat().st_ctime_ns, self._running))
        if name == settings.REDUCERS:  # Only none, one or more makes a difference.
            return str(min(2, job.reducers))
        if name.endswith((".dir.formats", ".dir.mappers")):  # "path;class,path;class", and the paths come and go.
            return ",".join(sorted({item.rpartition(";")[2] for item in job.items(name)}))
        return job.values.get(name, "") if name == DELIMITER else job.text(name)

    def first(self, *names: str, default: str = "") -> str:
        """Give the class that the first of these settings names, as its file is named."""
        return next(filter(None, map(self.text, names)), default).replace(".", "/")

    def variables(self, name: str | None = None) -> set[str]:
        """Give the names that a setting's value is made from, directly or not. With no name, those of any setting."""
        uses = [pair.rpartition("$")[::2] for pair in self.text(VARIABLES).split()]
        found = [used for key, used in uses if name in (key, None)]
        for other in found:  # The list grows as it is read.
            found += [used for key, used in uses if key == other and used not in found]
        return set(found)

    def classes_with(self, words: str) -> dict[str, str]:
        """Give the driver's classes in which the pattern is found, each with what it found."""
        self.text(JAR)
        pattern = re.compile(words.encode())
        matches = {name: pattern.search(data) for name, data in self._driver_classes.items()}
        return {name: match[0].decode(errors="replace") for name, match in matches.items() if match}

    @functools.cached_property
    def _jar(self) -> Path | None:
        files = (Path(unquote(urlsplit(url).path)) for url in self._job.code_urls)
        return next((file for file in files if file.is_file() and zipfile.is_zipfile(file)), None)

    @property
    def _running(self) -> list[str]:
        names = (name.replace(".", "/") for name in self._job.running_classes)
        return sorted(name for name in names if not name.startswith(PLATFORM) and "$Lambda" not in name)

    @functools.cached_property
    def _driver_classes(self) -> dict[str, bytes]:
        """Read the classes of the driver's jar that are running or are the job's, and all that those name."""
        found: dict[str, bytes] = {}
        if not self._jar:
            return found
        with zipfile.ZipFile(self._jar) as jar:
            in_jar = {name.removesuffix(".class") for name in jar.namelist() if not name.startswith(PLATFORM)}
            wanted = [*self._running, *(self.first(*keys) for keys in ROLES.values())]
            for name in wanted:  # The list grows as it is read.
                if name in in_jar and name not in found and len(found) < MAX_SEARCHED:
                    found[name] = jar.read(f"{name}.class")
                    with contextlib.suppress(DamagedError):
                        wanted += ClassFile(found[name]).named_classes()
        return found

    def flag(self, name: str) -> bool:
        return self.text(name).lower() == "true"

    @property
    def reducers(self) -> int:
        return int(self.text(settings.REDUCERS))

    @property
    def is_local(self) -> bool:
        return self.text("mapreduce.framework.name") in ("", "local")

    @property
    def shares_jvm(self) -> bool:
        """Say whether tasks share a JVM even if we change nothing."""
        return self.is_local or self.flag(settings.UBER)

    @property
    def key_class(self) -> str:
        names = "mapreduce.map.output.key.class", "mapreduce.job.output.key.class"
        return self.first(*names, default="org.apache.hadoop.io.LongWritable")

    @property
    def value_class(self) -> str:
        names = "mapreduce.map.output.value.class", "mapreduce.job.output.value.class"
        return self.first(*names, default="org.apache.hadoop.io.Text")
