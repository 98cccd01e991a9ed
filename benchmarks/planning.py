"""Times the planning of made-up jobs with 100,000 splits, on a cluster of 500 nodes.

python -m benchmarks.planning
"""

import time

from mradvisor.decide.plan import decide
from mradvisor.model import settings
from mradvisor.model.record import MB
from tests import records

CLUSTER = records.cluster(nodes=500, cores_per_node=16, node_mb=65536, racks=25)
FILES = {"1,000 files of 100 blocks": [6400 * MB] * 1000, "100,000 files of 1 MB": [MB] * 100_000}


def main() -> None:
    print("| Input | Reducers | Slowest plan, in CPU seconds | Its job |\n|---|---|---|---|")
    for name, sizes in FILES.items():
        for reducers in 1, 1000:
            job = records.stored(sizes, nodes=500, copies=3, racks=25, **{settings.REDUCERS: str(reducers)})
            times = {}
            for kind in records.REFERENCES:
                began = time.process_time()
                decide(records.situation(kind, job=job, cluster=CLUSTER))
                times[kind] = time.process_time() - began
            slowest = max(times, key=times.__getitem__)
            print(f"| {name} | {reducers:,} | {times[slowest]:.2f} | {slowest} |")


if __name__ == "__main__":
    main()
