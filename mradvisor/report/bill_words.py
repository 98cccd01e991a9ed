"""Words a bill: the sentences and tables that the terminal and the page both show."""

import datetime
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mradvisor.model.bill import Bill, JobFinding, Node, Saved, SiteDefault, Slower, Totals
from mradvisor.model.units import amount, duration, plural, size

WEEK_DAYS = 7


class Table(NamedTuple):
    heading: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def title(bill: Bill) -> str:
    if not bill.days:
        return f"No finished job{f' since {bill.since}' if bill.since else ''} in {', '.join(bill.read.sources)}"
    first, last = bill.days[0].name, bill.days[-1].name
    days = f"on {first}" if first == last else f"from {first} to {last}"
    return f"{plural(bill.totals.runs, 'run')} of {plural(len(bill.jobs), 'job')}, {days}"


def money(bill: Bill, cost: float | None) -> str:
    return "" if cost is None else f"{cost:,.2f} {bill.currency}".strip()


def hours(count: float) -> str:
    return duration(count * 3600) if count else "0 s"


def waste_share(line: Totals) -> str:
    return f"{line.wasted_gb_hours / (line.gb_hours or 1):.0%}"


def verdict(bill: Bill) -> str:
    totals = bill.totals
    said = f"About {amount(totals.wasted_gb_hours)} of {amount(totals.gb_hours)} GB-hours could be saved"
    said += f" ({waste_share(totals)}), and {hours(totals.lost_hours)} of the runs' {hours(totals.hours)}"
    if totals.cost is not None:
        said += f": {money(bill, totals.wasted_cost)} of {money(bill, totals.cost)}"
    return said


def trend(bill: Bill) -> str | None:
    """Compare the last whole days with as many before them. The last day may have only begun."""
    days = every_day(bill)[:-1]
    if not (count := min(WEEK_DAYS, len(days) // 2)):
        return None
    before, now = (sum(day.gb_hours for day in part if day) for part in (days[-2 * count : -count], days[-count:]))
    if not before:
        return None
    return f"{amount(now)} GB-hours in the last {plural(count, 'whole day')}, {now / before - 1:+.0%} on as many before"


def every_day(bill: Bill, most: int = 90) -> list[Totals | None]:
    """List the last so many days, with None for one on which no job ended."""
    if not bill.days:
        return []
    by_number = {datetime.date.fromisoformat(day.name).toordinal(): day for day in bill.days}
    last = max(by_number)
    return [by_number.get(number) for number in range(max(min(by_number), last - most + 1), last + 1)]


def saved(savings: Saved) -> str:
    if not savings.runs:
        return "none of these runs went through mradvisor"
    parts = [f"it launched {plural(savings.runs, 'run')}"]
    if savings.measured_runs:
        gain = f"{_gain(savings.measured_hours, hours)} and {_gain(savings.measured_gb_hours, amount)} GB-hours"
        parts.append(f"measured against untuned runs, it {gain} in {savings.measured_runs:,}")
    if savings.predicted_runs:
        parts.append(f"by prediction only, it {_gain(savings.predicted_hours, hours)} in {savings.predicted_runs:,}")
    return "; ".join(parts)


def _gain(count: float, shown: Callable[[float], str]) -> str:
    return f"{'saved' if count >= 0 else 'lost'} {shown(abs(count))}"


def how_often(finding: JobFinding, runs: int) -> str:
    said = f"in {finding.runs:,} of {plural(runs, 'run')}"
    if finding.wasted_gb_hours:
        said += f", {amount(finding.wasted_gb_hours)} GB-hours"
    if finding.lost_hours:
        said += f", {hours(finding.lost_hours)}"
    return said if finding.is_in_last_run else f"{said}; not in its last run"


def tables(bill: Bill) -> list[Table]:
    failures = [
        (failed.cause, f"{failed.runs:,}", amount(failed.gb_hours), ", ".join(failed.jobs)) for failed in bill.failures
    ]
    found = [
        Table("Jobs that have got slower", ["job", "user", "time", "with"], list(map(_slower, bill.slower))),
        Table("Failures by cause", ["cause", "runs", "GB-hours", "most often"], failures),
        Table("Slow or failing nodes", ["node", "attempts", "what was seen"], list(map(_node, bill.nodes))),
        Table(
            "Site defaults to review",
            ["setting", "value", "of the work", "why"],
            list(map(_default, bill.site_defaults)),
        ),
    ]
    return [table for table in found if table.rows]


def _slower(job: Slower) -> list[str]:
    before, now = job.input_bytes_before, job.input_bytes_now
    changes = [f"input {size(before)} → {size(now)}" if now > 1.1 * before else "no more input"]
    changes += (f"another {name}" for name in job.changed_settings)
    return [job.name, job.user, f"{duration(job.seconds_before)} → {duration(job.seconds_now)}", "; ".join(changes)]


def _default(default: SiteDefault) -> list[str]:
    saves = f"; it would save {amount(default.saves_gb_hours)} GB-hours" if default.saves_gb_hours else ""
    value = f"{default.before or 'unset'} → {default.after}"
    return [default.name, value, f"{default.share_of_work:.0%}", default.reason + saves]


def _node(node: Node) -> list[str]:
    seen = [f"{node.failed_attempts:,} failed"] if node.is_failing else []
    if node.is_slow:
        seen.append(f"its tasks take {node.slowness:.1f} times as long as their like")
    return [node.name, f"{node.attempts:,}", "; ".join(seen)]
