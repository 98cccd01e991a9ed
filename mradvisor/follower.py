"""Follows a driver's jobs from their plans to their ends: records each report, and says when to rescue."""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from mradvisor import error_log, watchdog
from mradvisor.decide import lingering, rescue
from mradvisor.hadoop import ending, executions, sightings
from mradvisor.hadoop.frames import Frame
from mradvisor.hadoop.messages.common import Pass
from mradvisor.hadoop.messages.hook import Dropped, Ended, JobState, Resubmit, Resubmitted, Submitted
from mradvisor.ledger import Entry, Ledger
from mradvisor.model.errors import say
from mradvisor.model.outcome import Outcome

# A report takes a fraction of this, unless a disk hangs.
REPORT_SECONDS = 10
REPORTS = Dropped, Submitted, Resubmitted, Ended


@dataclass
class Followed:
    """A job that has its plan, and has not ended."""

    entry: Entry
    is_local: bool
    is_rescuable: bool
    attempts: dict[str, int]
    cut_on_trust: bool
    master: lingering.Master | None = None

    @property
    def outcome(self) -> Outcome:
        return self.entry.job.execution.outcome or Outcome()

    @outcome.setter
    def outcome(self, outcome: Outcome) -> None:
        self.entry.job = self.entry.job.with_outcome(outcome)


class Follower:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._followed: dict[str, Followed] = {}
        self._ended: list[tuple[float, lingering.Master]] = []

    def add(self, job_id: str, followed: Followed) -> None:
        self._followed[job_id] = followed

    def local_jobs(self) -> list[Followed]:
        return [followed for followed in self._followed.values() if followed.is_local]

    def lingering_masters(self) -> list[lingering.Master]:
        """List the masters whose jobs ended so lately that they may still be there."""
        self._ended = [(at, master) for at, master in self._ended if time.monotonic() - at < lingering.STAYS_SECONDS]
        return [master for _, master in self._ended]

    def _note_end(self, followed: Followed, report: Ended) -> None:
        if master := followed.master:
            # After a failure the driver is likely to ask for the tasks' diagnostics.
            can_leave = master.can_leave and report.end.state is JobState.SUCCEEDED
            self._ended.append((time.monotonic(), master._replace(job_id=report.end.job_id, can_leave=can_leave)))

    def answer(self, frame: Frame) -> Resubmit | Pass:
        """Record what the shim says of a job. Only a failure can get an answer other than Pass."""
        report = frame.read(*REPORTS)
        assert isinstance(report, REPORTS)
        if not (followed := self._followed.get(report.job_id)):
            return Pass()
        with watchdog.limit(REPORT_SECONDS, "recording a job"):
            answer = None
            try:
                if isinstance(report, Submitted):
                    _submitted(followed, report)
                elif isinstance(report, Resubmitted):
                    again = Outcome(state="SUBMITTED", job_id=report.second_id, maps=report.maps)
                    followed.outcome = replace(followed.outcome, rescue=again)
                elif isinstance(report, Ended):
                    self._note_end(followed, report)
                    answer = _ended(followed, report)
            except Exception as error:
                error_log.swallowed("reading the shim's report", error)
                # A job whose failure we cannot read is in doubt.
                if isinstance(report, Ended) and report.is_rescuable and report.end.state is JobState.FAILED:
                    answer = Resubmit(why="failed")
            if followed.entry.is_over or isinstance(report, Dropped):
                del self._followed[report.job_id]
            with error_log.swallowing("recording a job", Exception):
                self._ledger.update(followed.entry)
        return answer or Pass()


def _submitted(followed: Followed, report: Submitted) -> None:
    not_taken = followed.entry.job.decision.plan.not_taken(report.written, report.maps)
    if not_taken:
        say(f"the submitted job lacks {', '.join(not_taken)}")
    followed.outcome = Outcome(state="SUBMITTED", job_id=report.job_id, maps=report.maps, not_taken=not_taken)


def _ended(followed: Followed, report: Ended) -> Resubmit | None:
    entry = followed.entry
    account = ending.from_shim(report.end, report.seconds)
    entry.job = replace(entry.job, execution=executions.ended(entry.job.execution, account))
    entry.sightings += tuple(
        sightings.among(report.end.counters, time.time(), entry.job.decision.cluster.hadoop_version)
    )
    outcome = followed.outcome
    threw = ending.threw_every_time(report.end, followed.attempts)
    is_due = rescue.is_due(outcome, threw_every_time=threw, cut_on_trust=followed.cut_on_trust)
    if outcome.rescue or not report.is_rescuable or not is_due:
        entry.is_over = True
        return None
    followed.outcome = replace(outcome, state="FAILED", rescue=Outcome())
    what = "was refused" if report.end.was_refused else "failed"
    return Resubmit(why=f"{what} ({outcome.failure.cause})" if outcome.failure else what)
