"""Our side of the conversation with one driver: advises each job that it submits, and records what comes of it."""

import contextlib
import ctypes
import datetime
import functools
import gc
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import pipeline, places, render
from mradvisor.config import Config
from mradvisor.decide import rescue
from mradvisor.hadoop import describe, ending, files, setup
from mradvisor.hadoop.apply import application
from mradvisor.hadoop.channel import Channel, ClosedError, Message
from mradvisor.model import settings
from mradvisor.model.advice import Advice, Plan, Reach
from mradvisor.model.errors import AdvisorError, cause, say
from mradvisor.model.job import Job
from mradvisor.model.outcome import Cause, Outcome
from mradvisor.model.policy import Mode, Policy, Probing
from mradvisor.model.profile import Profile
from mradvisor.model.reasons import NoProbeError, Objection, Why
from mradvisor.model.record import Record
from mradvisor.probe import contain, scratch
from mradvisor.probe.fingerprint import fingerprint
from mradvisor.probe.jvm import cache_files
from mradvisor.proof.stored import proof_of
from mradvisor.report import lines
from mradvisor.store import database, pending, runs

# A command, chains included, is held up for no longer than this; its probes must end some seconds sooner.
HOLD_SECONDS, PROBES_SECONDS, MIN_PROBE_SECONDS = 29, 25, 6
# Finding each one's size is a call to the NameNode.
MAX_CACHE_FILES = 30
# A report takes a fraction of this, unless a disk hangs.
REPORT_SECONDS = 10
# How long we go on trying a locked database after the driver has ended. The records are safe in files meanwhile.
LINGER_SECONDS, RETRY_SECONDS = 30, 0.5


class Options(Record, frozen=True):
    probing: Probing = Probing.AUTO
    allow_layout: bool = False
    allow_reorder: bool = False
    allow_uncontained: bool = False


@dataclass
class Followed:
    number: int
    advice: Advice
    is_local: bool
    is_rescuable: bool
    attempts: dict[str, int]
    cut_on_trust: bool
    row: int | None
    """None once a version of its record has gone to a file, since later ones must take the same way."""
    is_over: bool = False


@contextlib.contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """Ends this process if the block hangs. The driver goes on without it, and the shim rescues by itself."""
    timer = threading.Timer(seconds, os._exit, [1])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _give_memory_back() -> None:
    """We only wait from here on, and glibc would keep what the probe used."""
    gc.collect()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _say_not_tuned(error: Exception) -> None:
    say(f"not tuned: {cause(database.unusable(error) if isinstance(error, sqlite3.Error) else error)}")


def _set_outcome(followed: Followed, outcome: Outcome) -> None:
    followed.advice = replace(followed.advice, outcome=outcome)


