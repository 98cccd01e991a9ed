"""Builds the message that has the shim apply a plan to the live job."""

import zlib
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from mradvisor.engines.engine import WAITING_CALLS
from mradvisor.hadoop import diagnostics, ending
from mradvisor.hadoop.class_archive import Archive
from mradvisor.hadoop.messages.hook import Apply, Cut, CutPage, EarlierMaster, Following, RescueOrders
from mradvisor.model import settings
from mradvisor.model.outcome import Cause
from mradvisor.model.plan import Plan, Range

PAGE_CUTS = 2000
TASK_PACKAGE = "mradvisor.task."
# More names than this would take heap that the driver had.
MAX_OUTPUT_ENTRIES = 20_000
# The longest wait for an ended job's master to exit. It takes 5 s, but a node that has died never says so.
MASTER_WAIT_MS = 15_000


def application(
    plan: Plan,
    xml: str,
    run_id: str,
    slip: str | None,
    rescue: RescueOrders | None,
    task_files: Mapping[str, bytes] = {},
    earlier_masters: Sequence[EarlierMaster] = (),
    class_archive: Archive | None = None,
    notes: Mapping[str, str] = {},
) -> Apply:
    """Build the message. `xml` is the plan as it was rendered."""
    return Apply(
        xml=xml.encode(),
        before_prefix=settings.BEFORE,
        notes={settings.RUN_ID: run_id, settings.CHANGED: ",".join(change.name for change in plan.settings), **notes},
        lasting=[settings.PROGRESS_POLL, settings.COMPLETION_POLL],
        cut_pages=list(_cut_pages(plan.ranges)),
        runner=plan.values.get(settings.COMBINE),
        takes_other_splits=plan.is_regrouped,
        ships_code=any(TASK_PACKAGE in change.after for change in plan.settings),
        class_archive=str(class_archive.file) if class_archive and plan.shape and plan.shape.class_archive else None,
        task_files=dict(task_files),
        earlier_masters=list(earlier_masters),
        following=Following(waiting_calls=list(WAITING_CALLS), max_tasks=ending.MAX_TASKS, slip=slip, rescue=rescue),
    )


def rescue_orders(folders: Sequence[str], task_files: str) -> RescueOrders:
    self_kill = diagnostics.CAUSES[Cause.ABOVE_MAXIMUM]
    return RescueOrders(
        folders=list(folders),
        task_files=task_files,
        max_entries=MAX_OUTPUT_ENTRIES,
        self_kill=self_kill,
        master_wait_ms=MASTER_WAIT_MS,
    )


def earlier_master(job_id: str, *, is_dismissed: bool, is_awaited: bool) -> EarlierMaster:
    return EarlierMaster(job_id=job_id, is_dismissed=is_dismissed, wait_ms=MASTER_WAIT_MS if is_awaited else 0)


def _cut_pages(ranges: Sequence[Range]) -> Iterator[bytes]:
    for first in range(0, len(ranges), PAGE_CUTS):
        cuts = msgspec.convert(ranges[first : first + PAGE_CUTS], list[Cut], from_attributes=True)
        yield zlib.compress(msgspec.msgpack.encode(CutPage(cuts=cuts)), 1)
