"""An agent that learns what its actions lead to, and plans with that knowledge."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays, Env
from workbench.learning.agents.task_model import ActionRecord, StateRecord, TaskModel
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings, setting


class PlannerSettings(Settings):
    gamma: float = setting(0.99, "Discount", "The weight of the next step's value.", ge=0, lt=1)
    optimism: float = setting(
        1.0,
        "Optimism",
        "The value of an action that has not been tried. Set it near the best possible return.",
        ge=-1e9,
        le=1e9,
    )
    doubt: float = setting(
        2.0,
        "Doubt",
        "On the nth visit to a state, its least tried action is taken with chance doubt / n.",
        ge=0,
        le=1e6,
    )
    patience: int = setting(
        4,
        "Patience",
        "How often such an action is repeated while the observation stays the same.",
        ge=0,
        le=1000,
    )
    planning: int = setting(
        100,
        "Planning",
        "About how many values may be updated after each piece of news, and after each episode.",
        ge=1,
        le=10**6,
    )


class Planner(Agent[PlannerSettings]):
    """An agent that counts what its actions lead to, and plans with those counts.

    Untried actions look good, so its plans lead to them until none is worth the trip.
    """

    TITLE = "Planner (learned model)"
    SETTINGS = PlannerSettings
    MASKING = REFINES = True

    def __init__(self, interface: Interface, settings: PlannerSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.model = TaskModel(interface, settings.gamma, settings.optimism)

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        model, planning = self.model, self.settings.planning
        observation, _ = env.reset()
        choice, repeats = self._choose(model.meet(observation))
        while True:
            yield choice.action
            observation, reward, terminated, truncated, _ = env.step(choice.action)
            state = None if terminated else model.meet(observation)  # A step cap is not an ending.
            is_news = model.record(choice, reward, state)
            if state is None or truncated:
                break
            if is_news:
                model.plan(planning)
            if repeats and state is choice.state:
                repeats -= 1
            else:
                choice, repeats = self._choose(state)
        model.plan(planning)

    def feature_added(self) -> None:
        """Start afresh, since the old counts mix situations that are now told apart."""
        self.model = TaskModel(self.interface, self.settings.gamma, self.settings.optimism)

    def _choose(self, state: StateRecord) -> tuple[ActionRecord, int]:
        """Return an action, and how often to repeat it if it seems to change nothing.

        One observation can stand for several moments, such as a retrieval before and after it
        fails. The greedy policy would meet them all with one action, so an experiment does too.
        """
        state.visits += 1
        if self.random.random() * state.visits >= self.settings.doubt:
            return state.choices[state.q.index(max(state.q))], 0
        fewest = min(choice.tries for choice in state.choices.values())
        least_tried = [choice for choice in state.choices.values() if choice.tries == fewest]
        return self.random.choice(least_tried), self.settings.patience

    def _row(self, observation: Observation) -> list[float]:
        return (self.model.states.get(observation) or self.model.blank(observation)).q

    def policy(self, env: Env) -> Callable[[Observation], int]:
        def greedy(observation: Observation) -> int:
            row = self._row(observation)
            return row.index(max(row))

        return greedy

    def states(self) -> list[Observation]:
        return list(self.model.states)

    def values(self, states: list[Observation]) -> NDArray[Any]:
        rows = [self._row(observation) for observation in states]
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def carry_over(self, earlier: Self) -> None:
        self.model.adopt(
            earlier.model, lambda state: self.interface.translate(state, earlier.interface)
        )

    def get_state(self) -> Arrays:
        return super().get_state() | self.model.to_arrays()

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.model.load(state)
