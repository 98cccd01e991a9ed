"""Says how one map may read several of a job's splits, if at all."""

import re
from collections.abc import Callable

import numpy as np

from mradvisor.decide.sizes import CUT_ANYWHERE, Sizes
from mradvisor.model import classes, settings
from mradvisor.model.job import ROLES, Job
from mradvisor.model.proof import Aspect

FORMAT_SETTINGS = *ROLES["input"], "mapreduce.input.multipleinputs.dir.formats"
# In the old API one run of a mapper has one key and one value for all records. With these formats their classes are
# the same for every file, as those of a sequence file need not be.
FIXED_CLASSES = re.compile(
    r"|org\.apache\.hadoop\.mapred\.(Text|KeyValueText|FixedLength|SequenceFileAsText|SequenceFileAsBinary)InputFormat"
)


def runner(job: Job, sizes: Sizes, is_granted: Callable[[Aspect], bool]) -> str | None:
    """Name the class that runs the mapper over a map's pieces. One run is preferred, since it is set up once."""
    if not all(split.path for split in job.splits) or _is_cut_by_choice(job, sizes):
        return None
    fits_every_file = job.flag(settings.NEW_API) or FIXED_CLASSES.fullmatch(job.role("input"))
    if fits_every_file and not any(split.tag for split in job.splits[:1]) and is_granted("files"):
        return classes.ONE_RUN
    return classes.TURNS if is_granted("turns") else None


def _is_cut_by_choice(job: Job, sizes: Sizes) -> bool:
    """Tell whether the job's format has its own idea of how much one map should do."""
    if CUT_ANYWHERE.fullmatch(job.role("input")):
        return False
    inside_blocks = int(np.count_nonzero(sizes.starts % max(1, job.block_bytes)))
    # The old API aims at two maps for each of the job's mappers.
    by_default = 0 if job.flag(settings.NEW_API) else len({split.tag for split in job.splits})
    return inside_blocks > by_default or any("NLineInputFormat" in job.text(name) for name in FORMAT_SETTINGS)
