"""What the agents that keep their action values in a network share."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, islice, product
from math import inf
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.errors import SettingError, WorkbenchError
from workbench.learning.agents.base import Agent, Arrays, Env, discount, learning_rate
from workbench.learning.agents.exploration import EpsilonSettings
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting

Observations = Sequence[Observation] | NDArray[Any]
if TYPE_CHECKING:
    from torch import Tensor

    from workbench.learning.agents.network import Network

MOST_STATES = 5_000  # Shown in all, unless training met more.
_REMEMBERED_INPUTS = 4_096
_LONGEST_HORIZON, _MARGIN = 1_000, 100  # How far a value may stray before it has diverged.


class OneHot:
    """Turns observations into a network's inputs.

    An input for each code at each position of an observation, then one that is always on.
    """

    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        *self._starts, constant = accumulate(interface.sizes, initial=0)
        self._offsets = np.array(self._starts)
        self.size = constant + 1

    def codes(self, states: Observations) -> NDArray[Any]:
        return np.asarray(states, np.int64).reshape(len(states), len(self._starts))

    def inputs(self, states: Observations) -> NDArray[Any]:
        inputs = np.zeros((len(states), self.size), np.float32)
        inputs[np.arange(len(states))[:, None], self.codes(states) + self._offsets] = 1
        inputs[:, -1] = 1
        return inputs

    def masked(self, values: NDArray[Any], states: Observations) -> NDArray[Any]:
        """Set to -inf, in place, the value of each action that is not offered."""
        if self._interface.masked:
            bits = self.codes(states)[:, self._interface.mask_start :]
            values[:, :-1][bits == 0] = -np.inf
        return values

    def matching(self, earlier: "OneHot") -> dict[int, int]:
        """For each input on an earlier task, the input here with the same meaning, if any."""
        found = {earlier.size - 1: self.size - 1}
        dimensions = self._interface.dimensions
        for at, (own, old) in enumerate(
            zip(dimensions, earlier._interface.dimensions, strict=True)
        ):
            for old_code, word in enumerate(old.words):
                if (code := own.code_of_word(word)) is not None:
                    found[earlier._starts[at] + old_code] = self._starts[at] + code
        for at in range(len(dimensions), min(len(self._starts), len(earlier._starts))):
            found |= {earlier._starts[at] + bit: self._starts[at] + bit for bit in (0, 1)}
        return found


class NeuralSettings(EpsilonSettings):
    alpha: float = learning_rate(0.001)
    gamma: float = discount()
    hidden: int = setting(64, "Hidden units", "The size of the hidden layer.", ge=1, le=4096)


N = TypeVar("N", bound=NeuralSettings)


class NeuralAgent(Agent[N]):
    REFINES = True

    def __init__(self, interface: Interface, settings: N, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.encoding = OneHot(interface)
        self.network = self.new_network()
        self.met: dict[Observation, None] = {}  # Where it has chosen in training, in order.
        self.inputs = lru_cache(_REMEMBERED_INPUTS)(self._inputs)
        self._largest_reward = 1.0
        self._leeway = _MARGIN / max(1 - settings.gamma, 1 / _LONGEST_HORIZON)

    def new_network(self) -> "Network":
        try:
            from workbench.learning.agents.network import Network
        except (ImportError, OSError) as error:  # Windows reports a missing DLL as an OSError.
            raise WorkbenchError(
                f"{self.TITLE} needs PyTorch, which cannot be loaded ({error}). Run"
                " `python start.py` or"
                " `pip install torch --index-url https://download.pytorch.org/whl/cpu`."
            ) from None
        shape = self.encoding.size, self.settings.hidden, len(self.interface.actions)
        return Network(*shape, self.settings.alpha, self.random.getrandbits(63))

    def _inputs(self, state: Observation) -> "Tensor":
        return self.network.tensor(self.encoding.inputs([state]))

    def forward(self, state: Observation) -> tuple["Tensor", list[float]]:
        """Return the hidden layer and the action values in one state."""
        hidden, outputs = self.network.forward(self.inputs(state))
        values: list[float] = outputs.tolist()[0]
        if self.interface.masked:
            for action, offered in enumerate(state[self.interface.mask_start :]):
                if not offered:
                    values[action] = -inf
        return hidden, values

    def check_stable(self, error: float, reward: float) -> None:
        """Stop if an error is far beyond what the rewards so far could add up to."""
        if abs(reward) > self._largest_reward:
            self._largest_reward = abs(reward)
        if not abs(error) < self._leeway * self._largest_reward:  # So that NaN fails too.
            raise SettingError(
                "agent.alpha",
                f"The network has diverged: a value is out by {abs(error):.3g}. Lower the"
                f" learning rate, alpha, from {self.settings.alpha:g} and train again.",
            )

    def states(self) -> list[Observation]:
        """Return the states met, then other combinations of features with every rule offered."""
        dimensions = self.interface.dimensions
        rules = len(self.interface.sizes) - self.interface.mask_start
        rest = (0,) * self.interface.spare + (1,) * rules
        seen = {state[: len(dimensions)] for state in self.met}
        every = product(*(range(len(dimension.words)) for dimension in dimensions))
        others = (codes + rest for codes in every if codes not in seen)
        return [*self.met, *islice(others, max(0, MOST_STATES - len(self.met)))]

    def values(self, states: list[Observation]) -> NDArray[Any]:
        outputs = self.network.outputs(self.encoding.inputs(states))
        return self.encoding.masked(outputs.astype(float), states)

    def policy(self, env: Env) -> Callable[[Observation], int]:
        def greedy(state: Observation) -> int:
            _, values = self.forward(state)
            return values.index(max(values))

        return greedy

    def carry_over(self, earlier: Self) -> None:
        """Keep the weights of known feature values. New values keep their random ones."""
        if earlier.settings.hidden != self.settings.hidden:
            raise SettingError("agent.hidden", "Use the same number of units for every task.")
        self.network.inherit(earlier.network, self.encoding.matching(earlier.encoding))
        self._largest_reward = earlier._largest_reward

    def get_state(self) -> Arrays:
        own = {
            "met": self.encoding.codes(list(self.met)),
            "largest_reward": np.array([self._largest_reward]),
        }
        return super().get_state() | self.network.get_state() | own

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.network.set_state(state)
        self.met = dict.fromkeys(map(tuple, state["met"].tolist()))
        self._largest_reward = float(state["largest_reward"][0])
