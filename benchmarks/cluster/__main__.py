"""Starts and stops real HDFS and YARN: on one node, or with --workers on several hosts, which needs root.

python -m benchmarks.cluster start [FOLDER] [--workers 4]
python -m benchmarks.cluster stop [FOLDER]
"""

import argparse
import itertools
from pathlib import Path

from benchmarks.cluster import bed, one_node
from benchmarks.cluster.layout import Layout, Queue, Worker
from mradvisor import places

MOST_WORKERS = 250  # They share one /24 network.


def numbers(text: str) -> list[int]:
    values = [int(word) for word in text.split(",")]
    if min(values) < 1:
        raise ValueError(text)
    return values


def queue(text: str) -> Queue:
    name, *limits = text.split(":")
    return Queue(name, *map(int, limits))


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("start", "stop"))
    parser.add_argument("folder", nargs="?", type=Path, default=places.cache())
    hosts = parser.add_argument_group("several hosts", f"Workers get ${bed.NATIVE_VARIABLE} as lib/native.")
    add, usual = hosts.add_argument, Worker()
    add("--workers", type=int)
    add("--memory", type=numbers, default=[usual.memory_mb], metavar="MB,...", help="for containers; dealt in turn")
    add("--cpu", type=numbers, default=[100 * usual.cpu_share], metavar="PERCENT,...", help="of a core; likewise")
    add("--racks", type=int, default=1, help="each holds a run of neighbouring workers")
    add("--queue", type=queue, action="append", metavar="NAME:PERCENT[:MOST_PERCENT[:LARGEST_CONTAINER_MB]]")
    add("--site", type=setting, action="append", metavar="NAME=VALUE", help="a site default, not final")
    add("--unlimited", action="store_true", help="no CPU quotas or link rates")
    given = parser.parse_intermixed_args()
    if given.workers is None:
        for name in "memory", "cpu", "racks", "queue", "site", "unlimited":
            if getattr(given, name) != parser.get_default(name):
                parser.error(f"--{name} needs --workers")
    elif not 1 <= given.racks <= given.workers <= MOST_WORKERS:
        parser.error(f"give 1 to {MOST_WORKERS} workers, and at least one for each rack")
    if given.queue and sum(queue.percent for queue in given.queue) != 100:
        parser.error("the queues' percents must add up to 100")
    return given


def layout_of(given: argparse.Namespace) -> Layout:
    memories, percents, workers = itertools.cycle(given.memory), itertools.cycle(given.cpu), []
    for number in range(given.workers):
        rack = f"rack{1 + number * given.racks // given.workers}" if given.racks > 1 else ""
        workers.append(Worker(next(memories), next(percents) / 100, rack))
    queues = tuple(given.queue or Layout().queues)
    return Layout(tuple(workers), queues, dict(given.site or ()), limited=not given.unlimited)


def main() -> None:
    given = arguments()
    if given.action == "stop":
        if not bed.obstacle():
            bed.stop(given.folder)
        one_node.stop(given.folder)
    elif given.workers:
        client = " ".join(bed.start(given.folder, layout_of(given)).on())
        print(f"{client} hadoop fs -ls /\n{client} mradvisor doctor")
    else:
        bed.demand_unused(given.folder)
        print(f"export MRADVISOR_HADOOP={one_node.start(given.folder)}")


if __name__ == "__main__":
    main()
