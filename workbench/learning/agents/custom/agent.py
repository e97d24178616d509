"""Trains a user's class like any other agent."""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.errors import SettingError, WorkbenchError
from workbench.learning.agents.base import Agent, Arrays, Env
from workbench.learning.agents.custom.instance import Instance
from workbench.learning.agents.custom.packing import unpack
from workbench.learning.agents.custom.source import NO_STATE, TEMPLATE, read
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings, setting
from workbench.tasks.pomdp.values import Machine

_MOST_SHOWN = 2_000  # States. Each costs a call of the user's code whenever values are shown.


class CustomSettings(Settings):
    code: str = setting(
        "",
        "Code",
        "Python that defines a class Agent. It runs only with consent. By default, a template.",
        max_length=1_000_000,
    )

    @property
    def text(self) -> str:
        return self.code or TEMPLATE


class NotStoredError(WorkbenchError):
    """Raised for a run that does not hold what its agent learned."""

    def __str__(self) -> str:
        return NO_STATE


class CustomAgent(Agent[CustomSettings]):
    """An agent that the user wrote as a Python class.

    Greedy tests are played by a copy of the user's object, so they cannot disturb training.
    """

    TITLE = "Your own agent, in Python"
    SETTINGS = CustomSettings
    MASKING = True

    def __init__(self, interface: Interface, settings: CustomSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        # The learner comes last, in case making one seeds a global random generator.
        self._tester, self._learner = (Instance(settings.text, interface, seed) for _ in range(2))
        self._stores = self._learner.has("state_dict") and self._learner.has("load_state_dict")
        self._shows = self._learner.has("values")
        self.met: dict[Observation, None] = {}  # Where it has chosen in training, in order.
        self._packed: bytes | None = None  # The learner's state, if that is known.
        self._is_tester_current = False

    @classmethod
    def has_memory(cls, settings: CustomSettings) -> bool:
        return read(settings.text).has_memory

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        learner = self._learner
        observation, _ = env.reset()
        learner.begin_episode()
        terminated = truncated = False
        while not (terminated or truncated):
            self.met[observation] = None
            yield (action := learner.act(observation, greedy=False))
            following, reward, terminated, truncated, _ = env.step(action)
            step = observation, action, reward, following, self.interface.mask(following)
            learner.call("learn", *step, terminated, truncated)
            self._packed, self._is_tester_current = None, False
            observation = following

    def policy(self, env: Env) -> Callable[[Observation], int]:
        if not self._is_tester_current:
            if self._stores:
                self._tester.call("load_state_dict", unpack(self._state()))
            else:
                self._tester = self._learner.copied()
            self._is_tester_current = True
        self._tester.begin_episode()
        return partial(self._tester.act, greedy=True)

    def machine(self, env: Env, first: Observation, later: list[Observation]) -> Machine:
        if self.has_memory(self.settings):
            raise WorkbenchError(
                "On a POMDP each policy is valued exactly, which cannot be done for Python code"
                " with memory. Remove begin_episode, or use project.environment() in a script."
            )
        return super().machine(env, first, later)

    def states(self) -> list[Observation]:
        """Return the states met. After a fault there are none, so that the run can be stored."""
        return list(self.met)[:_MOST_SHOWN] if self._shows and not self._learner.has_failed else []

    def values(self, states: list[Observation]) -> NDArray[Any]:
        learner = self._learner
        if self._shows and not learner.has_failed:
            rows = [learner.values(state) for state in states]
        else:
            rows = [np.where(self.interface.mask(state), 0.0, -inf) for state in states]
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def carry_over(self, earlier: Self) -> None:
        """Take over the earlier object. It knows only codes, so each must keep its meaning."""
        pairs = zip(self.interface.dimensions, earlier.interface.dimensions, strict=True)
        for ours, theirs in pairs:
            codes = [ours.code_of_word(word) for word in theirs.words]
            if ours.size != theirs.size or codes != list(range(len(codes))):
                raise SettingError(
                    "learning.observe",
                    f"{ours.name} has other values in this task, so a Python agent cannot be"
                    f" carried over. Observe a test of it instead, such as {ours.name} filled.",
                )
        self.set_state(earlier.get_state())

    def _state(self) -> bytes:
        if self._packed is None:
            can_say = self._stores and not self._learner.has_failed
            self._packed = self._learner.packed_state() if can_say else b""
        return self._packed

    def get_state(self) -> Arrays:
        met = np.array(list(self.met), np.int64)
        return {"met": met, "state_dict": np.frombuffer(self._state(), np.uint8).copy()}

    def set_state(self, state: Arrays) -> None:
        if not (packed := state["state_dict"].tobytes()):
            raise NotStoredError
        self._learner.call("load_state_dict", unpack(packed))
        self._packed, self._is_tester_current = packed, False
        self.met = dict.fromkeys(map(tuple, state["met"].tolist()))
