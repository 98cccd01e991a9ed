"""Holds our side of the conversation with one driver. Whatever goes wrong here, the driver gets an answer."""

import contextlib
import ctypes
import gc
import os
import sqlite3
import time
from dataclasses import dataclass

from msgspec.structs import replace

from mradvisor import error_log, places, render, watchdog
from mradvisor.decide import rescue
from mradvisor.hadoop import describe, diagnostics, ending, executions
from mradvisor.hadoop.apply import application
from mradvisor.hadoop.channel import Channel, ClosedError, Message
from mradvisor.intake import PROBES_SECONDS, Intake
from mradvisor.ledger import Entry, Ledger
from mradvisor.model.cluster import Cluster
from mradvisor.model.errors import AdvisorError, cause, say
from mradvisor.model.job import Job
from mradvisor.model.outcome import Cause, Outcome
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.risk import Reach
from mradvisor.probe import scratch
from mradvisor.report import lines
from mradvisor.store import database, pending

# A command, chains included, is held up for no longer than this. Its probes end some seconds sooner.
HOLD_SECONDS = 29
# A report takes a fraction of this, unless a disk hangs.
REPORT_SECONDS = 10
# How long we go on trying a locked database after the driver has ended. The records are safe in files meanwhile.
LINGER_SECONDS = 30
LOCKED = Objection(why=Why.NO_PROFILE, detail="the database was locked")


@dataclass
class Followed:
    """A job that has its plan, and has not ended."""

    entry: Entry
    is_local: bool
    is_rescuable: bool
    attempts: dict[str, int]
    cut_on_trust: bool

    @property
    def outcome(self) -> Outcome:
        return self.entry.job.execution.outcome or Outcome()

    @outcome.setter
    def outcome(self, outcome: Outcome) -> None:
        self.entry.job = self.entry.job.with_outcome(outcome)


def _give_memory_back() -> None:
    """We only wait from here on, and glibc would keep what the probe used."""
    gc.collect()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _say_not_tuned(error: Exception) -> None:
    say(f"not tuned: {cause(database.unusable(error) if isinstance(error, sqlite3.Error) else error)}")
    error_log.swallowed("tuning a job", error)


