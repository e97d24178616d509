"""Plays and replays episodes, within a budget of steps.

A running model cannot be copied, so a moment is returned to by repeating its seed and choices.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from math import inf
from random import Random
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.jobs import Progress
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Policy, Strategy
from workbench.learning.interface import Observation, Outcome
from workbench.tasks.seeds import audit_seed

_SECONDS_BETWEEN_CALLS = 0.001
_NOISE_PROBES, _ANSWERS_AHEAD = 6, 2


def as_written(env: ModelEnv) -> Policy:
    """Return the hand-written rules' policy, without noise. It can take over after any choice."""
    return lambda _: env.favourite(env.matching_as_written())


class OutOfSteps(Exception):
    """The budget is spent."""


class History(NamedTuple):
    """A moment of choice, and how to get back to it."""

    number: int  # Of the episode, which decides its noise and its stimuli.
    choices: tuple[int, ...]
    state: Observation
    matching: tuple[int, ...]  # The rules that could fire.


class Budget:
    """A limit on work. It counts steps, so that a result never depends on the machine.

    There is no limit until the first `grant`.
    """

    def __init__(self, progress: Progress | None = None) -> None:
        self._left = inf
        self._progress, self._next_call = progress or Progress(), 0.0

    @property
    def left(self) -> float:
        return self._left

    def grant(self, steps: int) -> None:
        self._left = steps + (0 if self._left == inf else max(self._left, 0))

    def withdraw(self) -> int:
        """Take away all that is left, and return it."""
        left, self._left = self._left, 0
        return 0 if left == inf else max(int(left), 0)

    def spend(self, steps: float) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfSteps
        if time.perf_counter() > self._next_call:
            self.check_in()

    def check_in(self) -> None:
        """Raise `Cancelled` if the work has been cancelled."""
        self._progress.check()
        self._next_call = time.perf_counter() + _SECONDS_BETWEEN_CALLS


class Player:
    """Plays numbered episodes by any strategy. `seed_of` gives the seed for each number."""

    def __init__(
        self, env: ModelEnv, budget: Budget, seed_of: Callable[[int], int] = audit_seed
    ) -> None:
        self.env, self.budget, self._seed_of = env, budget, seed_of
        simulation = env.simulation
        self.wait = env.wait
        # A step takes longer with more rules to match and more memories to search.
        self._cost = 1 + len(env.rules) / 20 + len(simulation.memory.chunks) / 1000
        self._choices: list[int] = []
        self._number = 0
        self._over = self._broken = False
        budget.check_in()  # Building the environment took a while.

    def _start(self, number: int, choices: Sequence[int]) -> None:
        self.budget.spend(10 * self._cost)
        env = self.env
        env.reset(seed=self._seed_of(number))
        self._number, self._choices, self._over, self._broken = number, [], False, False
        for action in choices[:-1]:  # These were made before, and need not be observed again.
            if not self._over:
                self._step(action, observe=False)
        if choices and not self._over:
            self._step(choices[-1])

    def _step(self, action: int, observe: bool = True) -> float:
        env = self.env
        self.budget.spend(self._cost if observe else self._cost / 2)
        self._choices.append(action)
        try:
            reward = env.step(action)[1] if observe else env.act(action)
        except WorkbenchError:  # Rules fired in an order that training never tried can fail.
            self._over = self._broken = True
            return 0.0
        self._over = env.over
        return reward

    def history(self) -> History:
        """Return the present moment, and how to get back to it."""
        env = self.env
        return History(self._number, tuple(self._choices), env.observation, env.matching())

    def walk(self, number: int, strategy: Strategy, after: Sequence[int] = ()) -> Iterator[int]:
        """Make the choices in `after`, then yield each of the strategy's before making it."""
        self._start(number, after)
        policy = strategy(self.env)
        while not self._over:
            yield (action := policy(self.env.observation))
            self._step(action)

    def outcome(self) -> Outcome | None:
        """Return how the episode went, or None if the model broke down."""
        return None if self._broken else self.env.outcome()

    def play(self, number: int, strategy: Strategy) -> Outcome | None:
        for _ in self.walk(number, strategy):
            pass
        return self.outcome()

    def returns(self, history: History, strategy: Strategy, gamma: float) -> list[float] | None:
        """Compute each action's return at a moment, if the strategy takes over afterwards.

        In a long episode they are compared only up to the answer after next.
        """
        if not history.matching:  # With nothing to compare it with, any return will do.
            return [*[-self.env.rewards.rule_penalty] * self.wait, 0.0]
        for answers in _ANSWERS_AHEAD, None:
            tried, ended = {}, set()
            for action in (*history.matching, self.wait):
                if (value := self._return(history, action, strategy, gamma, answers)) is None:
                    return None
                tried[action] = value
                ended.add(self._over)
            if len(ended) == 1:  # A whole episode cannot be compared with a part of one.
                break
        in_vain = tried[self.wait] - self.env.rewards.rule_penalty
        return [tried.get(action, in_vain) for action in range(self.wait + 1)]

    def _return(
        self, history: History, action: int, strategy: Strategy, gamma: float, answers: int | None
    ) -> float | None:
        env = self.env
        self._start(history.number, history.choices)
        if self._over or env.observation != history.state:
            return None
        presenter, policy = env.presenter, strategy(env)
        left = presenter.unanswered - answers if answers else 0
        total, weight = self._step(action), gamma
        while not self._over and (left <= 0 or presenter.unanswered > left):
            total += weight * self._step(policy(env.observation))
            weight *= gamma
        return None if self._broken else total

    def straying(self, strategy: Strategy, chance: float, random: Random) -> Strategy:
        """Return the strategy, except that with this chance a choice is made at random."""

        def mixed(env: ModelEnv) -> Policy:
            usual, stray = strategy(env), self.at_random(random)(env)
            return lambda state: (stray if random.random() < chance else usual)(state)

        return mixed

    def at_random(self, random: Random, patience: float = 0.0) -> Strategy:
        """Return a strategy that waits with the chance `patience`, and else chooses at random."""

        def choose(_: Observation) -> int:
            waits = random.random() < patience
            return self.wait if waits else random.choice((*self.env.matching(), self.wait))

        return lambda _: choose

    def is_noisy(self, strategy: Strategy) -> bool:
        """Whether the same choices lead to different episodes, through noise or fresh stimuli."""

        def course(number: int, strategy: Strategy) -> list[object]:
            simulation = self.env.simulation
            return [(simulation.time, simulation.contents()) for _ in self.walk(number, strategy)]

        first = course(0, strategy), course(0, self.at_random(Random(0)))
        return any(
            (course(number, strategy), course(number, self.at_random(Random(0)))) != first
            for number in range(1, _NOISE_PROBES)
        )
