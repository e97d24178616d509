"""The planner on lexical decision: `python benchmarks/planner.py [CASE ...] [--seeds 1 20]`.

Every case has the planner's default settings, and its task's own number of episodes.
"""

import argparse
from math import inf
from statistics import median

import workbench
from workbench.learning.evaluation import is_perfect

PAPER = workbench.open_project("lexical-decision").settings.learning.observe

# The example, the changes to it, and the target.
CASES = {
    "masked": (
        "lexical-decision",
        {"task": "4-stim"},
        "median within 50, perfect on 19 of 20, nothing spurious on the path",
    ),
    "unmasked": ("lexical-decision", {"task": "4-stim", "masking": False}, "median within 220"),
    "16-stim": ("word-lists", {"task": "16-stim"}, "learned"),
    "16-stim-forms": ("word-lists", {"task": "16-stim", "observe": PAPER}, "learned"),
    "fresh-words": ("word-lists", {"task": "fresh-words"}, "95% on held-out words"),
}


def report(summaries):
    learned = [summary.learned_at or inf for summary in summaries]
    perfect = sum(is_perfect(summary.greedy, summary.reference) for summary in summaries)
    clean = sum(summary.audit.spurious_on_path == 0 for summary in summaries)
    held_out = [s.held_out_accuracy for s in summaries if s.held_out_accuracy is not None]
    yield f"learned at {' '.join('never' if at == inf else str(at) for at in learned)}"
    yield f"median {median(learned):g}, learned on {sum(at < inf for at in learned)} seeds"
    yield f"perfect on {perfect}, nothing spurious on the path on {clean}"
    if held_out:
        yield f"held-out accuracy {median(held_out):.1%} (at least {min(held_out):.1%})"
    seconds = median(summary.cpu_seconds for summary in summaries)
    yield f"{summaries[0].episodes:,} episodes in {seconds:.1f} s of CPU"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(1, 20), metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    for name in options.cases or CASES:
        example, changes, target = CASES[name]
        summaries = [
            workbench.train(example, store=False, agent="planner", seed=seed, **changes).summary
            for seed in seeds
        ]
        print(f"{name}, {len(seeds)} seeds (target: {target})", *report(summaries), sep="\n  ")
