"""Whether `double-dqn` learns and stays: `python benchmarks/double_dqn.py [FIRST_SEED LAST_SEED]`.

Each lexical decision task runs for its own number of episodes, with the agent's defaults. A seed
passes if, on every task, it has a `learned_at` and its last evaluation is solved.
"""

import sys
from statistics import median

import workbench

TASKS = ("1-stim", "2-stim", "4-stim")


def measure(task, seed):
    """When it learned, or None if it did not stay; and the share solved from then on."""
    run = workbench.train("lexical-decision", store=False, agent="double-dqn", task=task, seed=seed)
    learned, solved = run.summary.learned_at, run.evaluations["solved"]
    if learned is None or not solved[-1]:
        return None
    return learned, solved[run.evaluations["episode"] >= learned].mean()


def summarise(task, results):
    line = f"{task}: stays on {sum(map(bool, results))} of {len(results)} seeds"
    if any(results):
        learned, shares = zip(*filter(None, results), strict=True)
        line += f", learned at {median(learned):,.0f} ({min(learned):,} to {max(learned):,})"
        line += f", then solved in {median(shares):.1%} (at least {min(shares):.1%})"
    return line


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:] or (1, 20))
    seeds = []
    for seed in range(first, last + 1):
        seeds.append([measure(task, seed) for task in TASKS])
        cells = (f"{r[0]:>6,} {r[1]:>6.1%}" if r else f"{'failed':>13}" for r in seeds[-1])
        print(f"seed {seed:<4}", *cells, sep="  ", flush=True)
    for task, results in zip(TASKS, zip(*seeds, strict=True), strict=True):
        print(summarise(task, results))
    print(f"All three: {sum(map(all, seeds))} of {len(seeds)} seeds; the target is 18 of 20.")
