"""Times what a commit's figures still lack, round by round, and stores each run as it ends."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import contenders, runs
from benchmarks.bench import Bench
from benchmarks.cases import Case
from benchmarks.figures import Figures


def fill(
    figures: Figures,
    bench: Callable[[], Bench],
    results: Path,
    chosen: Sequence[Case],
    names: Sequence[str],
    rounds: int,
) -> None:
    """Every job has a run before any has two, so a benchmark that is cut short still fills its tables."""

    def measure(case: Case, contender: str) -> None:
        first = contenders.first_run(contender)
        if first and not bench().homes.has_run(case, first):
            measure(case, first)
            if not bench().homes.has_run(case, first) or is_needless(case, contender):
                return
        run = bench().time(case, contender)
        runs.save(results, run)
        figures.add(run)
        rescued = ", RESCUED" if run.rescues else ""
        line = f"{case.label}: {contender} {run.seconds:.1f} s, {figures.verdict(case, run)}{rescued}"
        print(line, file=sys.stderr, flush=True)

    def is_needless(case: Case, contender: str) -> bool:
        return contenders.has_word(contender) and figures.word_is_idle(case)

    for number in range(1, rounds + 1):
        for case in chosen:
            for contender in contenders.in_order(names, f"{figures.commit} {case.label} {number}"):
                if len(figures.runs(case, contender)) < number and not is_needless(case, contender):
                    measure(case, contender)
