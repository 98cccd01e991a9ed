"""One command through mradvisor, with its jobs."""

from msgspec.structs import replace

from mradvisor.model.decision import Decision
from mradvisor.model.execution import Execution
from mradvisor.model.outcome import Outcome
from mradvisor.model.record import Record


class AdvisedJob(Record, frozen=True):
    execution: Execution
    decision: Decision

    def launched(self, job_id: str, rendered_file: str | None) -> AdvisedJob:
        """Give the record to keep once the plan is applied. The plan's ranges can be many, and are left out."""
        plan = self.decision.plan
        return AdvisedJob(
            execution=replace(self.execution, changed=plan.values, outcome=Outcome(job_id=job_id)),
            decision=replace(self.decision, plan=replace(plan, ranges=()), rendered_file=rendered_file),
        )

    def with_outcome(self, outcome: Outcome) -> AdvisedJob:
        return replace(self, execution=replace(self.execution, outcome=outcome))


class Run(Record, frozen=True):
    id: str | None
    """None for a dry run, which is not kept."""
    started_at: str
    jobs: tuple[AdvisedJob, ...]