class Session:
    def __init__(self, driver: Channel, intake: Intake) -> None:
        self._driver = driver
        self._intake = intake
        self._ledger = Ledger()
        self._followed: dict[str, Followed] = {}
        self._held_seconds = 0.0
        self._jobs = 0

    def serve(self) -> None:
        """Advise each job that the driver submits, and record what comes of it, until the driver ends."""
        with error_log.swallowing("removing old scratch folders", OSError, AdvisorError):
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
            with watchdog.limit(max(2.0, HOLD_SECONDS - self._held_seconds), "tuning a job"):
                self._ledger.catch_up()
                return self._tune(message)
        except ClosedError:
            raise
        except Exception as error:
            _say_not_tuned(error)
            return None
        finally:
            self._held_seconds += time.monotonic() - began

    def _tune(self, message: Message) -> Message | None:
        job, job_id = describe.job(message), message.text("id")
        policy = self._intake.policy(job)
        if policy.mode is Mode.OFF:
            return None
        # In local mode one job's buffers can fail another that runs beside it.
        neighbours = [other for other in self._followed.values() if other.is_local and job.is_local]
        job = replace(job, has_exposed_neighbour=not all(other.is_rescuable for other in neighbours))
        entry, plan = self._decide(job, job_id, policy, describe.cluster(message, policy))
        reach = max([plan.reach, *(other.entry.job.decision.plan.reach for other in neighbours)])
        self._followed[job_id] = Followed(
            entry=entry,
            is_local=job.is_local,
            is_rescuable=plan.no_rescue is None and reach > Reach.POLLING,
            attempts=rescue.attempts(job),
            cut_on_trust=bool(plan.ranges and policy.words),
        )
        run_id = self._ledger.run_id
        orders: dict[str, object] = {
            "task_files": rescue.task_files(job),
            "slip": pending.stem(run_id, entry.number),
            "self_kill": diagnostics.CAUSES[Cause.ABOVE_MAXIMUM],
        }
        return application(replace(plan, reach=reach), render.site_xml(plan.settings, run_id), run_id).plus(orders)

    def _decide(self, job: Job, job_id: str, policy: Policy, cluster: Cluster) -> tuple[Entry, Plan]:
        """Get the job's plan, and open its record. If the database is locked, the plan changes nothing."""
        self._jobs += 1
        ledger = self._ledger
        try:
            advised = self._intake.advise(ledger.db, job, policy, cluster, PROBES_SECONDS - self._held_seconds)
            rendered_file = self._write_settings(advised.decision.plan)
            entry = ledger.add(self._jobs, advised.launched(job_id, rendered_file))
            for line in lines.before_launch(advised.decision, ledger.run_id):
                say(line)
        except (AdvisorError, sqlite3.Error) as error:
            if not database.is_locked(error):
                raise
            _say_not_tuned(error)
            advised = self._intake.leave_alone(job, cluster, LOCKED)
            entry = ledger.add_while_locked(self._jobs, advised.launched(job_id, None))
        return entry, advised.decision.plan

    def _write_settings(self, plan: Plan) -> str:
        file = places.run_folder(self._ledger.run_id) / str(self._jobs) / "mapred-site.xml"
        file.parent.mkdir(parents=True)
        file.write_text(render.site_xml(plan.settings, self._ledger.run_id), encoding="utf-8")
        return str(file)

    def _on_report(self, report: Message) -> Message | None:
        """Record what the shim says of a job. Answer only a failure, and only if the job is to be rescued."""
        job_id = next(iter(report.all("for") or report.all("id")), "")
        if not (followed := self._followed.get(job_id)):
            return None
        answer = None
        with watchdog.limit(REPORT_SECONDS, "recording a job"):
            try:
                if report.op == "submitted":
                    self._submitted(followed, report)
                elif report.op == "resubmitted":
                    again = Outcome(state="SUBMITTED", job_id=report.text("id"), maps=report.number("maps"))
                    followed.outcome = replace(followed.outcome, rescue=again)
                elif report.op == "ended":
                    answer = self._ended(followed, report)
            except Exception as error:
                error_log.swallowed("reading the shim's report", error)
                # A job whose failure we cannot read is in doubt.
                if report.all("rescuable") and report.all("state") == ["FAILED"]:
                    answer = Message.of("rescue", {"why": "failed"})
            if followed.entry.is_over or report.op == "dropped":
                del self._followed[job_id]
            with error_log.swallowing("recording a job", Exception):
                self._ledger.update(followed.entry)
        return answer

    def _submitted(self, followed: Followed, report: Message) -> None:
        written = dict(zip(report.all("name"), report.all("value"), strict=True))
        maps = report.number("maps")
        not_taken = followed.entry.job.decision.plan.not_taken(written, maps)
        if not_taken:
            say(f"the submitted job lacks {', '.join(not_taken)}")
        followed.outcome = Outcome(state="SUBMITTED", job_id=report.text("id"), maps=maps, not_taken=not_taken)

    def _ended(self, followed: Followed, report: Message) -> Message | None:
        entry = followed.entry
        # An end that is seen only as the driver exits may have come long before.
        account = ending.from_shim(report, None if report.all("late") else float(report.text("seconds")))
        entry.job = replace(entry.job, execution=executions.ended(entry.job.execution, account))
        outcome = followed.outcome
        threw = ending.threw_every_time(report, followed.attempts)
        is_due = rescue.is_due(outcome, threw_every_time=threw, cut_on_trust=followed.cut_on_trust)
        if outcome.rescue or not report.all("rescuable") or not is_due:
            entry.is_over = True
            return None
        followed.outcome = replace(outcome, state="FAILED", rescue=Outcome())
        what = "was refused" if report.all("refused") else "failed"
        return Message.of("rescue", {"why": f"{what} ({outcome.failure.cause})" if outcome.failure else what})

    def _linger(self) -> None:
        if not self._ledger.is_behind:
            return
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Whoever reads the command's stderr waits until we let go of it.
        with watchdog.limit(LINGER_SECONDS + REPORT_SECONDS, "saving an outcome late"):
            self._ledger.keep_trying(LINGER_SECONDS)
