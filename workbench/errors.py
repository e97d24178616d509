"""The errors that users see. Each says where, what and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A problem at a place in a text. Lines and columns count from 1."""

    line: int
    column: int
    severity: Severity
    message: str
    length: int = 1

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.severity}: {self.message}"


class WorkbenchError(Exception):
    """The root of every error whose text is written for the user.

    Examples
    --------
    >>> try:
    ...     workbench.simulate("fan-effect", participants=0)
    ... except workbench.WorkbenchError as error:
    ...     print(error)
    experiment.participants: The value should be greater than or equal to 1, not 0.
    """


class ModelError(WorkbenchError):
    """Model text that cannot be run."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)  # Lets it cross a process boundary.

    def __str__(self) -> str:
        return "\n".join(
            f"Line {d.line} of the model: {d.message}"
            for d in self.diagnostics
            if d.severity == "error"
        )


class SimulationError(WorkbenchError):
    """A run that cannot go on."""


class RuleError(SimulationError):
    """A rule whose Lisp call or action failed on the values that it was given."""


class SettingError(WorkbenchError):
    """A setting that is out of range or does not fit the model."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


class FileError(WorkbenchError):
    """A file that cannot be read or written."""

    def __init__(self, path: object, problem: str, line: int = 1, column: int = 1) -> None:
        super().__init__(path, problem, line, column)
        self.path, self.problem, self.line, self.column = path, problem, line, column

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: error: {self.problem}"


def suggest(word: str, choices: Iterable[str], otherwise: str = "", cutoff: float = 0.6) -> str:
    """Return a remedy for an unknown word: the nearest choice, or `otherwise`."""
    close = get_close_matches(word.lower(), sorted({c.lower() for c in choices}), 1, cutoff)
    return f"Did you mean {close[0]}?" if close else otherwise
