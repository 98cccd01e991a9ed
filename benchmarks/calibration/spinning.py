"""Runs jobs that spill much on an emulated spinning disk, and measures the spill model there.

python -m benchmarks.calibration.spinning train      # trains the shipped chain
python -m benchmarks.calibration.spinning record     # records other runs, and scores the chain on their traces
python -m benchmarks.calibration.spinning report     # from the recorded runs; only this needs no root
"""

import argparse
import contextlib
import functools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks import library, venues
from benchmarks.calibration import accuracy, recorded
from benchmarks.calibration.record import WORK, Recorder
from benchmarks.calibration.recorded import Run
from benchmarks.cluster import bed, disk
from benchmarks.cluster.layout import Layout, Worker
from benchmarks.results import table
from mradvisor.decide import cost, interference
from mradvisor.decide.constants import fitted
from mradvisor.model.chain import Chain
from mradvisor.spill import blkparse, markov, runs

WORKER = Worker(cpu_share=1.8)
SIZE_MB = 450
# One job whose maps spill once, twice over, and one whose maps spill often.
TRAINING = ("text-sort", "model"), ("text-sort", "model"), ("join", '{"sort_mb":32,"spill_share":null,"maps":2}')
# Six maps that spill often, with no limit on how many run together, and one at a time.
AT_ONCE = [f'{{"maps":6,"sort_mb":32,"spill_share":null,"maps_per_node":{limit}}}' for limit in ("null", 1)]
BLIND, KNOWING = "[workers]\nseek_ms = 0", f"[workers]\nseek_ms = {disk.SEEK_MS}"
Runner = Callable[..., tuple[Run, markov.States]]


@contextlib.contextmanager
def runner() -> Iterator[Runner]:
    """Start one worker that keeps its tasks' files on the disk. Give what runs a job there, with its trace."""
    with disk.running(WORK / "disk") as device:
        layout = Layout((WORKER,), site={"yarn.nodemanager.local-dirs": str(device.mount / "local")})
        with bed.running(WORK / "disk-bed", layout) as started:
            recorder, text = Recorder(venues.on_bed(started), recorded.SPINNING_DISK), WORK / "blkparse.txt"

            def run(name: str, start: str, config: str, seek_ms: float = disk.SEEK_MS) -> tuple[Run, markov.States]:
                device.set_seek_ms(seek_ms)
                before = device.seeks
                with device.traced(text):
                    found = recorder.run(name, start, SIZE_MB, config)
                found = replace(found, seek_ms=seek_ms, seeks=device.seeks - before)
                recorded.add(found)
                print(f"{name} from {start} at {seek_ms} ms: {found.seconds:.1f} s, {found.seeks:,} seeks", flush=True)
                shutil.copy(text, WORK / f"blkparse-{len(recorded.runs())}.txt")
                return found, states_in(text)

            yield run


def states_in(text: Path) -> markov.States:
    with text.open("rb") as file:
        return np.concatenate(list(blkparse.read(file, str(text))))


def train(run: Runner) -> None:
    chains = (markov.train(run(name, start, BLIND)[1]) for name, start in TRAINING)
    runs.SHIPPED.write_bytes(msgspec.json.encode(functools.reduce(markov.merged, chains)) + b"\n")


def record(run: Runner) -> None:
    """Run each job's plan without the spill model and with it; and each again on a disk whose seeks are free."""
    traces = []
    for name in library.HELD_OUT_ON_DISK:
        for config in BLIND, KNOWING:
            traces.append(run(name, "model", config)[1])
            run(name, "model", config, seek_ms=0.0)
    for start in AT_ONCE:
        traces.append(run("exim", start, KNOWING)[1])
    print_scores(traces)


def print_scores(traces: list[markov.States]) -> None:
    """Give the paper's measures of the next request, beside two guesses that need no chain."""
    chain = msgspec.json.decode(runs.SHIPPED.read_bytes(), type=Chain)
    learned = np.concatenate([np.repeat(list(row), list(row.values())) for row in chain.counts.values()])
    _, learned_kb, learned_breaks = markov.parts(learned)

    def measures(states: markov.States) -> list[list[float]]:
        _, sizes_kb, breaks = markov.parts(states)

        def of(size_kb, verdict) -> list[float]:
            real_kb = sizes_kb[1:]
            return [
                np.mean(real_kb == size_kb),
                np.mean(abs(real_kb - size_kb) / real_kb),
                np.mean(breaks[1:] == verdict),
            ]

        commonest = of(np.bincount(learned_kb).argmax(), learned_breaks.mean() > 0.5)
        return [list(markov.score(chain, states)), of(sizes_kb[:-1], breaks[:-1]), commonest]

    means = np.average(list(map(measures, traces)), axis=0, weights=list(map(len, traces)))
    table(
        f"The next request, on {sum(map(len, traces)):,} that the chain was not trained on",
        ["Guess", "size right", "MAPE", "verdict right"],
        ([label, *(f"{mean:.1%}" for mean in row)] for label, row in zip(GUESSES, means, strict=True)),
    )


GUESSES = "the chain", "the same as the last", "always the commonest"


def pairs() -> Iterator[tuple[Run, Run]]:
    """Give each run on the seeking disk that has a twin on the one whose seeks are free."""
    on_disk = [run for run in recorded.runs() if run.where == recorded.SPINNING_DISK]
    free = {(run.name, run.past.shape): run for run in on_disk if not run.seek_ms}
    return ((run, free[key]) for run in on_disk if run.seek_ms and (key := (run.name, run.past.shape)) in free)


def predicted_seeks(run: Run) -> float:
    situation, shape = run.situation(), run.past.shape
    found = cost.forecast(situation, shape)
    of_maps = interference.of_maps(situation, found.work, found.running_maps)
    of_reducers = interference.of_reducers(situation, shape, found.work, found.running_reducers)
    return sum(of_maps) + sum(of_reducers) + situation.constants.job_seeks


def report() -> None:
    table(
        "Seeks, and the seconds that they cost",
        ["Job", "planned", "seconds", "seeks", "predicted", "seconds lost", "predicted"],
        (
            [
                run.name,
                "with the model" if run.seen.cluster.seek_ms else "without it",
                f"{run.seconds:.1f}",
                f"{run.seeks:,}",
                f"{predicted_seeks(run):,.0f}",
                f"{run.seconds - twin.seconds:.1f}",
                f"{cost.forecast(run.situation(), run.past.shape).seek_seconds:.1f}",
            ]
            for run, twin in pairs()
        ),
    )
    for label, place in ("seek", 0), ("do not seek", 1):
        learned = accuracy.calibrated([pair[place].unaware() for pair in pairs()], fitted())
        print(f"From the runs on disks that {label}, a seek is learned to take {learned.pace.seek_ms} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("train", "record", "report"))
    if (step := parser.parse_args().step) == "report":
        report()
    else:
        with runner() as started_runner:
            {"train": train, "record": record}[step](started_runner)
