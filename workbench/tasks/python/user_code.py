"""Compiles a user's Python, for a task or an agent, so that an endless loop in it can be ended."""

import ast
import warnings
from math import inf
from time import monotonic
from types import CodeType

from workbench.errors import Diagnostic, WorkbenchError

CHECK = "__in_time__"  # The name under which the code's loops find `LoopTimer.check`.


class UntrustedError(WorkbenchError):
    """The user has not agreed to run a Python task, or with "agent", a Python agent."""

    def __str__(self) -> str:
        return (
            f"The {self.args[0] if self.args else 'task'} is a Python program, which could do"
            " anything on this computer."
            " If you trust it, add --trust in the terminal, or trust=True in Python."
        )


def compile_checked(text: str, file_name: str) -> tuple[ast.Module, CodeType] | Diagnostic:
    """Return the text's tree and its code with a `CHECK` in every loop, or else what is wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, file_name)
            return tree, compile(_add_checks(tree), file_name, "exec", dont_inherit=True)
    except SyntaxError as error:
        problem = f"This is not valid Python ({error.msg}). Correct it at this place."
        return Diagnostic(error.lineno or 1, error.offset or 1, "error", problem)
    except (RecursionError, MemoryError, ValueError):
        return Diagnostic(1, 1, "error", "This is nested too deeply. Simplify it.")


class LoopTimeout(BaseException):
    """Ends a loop that has gone on too long. It is no `Exception`, so the code cannot catch it."""


class LoopTimer:
    """Gives the user's code so many seconds after each `start`."""

    def __init__(self, seconds: float, remedy: str = "Let it end.") -> None:
        self._seconds, self._remedy, self._due = seconds, remedy, inf

    def start(self) -> None:
        self._due = monotonic() + self._seconds

    def stop(self) -> None:
        self._due = inf

    def check(self) -> bool:
        if monotonic() > self._due:
            problem = f"This loop is still going after {self._seconds:g} seconds."
            raise LoopTimeout(f"{problem} {self._remedy}")
        return True


def _add_checks(tree: ast.Module) -> ast.Module:
    """Make every loop and comprehension call `CHECK` each time round."""
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For | ast.AsyncFor):
            node.body.insert(0, ast.copy_location(ast.Expr(_call()), node))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, ast.copy_location(_call(), node.iter))
    return ast.fix_missing_locations(tree)


def _call() -> ast.Call:
    return ast.Call(ast.Name(CHECK, ast.Load()), [], [])
