"""What every agent offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.engine.parameters import Parameters
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings

S = TypeVar("S", bound=Settings)
V = TypeVar("V")
Arrays: TypeAlias = dict[str, NDArray[Any]]


class Env(Protocol):
    """The part of a Gymnasium environment that an agent uses."""

    def reset(self) -> tuple[Observation, dict[str, Any]]: ...
    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]: ...


class Agent(ABC, Generic[S]):
    """An agent learns only from what a Gymnasium environment returns."""

    TITLE: ClassVar[str]
    SETTINGS: ClassVar[type[Settings]]
    MASKING: ClassVar[bool] = False  # Used unless the project says otherwise.

    def __init__(self, interface: Interface, settings: S, seed: int) -> None:
        self.interface, self.settings = interface, settings
        self.random = Random(seed)
        self.epsilon: float | None = None  # The present rate of exploration, if it has one.

    @classmethod
    def model_parameters(cls, settings: S, params: Parameters) -> dict[str, Any]:
        """The model's parameters that this agent needs changed. The reference keeps its own."""
        return {}

    @abstractmethod
    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        """Play one episode, yielding each action before taking it, so that it can be watched.

        `progress` is the share of the run's episodes that are done.
        """

    @abstractmethod
    def states(self) -> list[Observation]:
        """The observations whose values are worth showing."""

    @abstractmethod
    def values(self, states: list[Observation]) -> NDArray[Any]:
        """One row for each state, with a value for each action: -inf if it is not offered.

        Asking never changes the agent.
        """

    @abstractmethod
    def carry_over(self, earlier: Self) -> None:
        """Start from what an agent learned on another task, where features have other values."""

    def recoded(self, table: Mapping[Observation, V], earlier: Self) -> dict[Observation, V]:
        """An earlier agent's table in this task's codes, less the states that cannot occur."""
        return {
            known: entry
            for state, entry in table.items()
            if (known := self.interface.translate(state, earlier.interface)) is not None
        }

    def policy(self, env: Env) -> Callable[[Observation], int]:
        """The greedy policy, for one episode in `env`. Ties go to the first action."""
        return lambda observation: int(self.values([observation])[0].argmax())

    def get_state(self) -> Arrays:
        """Everything needed to go on learning exactly as though there had been no break."""
        return {"random": np.array(self.random.getstate()[1], np.int64)}

    def set_state(self, state: Arrays) -> None:
        self.random.setstate((3, tuple(state["random"].tolist()), None))
