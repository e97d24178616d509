"""Builds small Python functions from rules, so that matching and firing interpret nothing.

No text of the model enters the source: every name, value and buffer is passed in as a constant.
Rules of the same shape therefore have the same source, which is compiled only once.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from workbench.engine.chunks import EMPTY
from workbench.language.values import NUMBERS, Value, Variable


class Source:
    def __init__(self, parameters: str = "") -> None:
        self._parameters = parameters
        self._lines: list[str] = []
        self._constants: list[Any] = []
        self._names: dict[int, str] = {}
        self.variables: dict[Variable, str] = {}

    def add(self, *lines: str) -> None:
        self._lines += lines

    def constant(self, value: Any) -> str:
        """Return a name for an object."""
        if id(value) not in self._names:
            self._names[id(value)] = f"k{len(self._constants)}"
            self._constants.append(value)
        return self._names[id(value)]

    def term(self, value: Value) -> str:
        """Return an expression for a production's variable or constant."""
        if isinstance(value, Variable):
            return self.variables.setdefault(value, f"v{len(self.variables)}")
        return "None" if value is None else self.constant(value)

    def build(self) -> Callable[..., Any]:
        body = "".join(f"  {line}\n" for line in self._lines or ["pass"])
        constants = ", ".join(self._names.values())
        text = f"def make({constants}):\n def run({self._parameters}):\n{body} return run"
        function: Callable[..., Any] = _compile(text)(*self._constants)
        return function


@lru_cache(maxsize=4096)
def _compile(text: str) -> Any:
    scope = {"EMPTY": EMPTY, "NUMBERS": NUMBERS}
    exec(compile(text, "<rule>", "exec"), scope)
    return scope["make"]
