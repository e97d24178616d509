"""The agent that looks for the rules' conditions themselves, and keeps no table of its own."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import TypeAdapter

from workbench.learning.agents.base import Arrays, Env
from workbench.learning.agents.tabular import TabularAgent
from workbench.learning.features import Place, Test
from workbench.learning.interface import Interface, Observation
from workbench.learning.search.contest import ConditionPolicy, Conditions
from workbench.learning.search.report import SearchReport, first_failure, in_words
from workbench.learning.search.rollouts import measure_values
from workbench.learning.search.search import RestartingSearch
from workbench.settings import Settings, setting
from workbench.tasks.kept_memory import from_plain, to_plain

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv

_STEPS_PER_RULE = 70_000
_LEAST_BATCH, _BATCH_PER_STEP = 1000, 8  # Searching must outweigh the episodes that are shown.
_LAST_EPISODES = 10  # They show the final conditions, which is what “learned” asks for.
_VALUE_STEPS, _FINAL_VALUE_STEPS = 1500, 15_000


_Counts = tuple[int, int | None]


class SearchSettings(Settings):
    effort: int | None = setting(
        None,
        "Effort",
        f"The most steps that it may simulate. By default {_STEPS_PER_RULE:,} for each rule.",
        ge=1000,
        le=10**8,
    )


class ConditionSearch(TabularAgent[SearchSettings]):
    """An agent that searches for conditions before each episode, in a copy of the environment.

    The episode then shows the best conditions so far. Its table holds values that were measured
    by roll-outs of those conditions, and plays no part in its choices.
    """

    TITLE = "Search for conditions"
    SETTINGS = SearchSettings
    MASKING = NEEDS_RULES = FINDS_CONDITIONS = True
    REFINES = False

    def __init__(self, interface: Interface, settings: SearchSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.conditions: Conditions = ((),) * (len(interface.actions) - 1)
        self._first: Conditions = self.conditions
        self._seed = seed
        self._report: SearchReport | None = None
        self._episode_steps = 0
        self._last_episodes: int | None = None  # Those still to be shown, once the search is over.
        self._policies: WeakKeyDictionary[ModelEnv, ConditionPolicy] = WeakKeyDictionary()
        self._running: tuple[ModelEnv, RestartingSearch, Iterator[None]] | None = None

    def prepare(self, env: Env, progress: float) -> Iterator[None]:
        """Search for a while. Nothing stored changes until the end, so any pause may be a stop."""
        if self._last_episodes is None:
            yield from self._search(self.as_model_env(env), progress)

    def _search(self, env: ModelEnv, progress: float) -> Iterator[None]:
        own_env, search, work = self._running = self._running or self._start(env)
        report = self._report
        # The first episode shows where it starts. However few follow, all the effort can be used.
        batch = max(_LEAST_BATCH, _BATCH_PER_STEP * self._episode_steps)
        until = max(report.steps + batch if report else 0, search.most_steps * progress**3)
        is_over = True
        for _ in work:  # A resumed search first goes the same way again.
            yield
            if search.steps >= until and progress < 1:
                is_over = False
                break
        best = search.contest.best
        conditions = best.fewest_tests() if best.is_complete else best.conditions
        if is_over or report is None or conditions != self.conditions:
            steps = _FINAL_VALUE_STEPS if is_over else _VALUE_STEPS
            seeds = [*map(search.contest.seed, range(search.contest.episodes))]
            values = yield from measure_values(
                own_env, ConditionPolicy(own_env, conditions), seeds, steps
            )
            self.q.clear()
            self.q.update(values)
            self._policies.clear()
            stuck = "" if best.works else first_failure(own_env, search.contest, conditions)
            report = SearchReport(in_words(own_env, conditions), 0, 0.0, False, stuck)
        self._report = report._replace(steps=search.steps, accuracy=best.accuracy, works=best.works)
        self.conditions, self._last_episodes = conditions, _LAST_EPISODES if is_over else None

    def _start(self, env: ModelEnv) -> tuple[ModelEnv, RestartingSearch, Iterator[None]]:
        from workbench.learning.environment import ModelEnv

        problem = env.simulation.program, env.presenter.task, env.problem, env.rewards
        own_env = ModelEnv(*problem, env.interface, env.trusted, forgiving=True)
        effort = self.settings.effort or _STEPS_PER_RULE * max(5, env.wait)
        search = RestartingSearch(env.without_observer(), self._seed, effort, self._first)
        return own_env, search, search.run()

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        policy = self.policy(env)
        observation, _ = env.reset()
        steps, is_over = 0, False
        while not is_over:
            yield (action := policy(observation))
            observation, _, terminated, truncated, _ = env.step(action)
            steps, is_over = steps + 1, terminated or truncated
        self._episode_steps = steps
        if self._last_episodes:
            self._last_episodes -= 1
        self.is_done = self._last_episodes == 0

    def policy(self, env: Env) -> Callable[[Observation], int]:
        env = self.as_model_env(env)
        if env not in self._policies:
            self._policies[env] = ConditionPolicy(env, self.conditions)
        return self._policies[env]

    def report(self) -> SearchReport | None:
        return self._report

    def carry_over(self, earlier: Self) -> None:
        """Start the search from the earlier agent's conditions."""
        super().carry_over(earlier)
        self.conditions = self._first = earlier.conditions
        self._policies.clear()

    def get_state(self) -> Arrays:
        both = [_as_data(self._first), _as_data(self.conditions)]
        text = json.dumps([*both, self._report, self._episode_steps, self._last_episodes])
        return super().get_state() | {"search": np.frombuffer(text.encode(), np.uint8)}

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        first, now, report, *counts = json.loads(state["search"].tobytes())
        self._episode_steps, self._last_episodes = TypeAdapter(_Counts).validate_python(counts)
        self._first, self.conditions = _from_data(first), _from_data(now)
        if not len(self._first) == len(self.conditions) == len(self.interface.actions) - 1:
            raise ValueError("The conditions are those of another model.")
        self._report = report and TypeAdapter(SearchReport).validate_python(report)
        self._policies.clear()
        self._running = None


def _as_data(conditions: Conditions) -> list[Any]:
    def other(value: Any) -> dict[str, Any]:
        return {"place": value} if isinstance(value, Place) else {"value": to_plain(value)}

    return [tests and [[*test[:2], other(test.other)] for test in tests] for tests in conditions]


def _from_data(data: list[Any]) -> Conditions:
    def test(place: list[str], modifier: str, other: dict[str, Any]) -> Test:
        value = Place(*other["place"]) if "place" in other else from_plain(other["value"])
        return Test(Place(*place), modifier, value)

    return tuple(None if tests is None else tuple(test(*t) for t in tests) for tests in data)
