"""Point-based value iteration (Pineau, Gordon & Thrun, 2003)."""

from collections.abc import Callable
from math import isqrt
from random import Random
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.errors import WorkbenchError
from workbench.tasks.pomdp.model import Array, Pomdp, draw

UNDISCOUNTED = "With a discount of 1, this POMDP cannot be solved or trained on. Set it below 1."
MOST_BELIEFS = 2000
_WORK = 500_000_000  # Multiplications in one sweep. Larger problems get fewer beliefs.
_WALK, _RESTART = 40_000, 50  # Random steps in all, and between returns to the start.
_PRECISION, _MOST_SWEEPS = 1e-6, 5000

CheckIn = Callable[[], None]  # Called often. It may raise an exception to give the work up.


class Solution(NamedTuple):
    """Each vector is the value, in every state, of a plan that begins with its action."""

    vectors: Array
    actions: Array

    def value(self, belief: Array) -> float:
        """A lower bound on the optimum."""
        return float((self.vectors @ belief).max())

    def action(self, belief: Array) -> int:
        return int(self.actions[(self.vectors @ belief).argmax()])


_solutions: WeakKeyDictionary[Pomdp, Solution] = WeakKeyDictionary()


def solve(pomdp: Pomdp, check_in: CheckIn = lambda: None) -> Solution:
    """The discount must be below 1. The result does not depend on any run's seed, and is kept."""
    if pomdp.discount == 1:
        raise WorkbenchError(UNDISCOUNTED)
    if pomdp not in _solutions:
        beliefs = _reachable_beliefs(pomdp, check_in)
        solution = _blind_plans(pomdp, check_in)
        for _ in range(_MOST_SWEEPS):
            solution, gain = _sweep(pomdp, beliefs, solution, check_in)
            if gain < _PRECISION:
                break
        _solutions[pomdp] = solution
    return _solutions[pomdp]


def _reachable_beliefs(pomdp: Pomdp, check_in: CheckIn) -> Array:
    """The distinct beliefs that random actions lead to."""
    most = min(MOST_BELIEFS, isqrt(_WORK // pomdp.emissions.size))
    random = Random(0)
    found = {pomdp.start.round(6).tobytes(): pomdp.start}
    for _ in range(_WALK // _RESTART):
        check_in()
        belief = pomdp.start
        for _ in range(_RESTART):
            action = random.randrange(len(pomdp.actions))
            chances = belief @ pomdp.continuing[action] @ pomdp.emissions[action]
            if random.random() >= chances.sum():  # The episode has ended.
                break
            belief = pomdp.believe(belief, action, draw(chances, random.random()))
            found.setdefault(belief.round(6).tobytes(), belief)
            if len(found) >= most:
                return np.array(list(found.values()))
    return np.array(list(found.values()))


def _blind_plans(pomdp: Pomdp, check_in: CheckIn) -> Solution:
    """Repeating one action for ever."""
    identity, vectors = np.eye(len(pomdp.states)), []
    for continuing, rewards in zip(pomdp.continuing, pomdp.expected_rewards, strict=True):
        check_in()
        vectors.append(np.linalg.solve(identity - pomdp.discount * continuing, rewards))
    return Solution(np.array(vectors), np.arange(len(vectors)))


def _sweep(
    pomdp: Pomdp, beliefs: Array, old: Solution, check_in: CheckIn
) -> tuple[Solution, float]:
    """Give each belief its best plan of one step more. Also return the largest gain."""
    scores = beliefs @ old.vectors.T
    before, best = scores.max(axis=1), scores.argmax(axis=1)
    values, vectors, actions = before.copy(), old.vectors[best], old.actions[best]
    for action in range(len(pomdp.actions)):
        check_in()
        candidates = _back_up(pomdp, beliefs, old.vectors, action)
        worth = (candidates * beliefs).sum(axis=1)
        better = worth > values
        values[better], vectors[better], actions[better] = worth[better], candidates[better], action
    kept = list({vector.tobytes(): at for at, vector in enumerate(vectors.round(9))}.values())
    return Solution(vectors[kept], actions[kept]), float((values - before).max())


def _back_up(pomdp: Pomdp, beliefs: Array, vectors: Array, action: int) -> Array:
    """For each belief: take the action, then follow the plan that best suits what is seen."""
    continuing = pomdp.continuing[action]
    arrivals, future = beliefs @ continuing, np.zeros_like(beliefs)
    for seen in pomdp.emissions[action].T:
        weighted = vectors * seen
        future += weighted[(arrivals @ weighted.T).argmax(axis=1)]
    return pomdp.expected_rewards[action] + pomdp.discount * future @ continuing.T
