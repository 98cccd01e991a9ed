"""Job in, its identity out: its code, its scripts, and the settings that shape its work.

Not its paths, dates, names, jar timestamps, cached data or tuning, so that a nightly run and each iteration of a
loop are the same job. Only the hash leaves this module.
"""

import hashlib
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote, unquote_plus, urlsplit

from mradvisor.model import settings
from mradvisor.model.job import Job
from mradvisor.probe.jvm import cache_files

IGNORED_KEY = re.compile(
    r"tmp(files|jars|archives)|mapreduce\.job\.(name|jar|maps|tags|queuename|priority|user\.name|working\.dir|submithost.*|cache\..*)"
    r"|mapreduce\.(client|input\.fileinputformat\.(inputdir|numinputfiles|split)|output\.fileoutputformat\.outputdir).*"
    r"|rpc\.engine\..*|stream\.tmpdir|mradvisor\.(layout|reorder)"
    r"|.*(passw|secret|token(?!iz)|credential|access\.key).*",
    re.IGNORECASE,
)
# Under such a key, a value made of digits says when or where in a loop the job runs, and not what it does.
COUNTING_KEY = re.compile(
    r"(?i)(^|[._-])(iter\w*|round|seed|timestamp|date|day|hour|run[._-]?id|centroids?|centers?)($|[._-])"
)
DIGITS = re.compile(r"[\d\WETZ_]*")
VARYING = re.compile(
    r"(\w+:)?(?<![\w.])/[^\s,;]*"  # hdfs://host/logs/x, /tmp/x
    r"|(19|20)\d\d[-/.]?[01]\d[-/.]?[0-3]\d([T _-]?[\d:.]+)?|\b1\d{9}(\d{3})?\b"  # 2027-01-02T03:04, epoch time
    r"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(-?\d+(\.\d+)?(E-?\d+)?[,;:\s]+){5,}-?[\d.E-]*"  # a list of numbers is data, such as centroids
)
SCRIPT = re.compile(r".*\.(py|sh|pl|rb|r|awk|js|php|lua|jar|class)", re.IGNORECASE)
MAX_SCRIPT_BYTES = 32 << 20


def fingerprint(job: Job, read_head: Callable[[str], bytes]) -> str:
    """`read_head` gives the start of a file on any of Hadoop's file systems."""
    digest = hashlib.sha256(f"{job.is_local} {job.reducers > 0}".encode())
    for part in (*_settings(job), *sorted(set(_code(job, read_head)))):
        digest.update(part.encode(errors="surrogateescape") + b"\0")
    return digest.hexdigest()[:16]


def _settings(job: Job) -> Iterator[str]:
    for name in sorted(job.chosen - settings.TUNABLE.keys()):
        if not IGNORED_KEY.fullmatch(name):
            value = unquote_plus(job.values[name]) if name.endswith("streamprocessor") else job.values[name]
            yield name if COUNTING_KEY.search(name) and DIGITS.fullmatch(value) else f"{name}={VARYING.sub('*', value)}"


def _code(job: Job, read_head: Callable[[str], bytes]) -> Iterator[str]:
    cached = {file.link: file for file in cache_files(job)}
    urls = [*job.code_urls, *(file.uri for file in cached.values() if "code" in file.kind or "archive" in file.kind)]
    files = {_local(job, url) for url in urls} | {job.cwd / Path(job.text("mapreduce.job.jar").removeprefix("file:"))}
    # Classes can also come from HADOOP_CLASSPATH. Hadoop's own jars there are left out; they are not the job.
    own_entries = os.environ.get("HADOOP_CLASSPATH", "").split(os.pathsep)
    for entry in (Path(job.cwd, entry) for entry in own_entries if entry):
        for file in entry.parent.glob("*.jar") if entry.name == "*" else [entry]:
            yield from _classes(job, file)
    for archive in files:
        if archive and archive.is_file() and zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as jar:
                yield from (f"{each.filename} {each.CRC}" for each in jar.infolist() if SCRIPT.fullmatch(each.filename))
    words = {word for command in job.commands for word in re.split(r"[\s'\"]+", unquote_plus(command)) if word}
    for word in words | {link for link in cached if SCRIPT.fullmatch(link)}:
        link = word.removeprefix("./")
        script = _local(job, cached[link].uri) if link in cached else Path(job.cwd, word)
        if script is None and (SCRIPT.fullmatch(link) or "." not in link):
            yield hashlib.sha256(read_head(cached[link].uri)).hexdigest()
        elif script and os.path.isfile(script) and _is_script(script):  # noqa: PTH113 (a word can be too long for a name)
            yield hashlib.sha256(script.read_bytes()).hexdigest()


def _classes(job: Job, entry: Path) -> Iterator[str]:
    """A class-path jar by its name and size, and a folder by the job's own classes in it."""
    if entry.is_file():
        yield f"{entry.name} {entry.stat().st_size}"
    for role in "mapper", "combiner", "reducer", "partitioner":
        if (file := entry / f"{job.role(role).replace('.', '/')}.class").is_file():
            yield hashlib.sha256(file.read_bytes()).hexdigest()


def _local(job: Job, url: str) -> Path | None:
    parts = urlsplit(url)
    return Path(job.cwd, unquote(parts.path)) if parts.scheme == "file" else None


def _is_script(file: Path) -> bool:
    """A command's other files are its data."""
    code = SCRIPT.fullmatch(file.name) or not file.suffix
    return bool(code) and file.stat().st_size <= MAX_SCRIPT_BYTES
