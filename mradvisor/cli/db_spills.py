"""`mradvisor db train` and `calibrate`: what the spill model knows of the workers' disks."""

from pathlib import Path
from typing import Annotated

import typer

from mradvisor.cli.shared import Json, print_json
from mradvisor.store import spills
lazy from mradvisor.curate import devices
lazy from mradvisor.spill import markov, runs


def train(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The text that `blkparse` printed on a worker.")],
    as_json: Json = False,
    anew: Annotated[bool, typer.Option("--replace", help="Forget the traces that were learned before.")] = False,
) -> None:
    """Teach the spill model a worker's block trace, on top of what it has learned.

    Example: mradvisor db --shared train worker7.txt
    """
    found, chain = devices.study(file, spills.chain(context.obj.reading()[0], "devices"))
    with context.obj.changing("train", file.name, f"{found.requests + found.reads:,} requests") as db:
        learned = chain if anew else markov.merged(spills.chain(db, "devices"), chain)
        spills.put_chain(db, "devices", learned)
    if as_json:
        print_json(found)
        return
    writes = f"{found.requests:,} writes of {found.mean_kb:,.0f} KB"
    print(f"Learned {found.reads:,} reads and {writes}; {found.interfered_share:.0%} of the writes were interfered.")
    if not runs.usable_kinds(learned):
        print(f"That is too few to change any plan, which takes {runs.ENOUGH_REQUESTS} of one kind. Trace for longer.")
    if found.size_accuracy is not None:
        print(
            f"Before that, the chain predicted {found.size_accuracy:.0%} of their sizes (MAPE {found.size_mape:.0%})."
        )


def calibrate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="On the disk that tasks spill to.")],
) -> None:
    """Measure what this machine's disk loses when writes interfere. It counts for jobs that run on this machine.

    Example: mradvisor db calibrate /data/1/yarn/local
    """
    seek_ms = devices.seek_ms(folder)
    with context.obj.changing("calibrate", str(folder), f"{seek_ms} ms") as db:
        spills.put_seek_ms(db, seek_ms)
    print(f"Each interfered write costs {seek_ms} ms. For workers like this one, put in the site's config:")
    print(f"[workers]\nseek_ms = {seek_ms}")
