"""Garbles POMDP files, and reads and trains on them: `python benchmarks/fuzz_pomdp.py [CASES]`.

Each must work or be refused in words. Then come the slowest texts within the limits.
"""

import re
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import workbench
from workbench.tasks.pomdp.reader import read_pomdp

WORDS = (
    "discount values states actions observations start include exclude T O R : : * * uniform"
    " identity reset reward cost 0 1 2 -1 0.5 1.0 1e-320 1e15 -1e15 1e999 0.999999999999 nan inf"
    " 99999999999999999999 ² ٣ é # \0 \ufeff \u2028 <b> '''"
).split(" ")
HEAD = "discount: 0.9\nvalues: reward\nstates: {}\nactions: 1\nobservations: 2\n"
SLOW = {
    "a number of 1,000,000 digits": HEAD.format(2) + "T: 0\n" + "1" * 10**6 + "x",
    "a name of 1,000,000 letters": HEAD.format("a" * 10**6) + "T: 0 : " + "b" * 10**6,
    "3,000 long names, one misspelt": HEAD.format(" ".join(f"{'ab' * 90}{n}" for n in range(3000)))
    + "T: 0 : "
    + "ab" * 91,
    "a full table of 3,000 states": HEAD.format(3000) + "T: 0\n" + "0 " * 9 * 10**6,
    "a start of 5,000,000 numbers": HEAD.format(2) + "start: " + "0 " * 5 * 10**6,
    "a start of 5,000,000 states": HEAD.format(2) + "start include: " + "0 " * 5 * 10**6,
    "the same large entry, again and again": HEAD.format(3000) + "T: * identity\n" * 10**5,
    "2,000,000 small entries": HEAD.format(2) + "T:0:0:0 1\n" * 2 * 10**6,
    "10,000,000 comments": "#\n" * 10**7,
}


def garbled(text, random):
    parts = re.split(r"(\s+)", re.sub("#.*", "", text))
    for _ in range(random.choice([1, 1, 2, 5])):
        at = 2 * random.randrange(len(parts) // 2)
        parts[at] = random.choice(["", random.choice(WORDS), random.choice(parts), parts[at] * 2])
    return "".join(parts[: random.choice([None] * 9 + [at])])


def faults(cases, trained=10):
    """How often each place raised an error, or a warning, that is not meant for the user."""
    found = Counter()
    for example in ("tiger", "shuttle"):
        project = workbench.open_project(example).changed(agent="q", episodes=2, step_cap=5)
        for case in range(cases // 2):
            text = garbled(project.task.pomdp, Random(case))
            try:
                with suppress(workbench.WorkbenchError), warnings.catch_warnings(action="error"):
                    read_pomdp(text)
                    if case % trained == 0:
                        workbench.train(project, pomdp=text, store=False)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                found[f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"] += 1
    return found


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 20_000
    found = faults(count)
    print(f"{count:,} garbled files, {found.total()} faults", *found.items(), sep="\n")
    for name, text in SLOW.items():
        start = time.process_time()
        with suppress(workbench.WorkbenchError):
            read_pomdp(text)
        print(f"{name:<42}{time.process_time() - start:6.2f} s", flush=True)
    sys.exit(bool(found))
