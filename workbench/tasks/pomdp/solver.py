"""Solves a POMDP, and says how far from the optimum the solution may be.

Point-based value iteration (Pineau, Gordon & Thrun, 2003) finds plans, whose value is a lower
bound. It begins with the beliefs that random actions lead to, where an agent may ask for advice.
Then beliefs are added where an upper bound leaves most room, until the two bounds meet.
"""

from collections.abc import Callable, Iterator
from itertools import count
from math import inf, isqrt
from random import Random
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.errors import WorkbenchError
from workbench.tasks.pomdp.model import Array, Pomdp, draw, one_thread
from workbench.tasks.pomdp.upper_bound import Spend, UpperBound
from workbench.tasks.pomdp.values import exact_value, random_machine

UNDISCOUNTED = "With a discount of 1, this POMDP cannot be solved or trained on. Set it below 1."
MOST_BELIEFS = 2000
_WORK = 500_000_000  # Multiplications in one sweep. Larger problems get fewer beliefs.
_WALK, _RESTART = 40_000, 50  # Random steps in all, and between returns to the start.
_PRECISION, _MOST_SWEEPS = 1e-6, 5000
TOLERANCE = 1e-5  # The bounds have met within this share of the way from random play.
_ROUNDING = 1e-12  # Of the largest possible return.
# The arithmetic allowed for closing the gap, and that which a call to numpy is worth.
_GAP_WORK, _CALL_WORK = 3e10, 2e5
_SWEEPS_BETWEEN_LEAPS, _MOST_TERMS = 20, 50_000  # For `_as_controller`.

CheckIn = Callable[[], None]  # Called often. It may raise an exception to give the work up.


class Solution(NamedTuple):
    """Plans for a POMDP. Each vector is a plan's value in every state, with its first action."""

    vectors: Array
    actions: Array
    gap: float = inf  # At the start, the optimum is at most this far above `value`.

    def value(self, belief: Array) -> float:
        """Return the value of the best plan, which is a lower bound on the optimum."""
        return float((self.vectors @ belief).max())

    def action(self, belief: Array) -> int:
        return int(self.actions[(self.vectors @ belief).argmax()])


_solutions: WeakKeyDictionary[Pomdp, Solution] = WeakKeyDictionary()


def solve(pomdp: Pomdp, check_in: CheckIn = lambda: None) -> Solution:
    """Return the solution. It depends on no seed and no clock, and is cached."""
    if pomdp.discount == 1:
        raise WorkbenchError(UNDISCOUNTED)
    if pomdp not in _solutions:
        with one_thread():
            beliefs = _reachable_beliefs(pomdp, check_in)
            solution = _blind_plans(pomdp, check_in)
            for _ in range(_MOST_SWEEPS):
                solution, gain = _sweep(pomdp, beliefs, solution, check_in)
                if gain < _PRECISION:
                    break
            _solutions[pomdp] = _close_gap(pomdp, solution, check_in)
    return _solutions[pomdp]


def _close_gap(pomdp: Pomdp, first: Solution, check_in: CheckIn) -> Solution:
    """Improve both bounds until they meet, or until the work allowed has been done."""
    left, start, horizon = _GAP_WORK / 2, pomdp.start, 1 / (1 - pomdp.discount)

    def spend(work: float) -> bool:
        nonlocal left
        check_in()
        left -= work + _CALL_WORK
        return left > 0

    rounding = _ROUNDING * horizon * float(abs(pomdp.expected_rewards).max()) or _ROUNDING
    upper = UpperBound(pomdp, rounding / horizon, spend)
    left = max(left, 0) + _GAP_WORK / 2  # The first upper bound may take only half.
    at_random, solution = exact_value(pomdp, random_machine(pomdp)), first
    beliefs: dict[bytes, Array] = {}
    new, q = start[None], upper.by_states(start[None])
    while True:
        tolerance = max(rounding, TOLERANCE * (upper.at_start - at_random))
        if upper.at_start - solution.value(start) <= tolerance or not spend(0):
            break
        upper.precision = precision = tolerance / horizon / 10
        path = _optimistic_path(pomdp, new[0] if len(new) else start, upper, solution, tolerance)
        beliefs |= {_key(belief): belief for belief in (*new, *path)}
        points = np.array(list(beliefs.values()))
        for sweep in count(1):
            better, gain = _sweep(pomdp, points, solution, check_in)
            if sweep % _SWEEPS_BETWEEN_LEAPS == 0:
                better = _joined(better, _as_controller(pomdp, points, better, spend))
            solution = _joined(first, better)
            if (
                not spend(_sweep_work(pomdp, len(points), len(solution.vectors)))
                or gain < precision
            ):
                break
        before = upper.at_start
        if not upper.add(new, q) or not (len(new) or upper.at_start < before - precision):
            break
        new, q = _most_doubtful(upper, solution)
    gap = upper.at_start - solution.value(start)
    return solution._replace(gap=gap if gap > rounding else 0.0)


