"""Adds a feature to what an agent observes, when roll-outs show that it would choose better."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import SettingError
from workbench.language.values import Text, Value
from workbench.learning.agents.base import THINKING, Agent
from workbench.learning.default_features import withheld_places
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Strategy, Work
from workbench.learning.features import Place, Test, parse_feature
from workbench.learning.interface import Observation
from workbench.learning.observer import compile_test
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.project import Project
from workbench.tasks.seeds import search_seed
from workbench.training.audit.comparison import clearly_positive
from workbench.training.audit.situations import (
    Situation,
    constant_tests,
    general_tests,
    situation_reader,
)
from workbench.training.player import Budget, History, OutOfSteps, Player

_SHARES = (0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45)  # Early, while agents still explore.
_LEAST_GAP = 25
_RECENT_TESTS, _MOST_FAILURES = 10, 1
_SEEDS_PER_POINT = 10_000
_SEARCH_STEPS, _PROOF_STEPS = 60_000, 30_000
_STRAYING = (0.0, 0.0, 0.05, 0.2)  # The chance of a random choice, in one episode after another.
_MOMENTS_PER_EPISODE, _FIRST_LOOK, _FEWEST_MOMENTS = 4, 8, 2
_CLEARLY_MORE = 1.001  # Of tests that do as well, the first is the plainest.
_LEAST_DIFFERENCE = 0.2  # That a test must predict, as a share of the largest reward.


def refinement_points(planned_episodes: int) -> list[int]:
    """Return the numbers of episodes after which a feature may be added."""
    points = [0]
    for share in _SHARES:
        if (episode := round(share * planned_episodes)) >= points[-1] + _LEAST_GAP:
            points.append(episode)
    return points[1:]


def refine(
    project: Project,
    env: ModelEnv | PomdpEnv,
    agent: Agent[Any],
    episode: int,
    evaluations: Mapping[str, Sequence[int]],
) -> Iterator[int]:
    """Add a feature if the task is unsolved and one would help, yielding THINKING meanwhile.

    It keeps nothing from one call to the next, so a resumed run does the same.
    """
    is_solved = evaluations["solved"][-_RECENT_TESTS:].count(0) <= _MOST_FAILURES
    if is_solved or not (isinstance(env, ModelEnv) and agent.REFINES and env.interface.spare):
        return
    copy = project.model_environment(like=env.interface)
    copy.first_memory = env.memory
    seed, first = project.settings.training.seed, episode % _SEEDS_PER_POINT * _SEEDS_PER_POINT
    refiner = Refiner(copy, agent.policy, lambda number: search_seed(seed, first + number))
    yield from (THINKING for _ in refiner.search())
    if refiner.found:
        env.interface.set_added((*env.interface.added, refiner.found))
        agent.feature_added()


class Sample(NamedTuple):
    state: Observation
    situation: Situation
    advantages: NDArray[Any]  # Each action's return, less that of waiting.
    holds: bool  # Whether the test on trial holds, if there is one.


class AdvantageSplit(NamedTuple):
    """The mean advantages in one state, where a test fails and where it holds."""

    means: tuple[NDArray[Any], NDArray[Any]]
    gain: float  # The squared error that it saves, over all the state's samples.


class Refiner:
    """Looks for a test that would let an agent choose better.

    After `search`, `found` is the test to observe, or None. `env` must be its own.
    """

    def __init__(self, env: ModelEnv, greedy: Strategy, seed_of: Callable[[int], int]) -> None:
        self._env, self._greedy = env, greedy
        self._player = Player(env, Budget(), seed_of)
        self._read = situation_reader(env.simulation)
        self._random, self._numbers = Random(seed_of(0)), count()
        rewards = env.rewards
        largest = max(map(abs, (rewards.goal, rewards.right, rewards.wrong)))
        self._least = (_LEAST_DIFFERENCE * largest) ** 2
        self._last_shown: Counter[Value] = Counter()  # On the screen as episodes end.
        self.found: str | None = None

    def search(self) -> Work[None]:
        """Choose a test on some moments, and accept it only if it also helps on fresh ones."""
        samples = yield from self._sample(_SEARCH_STEPS)
        if best := (yield from self._best_test(samples)):
            name, tests, splits = best
            holds = compile_test(self._env.simulation, tests)
            fresh = yield from self._sample(_PROOF_STEPS, splits, holds)
            gains = _gains(fresh, splits)
            if clearly_positive(gains, noisy=True) and fmean(gains) > self._least:
                self.found = name

    def _sample(
        self,
        steps: int,
        only: Collection[Observation] | None = None,
        holds: Callable[[], bool] = lambda: False,
    ) -> Work[list[Sample]]:
        """Try every choice at moments of every state, but leave those where nothing varies."""
        samples: list[Sample] = []
        taken: defaultdict[Observation, list[NDArray[Any]]] = defaultdict(list)
        self._player.budget.grant(steps)
        with suppress(OutOfSteps):
            while True:
                moments = self._moments(only, holds)
                yield
                wanted = [state for state in moments if only or not self._is_plain(taken[state])]
                for state in sorted(wanted, key=lambda s: len(taken[s]))[:_MOMENTS_PER_EPISODE]:
                    history, situation, held = moments[state]
                    if returns := self._player.returns(history, self._greedy, gamma=1.0):
                        taken[state].append(advantages := np.subtract(returns, returns[-1]))
                        samples.append(Sample(state, situation, advantages, held))
                    yield
        return samples

    def _is_plain(self, advantages: list[NDArray[Any]]) -> bool:
        enough = len(advantages) >= _FIRST_LOOK
        return enough and _squared_error(np.array(advantages)) < self._least * len(advantages)

    def _moments(
        self, only: Collection[Observation] | None, holds: Callable[[], bool]
    ) -> dict[Observation, tuple[History, Situation, bool]]:
        """Play an episode, and draw one moment of each state in which there is a choice."""
        player, number = self._player, next(self._numbers)
        strategy = player.straying(self._greedy, _STRAYING[number % len(_STRAYING)], self._random)
        moments = {}
        visits: Counter[Observation] = Counter()
        last = None
        for _ in player.walk(number, strategy):
            state = self._env.observation
            if state != last and (only is None or state in only) and self._env.matching():
                visits[state] += 1
                if self._random.random() * visits[state] < 1:
                    moments[state] = player.history(), self._read(), bool(holds())
            last = state
        self._last_shown.update(Text(text) for text, *_ in self._env.presenter.on_screen())
        return moments

    def _best_test(
        self, samples: Sequence[Sample]
    ) -> Work[tuple[str, list[Test], dict[Observation, AdvantageSplit]] | None]:
        situations = [sample.situation for sample in samples]
        by_state: defaultdict[Observation, list[int]] = defaultdict(list)
        for at, sample in enumerate(samples):
            by_state[sample.state].append(at)
        advantages = np.array([sample.advantages for sample in samples])
        best, most = None, 0.0
        for name, column in chain(general_tests(situations), self._constant_tests(situations)):
            splits = dict(self._splits(by_state, advantages, np.array(column)))
            gain = sum(split.gain for split in splits.values())
            if gain > most * _CLEARLY_MORE and (tests := self._written(name)):
                best, most = (name, tests, splits), gain
            yield
        return best

    def _constant_tests(self, situations: Sequence[Situation]) -> Iterator[tuple[str, list[Value]]]:
        """Compare withheld slots with symbols and the closing screen. Other values are stimuli."""
        closing = {t for t, n in self._last_shown.items() if 2 * n > self._last_shown.total()}
        withheld = [place for place in withheld_places(self._env) if place.kind == "="]
        return constant_tests(situations, withheld, lambda v: type(v) is str or v in closing)

    def _splits(
        self, by_state: dict[Observation, list[int]], advantages: NDArray[Any], column: NDArray[Any]
    ) -> Iterator[tuple[Observation, AdvantageSplit]]:
        for state, rows in by_state.items():
            holds, own = column[rows], advantages[rows]
            if min(holds.sum(), (~holds).sum()) >= _FEWEST_MOMENTS:
                no, yes = own[~holds], own[holds]
                gain = _squared_error(own) - _squared_error(no) - _squared_error(yes)
                if gain > self._least * len(rows):
                    yield state, AdvantageSplit((no.mean(axis=0), yes.mean(axis=0)), gain)

    def _written(self, name: str) -> list[Test] | None:
        """Return the test, unless the notation cannot say it, as with a new chunk's name."""
        try:
            feature = parse_feature(name, self._env.simulation.program.model, "learning.observe")
        except SettingError:
            return None
        return None if isinstance(feature, Place) else feature


def _squared_error(rows: NDArray[Any]) -> float:
    return float(((rows - rows.mean(axis=0)) ** 2).sum())


def _gains(samples: Sequence[Sample], splits: dict[Observation, AdvantageSplit]) -> list[float]:
    """Return the squared error that the splits save at each moment, against its state's mean."""
    means = {
        state: np.mean([s.advantages for s in samples if s.state == state], axis=0)
        for state in {sample.state for sample in samples}
    }
    return [
        float(((own - means[state]) ** 2 - (own - splits[state].means[holds]) ** 2).sum())
        for state, _, own, holds in samples
    ]
