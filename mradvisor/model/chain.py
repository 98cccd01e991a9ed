"""A Markov chain over write requests, kept as counts so that it can go on learning."""

from mradvisor.model.record import Record


class Chain(Record, frozen=True):
    counts: dict[int, dict[int, int]] = {}  # noqa: RUF012 (msgspec copies an empty default)
    """How often each state was followed by each other. spill.markov says what a state is."""

    @property
    def transitions(self) -> int:
        return sum(sum(row.values()) for row in self.counts.values())
