"""What DistCp and Sqoop have in common: their tasks act on other systems, so they are neither sampled nor run twice."""

from typing import get_args

from mradvisor.engines.engine import Engine
from mradvisor.model.execution import Execution
from mradvisor.model.job import Job
from mradvisor.model.proof import Aspect, Proof, Refusal
from mradvisor.model.reasons import Objection, Why


class Copier(Engine):
    def values_for_splits(self, execution: Execution, split_bytes: int, *, are_smaller: bool) -> dict[str, object]:
        """Its option -m alone decides the number of maps."""
        return {}

    def guaranteed(self, job: Job) -> Proof:
        objection = Objection(why=Why.SIDE_FILES, detail=f"{self.title}'s tasks copy data between systems")
        return Proof(refusals=dict.fromkeys(get_args(Aspect), (Refusal(objection=objection),)), growth=objection)
