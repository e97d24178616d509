"""Damages run files at random, and uses them: `python benchmarks/fuzz_runs.py [CASES]`.

Each must work or be refused in words. Checksums are removed, or they would catch every case.
"""

import json
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import safetensors.numpy
from safetensors import safe_open

import workbench
from workbench.reports import wording
from workbench.reports.run_tables import TABLES
from workbench.tables import csv_bytes
from workbench.training.runs.file import ListedRun

ODD = [
    None,
    True,
    -1,
    0,
    7,
    2**31,
    10**30,
    1e308,
    float("nan"),
    "",
    '<b>\n"',
    "\ud800",
    [],
    {},
    [[]],
]
LEARNERS = [
    ("lexical-decision", "q"),
    ("lexical-decision", "planner"),
    ("lexical-decision", "utility"),
    ("lexical-decision", "actor-critic"),
    ("hanoi", "expected-gain"),
    ("tiger", "dual-policy"),
]


def stopped_run(example, agent, path):
    project = workbench.open_project(example).changed(agent=agent, episodes=6, step_cap=20)
    training = workbench.Training(project)
    while training.episode < 3:
        training.step()
    workbench.save_run(training.audit(training.result()), path)
    with safe_open(path, "numpy") as file:
        return file.metadata()["summary"], safetensors.numpy.load(path.read_bytes())


def changed_value(value, random):
    if not (isinstance(value, dict | list) and value) or random.random() < 0.1:
        return random.choice(ODD)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.15:
        del value[key]
    else:
        value[key] = changed_value(value[key], random)
    return value


def changed_array(array, random):
    one_odd = array.copy()
    if array.size:
        odd = [np.nan, np.inf, -np.inf, 1e300] if array.dtype.kind == "f" else [-1, 0, 99]
        one_odd.flat[random.randrange(array.size)] = random.choice(odd)
    kind = random.choice([bool, np.uint8, np.uint64, np.int64, np.float16, np.float64])
    shapes = [array[:0], array[1:], array[..., 1:], array.ravel(), array[None], array.T]
    with np.errstate(all="ignore"):
        return random.choice([*shapes, np.zeros(()), array.astype(kind), one_odd, one_odd])


def damaged(summary, arrays, random):
    arrays, name, part = dict(arrays), random.choice(sorted(arrays)), random.random()
    if part < 0.2:
        summary = json.dumps(changed_value(json.loads(summary), random))
    elif part < 0.5 or name == "details":
        details = changed_value(json.loads(arrays["details"].tobytes()), random)
        arrays["details"] = np.frombuffer(json.dumps(details).encode(), np.uint8)
    elif part < 0.55:
        del arrays[name]
    else:
        arrays[name] = changed_array(arrays[name], random).copy()
    return safetensors.numpy.save(arrays, {"format": "1", "summary": summary})


def use(path):
    run = workbench.load_run(path)
    uses = [
        lambda: wording.describe(run).encode(),
        lambda: json.dumps(run.as_json()),
        lambda: csv_bytes(workbench.runs_table([ListedRun(path, run.summary)])),
        lambda: csv_bytes(workbench.compare([path]).table()),
        lambda: workbench.label_run(path, "name"),
        lambda: workbench.audit_run(run),
        lambda: workbench.finish(workbench.Training.resume(run), store=False),
        *(lambda table=table: csv_bytes(table(run)) for table in TABLES.values()),
    ]
    for each in uses:
        with suppress(workbench.WorkbenchError):
            each()


def faults(folder, cases):
    """How often each place raised an error that is not meant for the user."""
    path, found = folder / "case.actrrun", Counter()
    for example, agent in LEARNERS:
        original = stopped_run(example, agent, path)
        for case in range(cases // len(LEARNERS)):
            path.write_bytes(damaged(*original, Random(f"{agent} {case}")))
            try:
                with suppress(workbench.WorkbenchError), warnings.catch_warnings(action="ignore"):
                    use(path)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                found[f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"] += 1
    return found


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 3000
    with tempfile.TemporaryDirectory() as scratch:
        found = faults(Path(scratch), count)
    print(f"{count:,} damaged runs, {found.total()} faults", *found.items(), sep="\n")
    sys.exit(bool(found))
