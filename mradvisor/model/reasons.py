"""Every named reason for not probing a job, or for leaving a setting alone. docs/reasons.md explains each."""

from enum import StrEnum

from mradvisor.model.record import Record


class Why(StrEnum):
    # No probe.
    PROBE_OFF = "probe-off"
    TOO_QUICK = "too-quick"
    NO_INPUT = "no-input"
    NOT_SAMPLED = "not-sampled"
    NO_CONTAINMENT = "no-containment"
    NO_SLOT = "no-slot"
    DEADLINE = "deadline"
    DENIED = "denied"
    NO_INTERPRETER = "no-interpreter"
    PROBE_FAILED = "probe-failed"
    # No tuning.
    OBSERVING = "observing"
    LAST_RUN_FAILED = "last-run-failed"
    FAILED_BEFORE = "failed-before"
    NO_PROFILE = "no-profile"
    PINNED = "pinned"
    SLOWER_BEFORE = "slower-before"
    CONTROL_RUN = "control-run"
    # Someone else's word.
    USER_SET = "user-set"
    FINAL = "final"
    FORBIDDEN = "forbidden"
    LAYOUT = "layout"
    # The job's own behaviour.
    OPAQUE = "opaque"
    MAPPER_STATE = "mapper-state"
    REDUCER_STATE = "reducer-state"
    STATIC_STATE = "static-state"
    SIDE_FILES = "side-files"
    OUTPUT_VARIES = "output-varies"
    ORDER_MATTERS = "order-matters"
    WEAK_EVIDENCE = "weak-evidence"
    TASK_OPTIONS = "task-options"
    NO_RESCUE = "no-rescue"
    # The cluster's.
    LIMITS = "limits"


class Objection(Record, frozen=True):
    why: Why
    detail: str

    def __str__(self) -> str:
        return f"{self.detail} ({self.why})"


class NoProbeError(Exception):
    """Ends a probe early. The job still runs."""

    def __init__(self, why: Why, detail: str) -> None:
        super().__init__(detail)
        self.objection = Objection(why=why, detail=detail)
