"""Builds the message that has the shim apply a plan to the live job."""

import base64

from mradvisor.hadoop.channel import Message
from mradvisor.model import settings
from mradvisor.model.advice import Plan, Range, Reach


def application(plan: Plan, xml: str, run_id: str) -> Message:
    """`xml` is the plan as it was rendered."""
    notes = {settings.RUN_ID: run_id, settings.CHANGED: ",".join(change.name for change in plan.settings)}
    fields: dict[str, object] = {
        "xml": base64.urlsafe_b64encode(xml.encode()),
        "lasting": [settings.PROGRESS_POLL, settings.COMPLETION_POLL],
        "rescue": str(plan.no_rescue is None and plan.reach > Reach.POLLING).lower(),
        **{f"range.{name}": [getattr(each, name) for each in plan.ranges] for name in Range.__struct_fields__},
    }
    return Message.of("apply", fields | {"note.name": list(notes), "note.value": list(notes.values())})
