"""What `advise` and `report` have to say. It is worked out each time, and never stored."""

from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.plan import LeftAlone, Plan
from mradvisor.model.reasons import Why
from mradvisor.model.record import Record


class Finding(Record, frozen=True):
    rule: str
    evidence: str
    advice: str
    values: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """The settings that the advice comes to, if it is not a change to code or data."""
    lost_seconds: float = 0.0
    """An estimate of how much sooner a run would end without the fault..."""
    wasted_mb_seconds: float = 0.0
    wasted_core_seconds: float = 0.0
    """...and of how much less of the cluster it would hold."""


class Difference(Record, frozen=True):
    what: str
    before: str
    after: str


class Since(Record, frozen=True):
    """What someone has changed since the same job's last good run."""

    run: str
    differences: tuple[Difference, ...]
    seconds: float | None = None
    """What that run took."""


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

    @property
    def left_alone(self) -> list[LeftAlone]:
        """Leave out a setting that one rule was kept from and another rule changed."""
        changed = {change.name for change in (*self.plan.settings, *self.plan.advised)}
        made = self.plan.values
        return [
            setting
            for setting in self.plan.left_alone
            if setting.name not in (made if setting.objection.why is Why.LAYOUT else changed)
        ]


class Report(Record, frozen=True):
    run: str | None
    """None for a dry run, and for a job that mradvisor did not launch."""
    started_at: str
    jobs: tuple[JobReport, ...]
    note: str | None = None