def _key(belief: Array) -> bytes:
    return belief.round(9).tobytes()


def _joined(first: Solution, better: Solution) -> Solution:
    """Return the first plans, and after them those of the others that are new."""
    known = {vector.tobytes() for vector in first.vectors}
    new = [vector.tobytes() not in known for vector in better.vectors]
    vectors = np.vstack([first.vectors, better.vectors[new]])
    return Solution(vectors, np.concatenate([first.actions, better.actions[new]]))


def _as_controller(pomdp: Pomdp, beliefs: Array, plans: Solution, spend: Spend) -> Solution:
    """Return the exact values of plans that lead on to each other for ever, if they are few.

    Where the discount is near 1, this saves thousands of sweeps.
    """
    used, first = np.unique((beliefs @ plans.vectors.T).argmax(axis=1), return_index=True)
    vectors, actions, size = plans.vectors[used], plans.actions[used], len(pomdp.states)
    terms = np.einsum("ast,at->a", pomdp.continuing > 0, (pomdp.emissions > 0).sum(axis=2))
    if terms[actions].sum() > _MOST_TERMS or not spend(terms[actions].sum() * 20_000):
        return plans
    # It is slow to import, and seldom needed.
    from scipy import sparse  # type: ignore[import-untyped, unused-ignore]

    rows, columns, chances = [], [], []
    for plan, (action, belief) in enumerate(zip(actions, beliefs[first], strict=True)):
        continuing, emissions = pomdp.continuing[action], pomdp.emissions[action]
        following = (belief @ continuing * emissions.T @ vectors.T).argmax(axis=1)
        state, arrival = continuing.nonzero()
        step, seen = emissions[arrival].nonzero()
        state, arrival = state[step], arrival[step]
        rows.append(plan * size + state)
        columns.append(following[seen] * size + arrival)
        chances.append(continuing[state, arrival] * emissions[arrival, seen])
    entries = np.concatenate(chances), (np.concatenate(rows), np.concatenate(columns))
    future = pomdp.discount * sparse.csc_array(entries, (vectors.size, vectors.size))
    equations = sparse.eye_array(vectors.size, format="csc") - future
    values = sparse.linalg.spsolve(equations, pomdp.expected_rewards[actions].ravel())
    return Solution(values.reshape(vectors.shape), actions)


def _optimistic_path(
    pomdp: Pomdp, belief: Array, upper: UpperBound, solution: Solution, tolerance: float
) -> Iterator[Array]:
    """Follow the upper bound, to rewards that random actions would hardly ever reach."""
    for _ in pomdp.states:
        action = upper.by_states(belief).argmax()
        following = belief @ pomdp.continuing[action] * pomdp.emissions[action].T
        following = following[following.any(axis=1)]
        gaps = upper.by_states(following).max(axis=1) - (following @ solution.vectors.T).max(axis=1)
        if gaps.sum() <= tolerance:
            return
        belief = following[gaps.argmax()] / following[gaps.argmax()].sum()
        yield belief


def _most_doubtful(upper: UpperBound, solution: Solution) -> tuple[Array, Array]:
    """Return the new beliefs that add most to the gap at the start, and their upper bounds."""
    beliefs, q, visits = upper.likely_successors()
    doubts = visits * (q.max(axis=1) - (beliefs @ solution.vectors.T).max(axis=1))
    known = set(map(_key, upper.beliefs))
    chosen: list[int] = []
    most = 8 + len(known) // 3
    for at in np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts > 0)]:
        if len(chosen) < most and (key := _key(beliefs[at])) not in known:
            known.add(key)
            chosen.append(at)
    return beliefs[chosen], q[chosen]


def _sweep_work(pomdp: Pomdp, beliefs: int, vectors: int) -> float:
    shown = np.count_nonzero(pomdp.emissions)
    pairs = np.count_nonzero(pomdp.emissions.any(axis=1))
    per_belief = vectors * (shown + 10 * pairs) + 2 * pomdp.continuing.size + 40 * shown
    return beliefs * per_belief + pairs * _CALL_WORK


def _reachable_beliefs(pomdp: Pomdp, check_in: CheckIn) -> Array:
    """Return the distinct beliefs that random actions lead to."""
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
    """Return the plans that repeat one action for ever."""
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
    """Return each belief's plan of taking the action, and then the best plan for what is seen."""
    continuing = pomdp.continuing[action]
    arrivals, future = beliefs @ continuing, np.zeros_like(beliefs)
    for seen in pomdp.emissions[action].T:
        states = slice(None) if seen.all() else seen.nonzero()[0]
        weighted = vectors[:, states] * seen[states]
        if weighted.size:
            future[:, states] += weighted[(arrivals[:, states] @ weighted.T).argmax(axis=1)]
    return pomdp.expected_rewards[action] + pomdp.discount * future @ continuing.T
