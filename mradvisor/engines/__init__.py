"""Knows the tools that submit MapReduce jobs, one a file. Plain Java is one among them."""

from msgspec.structs import replace

from mradvisor.engines.engine import Engine
from mradvisor.engines.java import Java
from mradvisor.engines.pipes import Pipes
from mradvisor.engines.streaming import Streaming
from mradvisor.model.job import Job

# The first that recognises a job is its engine. Plain Java recognises all.
ENGINES: tuple[Engine, ...] = (Pipes(), Streaming(), Java())


def of(job: Job) -> Engine:
    return next(engine for engine in ENGINES if engine.recognises(job))


def named(name: str | None) -> Engine:
    """Find a stored job's engine. Plain Java stands in for one that is not known."""
    return next((engine for engine in ENGINES if engine.name == name), ENGINES[-1])


def interpreted(job: Job) -> Job:
    """Narrow the job's chosen settings to those that its user chose, as against its engine."""
    return replace(job, chosen=of(job).chosen(job))
