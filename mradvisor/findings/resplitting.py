"""Gives the cure that makes a job's maps larger or smaller, in the terms that its input heeds."""

import math

from mradvisor.findings.input_unsplittable import CURE
from mradvisor.findings.seen import Seen
from mradvisor.model import settings
from mradvisor.model.units import size


def cure(seen: Seen, count: int, advice: str, *, are_smaller: bool) -> tuple[str, dict[str, object]]:
    """Give the advice and the values for about so many maps of one size. Where none is sure to work, add why."""
    input_bytes, splitting = seen.execution.input_bytes, seen.setup.splitting
    if not input_bytes:
        return f"{advice}; the size of its input is not known, so scale its split size to match", {}
    split_bytes = math.ceil(input_bytes / count)
    if values := seen.engine.values_for_splits(seen.execution, split_bytes, are_smaller=are_smaller):
        return advice, values
    if splitting == "whole":
        return f"{advice}; {CURE}, or as files of {size(split_bytes)}", {}
    if splitting == "unsure":
        by_size = f"set {settings.MAX_SPLIT} to {split_bytes}"
        if seen.job.text(settings.NEW_API) == "false":
            by_size = f"set {settings.MAPS_HINT} to {count}"
        return f"{advice}; each map read a whole file: if those are gzip, store smaller ones, and else {by_size}", {}
    return f"{advice}; its input format decides that, and not a split size", {}
