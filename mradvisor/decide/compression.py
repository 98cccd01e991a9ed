"""Works out what a codec does to a candidate plan's map output."""

from typing import NamedTuple

from mradvisor.decide.situation import Situation
from mradvisor.model.shape import Shape


class Compression(NamedTuple):
    share: float = 1.0
    """Of the bytes, what is left."""
    pack_seconds_per_byte: float = 0.0
    unpack_seconds_per_byte: float = 0.0


def of(situation: Situation, shape: Shape) -> Compression:
    """Give that of our codec if the shape has it, and otherwise that of the job's own, if any."""
    return Compression(0.5, 3e-9, 1e-9) if shape.compress else Compression()
