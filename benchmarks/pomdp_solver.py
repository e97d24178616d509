"""Compares the POMDP solver with optima that are found in other ways.

python benchmarks/pomdp_solver.py [SEED]
"""

import sys
import time

import numpy as np

from workbench.tasks.pomdp.model import Pomdp
from workbench.tasks.pomdp.solver import solve


def pomdp_of(discount, start, transitions, emissions, rewards):
    """Return the POMDP with these arrays: T[a, s, t], O[a, t, o] and R[a, s]."""
    actions, states, observations = (tuple(map(str, range(n))) for n in emissions.shape)
    arrays = transitions, emissions, rewards[..., None, None], np.zeros(rewards.shape, bool)
    return Pomdp(states, actions, observations, discount, start, *arrays)


def lock(random, length, discount, is_seen):
    """Return a combination lock, where any wrong key starts again, and its optimum."""
    size, steps = length + 1, np.arange(length)
    keys, transitions = random.integers(3, size=length), np.zeros((3, size, size))
    transitions[:, :, 0] = 1
    transitions[keys, steps] = np.eye(size)[1:]
    rewards = np.zeros((3, size))
    rewards[keys[-1], length - 1] = 100
    emissions = np.stack([np.eye(size) if is_seen else np.ones((size, 1))] * 3)
    optimum = 100 * discount ** (length - 1) / (1 - discount**size)
    return pomdp_of(discount, np.eye(size)[0], transitions, emissions, rewards), optimum


def maze(random, length, discount):
    """Return a corridor whose sign, at the start, says which arm pays, and its optimum."""
    places = length + 2  # The last is a trap, which follows either arm.
    moves = np.zeros((4, places, places))
    moves[:, :, 0] = 1
    moves[random.integers(2, size=length), np.arange(length)] = np.eye(places)[1:-1]
    moves[:, length:] = np.eye(places)[-1]
    emissions, rewards = np.zeros((4, 2, places, 3)), np.zeros((4, 2, places))
    emissions[..., 2] = 1
    emissions[2, :, 0] = np.eye(3)[:2]  # Reading the sign takes a step.
    rewards[2:, :, length] = [[10, -20], [-20, 10]]
    start = np.eye(2 * places)[[0, places]].mean(axis=0)
    arrays = np.kron(np.eye(2), moves), emissions.reshape(4, -1, 3), rewards.reshape(4, -1)
    return pomdp_of(discount, start, *arrays), 10 * discount ** (length + 1)


def drawn(random, states, actions, observations, discount):
    """Return a POMDP with random tables."""
    transitions = random.dirichlet(np.full(states, 0.3), (actions, states))
    emissions = random.dirichlet(np.full(observations, 0.5), (actions, states))
    rewards = random.normal(0, 10, (actions, states))
    return pomdp_of(discount, random.dirichlet(np.ones(states)), transitions, emissions, rewards)


def two_states(random, discount):
    """Return a random POMDP, and its optimum by value iteration on a fine grid of beliefs."""
    pomdp, grid = drawn(random, 2, 3, 3, discount), np.linspace(0, 1, 20_001)
    beliefs, values = np.stack([grid, 1 - grid], axis=1), np.zeros_like(grid)
    joint = np.einsum("bs,ast,ato->aobt", beliefs, pomdp.transitions, pomdp.emissions)
    chances, now = joint.sum(axis=3), pomdp.expected_rewards @ beliefs.T
    for _ in range(round(20 / (1 - discount))):
        later = chances * np.interp(joint[..., 0] / chances, grid, values)
        values = (now + discount * later.sum(axis=1)).max(axis=0)
    return pomdp, np.interp(pomdp.start[0], grid, values)


def short_sighted(random, states):
    """Return a random POMDP with a low discount, and its optimum from trying every plan."""
    pomdp = drawn(random, states, 2, 2, 0.2)
    steps = np.einsum("ast,ato->aost", pomdp.transitions, pomdp.emissions)

    def values(beliefs, depth):
        now = beliefs @ pomdp.expected_rewards.T
        if depth:
            following = np.einsum("bs,aost->baot", beliefs, steps).reshape(-1, states)
            now += 0.2 * values(following, depth - 1).reshape(-1, 2, 2).sum(axis=2)
        return now.max(axis=1)

    return pomdp, values(pomdp.start[None], 9)[0]


def problems(random):
    for length, discount in (20, 0.95), (60, 0.99), (150, 0.95), (15, 0.999), (15, 0.9999):
        for is_seen in (True, False):
            yield f"lock {length} {discount} {is_seen}", *lock(random, length, discount, is_seen)
    for length in (5, 15, 40):
        yield f"maze {length}", *maze(random, length, 0.95)
    for discount in (0.8, 0.9, 0.95, 0.95, 0.98):
        yield f"2 states {discount}", *two_states(random, discount)
    for states in (3, 5, 8, 12):
        yield f"{states} states 0.2", *short_sighted(random, states)
    for states in (3, 4, 6, 8, 12):
        yield f"{states} states 0.95", drawn(random, states, 3, 3, 0.95), np.nan


if __name__ == "__main__":
    print(f"{'Problem':<24}{'Optimum':>14}{'Solver':>14}{'Gap':>10}{'CPU s':>7}")
    for name, pomdp, optimum in problems(np.random.default_rng(int((sys.argv[1:] or [1])[0]))):
        start = time.process_time()
        value, gap = (solution := solve(pomdp)).value(pomdp.start), solution.gap
        slack = 1e-5 * max(1, abs(optimum))
        verdict = "  WRONG" * bool(optimum < value - slack or optimum > value + gap + slack)
        seconds = time.process_time() - start
        print(f"{name:<24}{optimum:14.5f}{value:14.5f}{gap:10.2g}{seconds:7.1f}{verdict}")
