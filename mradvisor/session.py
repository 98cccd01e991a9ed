"""Holds our side of the conversation with one driver. Whatever goes wrong here, the driver gets an answer."""

import contextlib
import ctypes
import gc
import os
import sqlite3
import time

from msgspec.structs import replace

from mradvisor import engines, error_log, findings, places, render, scratch, watchdog
from mradvisor.decide import arrivals, lingering, rescue
from mradvisor.follower import REPORT_SECONDS, REPORTS, Followed, Follower
from mradvisor.hadoop import class_archive, describe
from mradvisor.hadoop.apply import application, earlier_master, rescue_orders
from mradvisor.hadoop.channel import Channel
from mradvisor.hadoop.frames import FailedError, Frame, WireError
from mradvisor.hadoop.messages.common import Message, Pass, Unreadable
from mradvisor.hadoop.messages.hook import Apply, JobFacts, Submitted
from mradvisor.hadoop.peers import Peers
from mradvisor.hadoop.wire import ClosedError
from mradvisor.intake import Intake
from mradvisor.ledger import Entry, Ledger
from mradvisor.model.cluster import Cluster
from mradvisor.model.errors import AdvisorError, WrongSettingError, cause, say
from mradvisor.model.job import Job
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.risk import Reach
from mradvisor.pipeline import notes
from mradvisor.report import lines
from mradvisor.store import database, pending, probes

# A job is held up for no longer than the first, and its probe ends within the second.
HOLD_SECONDS, PROBE_SECONDS = 29, 25
# How long we go on trying a locked database after the driver has ended. The records are safe in files meanwhile.
LINGER_SECONDS = 30
LOCKED = Objection(why=Why.NO_PROFILE, detail="the database was locked")
UNREADABLE = Objection(why=Why.LIMITS, detail="one of its settings is no number")


def _give_memory_back() -> None:
    """We only wait from here on, and glibc would keep what the probe used."""
    gc.collect()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _say_not_tuned(error: Exception) -> None:
    say(f"not tuned: {cause(database.unusable(error) if isinstance(error, sqlite3.Error) else error)}")
    error_log.swallowed("tuning a job", error)


