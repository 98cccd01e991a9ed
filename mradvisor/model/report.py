"""What `advise` and `report` have to say. It is worked out each time, and never stored."""

from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.plan import Plan
from mradvisor.model.record import Record


class Finding(Record, frozen=True):
    rule: str
    evidence: str
    advice: str
    values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The settings that the advice comes to, if it is not a change to code or data."""


class Difference(Record, frozen=True):
    what: str
    before: str
    after: str


class Since(Record, frozen=True):
    """How a run differs from the same job's last good one."""

    run: str
    differences: tuple[Difference, ...]


class JobReport(Record, frozen=True):
    execution: Execution
    decision: Decision | None
    """None for a job that mradvisor did not launch."""
    findings: tuple[Finding, ...] = ()
    since: Since | None = None

    @property
    def plan(self) -> Plan:
        """Give our plan, or for a job that we never saw, the one that changes nothing."""
        return self.decision.plan if self.decision else Plan(maps=self.execution.maps)


class Report(Record, frozen=True):
    run: str | None
    """None for a dry run, and for a job that mradvisor did not launch."""
    started_at: str
    jobs: tuple[JobReport, ...]
    note: str | None = None
