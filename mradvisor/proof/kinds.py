"""Sorts classes: those whose code is followed, those in the table of effects, and those that cannot change."""

import functools
import re

from mradvisor.proof.table import HANDLES, TABLE, VALUES

JDK = "java/", "javax/", "jdk/", "sun/", "com/sun/"
FUNCTIONS = "java/util/function/"
# All of java.time cannot change, but for its builders and clocks.
TIME = re.compile(r"java/time/(?!.*(Builder|Clock|InstantSource|Exception|Provider)$).*")
BOXES = {
    kind: f"java/lang/{name}"
    for kind, name in zip("BCDFIJSZ", "Byte Character Double Float Integer Long Short Boolean".split(), strict=True)  # noqa: SIM905
}


def is_value(cls: str) -> bool:
    """Say whether each of the class's methods only computes, unless the table has it."""
    return cls in VALUES or bool(TIME.fullmatch(cls))


@functools.cache
def is_immutable(cls: str) -> bool:
    return cls in HANDLES or is_value(cls)


@functools.cache
def is_library(cls: str) -> bool:
    return cls.startswith(("[", *JDK)) or cls in TABLE or is_immutable(cls)


def has_spare_bytes(cls: str) -> bool:
    """Say whether the class keeps bytes of earlier content past its end, where only `getBytes` shows them."""
    return cls in ("org/apache/hadoop/io/Text", "org/apache/hadoop/io/BytesWritable")
