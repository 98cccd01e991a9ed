"""Shows a report or a reference on a terminal. Whatever a user named is printed as text, never as markup."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mradvisor.model.decision import Decision
from mradvisor.model.errors import printable
from mradvisor.model.match import Vote
from mradvisor.model.profile import SetProfile
from mradvisor.model.reference import Reference
from mradvisor.model.report import Finding, JobReport, Report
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


def show_report(report: Report) -> None:
    out = console()
    out.print(facts.title(report), style="dim")
    for number, job in enumerate(report.jobs, 1):
        name = printable(job.execution.name) or "unnamed job"
        out.print(f"\nJob {number}: {name}" if len(report.jobs) > 1 else f"\n{name}", style="bold")
        _show_job(out, job)
    if report.note:
        out.print(f"\n{report.note}", style="dim")


class _Entry(NamedTuple):
    heads: Sequence[Text]
    notes: Sequence[str] = ()


def _show_job(out: Console, job: JobReport) -> None:
    went_well = facts.went_well(job)
    out.print(printable(facts.verdict(job)), style="bold green" if job.plan.settings and went_well else "bold")
    out.print(table(["", ""], facts.summary(job)))
    if not went_well:
        _show_findings(out, job)
    for heading, groups in facts.changes(job):
        _show_section(out, heading, list(map(_changes, groups)))
    offers = [_Entry([Text(gain)], [how]) for gain, how in facts.offers(job.plan)]
    _show_section(out, "With the owner's word", offers)
    if went_well:
        _show_findings(out, job)
    if job.since:
        heads = [_arrow(changed.what, changed.before, changed.after) for changed in job.since.differences]
        entry = _Entry(heads or [Text("nothing of note has changed")])
        _show_section(out, facts.since(job.since), [entry])
    left_alone = [_Entry(list(map(Text, names)), [reason]) for reason, names in facts.left_alone(job)]
    _show_section(out, "Left alone", left_alone)
    if job.decision:
        _show_sources(out, job.decision)


def _show_section(out: Console, heading: str, entries: Sequence[_Entry]) -> None:
    if entries:
        out.print(f"\n{heading}", style="bold")
    for entry in entries:
        _show_entry(out, entry)


def _show_entry(out: Console, entry: _Entry) -> None:
    for head in entry.heads:
        out.print(Padding(head, (0, 0, 0, 2), expand=False))
    for note in entry.notes:
        out.print(Padding(Text(printable(note), style="dim"), (0, 0, 0, 6), expand=False))


def _arrow(name: str, before: str | None, after: str) -> Text:
    return Text.assemble(printable(f"{name}  {before or 'unset'} → "), (printable(after), "green"))


def _changes(group: facts.Group) -> _Entry:
    return _Entry([_arrow(change.name, change.before, change.after) for change in group.changes], [group.reason])


def _show_findings(out: Console, job: JobReport) -> None:
    if job.findings:
        out.print("\nFindings", style="bold")
    for finding in job.findings:
        show_finding(out, finding, job.execution.engine)


def show_finding(out: Console, finding: Finding, engine: str | None) -> None:
    head = Text.assemble((finding.rule, "yellow"), f"  {printable(finding.evidence)}")
    _show_entry(out, _Entry([head], [finding.advice]))
    for line in facts.to_paste(engine, finding):  # A line that we wrapped would be pasted as two commands.
        out.print(f"      {printable(line)}", style="green", soft_wrap=True)


def _show_sources(out: Console, decision: Decision) -> None:
    if decision.probe.sets:
        out.print("\nProbe", style="bold")
        out.print(_sets(decision.probe.sets, decision.match.votes))
    if decision.rendered_file:
        out.print(f"\nSettings file: {printable(decision.rendered_file)}", style="dim", soft_wrap=True)


def _sets(sets: Sequence[SetProfile], votes: Sequence[Vote] = ()) -> Table:
    headers = ["maps x split, sort buffer", "repeats", "CPU", "over time"]
    if votes:
        headers += "nearest (distance)", "r_boundary", "nearest by that"
    voted = {
        vote.config: [f"{vote.reference} ({vote.distance:.2f})", f"{vote.r_boundary:,.0f}", vote.by_curve_alone]
        for vote in votes
    }
    rows = []
    for measured in sets:
        cpu, curve = f"{measured.cpu_seconds * 1000:.0f} ms", listings.spark(measured.series.mean, 200)
        row = [measured.config, measured.repeats, cpu, curve, *voted.get(str(measured.config), [""] * 3)]
        rows.append(row[: len(headers)])
    return table(headers, rows)


def show_reference(reference: Reference) -> None:
    flow, out = reference.profile.flow, console()
    out.print(printable(reference.name), style="bold")
    emitted = f"{flow.records_per_byte * 1000:,.1f} records for each KB of input, {flow.record_bytes:.0f} bytes each"
    gain = f"; {reference.gain:.0%} less time than the model's own plan" if reference.gain else ""
    rows = [
        ("From", listings.origin(reference)),
        *([("Note", reference.note)] if reference.note else []),
        ("Measured", f"{reference.recorded_at[:10]} on {reference.measured_on}"),
        ("Settings", listings.scaled(reference.settings) + gain),
        *([("Corrections", listings.corrections(reference.corrections))] if reference.corrections else []),
        *(("Tried", f"{timing.seconds:.1f} s with {listings.scaled(timing.settings)}") for timing in reference.timings),
        ("Map output", emitted),
    ]
    if flow.combined_share < 1:
        rows.append(("Combiner", f"leaves {flow.combined_share:.0%} of a spill of {flow.spill_records:,.0f} records"))
    out.print(table(["", ""], rows), "", _sets(reference.profile.sets))
