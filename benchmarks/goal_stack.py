"""Measures the goal stack for docs/measurements.md. Name the parts: strategies, depths, lexical."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from statistics import mean

import workbench
from workbench.engine import TraceLine
from workbench.project.plain_run import PlainRun

SEEDS = range(1, 21)
PUZZLES = ("3-disks", "4-disks")


def train(project: workbench.Project, seeds: Sequence[int]) -> list[workbench.Training]:
    trainings = [workbench.Training(project.changed(seed=seed)) for seed in seeds]
    for training in trainings:
        while not training.done:
            training.advance(1)
    return trainings


def strategies() -> None:
    for task, direct_steps in zip(PUZZLES, (32, 67), strict=True):
        runs = train(workbench.open_project("hanoi").changed(task=task), SEEDS)
        direct = [[steps == direct_steps for steps in run.curves["steps"]] for run in runs]
        print(
            f"{task}: greedy is direct on {sum('choose-direct' in r.greedy.rules for r in runs)}"
            f" of {len(runs)}; direct in episode 1 {mean(d[0] for d in direct):.0%},"
            f" 1-10 {mean(mean(d[:10]) for d in direct):.0%},"
            f" the last 50 {mean(mean(d[-50:]) for d in direct):.0%};"
            f" solved {mean(mean(run.curves['accuracy']) for run in runs):.1%};"
            f" {mean(run.cpu_seconds for run in runs):.1f} s a run"
        )


def ending(project: workbench.Project, seed: int) -> str:
    lines: list[TraceLine] = []
    run = PlainRun(project, seed=seed, trace=lines.append)
    while not run.done:
        run.advance(1)
    failure = re.search(r"LEVEL (\d+) FAILURE", "\n".join(line.text for line in lines))
    return f"gave up at level {failure[1]}" if failure else "solved"


def depths() -> None:
    for task in PUZZLES:
        for value in (20, 6, 5, 4, 3, 2):
            project = workbench.open_project("hanoi").changed({"task": task, ":g": value})
            endings = Counter(ending(project, seed) for seed in SEEDS)
            print(f"{task}, G = {value}: {dict(sorted(endings.items()))}")


def lexical() -> None:
    for task in ("1-stim", "2-stim", "4-stim"):
        project = workbench.open_project("lexical-decision").changed(task=task)
        runs = train(project.changed(agent="expected-gain", episodes=1000), SEEDS[:5])
        solved = sum(run.evaluations["solved"][-1] for run in runs)
        print(
            f"{task}: solved on {solved} of {len(runs)};"
            f" greedy accuracy {mean(run.greedy.accuracy for run in runs):.0%},"
            f" return {mean(run.greedy.total_reward for run in runs):.2f}"
            f" (reference {runs[0].reference.total_reward:.2f}); accuracy in the last 100 episodes"
            f" {mean(mean(run.curves['accuracy'][-100:]) for run in runs):.0%}"
        )


if __name__ == "__main__":
    for part in (strategies, depths, lexical):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
