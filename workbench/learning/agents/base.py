"""What every agent offers, and the settings that most of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.engine import Parameters
from workbench.errors import WorkbenchError
from workbench.learning.controller import Controller
from workbench.learning.interface import Interface, Observation
from workbench.learning.search.report import SearchReport
from workbench.settings import Settings, setting
from workbench.tasks.pomdp.values import Machine

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv

S = TypeVar("S", bound=Settings)
V = TypeVar("V")
Arrays: TypeAlias = dict[str, NDArray[Any]]


THINKING = -1  # Yielded in place of an action, so that long work can be paused or stopped.


def learning_rate(default: float) -> Any:
    return setting(default, "Learning rate", "The step towards each target.", gt=0, le=1)


def discount(default: float = 0.95) -> Any:
    return setting(default, "Discount", "The weight of the next step's value.", ge=0, le=1)


def last_epsilon(default: float) -> Any:
    return setting(default, "Last epsilon", "What that chance falls to.", ge=0, le=1)


class Env(Protocol):
    """The part of a Gymnasium environment that an agent uses."""

    def reset(self) -> tuple[Observation, dict[str, Any]]: ...
    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]: ...


class Agent(ABC, Generic[S]):
    """The base of all agents. An agent learns only from what a Gymnasium environment returns."""

    TITLE: ClassVar[str]
    SETTINGS: ClassVar[type[Settings]]
    MASKING: ClassVar[bool] = False  # Used unless the project says otherwise.
    HAS_MEMORY: ClassVar[bool] = False  # Whether its choices depend on earlier observations.
    NEEDS_RULES: ClassVar[bool] = False  # Whether it works only on ACT-R models.
    REFINES: ClassVar[bool] = False  # Whether features may be added for it while it learns.
    FINDS_CONDITIONS: ClassVar[bool] = False  # Whether its policy is itself a set of conditions.

    def __init__(self, interface: Interface, settings: S, seed: int) -> None:
        self.interface, self.settings = interface, settings
        self.random = Random(seed)
        self.is_done = False  # Set by an agent that has no use for further episodes.
        self.epsilon: float | None = None  # The present rate of exploration, if it has one.
        self.measures: dict[str, float] = {}  # Its own, of the last episode. Each becomes a curve.
        # One that asks the user is given a way to: from the actions offered, to one or to None.
        self.ask_user: Callable[[list[int]], int | None] = lambda offered: None

    @classmethod
    def has_memory(cls, settings: S) -> bool:
        """Whether, with these settings, its choices depend on earlier observations."""
        return cls.HAS_MEMORY

    @classmethod
    def model_parameters(cls, settings: S, params: Parameters) -> dict[str, Any]:
        """Return the model parameters that this agent changes. The reference keeps its own."""
        return {}

    def as_model_env(self, env: Env) -> "ModelEnv":
        """Return the environment, for an agent that `NEEDS_RULES`, or refuse it if it has none."""
        from workbench.learning.environment import ModelEnv

        if not isinstance(env, ModelEnv):
            raise WorkbenchError(f"{self.TITLE} needs an ACT-R model. Choose another agent.")
        return env

    def prepare(self, env: Env, progress: float) -> Iterator[None]:
        """Do any work that comes before an episode, pausing often. Training may stop at a pause.

        `progress` is the share of the run's episodes that will be done after this one.
        """
        yield from ()

    @abstractmethod
    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        """Play one episode, yielding each action before taking it, so that it can be watched.

        `progress` is the share of the run's episodes that are done.
        """

    def feature_added(self) -> None:
        """Called between episodes, when a spare place in the observation has come into use."""

    def finish(self) -> None:
        """Called after the last episode, for any learning that it has put off."""

    @abstractmethod
    def states(self) -> list[Observation]:
        """Return the observations whose values are worth showing."""

    @abstractmethod
    def values(self, states: list[Observation]) -> NDArray[Any]:
        """Return a row for each state, with a value for each action: -inf if it is not offered.

        Asking never changes the agent.
        """

    @abstractmethod
    def carry_over(self, earlier: Self) -> None:
        """Start from what an agent learned on another task, where features have other values."""

    def recoded(self, table: Mapping[Observation, V], earlier: Self) -> dict[Observation, V]:
        """Return an earlier agent's table in this task's codes, less impossible states."""
        return {
            known: entry
            for state, entry in table.items()
            if (known := self.interface.translate(state, earlier.interface)) is not None
        }

    def policy(self, env: Env) -> Callable[[Observation], int]:
        """Return the greedy policy, for one episode in `env`. Ties go to the first action."""
        return lambda observation: int(self.values([observation])[0].argmax())

    def machine(self, env: Env, first: Observation, later: list[Observation]) -> Machine:
        """Return the policy as a finite-state machine, whose value in a POMDP can be computed.

        Without memory, it needs only a node for each action that it ever takes.
        """
        policy = self.policy(env)
        taken, nodes = np.unique([policy(seen) for seen in (first, *later)], return_inverse=True)
        to_node, actions = np.eye(len(taken))[nodes], len(self.interface.actions)
        W = np.broadcast_to(to_node[1:, None], (actions, len(later), len(taken), len(taken)))
        return Machine(to_node[0], np.eye(actions)[taken], W)

    def controller(self) -> Controller | None:
        """Return a picture of the agent's memory, if it has one."""
        return None

    def report(self) -> SearchReport | None:
        """Return the conditions that the agent has found, if it looks for any."""
        return None

    def get_state(self) -> Arrays:
        """Return everything needed to go on learning exactly as though there had been no break."""
        return {"random": np.array(self.random.getstate()[1], np.int64)}

    def set_state(self, state: Arrays) -> None:
        self.random.setstate((3, tuple(state["random"].tolist()), None))
