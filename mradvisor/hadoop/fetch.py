"""Jar list in, verified jars from Maven Central out."""

import hashlib
import os
import tempfile
import threading
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from mradvisor import places
from mradvisor.hadoop import cached
from mradvisor.model.errors import AdvisorError, say

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"


class Jar(NamedTuple):
    sha256: str
    size: int
    path: str

    @property
    def file(self) -> Path:
        return places.cache() / "jars" / self.path.rpartition("/")[2]

    def is_whole(self) -> bool:
        try:
            with self.file.open("rb") as jar:
                return hashlib.file_digest(jar, "sha256").hexdigest() == self.sha256
        except OSError:
            return False


def fetch(jar_list: Path) -> list[Path]:
    """Download what is missing or damaged. A jar gets its name once it is whole, so an interrupted fetch resumes."""
    jars = [Jar(sha256, int(size), path) for sha256, size, path in map(str.split, jar_list.read_text().splitlines())]
    if missing := [jar for jar in jars if not jar.is_whole()]:
        total = sum(jar.size for jar in missing)
        say(f"fetching {len(missing)} jars ({total / 1e6:.0f} MB) from Maven Central")
        cached.make_folder(missing[0].file.parent)
        console = Console(stderr=True)
        columns = TextColumn("Apache Hadoop"), BarColumn(), DownloadColumn()
        stop = threading.Event()
        with (
            Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
            ThreadPoolExecutor(8) as pool,
        ):
            bar = progress.add_task("", total=total)
            try:
                list(pool.map(lambda jar: _download(jar, lambda size: progress.advance(bar, size), stop), missing))
            finally:
                stop.set()
    return [jar.file for jar in jars]


def _download(jar: Jar, advance: Callable[[int], None], stop: threading.Event) -> None:
    url = f"{os.environ.get('MRADVISOR_MAVEN_URL', MAVEN_CENTRAL).rstrip('/')}/{jar.path}"
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=jar.file.parent) as work:
        part = Path(work, "part")
        try:
            with urllib.request.urlopen(url, timeout=60) as response, part.open("wb") as out:
                while chunk := response.read(1 << 16):
                    if stop.is_set():
                        return
                    digest.update(chunk)
                    out.write(chunk)
                    advance(len(chunk))
        except (OSError, HTTPException) as error:
            raise AdvisorError(
                f"cannot fetch {jar.file.name}: {error}; run again to resume, or set MRADVISOR_MAVEN_URL to a mirror"
            ) from error
        if digest.hexdigest() != jar.sha256:
            raise AdvisorError(f"{jar.file.name} does not match its listed checksum; run again, or use another mirror")
        if jar.file.is_dir():
            cached.remove(jar.file)
        part.replace(jar.file)
