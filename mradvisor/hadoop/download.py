"""Downloads jars from Maven Central or a mirror, several at once, and has pooch verify each."""

import functools
import os
import tempfile
import urllib.request
from collections.abc import Callable, Sequence
from http.client import HTTPException
from multiprocessing.pool import ThreadPool
from pathlib import Path

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from mradvisor.hadoop import cached
from mradvisor.hadoop.jars import Jar
from mradvisor.model.errors import AdvisorError, say

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
JARS_AT_ONCE = 8
SILENCE_SECONDS = 60
PIECE_BYTES = 1 << 16


def download(jars: Sequence[Jar], folder: Path) -> None:
    """Put the jars in the folder. Each gets its name once it is whole, so an interrupted download resumes."""
    total_bytes = sum(jar.size_bytes for jar in jars)
    say(f"fetching {len(jars)} jars ({total_bytes / 1e6:.0f} MB) from Maven Central")
    pooch.get_logger().disabled = True
    cached.make_folder(folder)
    with (
        tempfile.TemporaryDirectory(dir=folder.absolute(), ignore_cleanup_errors=True) as work,
        _progress_bar() as progress,
        ThreadPool(JARS_AT_ONCE) as pool,  # Unlike an executor, it does not wait for a stalled server after Ctrl-C.
    ):
        advance = functools.partial(progress.advance, progress.add_task("", total=total_bytes))
        for verified in pool.imap_unordered(lambda jar: _retrieve(jar, work, advance), jars):
            place = folder / verified.name
            if place.is_dir():
                cached.remove(place)
            verified.replace(place)


def _progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = TextColumn("Apache Hadoop"), BarColumn(), DownloadColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _retrieve(jar: Jar, work: str, advance: Callable[[int], None]) -> Path:
    repository = os.environ.get("MRADVISOR_MAVEN_URL", MAVEN_CENTRAL).rstrip("/")
    downloader = functools.partial(_copy, jar, advance)
    try:
        file = pooch.retrieve(f"{repository}/{jar.path}", f"sha256:{jar.sha256}", jar.name, work, downloader=downloader)
    except ValueError:
        raise AdvisorError(f"{jar.name} does not match its listed checksum; run again, or use another mirror") from None
    return Path(file)


def _copy(jar: Jar, advance: Callable[[int], None], url: str, output_file: str, _pooch: object) -> None:
    """Serve as pooch's downloader. Its own reads no file: URL, and does not trust the system's certificates."""
    part = Path(output_file)
    try:
        part.unlink()  # pooch made it private, and a jar is as readable as the umask says.
        with urllib.request.urlopen(url, timeout=SILENCE_SECONDS) as response, part.open("wb") as out:
            while out.tell() <= jar.size_bytes and (piece := response.read(PIECE_BYTES)):
                out.write(piece)
                advance(len(piece))
    except (OSError, HTTPException, ValueError) as error:
        raise AdvisorError(
            f"cannot fetch {jar.name}: {error}; run again to resume, or set MRADVISOR_MAVEN_URL to a mirror"
        ) from error
