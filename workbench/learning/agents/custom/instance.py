"""Runs a user's class, and turns whatever goes wrong in it into a message."""

import sys
import traceback
from collections.abc import Callable
from copy import copy, deepcopy
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.learning.agents.custom.packing import pack
from workbench.learning.agents.custom.source import FILE_NAME, NO_CLASS, compiled, read
from workbench.learning.interface import Interface, Observation
from workbench.tasks.python.user_code import CHECK, LoopTimeout, LoopTimer

LONGEST_CALL_S = 60.0  # Nothing can stop a run while the user's code has the turn.

_NEEDED = {
    "act": "act(self, observation, mask, greedy)",
    "learn": "learn(self, observation, action, reward, following, mask, terminated, truncated)",
}


class AgentError(WorkbenchError):
    """A fault in a user's agent."""


class Instance:
    """One object of the user's class, in a module of its own."""

    def __init__(self, text: str, interface: Interface, seed: int) -> None:
        self._interface, self._timer = interface, LoopTimer(LONGEST_CALL_S)
        self.has_failed = False
        names = {"__name__": "agent", "print": _print, CHECK: self._timer.check}
        self._guarded("The code", exec, compiled(text), names)
        if not callable(kind := names.get("Agent")):
            raise AgentError(NO_CLASS)
        from gymnasium.spaces import Discrete

        spaces = interface.observation_space(), Discrete(len(interface.actions))
        self._object: Any = self._guarded(
            "Agent(observation_space, action_space, seed)", kind, *spaces, seed
        )
        for name, signature in _NEEDED.items():
            if not self.has(name):
                raise AgentError(f"The agent has no method {name}. Add def {signature}.")
        if self.has("begin_episode") and not read(text).has_memory:
            raise AgentError(
                "The agent inherits begin_episode. Define it in this code too, so that the agent"
                " is known to have memory without running it."
            )

    def has(self, method: str) -> bool:
        return callable(getattr(self._object, method, None))

    def call(self, method: str, *arguments: Any) -> Any:
        return self._guarded(_NEEDED.get(method, method), getattr(self._object, method), *arguments)

    def begin_episode(self) -> None:
        if self.has("begin_episode"):
            self.call("begin_episode")

    def act(self, observation: Observation, greedy: bool) -> int:
        answer = self.call("act", observation, self._interface.mask(observation), greedy)
        try:
            return range(len(self._interface.actions)).index(answer.__index__())
        except (AttributeError, TypeError, ValueError):
            wanted = f"a whole number from 0 to {len(self._interface.actions) - 1}"
            raise self._wrong("act", answer, wanted) from None

    def values(self, observation: Observation) -> NDArray[np.float64]:
        """Return a value for each action, and -inf for one that is not offered."""
        answer, mask = self.call("values", observation), self._interface.mask(observation)
        try:
            listed = answer.tolist() if hasattr(answer, "tolist") else answer
            row = np.array(listed, float).reshape(mask.shape)
        except (TypeError, ValueError, RuntimeError):
            raise self._wrong(
                "values", answer, f"{len(mask)} numbers, one for each action"
            ) from None
        if not (row[mask == 1] < inf).all():
            raise self._wrong("values", answer, "finite numbers. Learning may have diverged")
        return np.where(mask, row, -inf)

    def packed_state(self) -> bytes:
        return self._guarded("state_dict", pack, self.call("state_dict"))

    def copied(self) -> "Instance":
        """Return a deep copy of the object, in the same module."""
        what = "Copying the agent, for want of state_dict and load_state_dict,"
        twin = copy(self)
        twin._object = self._guarded(what, deepcopy, self._object)
        return twin

    def _guarded(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        self._timer.start()
        try:
            return function(*arguments)
        except (Exception, SystemExit, LoopTimeout) as error:
            self.has_failed = True
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == FILE_NAME]
            place = f"Line {lines[-1]} of the agent" if lines else f"{what} failed"
            kind = "" if isinstance(error, LoopTimeout) else f"{type(error).__name__}: "
            raise AgentError(f"{place}: {kind}{error!s:.500}") from None
        finally:
            self._timer.stop()

    def _wrong(self, method: str, answer: object, wanted: str) -> AgentError:
        self.has_failed = True
        code = getattr(getattr(self._object, method), "__code__", None)
        is_ours = code and code.co_filename == FILE_NAME
        place = f"Line {code.co_firstlineno} of the agent" if code and is_ours else "The agent"
        return AgentError(f"{place}: {method} returned {answer!r:.80}. It must return {wanted}.")


def _print(*values: object, **options: Any) -> None:
    """Standard output is kept for results."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)
