"""Brings the database of scanned jobs up to date: finds the histories that are new to it, and reads those."""

import contextlib
import functools
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from sqlite_utils import Database

from mradvisor.hadoop import files, history_server, host, shim
from mradvisor.hadoop.frames import FailedError
from mradvisor.hadoop.messages.host import AskHistoryFolders, HistoryFolders
from mradvisor.hadoop.messages.view import AskStatus, Listing
from mradvisor.model.bill import Reading, Unread
from mradvisor.model.errors import AdvisorError, say
from mradvisor.report import progress
from mradvisor.scan import fetching, judging, listing, pool, reading
from mradvisor.scan.listing import Listed
from mradvisor.scan.reading import Result, Task
from mradvisor.store import scanned

# What an interrupted scan loses at most.
COMMIT_SECONDS = 1.0
# Each file that passes through the JVM is garbage at once. A limit on its heap could contradict the site's options.
SMALL_JVM = "-XX:MaxNewSize=16m"


def update(db: Database, hadoop: Callable[[], list[str]], folders: Sequence[str], since: float) -> Reading:
    """Read those folders, or with none, the cluster's own."""
    with contextlib.ExitStack() as stack:
        scan = _Scan(db, since, functools.cache(lambda: stack.enter_context(_host(hadoop()))))
        sources = [scan.checked(folder) for folder in folders]
        scan.judge_again()
        for source in sources:
            scan.read_folders([source])
        sources = sources or scan.read_cluster()
    return Reading(sources=tuple(sources), new_runs=scan.new_runs, unread=tuple(dict.fromkeys(scan.unread)))


def _host(hadoop: list[str]) -> contextlib.AbstractContextManager[host.Host]:
    return host.start(hadoop, shim.build(hadoop), options=SMALL_JVM)


class _Scan:
    def __init__(self, db: Database, since: float, trusted: Callable[[], host.Host]) -> None:
        self._db, self._since, self._trusted = db, since, trusted
        self._writer = scanned.Writer(db)
        self.new_runs = 0
        self.unread: list[Unread] = []

    def checked(self, folder: str) -> str:
        """Give the name under which the folder's files are kept."""
        if not files.is_uri(folder):
            if not folder or not Path(folder).exists():
                raise AdvisorError(f"there is no folder {folder}; for one on HDFS, begin its name with hdfs://")
            return os.path.realpath(folder)
        try:
            found = self._trusted().ask(AskStatus(path=files.escaped(folder)), Listing).entries
        except FailedError as failed:
            raise AdvisorError(listing.unread(folder, failed.root_message).problem) from None
        if not found:
            raise AdvisorError(f"there is no folder {folder}; name it whole, since patterns are not expanded")
        return folder.rstrip("/")

    def judge_again(self) -> None:
        with self._db.atomic():
            for run, finished in scanned.judged_by_another(self._db, metadata.version("mradvisor")):
                scanned.judge(self._db, run, judging.judged(scanned.execution(self._db, run), finished))

    def read_cluster(self) -> list[str]:
        try:
            folders = self._trusted().ask(AskHistoryFolders(), HistoryFolders)
        except FailedError as failed:
            raise AdvisorError(f"cannot find the cluster's history folders: {failed.root_message}") from None
        # The history server moves files from the first to the second, so in this order none is missed.
        sources = [re.sub(r"^file:/+", "file:///", folder) for folder in (folders.intermediate, folders.done)]
        self.read_folders(sources)
        is_missing = not files.lengths(self._trusted(), files.escaped(sources[-1]))
        if is_missing and folders.is_local_mode:
            raise AdvisorError("Hadoop is in local mode, which keeps no history; name a folder of .jhist files")
        if is_missing or any(unread.is_forbidden for unread in self.unread):
            self._read_server(sources[-1])
        return sources

    def read_folders(self, sources: Sequence[str]) -> None:
        wanted: dict[str, Listed] = {}
        is_remote = files.is_uri(sources[0])
        walk = functools.partial(listing.remote, self._trusted()) if is_remote else listing.local
        with self._db.atomic():
            for found in (found for source in sources for found in walk(source, self._since)):
                if isinstance(found, Unread):
                    self.unread.append(found)
                elif not self._is_known(found):
                    # Of a file that has moved, only its new place is worth reading.
                    wanted[found.key if found.key and len(sources) > 1 else found.path] = found
        self._keep(self._results(list(wanted.values()), is_remote=is_remote), len(wanted))

    def _is_known(self, listed: Listed) -> bool:
        path = listing.kept_path(listed.path)
        known = scanned.by_file(self._db, path, listed.stamp)
        if not known and listed.key and (known := scanned.by_key(self._db, listed.key)):
            scanned.link(self._db, path, listed.stamp, known.run)
        if not known:
            return False
        job_id = listing.job_id_in(listed.path) or known.job_id
        return known.has_settings or listing.conf_name(job_id) not in listed.lengths

    def _results(self, wanted: list[Listed], *, is_remote: bool) -> Iterator[Result]:
        settled: list[Result] = []
        tasks: Iterable[Task] = (Task(listed.path, listed.key, listed.stamp) for listed in wanted)
        if is_remote:
            tasks = fetching.tasks(self._trusted(), wanted, settled)
        for result in pool.results(tasks, len(wanted)):
            yield result
            while settled:
                yield settled.pop()
        yield from settled

    def _read_server(self, done: str) -> None:
        """Its jobs are kept as if they lay in its folder."""
        try:
            jobs = history_server.jobs(self._trusted(), round(self._since * 1000))
        except AdvisorError as error:
            self.unread.append(Unread("the history server", str(error)))
            return
        self.unread = [unread for unread in self.unread if not unread.is_forbidden]
        tasks = {job.id: Task(f"{done}/{job.id}", f"{job.id}-{job.submit_time}", "") for job in jobs}
        with self._db.atomic():
            wanted = [job for job in jobs if not self._is_known(Listed(*tasks[job.id][:3], {}))]
        if wanted:
            say("the history folders may not be read, so the history server is asked; that is slower")
        self._keep((self._served(job, tasks[job.id]) for job in wanted), len(wanted))

    def _served(self, job: history_server.Listed, task: Task) -> Result:
        """Leave the server idle for as long as it has worked, since it loads the whole job to answer."""
        began = time.monotonic()
        try:
            events = history_server.events(self._trusted(), history_server.past_job(self._trusted(), job.id))
            conf = history_server.conf(self._trusted(), job.id)
            return Result(task.path, "", reading.kept(task.key or "", events, conf))
        except Exception as error:
            return Result(task.path, "", None, listing.unread(job.id, reading.problem(error)))
        finally:
            time.sleep(min(COMMIT_SECONDS, time.monotonic() - began))

    def _keep(self, results: Iterator[Result], count: int) -> None:
        done = 0
        with progress.counter("new histories read", count) as show:
            while batch := _for_a_while(results):
                with self._db.atomic():
                    for result in batch:
                        self._put(result)
                done += len(batch)
                show(done)

    def _put(self, result: Result) -> None:
        if result.unread:
            self.unread.append(result.unread)
        if result.scanned:
            run, is_new = self._writer.put(result.scanned)
            scanned.link(self._db, listing.kept_path(result.path), result.stamp, run)
            self.new_runs += is_new


def _for_a_while(results: Iterator[Result]) -> list[Result]:
    batch, deadline = [], time.monotonic() + COMMIT_SECONDS
    for result in results:
        batch.append(result)
        if time.monotonic() > deadline:
            break
    return batch
