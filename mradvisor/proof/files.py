"""Proves that one run of a mapper can read several files.

No code in a map asks which split or file it has, and none shares anything with the readers that are opened meanwhile.
"""

from collections.abc import Iterator

from mradvisor.proof.events import Act
from mradvisor.proof.rules import Obstacle, Rule, obstacle
from mradvisor.proof.splits import named
from mradvisor.proof.tasks import Task


def obstacles(in_maps: list[Task]) -> Iterator[Obstacle]:
    """Refuse the question itself, whatever becomes of its answer: a split of ours fails the usual cast."""
    for task in in_maps:
        for event in task.events:
            if event.act is Act.ASK_SPLIT:
                yield obstacle(Rule.SPLIT_ASKED, event, "files")
            elif event.act is Act.CONFIGURE:
                yield obstacle(Rule.READER_SHARES, f"{event}, where the next file's reader would find them", "files")
        for cell, place in task.reader_writes.items():
            yield obstacle(Rule.READER_SHARES, f"{place} changes {named(cell)} for each file that is opened", "files")
