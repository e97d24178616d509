"""Does going through 1-stim and 2-stim first help an agent to learn 4-stim?

python benchmarks/curriculum.py [--seeds 5] [--agents q planner double-dqn]
"""

import argparse
from math import inf
from statistics import median

import workbench

# The length of each stage. None leaves the example's own, which are the paper's.
EPISODES = {"q": None, "planner": 100, "double-dqn": 1000}
CURRICULA = {"cold": (), "curriculum": ("1-stim", "2-stim")}


def measure(agent: str, curriculum: tuple[str, ...], seeds: int) -> str:
    settings = {"agent": agent, "curriculum": curriculum, "episodes": EPISODES[agent]}
    summaries = [
        workbench.train("lexical-decision", store=False, task="4-stim", seed=s, **settings).summary
        for s in range(1, seeds + 1)
    ]
    learned = [summary.learned_at or inf for summary in summaries]
    before = sum(stage.episodes for stage in summaries[0].earlier)
    each = ", ".join(map(shown, learned))
    return f"{before:,} | {summaries[0].episodes:,} | {shown(median(learned))} | {each}"


def shown(episode: float) -> str:
    return "never" if episode == inf else f"{episode:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--agents", nargs="+", choices=EPISODES, default=list(EPISODES))
    options = parser.parse_args()
    print("| Agent | Start | Episodes before | On 4-stim | Learned at, median | By seed |")
    print("|---|---|---|---|---|---|")
    for agent in options.agents:
        for start, curriculum in CURRICULA.items():
            print(
                f"| {agent} | {start} | {measure(agent, curriculum, options.seeds)} |", flush=True
            )


if __name__ == "__main__":
    main()
