"""Every agent on the parser: `python benchmarks/parser.py [AGENT ...] [--task NAME] [--seeds 1 3]`.

Each has masking, the example's settings and the same number of episodes. `chance` is no agent: it
fires any rule that matches, and waits only when none does.
"""

import argparse
from random import Random
from statistics import median

import workbench
from workbench.learning.agents import AGENTS
from workbench.training.evaluator import held_out_accuracy


class Chance:
    def __init__(self, project):
        self.interface = project.changed(masking=True).environment().interface
        self.random = Random(project.settings.training.seed)

    def policy(self, env):
        def choose(observation):
            *rules, wait = self.interface.offered(observation)
            return self.random.choice(rules or [wait])

        return choose


def measure(project, name):
    """Held-out accuracy, the episode at which it was learned, and CPU seconds."""
    if name == "chance":
        return held_out_accuracy(project, Chance(project)), None, 0.0
    training = workbench.Training(project.changed(agent=name))
    while not training.done:
        training.advance(1)
    summary = training.result().summary
    accuracy = held_out_accuracy(training.project, training.agent)
    return accuracy, summary.learned_at, summary.cpu_seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*")
    parser.add_argument("--task", default="prepositions")
    parser.add_argument("--episodes", type=int, help="By default, the task's own number.")
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 3), metavar=("FIRST", "LAST"))
    parser.add_argument("--masking", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    example = workbench.open_project("parser").changed(task=options.task, masking=options.masking)
    example = example.changed(episodes=options.episodes or example.task.episodes)
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    print(f"{options.task}, {example.task.episodes:,} episodes, masking {options.masking}")
    for name in options.agents or [*AGENTS, "chance"]:
        results = [measure(example.changed(seed=seed), name) for seed in seeds]
        accuracies, learned, seconds = zip(*results, strict=True)
        print(
            f"{name:<15} held out {' '.join(f'{share:.0%}' for share in accuracies)};"
            f" learned at {' '.join(str(at or 'never') for at in learned)};"
            f" {median(seconds):.1f} s of CPU",
            flush=True,
        )
