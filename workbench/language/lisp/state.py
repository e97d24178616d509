"""What a model's Lisp calls share, and how much work one of them may do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from workbench.language.lisp.formatting import LispError
from workbench.language.values import NUMBERS, Value

MAX_STEPS = 1_000_000
MAX_CALL_DEPTH = 100


@dataclass(slots=True)
class LispState:
    # A task's functions by upper-case name, which serves for (name ...) and ("name" ...) alike.
    supplied: dict[str, Callable[..., Value]] = field(default_factory=dict)
    variables: dict[str, Value] = field(default_factory=dict)  # Those of `defvar` and its kin.
    # The model's own `defun`s: each one's parameter list, then its body.
    functions: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    compiled: dict[str, Callable[..., Value]] = field(default_factory=dict)
    hooks: dict[str, Callable[..., Value]] = field(default_factory=dict)  # By parameter.
    steps_left: int = MAX_STEPS  # Of the call that is being evaluated.
    depth: int = 0

    def number_from(self, hook: str, *values: Value) -> float | None:
        """What a hook's function says, if there is one and it gives a number."""
        value: Value = self.hooks[hook](*values) if hook in self.hooks else None
        return float(value) if type(value) in NUMBERS else None

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LispError(f"This took more than {MAX_STEPS:,} steps. Make its loops shorter.")


class Host(Protocol):
    """What an expression may ask of the model, as it loads or runs."""

    state: LispState
    commands: Mapping[str, Callable[..., Value]]  # ACT-R's own, by name.

    def time_ms(self) -> int: ...
    def draw(self, limit: Value) -> Value: ...
    def noise(self, scale: float) -> float: ...
    def trigger_reward(self, reward: Value) -> None: ...
    def output(self, line: str) -> None: ...


# A scope maps a production's variable to its value, and a local name to a list that holds its own.
Locals: TypeAlias = dict[str, Any]
Expression: TypeAlias = Callable[[Host, Locals], Value]
