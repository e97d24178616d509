"""What Brasoveanu & Dotlačil (2020) report, and the same measures taken from our runs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.learning.evaluation import learned_at
from workbench.training.runs.run import Run

TASKS = ("1-stim", "2-stim", "4-stim")
AGENT_TITLES = {"q": "Tabular Q", "dqn": "DQN"}

# The paper's figures, one for each task. None: it did not learn stably.
PERFECT_STEPS = (12, 18, 34)
EPISODES = (15_000, 15_000, 25_000)
SETTLED = {"q": (5_000, 9_000, 22_000), "dqn": (7_500, None, 2_000)}
NON_ZERO_STATES = (8, 13, 24)
SPURIOUS_STATES = (0, 1, 6)
MOST_CHOSEN = (("finished", 31, 36), ("finished", 37, 48), ("retrieving", 82, 108))

BLOCK = 100  # Training curves are smoothed by taking the mean of this many episodes.
_NEAR = 0.05  # A curve has settled when it keeps within this share of the reference's level.


def select(runs: Sequence[Run], agent: str, task: str) -> list[Run]:
    return [run for run in runs if (run.summary.agent, run.summary.task) == (agent, task)]


def smoothed(run: Run, curve: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the last episode of each block, and the curve's mean over the block."""
    values = run.curves[curve]
    starts = np.arange(0, len(values), BLOCK)
    ends = np.minimum(starts + BLOCK, len(values))
    return ends, np.add.reduceat(values, starts) / (ends - starts)


def reference_level(run: Run, curve: str) -> float:
    best = run.summary.reference
    return {"steps": best.steps, "return": best.total_reward, "accuracy": best.accuracy}[curve]


def settled_at(run: Run, curve: str) -> int | None:
    """Return the episode from which a training curve stays near the reference."""
    episodes, means = smoothed(run, curve)
    near = np.isclose(means, reference_level(run, curve), rtol=_NEAR)
    return learned_at(episodes.tolist(), near.tolist())


def non_zero_states(run: Run) -> int:
    return int(np.count_nonzero(run.table.values.any(axis=1)))


def choices(run: Run, papers_states: bool) -> Counter[str]:
    """Count the states in which each action is the greedy one.

    The paper's product of values has no empty goal, and no retrieved word that the task never
    shows. Ours has both.
    """
    table = run.table
    goal, form, shown = map(table.features.index, ["goal.state", "retrieval.form", "visual.value"])
    strings = {state[shown] for state in table.states}
    return Counter(
        table.actions[best]
        for state, best in zip(table.states, table.values.argmax(axis=1), strict=True)
        if not papers_states or (state[goal] != "nil" and state[form] in strings)
    )
