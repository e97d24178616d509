"""The exact value of a policy with finite memory."""

from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.tasks.pomdp.model import Array, Pomdp, one_thread

_MOST_CELLS = 50_000_000
_MOST_DIRECT = 500  # With more unknowns than this, the equations are solved by iteration.


class Machine(NamedTuple):
    """A policy that moves between nodes i and j as it acts and observes."""

    mu: Array  # [i]: the first node.
    pi: Array  # [i, a]: the action in each node.
    W: Array  # [a, o, i, j]: the next node.


def random_machine(pomdp: Pomdp) -> Machine:
    actions, observations = len(pomdp.actions), len(pomdp.observations)
    uniform = np.full((1, actions), 1 / actions)
    return Machine(np.ones(1), uniform, np.ones((actions, observations, 1, 1)))


def exact_value(pomdp: Pomdp, machine: Machine) -> float:
    """Return the expected discounted return from the start, with no step cap. It solves

    X[s,i] = sum_a pi[i,a] (R[a,s] + g sum_{t,o,j} C[a,s,t] O[a,t,o] W[a,o,i,j] X[t,j]).
    """
    mu, pi, W = machine
    if max(W.size, pomdp.ends.size * len(mu) ** 2) > _MOST_CELLS:
        problem = f"A policy with {len(mu)} regions or actions is too large to value on this POMDP."
        raise WorkbenchError(f"{problem} Use fewer of them, or fewer states.")
    rewards = pomdp.expected_rewards.T @ pi.T
    moves = pomdp.discount * np.einsum("ato,aoij,ia->atij", pomdp.emissions, W, pi, optimize=True)
    solve = _solve_directly if rewards.size <= _MOST_DIRECT else _solve_iteratively
    with one_thread():
        values = solve(pomdp.continuing, moves, rewards.ravel()).reshape(rewards.shape)
    return float(pomdp.start @ values @ mu)


def _solve_directly(continuing: Array, moves: Array, rewards: Array) -> Array:
    future = np.einsum("ast,atij->sitj", continuing, moves).reshape(rewards.size, -1)
    return np.linalg.solve(np.eye(rewards.size) - future, rewards)


def _solve_iteratively(continuing: Array, moves: Array, rewards: Array) -> Array:
    # It is slow to import, and seldom needed.
    from scipy import sparse  # type: ignore[import-untyped, unused-ignore]

    steps, nodes = sparse.hstack([sparse.csr_array(table) for table in continuing]), moves.shape[-1]

    def less_future(values: Array) -> Array:
        on_arrival = moves @ values.reshape(-1, nodes, 1)
        return values - (steps @ on_arrival.reshape(-1, nodes)).ravel()

    equations = sparse.linalg.LinearOperator((rewards.size, rewards.size), less_future, dtype=float)
    return sparse.linalg.gmres(equations, rewards, rtol=1e-10, restart=200, maxiter=100)[0]