class Session:
    def __init__(self, driver: Channel, shim: Path, config: Config, options: Options, arguments: list[str]) -> None:
        self._driver, self._shim, self._config, self._options = driver, shim, config, options
        self._arguments = arguments
        now = datetime.datetime.now().astimezone()
        self.run_id, self.started_at = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", now.isoformat(timespec="seconds")
        self._followed: dict[str, Followed] = {}
        self._unsaved: dict[int, Followed] = {}
        self._lock_wait_seconds: float = database.LOCK_WAIT_SECONDS
        self._seen: set[str] = set()
        self._held_seconds = 0.0
        self._jobs = 0

    @functools.cached_property
    def db(self) -> Database:
        return database.connect(self._lock_wait_seconds)

    def serve(self) -> None:
        """Until the driver ends. Whatever goes wrong here, the driver gets an answer and its job runs."""
        with contextlib.suppress(OSError, AdvisorError):
            scratch.sweep()
        render.template()
        with contextlib.suppress(ClosedError):
            while True:
                message = self._driver.receive()
                answer = self._on_job(message) if message.op == "job" else self._on_report(message)
                self._driver.send(answer or Message.of("pass"))
                if message.op == "submitted":
                    _give_memory_back()
        for report in self._driver.last_reports(time.monotonic() + REPORT_SECONDS):
            self._on_report(report)
        self._linger()

    def _on_job(self, message: Message) -> Message | None:
        began = time.monotonic()
        try:
            with _watchdog(max(2.0, HOLD_SECONDS - self._held_seconds)):
                self._catch_up()
                return self._tune(message)
        except ClosedError:
            raise
        except Exception as error:
            _say_not_tuned(error)
            return None
        finally:
            self._held_seconds += time.monotonic() - began

    def _on_report(self, report: Message) -> Message | None:
        """Records what the shim says of a job. Answers only a failure, and only if the job is to be rescued."""
        job_id = next(iter(report.all("for") or report.all("id")), "")
        if not (followed := self._followed.get(job_id)):
            return None
        answer = None
        with _watchdog(REPORT_SECONDS):
            try:
                if report.op == "submitted":
                    self._submitted(followed, report)
                elif report.op == "resubmitted":
                    again = Outcome(state="SUBMITTED", job_id=report.text("id"), maps=report.number("maps"))
                    _set_outcome(followed, replace(followed.advice.outcome or Outcome(), rescue=again))
                elif report.op == "ended":
                    answer = self._ended(followed, report)
            except Exception:
                # A job whose failure we cannot read is in doubt.
                if report.all("rescuable") and report.all("state") == ["FAILED"]:
                    answer = Message.of("rescue", {"why": "failed"})
            if followed.is_over or report.op == "dropped":
                del self._followed[job_id]
            with contextlib.suppress(Exception):
                self._record(followed)
        return answer

    def policy(self, job: Job) -> Policy:
        options = self._options
        return self._config.policy(
            job,
            allow_layout=options.allow_layout,
            allow_reorder=options.allow_reorder,
            allow_uncontained=options.allow_uncontained,
        )

    def advise(self, job: Job, policy: Policy, facts: Message, probe_seconds: float) -> tuple[Advice, Plan]:
        deadline = time.monotonic() + probe_seconds

        def probe() -> Profile:
            from mradvisor.probe import measure
            from mradvisor.report.progress import bar

            contain.require(policy.allow_uncontained)
            out_of_time = NoProbeError(
                Why.NO_SLOT, "this command has used up its time for probes; the next run goes on"
            )
            if probe_seconds < MIN_PROBE_SECONDS:
                raise out_of_time
            try:
                with bar("probing") as progress:
                    return measure.probe(job, self._driver, self._shim, deadline, progress, proof)
            except NoProbeError as failed:
                # A job late in a chain is not to be remembered as too slow for the little time that was left.
                cut_short = failed.objection.why is Why.DEADLINE and probe_seconds < PROBES_SECONDS - MIN_PROBE_SECONDS
                raise out_of_time if cut_short else failed from None

        identity, probing = fingerprint(job, functools.partial(files.read, self._driver)), self._options.probing
        if probing is Probing.ALWAYS and identity in self._seen:
            probing = Probing.AUTO  # The iterations of a loop share one probe, even a forced one.
        self._seen.add(identity)
        proof = proof_of(job, functools.partial(files.classes, self._driver))
        cluster = describe.cluster(facts, policy)
        cache_bytes = sum(files.length(self._driver, file.uri) or 0 for file in cache_files(job)[:MAX_CACHE_FILES])
        advice, plan = pipeline.advise(
            self.db, job, identity, cluster, policy, probing, probe, proof, cache_bytes, self._driver
        )
        return replace(advice, setup=setup.of(job, self._arguments, cache_bytes)), plan

    def _tune(self, message: Message) -> Message | None:
        job, job_id = describe.job(message), message.text("id")
        policy = self.policy(job)
        if policy.mode is Mode.OFF:
            return None
        # In local mode one job's buffers can fail another that runs beside it.
        neighbours = [other for other in self._followed.values() if other.is_local and job.is_local]
        if not all(other.is_rescuable for other in neighbours):
            job = replace(job, values=job.values | {rescue.EXPOSED_NEIGHBOUR: "true"})
        self._jobs += 1
        try:
            advice, plan = self.advise(job, policy, message, PROBES_SECONDS - self._held_seconds)
            kept = places.run_folder(self.run_id) / str(self._jobs) / "mapred-site.xml"
            kept.parent.mkdir(parents=True)
            xml = render.site_xml(plan.settings, self.run_id)
            kept.write_text(xml, encoding="utf-8")
            advice = replace(advice, rendered_file=str(kept), outcome=Outcome(job_id=job_id))
            row = runs.save(self.db, self.run_id, self.started_at, advice)
            for line in lines.before_launch(advice, self.run_id):
                say(line)
        except (AdvisorError, sqlite3.Error) as error:
            if not database.is_locked(error):
                raise
            _say_not_tuned(error)
            self._lock_wait_seconds = database.BRIEF_WAIT_SECONDS
            self._close()
            advice, plan = self._as_it_is(job, policy, message)
            xml, row = render.site_xml((), self.run_id), None
        reach = max([plan.reach, *(other.advice.reach for other in neighbours)])
        is_rescuable = plan.no_rescue is None and reach > Reach.POLLING
        cut_on_trust = bool(plan.ranges and policy.words)
        self._followed[job_id] = Followed(
            self._jobs, advice, job.is_local, is_rescuable, rescue.attempts(job), cut_on_trust, row
        )
        orders: dict[str, object] = {
            "task_files": rescue.task_files(job),
            "slip": pending.stem(self.run_id, self._jobs),
            "self_kill": ending.CAUSES[Cause.ABOVE_MAXIMUM],
        }
        return application(replace(plan, reach=reach), xml, self.run_id).plus(orders)

    def _close(self) -> None:
        """Drops the connection, so that the next one is made with the wait that now holds."""
        if "db" in vars(self):
            self.db.close()
            del self.db

    def _as_it_is(self, job: Job, policy: Policy, facts: Message) -> tuple[Advice, Plan]:
        """Describes a job that runs untuned because the database is locked, so that its outcome is still kept."""
        locked = Objection(why=Why.NO_PROFILE, detail="the database was locked")
        advice = Advice(
            name=job.name,
            fingerprint=fingerprint(job, functools.partial(files.read, self._driver)),
            input_bytes=job.input_bytes,
            maps=len(job.splits),
            maps_before=len(job.splits),
            reducers=job.reducers,
            cluster=describe.cluster(facts, policy),
            untuned=locked,
            setup=setup.of(job, self._arguments, 0),
            outcome=Outcome(job_id=facts.text("id")),
        )
        return advice, Plan(maps=advice.maps, no_rescue=locked)

    def _submitted(self, followed: Followed, report: Message) -> None:
        """Checks the submitted job's own configuration and map count against the plan."""
        advice, maps = followed.advice, report.number("maps")
        written = dict(zip(report.all("name"), report.all("value"), strict=True))
        not_taken = [change.name for change in advice.settings if written.get(change.name) != change.after]
        if maps != advice.maps and settings.MIN_SPLIT not in not_taken:
            not_taken.append(settings.MIN_SPLIT)
        if not_taken:
            say(f"the submitted job lacks {', '.join(not_taken)}")
        outcome = Outcome(state="SUBMITTED", job_id=report.text("id"), maps=maps, not_taken=tuple(not_taken))
        _set_outcome(followed, outcome)

    def _ended(self, followed: Followed, report: Message) -> Message | None:
        first = followed.advice.outcome or Outcome()
        # An end that is seen only as the driver exits may have come long before.
        outcome = ending.from_shim(report, None if report.all("late") else float(report.text("seconds")))
        if first.rescue:
            again = replace(outcome, job_id=first.rescue.job_id, maps=first.rescue.maps)
            _set_outcome(followed, replace(first, rescue=again))
            followed.is_over = True
            return None
        outcome = replace(outcome, maps=first.maps, not_taken=first.not_taken)
        threw = ending.threw_every_time(report, followed.attempts)
        if report.all("rescuable") and rescue.is_due(
            outcome, threw_every_time=threw, cut_on_trust=followed.cut_on_trust
        ):
            _set_outcome(followed, replace(outcome, state="FAILED", rescue=Outcome()))
            what = "was refused" if report.all("refused") else "failed"
            return Message.of("rescue", {"why": f"{what} ({outcome.failure.cause})" if outcome.failure else what})
        _set_outcome(followed, outcome)
        followed.is_over = True
        return None

    def _record(self, followed: Followed) -> None:
        """Saves the job's record without waiting for a lock: in the database, or else in a file."""
        try:
            self._save(followed)
        except (AdvisorError, sqlite3.Error):
            self._unsaved[followed.number] = followed
            self._set_aside(followed)

    def _set_aside(self, followed: Followed) -> None:
        followed.row = None
        pending.put(pending.Entry(run=self.run_id, started_at=self.started_at, advice=followed.advice), followed.number)

    def _save(self, followed: Followed) -> None:
        with database.hurried(self.db):
            if followed.is_over and followed.advice.outcome:
                _set_outcome(followed, pipeline.with_saving(self.db, followed.advice, followed.advice.outcome))
            if followed.row is None:
                self._set_aside(followed)
                pending.take_in(self.db)
            else:
                runs.save(self.db, self.run_id, self.started_at, followed.advice, followed.row)
            if followed.is_over:
                pipeline.learn(self.db, followed.advice)
        self._unsaved.pop(followed.number, None)

    def _catch_up(self) -> bool:
        """Saves the records that a lock has kept out, with what they teach. Returns whether it is still locked."""
        try:
            for followed in list(self._unsaved.values()):
                self._save(followed)
        except (AdvisorError, OSError, sqlite3.Error) as error:
            return database.is_locked(error)
        return False

    def _linger(self) -> None:
        if not self._unsaved:
            return
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Whoever reads the command's stderr waits until we let go of it.
        deadline = time.monotonic() + LINGER_SECONDS
        with _watchdog(LINGER_SECONDS + REPORT_SECONDS):
            while self._catch_up() and time.monotonic() < deadline:
                time.sleep(RETRY_SECONDS)
