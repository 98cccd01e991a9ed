"""Reads one history into what a scan keeps. It runs in a process of its own, and returns what went wrong."""

import io
import zlib
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mradvisor.engines import recurring
from mradvisor.hadoop import history, jhist, job_conf
from mradvisor.hadoop.events import File
from mradvisor.model.bill import Unread
from mradvisor.model.errors import AdvisorError
from mradvisor.model.scanned import Scanned
from mradvisor.scan import judging, listing, nodes
from mradvisor.store import scanned

# The year 3000. Nothing that a history counts comes near the second, and SQLite holds no more than nine times it.
LATEST_SECONDS, MOST = 32_503_680_000, 10**18


class Task(NamedTuple):
    path: str
    key: str | None
    stamp: str
    fetched: tuple[bytes, bytes | None] | None = None
    """The history and its settings, if they are not on this machine."""


class Result(NamedTuple):
    path: str
    stamp: str
    scanned: Scanned | None
    unread: Unread | None = None
    """Beside a run, it is about that run's settings."""


class Opener:
    """Opens files on this machine."""

    def history(self, path: str) -> File:
        return history.checked(Path(path), jhist.MAX_BYTES).open("rb")

    def conf(self, path: str) -> bytes | None:
        return history.checked(Path(path), job_conf.MAX_BYTES).read_bytes() if Path(path).exists() else None


class _Fetched(Opener):
    def __init__(self, content: bytes, conf: bytes | None) -> None:
        self._content, self._conf = content, conf

    def history(self, path: str) -> File:
        return io.BufferedReader(io.BytesIO(self._content))

    def conf(self, path: str) -> bytes | None:
        return self._conf


def of_file(task: Task, opener: Opener | None = None) -> Result:
    opener = opener or (_Fetched(*task.fetched) if task.fetched else Opener())
    try:
        with opener.history(task.path) as file:
            events = jhist.read(file, task.path)
        named_id = listing.job_id_in(task.path)
        conf, unread = _conf(opener, task.path, named_id or events.account.job_id)
        # Made-up histories can share an id and a time.
        identity = named_id or f"{events.account.job_id}.{zlib.crc32(events.name.encode())}"
        return Result(
            task.path, task.stamp, kept(task.key or f"{identity}-{events.submitted_ms}", events, conf), unread
        )
    except Exception as error:  # Whatever a file holds, the scan goes on.
        return Result(task.path, task.stamp, None, listing.unread(task.path, problem(error)))


def problem(error: Exception) -> str:
    """Any other error's message could quote the file."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if isinstance(error, AdvisorError) else f"it is damaged ({type(error).__name__})"


def _conf(opener: Opener, history_path: str, job_id: str) -> tuple[job_conf.Conf | None, Unread | None]:
    path = f"{history_path.rpartition('/')[0]}/{listing.conf_name(job_id.replace('/', ''))}"
    try:
        xml = opener.conf(path)
        return None if xml is None else job_conf.read(xml, path), None
    except (AdvisorError, OSError) as error:
        return None, listing.unread(path, problem(error).partition("; move it away")[0])


def kept(key: str, events: jhist.Events, conf: job_conf.Conf | None) -> Scanned:
    if events.account.state == "RUNNING" or events.account.seconds is None:
        raise AdvisorError("it ends before its job did; it is cut short, or the job is still running")
    execution = history.assembled(events, conf).execution
    finished = events.submitted_ms / 1000 + events.account.seconds
    execution = replace(execution, name=recurring.kept_name(execution.name, execution.engine))
    judged = judging.judged(execution, finished)
    are_sane = all(
        0 <= number < MOST for number in (execution.input_bytes, judged.row.mb_seconds, judged.row.core_seconds)
    )
    if not (are_sane and 0 <= finished < LATEST_SECONDS):
        raise AdvisorError("it is damaged: its times or its counters are out of all bounds")
    return Scanned(key, scanned.packed(execution), conf is not None, judged, nodes.of_run(events))