class Session:
    def __init__(self, driver: Channel, intake: Intake, peers: Peers) -> None:
        self._driver = driver
        self._intake = intake
        self._peers = peers
        self._ledger = Ledger()
        self._follower = Follower(self._ledger)
        self._jobs = 0
        self._arrived = 0.0
        """When the latest job did."""

    def serve(self) -> None:
        """Advise each job that the driver submits, and record what comes of it, until the driver ends."""
        with error_log.swallowing("removing old scratch folders", OSError, AdvisorError):
            scratch.sweep()
        render.template()
        with contextlib.suppress(ClosedError):
            while True:
                frame = self._driver.receive()
                self._driver.send(self._answer(frame))
                if frame.holds(Submitted):
                    self._make_class_archive()
                    _give_memory_back()
        for report in self._driver.last_reports(time.monotonic() + REPORT_SECONDS):
            if report.holds(*REPORTS):
                self._answer(report)
        self._linger()

    def _make_class_archive(self) -> None:
        """The gateway is idle while the job runs."""
        if (archive := self._intake.class_archive) and not archive.was_tried:
            with error_log.swallowing("starting to make a class-data archive", OSError):
                class_archive.start_making(archive)

    def _answer(self, frame: Frame) -> Message:
        try:
            if frame.holds(JobFacts):
                return self._on_job(frame.read(JobFacts))
            return self._follower.answer(frame)
        except (WireError, FailedError) as error:
            # The shim then does as if we had died: it says that the job is not tuned, or rescues it by itself.
            error_log.swallowed("reading the shim's message", error)
            return Unreadable(reason=str(error))

    def _on_job(self, facts: JobFacts) -> Apply | Pass:
        self._arrived = time.monotonic()
        try:
            with watchdog.limit(HOLD_SECONDS, "tuning a job"):
                self._ledger.catch_up()
                return self._tune(facts)
        except ClosedError:
            raise
        except Exception as error:
            _say_not_tuned(error)
            return Pass()

    def _tune(self, facts: JobFacts) -> Apply | Pass:
        job = describe.job(facts, self._driver)
        policy = self._intake.policy(job)
        if policy.mode is Mode.OFF:
            return Pass()
        # In local mode one job's buffers can fail another that runs beside it.
        neighbours = self._follower.local_jobs() if job.is_local else []
        is_exposed = not all(other.is_rescuable for other in neighbours)
        job = replace(job, has_neighbour=bool(neighbours), has_exposed_neighbour=is_exposed)
        assert facts.cluster, "only a dry run is cut off from its cluster"
        cluster = arrivals.added(describe.cluster(facts.cluster, policy, job), job, self._peers.others())
        masters = [] if job.is_local else self._follower.lingering_masters()
        entry, plan = self._decide(job, facts.job_id, policy, lingering.without(cluster, job, masters))
        reach = max([plan.reach, *(other.entry.job.decision.plan.reach for other in neighbours)])
        followed = Followed(
            entry=entry,
            is_local=job.is_local,
            is_rescuable=plan.no_rescue is None and reach > Reach.POLLING,
            attempts=rescue.attempts(job),
            cut_on_trust=bool(policy.words and (plan.ranges or plan.is_regrouped or self._intake.task_files)),
            master=None if job.is_local else lingering.master_of(facts.job_id, job, cluster, policy, plan),
        )
        self._follower.add(facts.job_id, followed)
        steps = lingering.steps(job, cluster, policy, plan, masters)
        run_id, folders = self._ledger.run_id, engines.of(job).output_folders(job)
        return application(
            plan,
            render.site_xml(plan.settings, run_id),
            run_id,
            slip=str(pending.stem(run_id, entry.number)),
            rescue=rescue_orders(folders, rescue.task_files(job)) if followed.is_rescuable else None,
            task_files=self._intake.task_files,
            earlier_masters=[earlier_master(**step._asdict()) for step in steps],
            class_archive=self._intake.class_archive,
            notes={} if job.is_local else self._notes(entry),
        )

    def _notes(self, entry: Entry) -> dict[str, str]:
        decision = entry.job.decision
        profile = probes.find(self._ledger.db, decision.fingerprint) if decision.probe.sets else None
        return notes.of(entry.job, profile)

    def _decide(self, job: Job, job_id: str, policy: Policy, cluster: Cluster) -> tuple[Entry, Plan]:
        """Get the job's plan, and open its record. If the database is locked, the plan changes nothing."""
        self._jobs += 1
        ledger = self._ledger
        try:
            probe_seconds = PROBE_SECONDS - (time.monotonic() - self._arrived)
            advised = self._intake.advise(ledger.db, job, policy, cluster, probe_seconds, launches=True)
            rendered_file = self._write_settings(advised.decision.plan)
            entry = ledger.add(self._jobs, advised.launched(job_id, rendered_file))
            for line in lines.before_launch(advised.decision, ledger.run_id):
                say(line)
        except WrongSettingError as error:  # The job is likely to fail, which its owner will want a report of.
            _say_not_tuned(error)
            advised = self._intake.leave_alone(job, cluster, UNREADABLE)
            entry = ledger.add(self._jobs, advised.launched(job_id, None))
        except (AdvisorError, sqlite3.Error) as error:
            if not database.is_locked(error):
                raise
            _say_not_tuned(error)
            advised = self._intake.leave_alone(job, cluster, LOCKED)
            entry = ledger.add_while_locked(self._jobs, advised.launched(job_id, None))
        with error_log.swallowing("checking a job's settings", Exception):
            if fatal := findings.fatal(entry.job.execution, entry.job.decision):
                say(lines.warning(fatal))
        return entry, advised.decision.plan

    def _write_settings(self, plan: Plan) -> str:
        file = places.run_folder(self._ledger.run_id) / str(self._jobs) / "mapred-site.xml"
        file.parent.mkdir(parents=True)
        file.write_text(render.site_xml(plan.settings, self._ledger.run_id), encoding="utf-8")
        return str(file)

    def _linger(self) -> None:
        if not self._ledger.is_behind:
            return
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Whoever reads the command's stderr waits until we let go of it.
        with watchdog.limit(LINGER_SECONDS + REPORT_SECONDS, "saving an outcome late"):
            self._ledger.keep_trying(LINGER_SECONDS)
