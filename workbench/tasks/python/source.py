"""Checks and compiles the text of a Python task, so that an endless loop in it can be ended."""

import ast
import warnings
from functools import lru_cache
from math import inf
from time import monotonic
from types import CodeType

from workbench.errors import Diagnostic, WorkbenchError

FILE_NAME = "<task>"
LONGEST_TURN_S = 10.0  # Of the task's own code, before the model goes on.
CHECK = "__in_time__"  # The name under which the task's loops find `LoopTimer.check`.

TEMPLATE = """\
async def task(lab):
    for word, right in [("dog", "j"), ("wug", "f")]:
        lab.show(word)
        key, rt = await lab.key(timeout=2)
        lab.record(stimulus=word, key=key, rt=rt, correct=key == right)
    lab.show("FINISHED")
"""

_NO_TASK = "The Python task has no function to run. Start one with: async def task(lab):"
_UNSEEDED = "Numbers from this module ignore the seed, so runs will differ. Use lab.random."


class UntrustedError(WorkbenchError):
    """The user has not agreed to run a Python task."""

    def __str__(self) -> str:
        return (
            "The task is a Python program, which could do anything on this computer."
            " If you trust it, add --trust in the terminal, or trust=True in Python."
        )


@lru_cache(maxsize=8)
def _read(source: str) -> tuple[CodeType | None, tuple[Diagnostic, ...]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, FILE_NAME)
            code = compile(add_checks(tree), FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        problem = f"This is not valid Python ({error.msg}). Correct it at this place."
        return None, (Diagnostic(error.lineno or 1, error.offset or 1, "error", problem),)
    except (RecursionError, MemoryError, ValueError):
        return None, (Diagnostic(1, 1, "error", "This is nested too deeply. Simplify it."),)
    if not any(isinstance(n, ast.AsyncFunctionDef) and n.name == "task" for n in tree.body):
        return None, (Diagnostic(1, 1, "error", _NO_TASK),)
    return code, tuple(
        Diagnostic(node.lineno, node.col_offset + 1, "warning", _UNSEEDED)
        for node in ast.walk(tree)
        if (isinstance(node, ast.Import) and any(each.name == "random" for each in node.names))
        or (isinstance(node, ast.ImportFrom) and node.module == "random")
    )


def diagnose(source: str) -> tuple[Diagnostic, ...]:
    """Return the problems in a task's Python, by the lines of that text."""
    return _read(source)[1]


def compiled(source: str) -> CodeType:
    code, diagnostics = _read(source)
    if code is None:
        fault = diagnostics[0]
        raise WorkbenchError(f"Line {fault.line} of the Python task: {fault.message}")
    return code


class LoopTimeout(BaseException):
    """Ends a loop that has gone on too long. It is no `Exception`, so the task cannot catch it."""


class LoopTimer:
    def __init__(self) -> None:
        self._due = inf

    def start(self) -> None:
        self._due = monotonic() + LONGEST_TURN_S

    def check(self) -> bool:
        if monotonic() > self._due:
            raise LoopTimeout(
                f"This loop is still going after {LONGEST_TURN_S:g} seconds."
                " Let it end, or await lab.wait or lab.key inside it."
            )
        return True


def add_checks(tree: ast.Module) -> ast.Module:
    """Make every loop and comprehension call `CHECK` each time round."""
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For | ast.AsyncFor):
            node.body.insert(0, ast.copy_location(ast.Expr(_call()), node))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, ast.copy_location(_call(), node.iter))
    return ast.fix_missing_locations(tree)


def _call() -> ast.Call:
    return ast.Call(ast.Name(CHECK, ast.Load()), [], [])
