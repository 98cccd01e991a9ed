"""`mradvisor runs` and `mradvisor pin`."""

from typing import Annotated

import typer

from mradvisor.cli.shared import JobNumber, Json, Limit, RunId, Since, print_json
from mradvisor.model import period
from mradvisor.model.errors import AdvisorError, printable
from mradvisor.model.past import Pin
from mradvisor.model.shape import UNTUNED
from mradvisor.report import listings as shown
from mradvisor.store import database, listings, pins
from mradvisor.store import runs as stored


def runs(
    as_json: Json = False,
    by_job: Annotated[bool, typer.Option("--by-job", help="List only each job's trend and savings.")] = False,
    name: Annotated[str | None, typer.Option(help="Only jobs of this name.")] = None,
    since: Since = None,
    only_totals: Annotated[bool, typer.Option("--totals", help="Give only the totals.")] = False,
    limit: Limit = 20,
) -> None:
    """List past runs, each job's trend and time saved, and the totals.

    Example: mradvisor runs --since 7d --name "word count"
    """
    db, start = database.connect(), period.start(since)
    if as_json and only_totals:
        print_json(listings.totals(db, name, start))
    elif as_json:
        listing = listings.trends if by_job else listings.latest
        print_json(listing(db, name, limit, start))
    elif not (trends := listings.trends(db, name, limit, start)):
        if since:
            print("No run in that time." if name is None else "No job of that name has run in that time.")
        else:
            print("No run yet." if name is None else "No job of that name has run.")
    else:
        parts = [] if by_job else [shown.runs(listings.latest(db, name, limit, start))]
        parts = [] if only_totals else [*parts, shown.trends(trends)]
        print(*parts, shown.totals(listings.totals(db, name, start)), sep="\n\n")


def pin(
    context: typer.Context,
    run_id: RunId,
    number: JobNumber = None,
    untuned: Annotated[bool, typer.Option("--untuned", help="Pin the run's job to no tuning.")] = False,
    release: Annotated[bool, typer.Option("--release", help="Let the run's job be planned anew.")] = False,
) -> None:
    """Give a job the plan of one of its past runs from now on, or no tuning; or release it.

    Example: mradvisor pin 20270102-0315
    """
    if untuned and release:
        raise AdvisorError("give --untuned or --release, not both")
    run_id, job = stored.one_job(database.connect(), run_id, number)
    shape = UNTUNED if untuned else job.decision.plan.shape
    if shape is None and not release:
        raise AdvisorError(f"run {run_id} is from a release that did not keep plans; pin a later one, or --untuned")
    pinned_to = "no tuning" if untuned else f"the plan of run {run_id}"
    said = "is released" if release else f"is pinned to {pinned_to}"
    with context.obj.changing("pin", job.execution.name, said) as db:
        if shape is None or release:
            pins.release(db, job.decision.fingerprint)
        else:
            pins.put(db, job.decision.fingerprint, Pin(run=run_id, shape=shape))
    print(f"{printable(job.execution.name) or 'The job'} {said}.")
