"""Gives a job's proof."""

from collections.abc import Callable, Sequence

from mradvisor.model.job import Job
from mradvisor.model.proof import Aspect, Proof, Refusal, Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.probe.code import Code


def proof_of(job: Job, read_classes: Callable[[Sequence[str]], list[bytes]]) -> Proof:
    code = Code(job, lambda name: read_classes([name])[0])
    found: dict[Aspect, Objection | None]
    if job.runs_children:
        opaque = Objection(why=Why.OPAQUE, detail="the job's scripts cannot be inspected")
        found = {"order": opaque, "splits": opaque, "uber": opaque, "threads": opaque}
    else:
        shared = code.static_state()
        found = {"order": code.order_at_scale(), "splits": code.mapper_state(), "uber": shared, "threads": shared}
        found["rerun"] = code.effect()
    words: dict[Aspect, Word | None] = {"order": Word.REORDER, "rerun": None}
    return Proof(
        refusals={
            aspect: (Refusal(objection=objection, lifted_by=words.get(aspect, Word.STATELESS)),)
            for aspect, objection in found.items()
            if objection
        }
    )
