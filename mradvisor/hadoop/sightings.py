"""Reads what task/Survey.java has put among a job's counters."""

import re
from collections.abc import Iterable, Iterator

from mradvisor.hadoop.messages.common import Count
from mradvisor.model.workers import Sighting

GROUP = "mradvisor.workers"
# cores=0.45 snappy native native-snappy archive=true
SAID = re.compile(r"cores=(\d{1,5}\.\d\d)( snappy)?( native)?(?: native-(snappy))?(?: archive=(true|false))?")


def among(counters: Iterable[Count], at: float, hadoop_version: str) -> Iterator[Sighting]:
    for count in counters:
        if count.group == GROUP and count.value > 0 and (said := SAID.fullmatch(count.name)):
            cores, codecs, native, native_codec, archive = said.groups("")
            yield Sighting(
                maps=count.value,
                at=at,
                hadoop_version=hadoop_version,
                cores=float(cores),
                codecs=frozenset(codecs.split()),
                has_native_collector=bool(native),
                native_codecs=frozenset(native_codec.split()),
                takes_class_archive=archive == "true" if archive else None,
            )
