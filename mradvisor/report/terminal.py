"""Runs and references in, text for a terminal out. Whatever a user named is printed as plain text, never as markup."""

import itertools
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mradvisor.model.advice import Advice, Change, Outcome, Run
from mradvisor.model.errors import printable
from mradvisor.model.profile import SetProfile
from mradvisor.model.reference import Reference, ScaledSettings
from mradvisor.report import lines

BLOCKS = "▁▂▃▄▅▆▇█"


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


def size(count: float) -> str:
    unit, scale = next((each for each in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)) if count >= each[1]), ("KB", 1e3))
    return f"{count / scale:,.1f} {unit}"


def show_run(run: Run) -> None:
    out = console()
    out.print(f"Run {run.id}, {run.started_at}" if run.id else "Dry run: nothing was submitted", style="dim")
    for number, advice in enumerate(run.jobs, 1):
        title = printable(advice.name) or "unnamed job"
        out.print(f"\n{f'Job {number}: ' if len(run.jobs) > 1 else ''}{title}", style="bold")
        out.print(table(["", ""], _facts(advice)))
        _changes(out, "Changed" if run.id else "Would change", advice.settings)
        _changes(out, "Advised, but not applied", advice.advised)
        if advice.left_alone:
            out.print("\nLeft alone", style="bold")
            for objection, group in itertools.groupby(advice.left_alone, key=lambda each: each.objection):
                _entry(out, [Text(each.name) for each in group], str(objection))
        if advice.probe.sets:
            out.print("\nProbe", style="bold")
            out.print(
                _sets(
                    advice.probe.sets,
                    {vote.config: f"{vote.reference} ({vote.r_boundary:,.0f})" for vote in advice.match.votes},
                )
            )
        if advice.rendered_file:
            out.print(f"\nSettings file: {advice.rendered_file}", style="dim", soft_wrap=True)
    if run.note:
        out.print(f"\n{run.note}", style="dim")


def _facts(advice: Advice) -> list[tuple[str, str]]:
    cluster, spill = advice.cluster, advice.spill
    where = "local mode" if cluster.is_local else f"YARN, {cluster.nodes} node{'s' * (cluster.nodes != 1)}"
    maps = f"{advice.maps_before} → {advice.maps}" if advice.maps != advice.maps_before else advice.maps
    facts = [("Predicted", predicted)] if (predicted := lines.prediction(advice)) else []
    if advice.outcome:
        facts.append(("Happened", _outcome(advice.outcome, len(advice.settings))))
    if advice.untuned:
        facts.append(("Held back", str(advice.untuned)))
    facts.append(
        ("Job", f"{size(advice.input_bytes)}; maps {maps}; reducers {advice.reducers}; {where}, {cluster.cores} cores")
    )
    facts.append(("Profile", lines.probe(advice) + (f"; {lines.match(advice)}" if advice.probe.sets else "")))
    if spill.spills_per_map:
        cost = (
            f"about {spill.penalty_seconds:.1f} s of seeks"
            if spill.penalty_seconds
            else "no cost on flash or in the page cache"
        )
        shares = f"{spill.interfered_share:.0%} of writes interfered ({spill.interfered_share_before:.0%} untuned)"
        facts.append(
            ("Spills", f"{spill.spills_per_map} a map, {spill.concurrent_maps} maps at once; {shares}: {cost}")
        )
    return facts


def _outcome(outcome: Outcome, changes: int) -> str:
    if outcome.seconds is None:
        return f"{outcome.job_id} was {outcome.state.lower()}; the driver did not wait for its end"
    text = f"{outcome.job_id} {outcome.state.lower()} in {outcome.seconds:.1f} s"
    if outcome.not_taken:
        text += f"; the submitted job lacked {', '.join(outcome.not_taken)}"
    elif changes and outcome.maps is not None:
        text += f"; all {changes} settings took"
    if "MAP_OUTPUT_RECORDS" in outcome.counters:
        text += f"; {outcome.counters['MAP_OUTPUT_RECORDS']:,} records mapped"
        text += f", {outcome.counters.get('SPILLED_RECORDS', 0):,} spilled"
    return text


def _changes(out: Console, title: str, changes: Sequence[Change]) -> None:
    if changes:
        out.print(f"\n{title}", style="bold")
    for reason, group in itertools.groupby(changes, key=lambda change: change.reason):
        heads = [
            Text.assemble(f"{each.name}  {printable(each.before or 'unset')} → ", (printable(each.after), "green"))
            for each in group
        ]
        _entry(out, heads, reason)


def _entry(out: Console, heads: list[Text], reason: str) -> None:
    for head in heads:
        out.print(Padding(head, (0, 0, 0, 2), expand=False))
    out.print(Padding(Text(printable(reason), style="dim"), (0, 0, 0, 6), expand=False))


def _sets(sets: Sequence[SetProfile], votes: dict[str, str]) -> Table:
    def spark(means: Sequence[float]) -> str:
        """From 0 to 200% of a core."""
        picked = [means[n * len(means) // min(12, len(means))] for n in range(min(12, len(means)))]
        return "".join(BLOCKS[min(7, int(mean / 25))] for mean in picked)

    headers = ["maps x split, sort buffer", "repeats", "CPU", "over time", *(["nearest (r_boundary)"] if votes else [])]
    rows = (
        [
            each.config,
            each.repeats,
            f"{each.cpu_seconds * 1000:.0f} ms",
            spark(each.series.mean),
            votes.get(str(each.config), ""),
        ]
        for each in sets
    )
    return table(headers, (row[: len(headers)] for row in rows))


def _scaled(settings: ScaledSettings) -> str:
    parts = [f"{settings.records_per_spill:,} records a spill"] if settings.records_per_spill else []
    parts += [f"{settings.waves} wave{'s' * (settings.waves != 1)} of maps"] if settings.waves else []
    return ", ".join(parts) or "none: no full run was seen"


def show_references(references: Sequence[Reference]) -> None:
    rows = [
        (each.name, "shipped" if each.shipped else "yours", each.recorded_at[:10], _scaled(each.settings))
        for each in references
    ]
    console().print(table(["name", "from", "recorded", "best settings"], rows))


def show_reference(reference: Reference) -> None:
    flow, out = reference.profile.flow, console()
    out.print(printable(reference.name), style="bold")
    facts = [
        ("Measured", f"{reference.recorded_at[:10]} on {reference.measured_on}"),
        ("Best settings", _scaled(reference.settings)),
        (
            "Map output",
            f"{flow.records_per_byte * 1000:,.1f} records for each KB of input, {flow.record_bytes:.0f} bytes each",
        ),
        ("Combiner", f"leaves {flow.combined_share:.0%} of a spill of {flow.spill_records:,.0f} records"),
    ]
    out.print(table(["", ""], facts), "", _sets(reference.profile.sets, {}))
