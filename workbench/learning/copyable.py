"""The environment that outside agents get: one that can be copied and pickled."""

from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar, cast

from workbench.learning.environment import ModelEnv, Step
from workbench.learning.interface import Observation

F = TypeVar("F", bound=Callable[..., Any])
Call = tuple[str, tuple[Any, ...], dict[str, Any]]


def _logged(method: F) -> F:
    """Note each call from outside. Those that it makes in turn will be made again anyway."""

    @wraps(method)
    def logging(env: "CopyableEnv", /, *arguments: Any, **named: Any) -> Any:
        calls, env._calls = env._calls, []
        try:
            result = method(env, *arguments, **named)
        finally:
            env._calls = calls
        calls.append((method.__name__, deepcopy(arguments), deepcopy(named)))
        return result

    return cast(F, logging)


class CopyableEnv(ModelEnv):
    """A `ModelEnv` that can be copied and pickled.

    A running simulation cannot be copied, so a copy is built anew and replays the episode.

    `info["action_mask"]` holds what `action_masks` returns, as wrappers hide that method.
    """

    rebuild: Callable[[], object]  # Makes the same environment afresh. It can be pickled.

    def __init__(self, *arguments: Any, **named: Any) -> None:
        self._calls: list[Call] = []  # Since the episode began, and with the one that began it.
        self._before: dict[str, Any] | None = None  # What earlier episodes left to this one.
        super().__init__(*arguments, **named)
        self._first_memory_then = self.first_memory

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        before = self.get_state() if seed is None and self._seeded else None
        observation, info = super().reset(seed=seed, options=options)
        named = {"seed": None if before else self._np_random_seed, "options": deepcopy(options)}
        self._before, self._calls = before, [("reset", (), named)]
        self._first_memory_then = self.first_memory
        return observation, info | {"action_mask": self.action_masks()}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._before, self._calls = None, [("set_state", (deepcopy(state),), {})]

    def step(self, action: int) -> Step:
        count = len(self._calls)
        *rest, info = super().step(action)
        self._calls[count:] = [("step", (int(action),), {})]
        return cast(Step, (*rest, info | {"action_mask": self.action_masks()}))

    # Each of these may draw from the engine's random stream, or changes the score.
    actr_choice = _logged(ModelEnv.actr_choice)
    advice = _logged(ModelEnv.advice)
    charge = _logged(ModelEnv.charge)
    choice_among = _logged(ModelEnv.choice_among)
    matches = _logged(ModelEnv.matches)
    matching_as_written = _logged(ModelEnv.matching_as_written)

    def __reduce__(self) -> tuple[Any, ...]:
        kept = "spec action_space observation_space step_cap forgiving first_memory _np_random_seed"
        random = self.np_random.bit_generator.state  # First: this seeds one that has no seed.
        attributes = {name: getattr(self, name) for name in kept.split()}
        episode = self._before, self._first_memory_then, self._calls
        return self.rebuild, (), (attributes, self.observer.get_state(), episode, random)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        attributes, codes, (before, first_memory, calls), random = state
        self.step_cap, self.forgiving = attributes["step_cap"], attributes["forgiving"]
        self.observer.set_state(codes)
        if before:
            self.set_state(before | codes)
        self.first_memory = first_memory
        for name, arguments, named in calls:
            getattr(self, name)(*arguments, **named)
        self.np_random.bit_generator.state = random
        for name, value in attributes.items():
            setattr(self, name, value)
