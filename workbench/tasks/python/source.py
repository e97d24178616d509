"""Checks and compiles the text of a Python task."""

import ast
from functools import lru_cache
from types import CodeType

from workbench.errors import Diagnostic, WorkbenchError
from workbench.tasks.python.user_code import LoopTimer, compile_checked

FILE_NAME = "<task>"
LONGEST_TURN_S = 10.0  # Of the task's own code, before the model goes on.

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


@lru_cache(maxsize=8)
def _read(source: str) -> tuple[CodeType | None, tuple[Diagnostic, ...]]:
    if isinstance(found := compile_checked(source, FILE_NAME), Diagnostic):
        return None, (found,)
    tree, code = found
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


def loop_timer() -> LoopTimer:
    return LoopTimer(LONGEST_TURN_S, "Let it end, or await lab.wait or lab.key inside it.")
