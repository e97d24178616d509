"""What a running model's Lisp calls share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from workbench.language.values import Value


@dataclass(slots=True)
class LispState:
    # A task's functions by upper-case name, which serves for (name ...) and ("name" ...) alike.
    supplied: dict[str, Callable[..., Value]] = field(default_factory=dict)
    variables: dict[str, Value] = field(default_factory=dict)  # Those of `defvar` and its kin.
    # The model's own `defun`s: each one's parameter list, then its body.
    functions: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    steps_left: int = 0  # Of the call that is being evaluated.
    depth: int = 0
