"""A run or a reference in, text for a terminal out. Whatever a user named is printed as text, never as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mradvisor.model.advice import Advice, Run
from mradvisor.model.errors import printable
from mradvisor.model.profile import SetProfile
from mradvisor.model.reference import Reference
from mradvisor.report import facts, listings


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    made = Table(
        box=box.SIMPLE_HEAD if any(headers) else None, show_header=any(headers), show_edge=False, pad_edge=False
    )
    for header in headers:
        made.add_column(header, overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(str(cell))) for cell in row))
    return made


def show_run(run: Run) -> None:
    out = console()
    out.print(facts.title(run), style="dim")
    for number, advice in enumerate(run.jobs, 1):
        name = printable(advice.name) or "unnamed job"
        out.print(f"\n{f'Job {number}: ' if len(run.jobs) > 1 else ''}{name}", style="bold")
        _show_job(out, advice)
    if run.note:
        out.print(f"\n{run.note}", style="dim")


def _show_job(out: Console, advice: Advice) -> None:
    def section(heading: str, entries: Iterable[tuple[Iterable[Text], Iterable[str]]]) -> None:
        for number, (heads, notes) in enumerate(entries):
            if not number:
                out.print(f"\n{heading}", style="bold")
            for head in heads:
                out.print(Padding(head, (0, 0, 0, 2), expand=False))
            for note in notes:
                out.print(Padding(Text(printable(note), style="dim"), (0, 0, 0, 6), expand=False))

    def arrow(name: str, before: str | None, after: str) -> Text:
        return Text.assemble(printable(f"{name}  {before or 'unset'} → "), (printable(after), "green"))

    is_tuned = advice.settings and not (advice.outcome and advice.outcome.rescue)
    out.print(printable(facts.verdict(advice)), style="bold green" if is_tuned else "bold")
    out.print(table(["", ""], facts.summary(advice)))
    for heading, groups in facts.changes(advice):
        section(
            heading, (([arrow(c.name, c.before, c.after) for c in group.changes], [group.reason]) for group in groups)
        )
    section("With the owner's word", (([Text(gain)], [how]) for gain, how in facts.offers(advice)))
    section(
        "Findings",
        (
            (
                [Text.assemble((each.rule, "yellow"), f"  {printable(each.evidence)}")],
                [each.advice, *(f"{name}={value}" for name, value in each.values.items())],
            )
            for each in advice.findings
        ),
    )
    if since := advice.since:
        heads = [arrow(each.what, each.before, each.after) for each in since.differences]
        section(f"Since the last good run, {since.run}", [(heads or [Text("nothing of note has changed")], [])])
    section("Left alone", ((map(Text, names), [reason]) for reason, names in facts.left_alone(advice)))
    if advice.probe.sets:
        votes = {vote.config: f"{vote.reference} ({vote.r_boundary:,.0f})" for vote in advice.match.votes}
        out.print("\nProbe", style="bold")
        out.print(_sets(advice.probe.sets, votes))
    if advice.rendered_file:
        out.print(f"\nSettings file: {printable(advice.rendered_file)}", style="dim", soft_wrap=True)


def _sets(sets: Sequence[SetProfile], votes: dict[str, str]) -> Table:
    headers = ["maps x split, sort buffer", "repeats", "CPU", "over time", *(["nearest (r_boundary)"] if votes else [])]
    rows = (
        [
            each.config,
            each.repeats,
            f"{each.cpu_seconds * 1000:.0f} ms",
            listings.spark(each.series.mean, 200),
            votes.get(str(each.config), ""),
        ]
        for each in sets
    )
    return table(headers, (row[: len(headers)] for row in rows))


def show_reference(reference: Reference) -> None:
    flow, out = reference.profile.flow, console()
    out.print(printable(reference.name), style="bold")
    emitted = f"{flow.records_per_byte * 1000:,.1f} records for each KB of input, {flow.record_bytes:.0f} bytes each"
    rows = [
        ("From", listings.origin(reference)),
        *([("Note", reference.note)] if reference.note else []),
        ("Measured", f"{reference.recorded_at[:10]} on {reference.measured_on}"),
        ("Best settings", listings.scaled(reference.settings)),
        *(("Tried", f"{each.seconds:.1f} s with {listings.scaled(each.settings)}") for each in reference.trials),
        ("Map output", emitted),
        ("Combiner", f"leaves {flow.combined_share:.0%} of a spill of {flow.spill_records:,.0f} records"),
    ]
    out.print(table(["", ""], rows), "", _sets(reference.profile.sets, {}))
