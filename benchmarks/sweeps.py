"""How sweeps scale: `python benchmarks/sweeps.py [--repeats 2]`. Run it on a quiet machine.

Each time is that of the whole command, with start-up and storing, and the best of the repeats.
"""

import argparse
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from workbench.jobs.local import usable_cores

TRAINING = "lexical-decision --episodes 10000 --vary alpha=0.01,0.1 --vary agent=q,sarsa --seeds 6"
TINY = "lexical-decision --episodes 1 --vary alpha=0.1,0.2 --seeds"


def seconds(arguments, workers, repeats):
    command = [sys.executable, "-m", "workbench", "sweep", *arguments.split(), "--fresh"]
    times = []
    with TemporaryDirectory() as folder:
        for _ in range(repeats):
            start = time.perf_counter()
            subprocess.run(
                [*command, "--workers", str(workers)],
                check=True,
                stdout=subprocess.DEVNULL,
                env=os.environ | {"WORKBENCH_DATA": folder},
            )
            times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    repeats = parser.parse_args().repeats
    one = seconds(TRAINING, 1, repeats)
    print(f"24 training runs on 1 core: {one:.1f} s")
    for cores in sorted({2, usable_cores()} - {1}):
        many = seconds(TRAINING, cores, repeats)
        print(f"on {cores} cores: {many:.1f} s, {one / many:.2f} times as fast (target on 2: 1.7)")
    few, more = (seconds(f"{TINY} {seeds}", 1, repeats) for seeds in (1, 251))
    print(f"start-up {few:.2f} s, then {(more - few) * 2:.1f} ms for a cell of one episode")
