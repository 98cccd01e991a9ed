"""Shows a bill on a terminal. Whatever a user named is printed as text, never as markup."""

from collections.abc import Sequence

from rich.console import Console

from mradvisor.model.bill import Bill, Grouping, RecurringJob, Totals
from mradvisor.model.errors import printable
from mradvisor.model.report import Finding
from mradvisor.model.units import amount, plural
from mradvisor.report import bill_words as words
from mradvisor.report import listings, terminal


def show(bill: Bill, by: Grouping | None, limit: int) -> None:
    out = terminal.console()
    out.print(printable(words.title(bill)), style="dim")
    if bill.jobs:
        out.print(printable(words.verdict(bill)), style="bold")
        out.print(terminal.table(["", ""], _summary(bill)))
        if by:
            _show_ranking(out, bill, by, bill.by[by])
        else:
            _show_jobs(out, bill, limit)
    if unread := bill.read.unread:
        out.print(f"\n{plural(len(unread), 'file')} could not be read", style="bold")
        for problem in unread[:limit]:
            out.print(f"  {printable(problem.problem)}", soft_wrap=True)
        _show_rest(out, len(unread) - limit)


def _summary(bill: Bill) -> list[tuple[str, str]]:
    rows = (
        [("Read", f"{bill.read.new_runs:,} new; the others were known")]
        if bill.read.new_runs < bill.totals.runs
        else []
    )
    if trend := words.trend(bill):
        daily = [day.gb_hours if day else 0.0 for day in words.every_day(bill, listings.SPARK_POINTS)]
        rows.append(("Trend", f"{listings.spark(daily, max(daily))} {trend}"))
    return [*rows, ("mradvisor", words.saved(bill.saved))]


def _show_jobs(out: Console, bill: Bill, limit: int) -> None:
    _show_ranking(out, bill, "job", bill.jobs[:limit])
    _show_rest(out, len(bill.jobs) - limit)
    for job in bill.jobs[:limit]:
        _show_findings(out, job, limit)
    for table in words.tables(bill):
        out.print(f"\n{table.heading}", style="bold")
        out.print(terminal.table(table.headers, table.rows[:limit]))
        _show_rest(out, len(table.rows) - limit)
    if bill.site_defaults:
        out.print("--conf FILE writes them as a mapred-site.xml", style="dim")


def _show_ranking(out: Console, bill: Bill, what: str, lines: Sequence[Totals]) -> None:
    columns = {
        "runs": [f"{line.runs:,}" for line in lines],
        "GB-hours": [amount(line.gb_hours) for line in lines],
        "wasted": [f"{amount(line.wasted_gb_hours)} ({words.waste_share(line)})" for line in lines],
        "time lost": [words.hours(line.lost_hours) for line in lines],
    }
    if bill.totals.cost is not None:
        columns["cost"] = [words.money(bill, line.cost) for line in lines]
        columns["to save"] = [words.money(bill, line.wasted_cost) for line in lines]
    if users := [line.user for line in lines if isinstance(line, RecurringJob)]:
        columns["user"] = users
    columns[what] = [line.name for line in lines]
    print("", listings.columns(list(columns), zip(*columns.values(), strict=True)), sep="\n", flush=True)


def _show_findings(out: Console, job: RecurringJob, limit: int) -> None:
    if job.findings:
        heading = printable(f"{job.name or 'unnamed job'} ({job.user}, {job.queue})")
        out.print(f"\n{heading}", style="bold")
    for finding in job.findings[:limit]:
        evidence = f"{finding.evidence} ({words.how_often(finding, job.runs)})"
        terminal.show_finding(out, Finding(finding.rule, evidence, finding.advice, finding.values), job.engine)
    _show_rest(out, len(job.findings) - limit)


def _show_rest(out: Console, count: int) -> None:
    if count > 0:
        out.print(f"and {count:,} more; --limit shows them", style="dim")
