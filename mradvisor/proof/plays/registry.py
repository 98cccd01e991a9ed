"""The list of plays, which each joins by a decorator."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mradvisor.proof.effect import Call, Effect
from mradvisor.proof.graph import Node

if TYPE_CHECKING:
    from mradvisor.proof.machine import Machine

Play = Callable[["Machine", Call, Effect], Node | None]
"""Gives the call's result, or None to leave the call to its entry's other fields."""

PLAYS: dict[str, Play] = {}


def play(function: Play) -> Play:
    PLAYS[function.__name__] = function
    return function
