"""The times of a job on YARN that its tasks' reports do not hold."""

from mradvisor.hadoop.messages.common import Part


class ShuffleTimes(Part):
    """Of the reducer that fetched the most."""

    fetched_bytes: int
    finish_ms: int
    """0 if it is not known."""


class JobTimes(Part):
    start_ms: int
    """When its master began it, which is after any wait in the queue. 0 if that is not known."""
    finish_ms: int
    highest_attempt: int
    """The number of any reported task's successful attempt."""
    shuffle: ShuffleTimes | None
