"""Kills training again and again: `python benchmarks/kill_training.py [KILLS]`.

After each kill, every run must be readable and as far on as its last checkpoint. The next process
resumes it, and in the end it must equal an unbroken run. Checkpoints are made every few
milliseconds, so that many kills fall inside a save.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from random import Random

import numpy as np

import workbench
from workbench.training import checkpointer, trainer

STAGES = {f"tasks.{task}.episodes": 150 for task in ("1-stim", "2-stim", "4-stim")}
CASES = [
    ("lexical-decision", STAGES | {"task": "4-stim", "curriculum": "1-stim,2-stim"}),
    *(
        ("lexical-decision", {"agent": agent, "task": "2-stim", "episodes": 600, "ans": 0.2})
        for agent in ("q", "sarsa", "expected-sarsa", "actor-critic", "planner", "utility")
    ),
    ("hanoi", {"agent": "expected-gain", "episodes": 200}),
    ("tiger", {"agent": "dual-policy", "episodes": 300}),
    *(
        ("lexical-decision", {"agent": agent, "episodes": 150})
        for agent in ("dqn", "double-dqn")
        if find_spec("torch")
    ),
]


def go_on(project):
    """Resume the project's run, or start it. Return whether there was anything to do."""
    runs = workbench.list_runs(project).runs
    if unfinished := [run for run in runs if run.unfinished]:
        workbench.resume(unfinished[-1].path)
    elif not runs:
        workbench.train(project)
    return bool(unfinished or not runs)


def victim(path):
    """It prints how far it has got whenever a save is over."""
    store = checkpointer.RUNS.store_as

    def store_and_tell(run, path):
        stored = store(run, path)
        print(progress(run.summary), flush=True)
        return stored

    checkpointer.RUNS.store_as, trainer.BATCH_SECONDS = store_and_tell, 0.001
    checkpointer.FIRST_CHECKPOINT_S = checkpointer.BETWEEN_CHECKPOINTS_S = 0
    checkpointer.CHECKPOINT_SHARE = float("inf")
    go_on(workbench.open_project(path))


def progress(summary):
    return summary.episodes + sum(stage.episodes for stage in summary.earlier)


def kill_once(project, delay_s, counts):
    command = [sys.executable, __file__, "--victim", project.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        told = process.stdout.readline()
        time.sleep(delay_s)
        counts["kills"] += process.poll() is None
        process.kill()
        told += process.stdout.read()
    runs, damaged = workbench.list_runs(project)
    reached = max((progress(workbench.load_run(run.path).summary) for run in runs), default=-1)
    counts["unreadable"] += len(damaged)
    counts["lost"] += reached < int(told.split()[-1]) or any(run.running for run in runs)
    for draft in project.path.with_suffix(".runs").glob(".*.tmp"):
        counts["inside a write"] += 1
        draft.unlink()
    return any(run.unfinished for run in runs)


def differs(one, other):
    try:
        for part in ("curves", "evaluations", "agent_state", "environment_state"):
            np.testing.assert_equal(getattr(one, part), getattr(other, part))
        np.testing.assert_equal(tuple(one.table), tuple(other.table))
    except AssertionError:
        return True
    return False


def kill_and_resume(folder, kills, cases=CASES):
    counts, random = Counter(), Random(0)
    while counts["kills"] < kills:
        number = counts["runs"]
        example, settings = cases[number % len(cases)]
        project = workbench.open_project(example).changed(settings, seed=number + 1)
        project = workbench.save_project(project, folder / f"café {number}.actrproj")
        enough = min(kills, counts["kills"] + max(2, kills // len(cases)))
        while counts["kills"] < enough and kill_once(project, random.uniform(0, 0.1), counts):
            pass
        go_on(project)
        stored = workbench.stored_runs(project)
        counts["runs"] += 1
        counts["unlike an unbroken run"] += differs(
            workbench.load_run(stored[-1]), workbench.train(project, store=False)
        ) or len(stored) != 1 + len(project.settings.training.curriculum)
    return counts


if __name__ == "__main__":
    if sys.argv[1:2] == ["--victim"]:
        victim(sys.argv[2])
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"] = scratch
        counts = kill_and_resume(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)
    print(*(f"{name:<24}{count}" for name, count in counts.items()), sep="\n")
    sys.exit(bool(counts["unreadable"] + counts["lost"] + counts["unlike an unbroken run"]))
