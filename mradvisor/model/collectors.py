"""Names the classes that can collect a map's output. A map takes the first of its list that starts."""

from mradvisor.model import settings
from mradvisor.model.job import Job

STOCK = "org.apache.hadoop.mapred.MapTask$MapOutputBuffer"
NATIVE = "mradvisor.task.NativeSort"
SURVEY = "mradvisor.task.Survey"


def is_stock(job: Job) -> bool:
    """A site's own collector may belong to a shuffle of its own."""
    return job.text(settings.COLLECTOR) in ("", STOCK)
