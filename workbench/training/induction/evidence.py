"""Watches the greedy policy: where it fires each rule, and where it passes one over."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from workbench.learning.conditions import candidates
from workbench.learning.evaluation import Strategy
from workbench.learning.features import Test
from workbench.learning.interface import Observation
from workbench.training.player import Player

_MOST_STEPS = 20_000  # No episode is begun after so many.


class Decision(NamedTuple):
    """One moment of the greedy policy: the tests that held, the matches and the choice."""

    state: Observation
    holds: int  # The tests that hold, as bits.
    matching: tuple[int, ...]
    choice: int | None  # None once the goal is met.


class Evidence(NamedTuple):
    tests: list[Test]
    moments: list[Decision]  # Each different one once.


def possible_tests(player: Player, greedy: Strategy, episodes: int) -> list[Test]:
    """Return every test that a rule could make of what the policy meets."""
    simulation = player.env.simulation
    model, watcher = simulation.program.model, candidates.SlotWatcher(simulation)
    for _ in chain.from_iterable(_episodes(player, greedy, episodes)):
        watcher.look()
    return candidates.every_test(model, watcher.values, candidates.constants_of(model))


def gather(player: Player, greedy: Strategy, episodes: int, tests: list[Test]) -> Evidence:
    """Record the decisions of the greedy path. Elsewhere a policy is only half trained.

    Where there is no noise to blame, its own failed episodes are left out too, if it has others.
    """
    env, read = player.env, candidates.MomentReader(player.env.simulation, tests).read
    every: dict[Decision, None] = {}
    flawless: dict[Decision, None] = {}
    for choices in _episodes(player, greedy, episodes):
        moments = {
            Decision(env.observation, read(), matching, choice): None
            for choice in choices
            if (matching := env.matching())
        }
        every |= moments
        if env.reached_goal and env.score()[2] == 1 and not env.has_noise:
            flawless |= moments
    return Evidence(tests, list(flawless or every))


def _episodes(player: Player, greedy: Strategy, count: int) -> Iterator[Iterator[int | None]]:
    """The choices of each episode, and then None if it has met the goal."""

    def choices(number: int) -> Iterator[int | None]:
        yield from player.walk(number, greedy)
        if player.env.reached_goal:
            yield None

    steps = 0
    for number in range(count):
        yield choices(number)
        if (steps := steps + player.env.steps) > _MOST_STEPS:
            return
