"""Finds the driver's own classes in its jar, for the proof to search."""

import contextlib
import functools
import zipfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mradvisor.model import classes
from mradvisor.model.job import Job
from mradvisor.proof.classfile import ClassFile, DamagedError

# The driver's own classes are the nearest, so past this many only libraries are left.
MAX_SEARCHED = 1000
NOT_SEARCHED = classes.as_files(classes.BESIDE_DRIVERS)


class DriverJar:
    def __init__(self, job: Job) -> None:
        self._job = job

    @property
    def state(self) -> str:
        """A text that changes whenever a search could find something else."""
        return str(self._file and (self._file, self._file.stat().st_ctime_ns, self._running))

    def read(self, job_classes: Iterable[str]) -> dict[str, bytes]:
        """Read the classes that are running or are the job's, and all that those name."""
        found: dict[str, bytes] = {}
        if not self._file:
            return found
        with zipfile.ZipFile(self._file) as jar:
            in_jar = {name.removesuffix(".class") for name in jar.namelist() if not name.startswith(NOT_SEARCHED)}
            wanted = [*self._running, *job_classes]
            for name in wanted:  # The list grows as it is read.
                if name in in_jar and name not in found and len(found) < MAX_SEARCHED:
                    found[name] = jar.read(f"{name}.class")
                    with contextlib.suppress(DamagedError):
                        wanted += ClassFile(found[name]).named_classes()
        return found

    @functools.cached_property
    def _file(self) -> Path | None:
        files = (Path(unquote(urlsplit(url).path)) for url in self._job.code_urls)
        return next((file for file in files if file.is_file() and zipfile.is_zipfile(file)), None)

    @property
    def _running(self) -> list[str]:
        names = (name.replace(".", "/") for name in self._job.running_classes)
        return sorted(name for name in names if not name.startswith(NOT_SEARCHED) and "$Lambda" not in name)
