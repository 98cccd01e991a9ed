"""Gives the flags that start a container's JVM sooner."""

from mradvisor.decide.situation import Situation
from mradvisor.model.job import Jvm
from mradvisor.model.shape import Shape


def flags(situation: Situation, shape: Shape, jvm: Jvm) -> list[str]:
    return []


def share(situation: Situation, shape: Shape, jvm: Jvm) -> float:
    """Give what is left of the CPU that the JVM takes to start."""
    return 0.7 if shape.quick_start else 1.0
