"""Builds the message that has the shim apply a plan to the live job."""

import base64
import struct
import zlib

from mradvisor.hadoop.channel import Message
from mradvisor.model import settings
from mradvisor.model.plan import Plan
from mradvisor.model.risk import Reach


def application(plan: Plan, xml: str, run_id: str) -> Message:
    """`xml` is the plan as it was rendered."""
    notes = {settings.RUN_ID: run_id, settings.CHANGED: ",".join(change.name for change in plan.settings)}
    fields: dict[str, object] = {
        "xml": base64.urlsafe_b64encode(xml.encode()),
        "lasting": [settings.PROGRESS_POLL, settings.COMPLETION_POLL],
        "rescue": str(plan.no_rescue is None and plan.reach > Reach.POLLING).lower(),
        **({"ranges": _packed(plan)} if plan.ranges else {}),
    }
    return Message.of("apply", fields | {"note.name": list(notes), "note.value": list(notes.values())})


def _packed(plan: Plan) -> bytes:
    """Pack the ranges for Recut.java, in a few bytes each: a driver's heap may have little room left."""
    rows = b"".join(struct.pack(">iqq", each.split, each.start, each.length) for each in plan.ranges)
    return base64.urlsafe_b64encode(zlib.compress(struct.pack(">i", len(plan.ranges)) + rows, 1))
