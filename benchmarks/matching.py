"""The first paper's tables on today's Hadoop, and how often a match is of the right class."""

import contextlib
import itertools
import math
import statistics
import timeit
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from benchmarks import library, probing
from benchmarks.results import Results, table
from mradvisor.match import boundary, features
from mradvisor.match.vote import match
from mradvisor.model.profile import Profile, Series
from mradvisor.model.reference import Reference
from mradvisor.store.database import SHIPPED

# A query's seed and size in MB. The seed also sets its vocabulary, record length, or number of links.
VARIANTS = (20, 6), (22, 12), (23, 20), (24, 40), (26, 70)
PAPERS_JOBS = "wordcount", "terasort", "exim"


class Probed(NamedTuple):
    name: str
    profile: Profile
    disk: list[Series]
    memory: list[Series]


def report(results: Results, work: Path) -> None:
    def probed(label: str, kinds: dict, variants: Sequence, condition: Callable = contextlib.nullcontext) -> list:
        def one(name: str, seed: int, size_mb: int) -> Probed:
            def measure() -> dict:
                with condition():
                    return probing.record(kinds[name], work, size_mb, seed)

            found = results.get(f"{label}: {name}, seed {seed}", measure)
            return msgspec.convert([name, found["profile"], found["disk"], found["memory"]], Probed)

        return [one(name, *variant) for variant in variants for name in kinds]

    shipped = msgspec.json.Decoder(Reference).decode_lines(SHIPPED.read_bytes())
    own, same_data = {name: name for name in library.CLASS_OF}, [(library.SEED, 100)]
    reruns = probed("rerun", own, same_data)
    queries = probed("query", library.SECOND, VARIANTS)
    unlike = probed("unlike", library.UNLIKE, VARIANTS[:1])
    slower = probed("slower JVM", own, same_data, probing.slower_jvm)
    busy = probed("busy", library.SECOND, VARIANTS, probing.one_core_busy)

    def as_references(found: list[Probed]) -> list[Reference]:
        return [replace(shipped[0], name=each.name, profile=each.profile) for each in found]

    _papers_tables({each.name: each.profile for each in shipped}, {each.name: each.profile for each in reruns})
    conditions = {
        "quiet": (queries, shipped),
        "one core busy": (busy, shipped),
        "references from a slower JVM": (queries, as_references(slower)),
    }
    table(
        "Right class first",
        ["Condition", "queries", *RANKINGS],
        (
            [
                label,
                len(asked),
                *(_right(asked, lambda q, r=rank, k=known: r(q.profile, k)) for rank in RANKINGS.values()),
            ]
            for label, (asked, known) in conditions.items()
        ),
    )
    table(
        "Right class first, with more series, against the reruns",
        ["Series", "by their curves alone", "with cost and data flow"],
        (
            [" + ".join(kinds), *(_right(queries, _by_series(reruns, kinds, flow)) for flow in (False, True))]
            for kinds in (["cpu"], ["cpu", "disk"], ["cpu", "memory"], ["cpu", "disk", "memory"])
        ),
    )
    found = {each.name: match(each.profile, shipped) for each in unlike}
    table(
        "Unlike jobs", ["Job", "match", "distance"], ([n, m.reference, f"{m.distance:.2f}"] for n, m in found.items())
    )
    many = [replace(each, name=str(number)) for number, each in zip(range(500), itertools.cycle(shipped))]
    documents = b"\n".join(map(msgspec.json.encode, many))
    decode = msgspec.json.Decoder(Reference).decode_lines
    seconds = max(timeit.timeit(lambda q=q: match(q.profile, decode(documents)), number=1) for q in queries)
    print(f"\nDecoding and matching 500 references, the slowest query: {seconds:.3f} s")


def _right(queries: list[Probed], answer: Callable[[Probed], str | None]) -> str:
    """No match counts as wrong."""
    return f"{statistics.mean(library.CLASS_OF.get(answer(q)) == library.CLASS_OF[q.name] for q in queries):.0%}"


def _voted(query: Profile, known: Sequence, distance: Callable[[int, object, int], float]) -> str:
    """The reference that is nearest in most sets."""
    configs = [each.config for each in query.sets]
    winners = (
        min(
            (distance(number, reference, theirs), reference.name)
            for reference in known
            for theirs, each in enumerate(reference.profile.sets)
            if each.config == config
        )[1]
        for number, config in enumerate(configs)
    )
    return Counter(winners).most_common(1)[0][0]


def _by_paper(query: Profile, known: Sequence[Reference]) -> str:
    return _voted(query, known, lambda n, ref, m: boundary.between(query.sets[n].series, ref.profile.sets[m].series)[0])


def _by_cpu_total(query: Profile, known: Sequence[Reference]) -> str:
    return _voted(
        query, known, lambda n, ref, m: abs(math.log(query.sets[n].cpu_seconds / ref.profile.sets[m].cpu_seconds))
    )


RANKINGS = {
    "mradvisor": lambda query, known: match(query, known).reference,
    "the paper's score alone": _by_paper,
    "CPU total alone": _by_cpu_total,
}


def _by_series(known: list[Probed], kinds: list[str], with_flow: bool) -> Callable[[Probed], str]:
    def series(probed: Probed, kind: str, number: int) -> Series:
        return probed.profile.sets[number].series if kind == "cpu" else getattr(probed, kind)[number]

    def answer(query: Probed) -> str:
        def distance(n: int, other: Probed, m: int) -> float:
            curves = (boundary.between(series(query, kind, n), series(other, kind, m)) for kind in kinds)
            points = (features.of(each.profile.sets[at], each.profile) for each, at in ((query, n), (other, m)))
            return math.hypot(*(math.sqrt(r / steps) / 100 for r, steps in curves), with_flow * math.dist(*points))

        return _voted(query.profile, known, distance)

    return answer


def _papers_tables(first: dict[str, Profile], rerun: dict[str, Profile]) -> None:
    """Rows are the shipped reference's sets, and columns those of another probe. No series meets itself."""
    pairs = [*itertools.combinations(PAPERS_JOBS, 2), *zip(PAPERS_JOBS, PAPERS_JOBS, strict=True)]
    table(
        "r_boundary at tau = 0.95: the paper's Tables 1 and 2",
        ["Reference", "against a rerun of", "set 1", "set 2", "set 3", "set 4"],
        (
            [
                f"{one}, set {n}",
                other,
                *(f"{boundary.between(row.series, c.series)[0]:,.0f}" for c in rerun[other].sets),
            ]
            for one, other in pairs
            for n, row in enumerate(first[one].sets, 1)
        ),
    )
    taus = 0.5, 0.7, 0.8, 0.9, 0.95, 0.99
    table(
        "r_boundary over tau, set 1 against set 1: the paper's Figure 5",
        ["Jobs", *map(str, taus)],
        (
            [
                f"{a}, {b}",
                *(f"{boundary.between(first[a].sets[0].series, rerun[b].sets[0].series, t)[0]:,.0f}" for t in taus),
            ]
            for a, b in pairs[:3]
        ),
    )
