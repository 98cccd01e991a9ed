"""Recognises the runs of one recurring job by what a history shows too: its name, its classes and its commands."""

import hashlib
import re

from mradvisor import engines
from mradvisor.model.job import Job

MAX_NAME_LENGTH = 300
VARYING = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\d{7}-\d{15}-[\w-]{1,12}-[WC](@\d+)?"  # An Oozie id.
    r"|(?<!\d)(19|20)\d\d([-/._]?)[01]\d\4[0-3]\d([T _/-]?[0-2]\d([:.-]?[0-5]\d){0,2}Z?)?(?!\d)"  # 2027-01-02T03:04
    r"|(?<!\d)([0-3]?\d[-/.]){2}(19|20)\d\d(?!\d)|(?<!\d)(19|20)\d\d[-/][01]\d(?!\d)"  # 02/01/2027, 2027-01
    r"|(?<!\d)[0-2]?\d(:[0-5]\d){1,2}|\d{8,}(_\d+)?|\b(?=[a-f]{0,15}\d)[0-9a-f]{16,}\b"  # Times, epochs and ids.
)
# Other numbers tell one job from another, as in "step 2".
COUNTED = re.compile(r"(?i)((?<![a-z])(?:iter(?:ation)?|round|run|batch|attempt|hour|day|month|year)[ _=:#-]{0,2})\d+")
# password=x, --token x, jdbc:mysql://name:x@host
SECRET = re.compile(
    r"(?i)((?:passw(?:or)?d|pwd|secret|token|access.?key)\w{0,20}\s?[=:]\s?|://[^\s:/@]{1,99}:(?=\S{1,99}@))[^\s@]+"
)


def pattern(text: str) -> str:
    """Put a star for each part that differs from run to run."""
    return COUNTED.sub(r"\1*", VARYING.sub("*", text))


def signature(job: Job) -> str:
    engine = engines.of(job)
    parts = engine.name, str(job.is_local), *map(pattern, engine.recurring_marks(job))
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def kept_name(name: str, engine: str | None) -> str:
    """Give a job's name as a scan keeps it, without what may be a secret."""
    return without_secrets(engines.named(engine).without_values(name[:MAX_NAME_LENGTH]))


def without_secrets(name: str) -> str:
    return SECRET.sub(r"\1?", name)
