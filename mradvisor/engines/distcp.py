"""DistCp. Its splits are ranges of a list of files, and its own options decide how those are dealt out."""

import math
import shlex
from collections.abc import Collection, Iterator, Mapping

from mradvisor.engines.copier import Copier
from mradvisor.engines.engine import as_flags
from mradvisor.model import settings
from mradvisor.model.cluster import Cluster
from mradvisor.model.job import Job
from mradvisor.model.plan import Change
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.record import MB
from mradvisor.model.risk import Kind
from mradvisor.model.units import plural, size

PACKAGE = "org.apache.hadoop.tools."
# The listing counts folders too.
FILES, BYTES = "mapred.number.of.records", "mapred.total.bytes.expected"
# Each option's setting, and what DistCp puts there if the option is not given (DistCpConstants).
OPTIONS = {
    "-m": (settings.MAPS_HINT, "20"),
    "-strategy": ("distcp.copy.strategy", "uniformsize"),
    "-blocksperchunk": ("distcp.blocks.per.chunk", "0"),
    "-bandwidth": ("distcp.map.bandwidth.mb", "100"),
}
IDENTIFYING = "sync.folders", "copy.overwrite", "delete.missing.source", "preserve.status", "skip.crc", "copy.strategy"
# Assumed: a map repays its start once it has so much to copy.
MAP_BYTES, MAP_FILES = 64 * MB, 200
# DynamicInputFormat needs several files for each map before a quick map can take over from a slow one.
DYNAMIC_FILES_PER_MAP = 10
USUAL_BLOCK_BYTES = 128 * MB


def _count(job: Job, name: str) -> int:
    return int(job.text(name)) if job.text(name).isdecimal() else 0


class DistCp(Copier):
    name, title = "distcp", "DistCp"
    has_own_terms = True
    unprobed = Objection(why=Why.NOT_SAMPLED, detail="DistCp only copies files, so a sample would show nothing")

    def recognises(self, job: Job) -> bool:
        return job.role("mapper") == f"{PACKAGE}mapred.CopyMapper"

    def identifying_settings(self, job: Job) -> dict[str, str]:
        return {f"distcp.{name}": job.text(f"distcp.{name}") for name in IDENTIFYING}

    def recurring_marks(self, job: Job) -> tuple[str, ...]:
        return job.name, job.text("distcp.target.final.path")

    def input_bytes(self, job: Job) -> int:
        return _count(job, BYTES)

    def driver_waits(self, calls: Collection[str], command: str) -> bool:
        return f"{PACKAGE}DistCp.execute" in calls and f"{PACKAGE}DistCp.main" in calls and "-async" not in command

    def own_changes(self, job: Job, cluster: Cluster, threads: int) -> Iterator[Change]:
        if cluster.is_local:
            return
        for option, value, reason in _wanted(job, cluster, threads):
            name, usual = OPTIONS[option]
            if job.text(name).removesuffix(".0") in ("", usual):
                yield Change(name=option, before=usual, after=str(value), reason=reason, kind=Kind.NEUTRAL)

    def advice(self, values: Mapping[str, str]) -> str:
        """Hadoop takes -D only before a tool's own options."""
        own = shlex.join(word for name in OPTIONS if name in values for word in (name, values[name]))
        return f"{as_flags({name: value for name, value in values.items() if name not in OPTIONS})} {own}".strip()


def _wanted(job: Job, cluster: Cluster, threads: int) -> Iterator[tuple[str, object, str]]:
    files, total_bytes = max(1, _count(job, FILES)), _count(job, BYTES)
    maps = max(1, min(threads, math.ceil(total_bytes / MAP_BYTES + files / MAP_FILES)))
    blocks = total_bytes // (_count(job, "dfs.blocksize") or USUAL_BLOCK_BYTES)
    # Chunks are joined by `concat`, and DistCp refuses them beside -append.
    can_chunk = job.text("distcp.target.final.path").startswith("hdfs:") and not job.flag("distcp.copy.append")
    if files <= maps and blocks >= 2 * maps and can_chunk:
        yield "-blocksperchunk", blocks // (2 * maps), f"only chunks let {maps:,} maps share so few large files"
    else:
        maps = min(maps, files)
    if maps != len(job.splits):
        listed = f"{files:,} files and folders of {size(total_bytes)} in all"
        yield "-m", maps, f"{plural(maps, 'map')} in place of {len(job.splits):,}, for {listed}"
    if (len(cluster.groups) > 1 or cluster.running_jobs) and maps > 1 and files >= DYNAMIC_FILES_PER_MAP * maps:
        yield "-strategy", "dynamic", "the workers are unlike or busy, so quick maps should take over from slow ones"
    link_mb = (cluster.link_bytes_per_second or 0) / MB / math.ceil(maps / cluster.nodes)
    if link_mb > int(OPTIONS["-bandwidth"][1]):
        yield "-bandwidth", math.ceil(link_mb), f"each map could have {link_mb:,.0f} MB/s of its worker's link"
