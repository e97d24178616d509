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

_TAKE_SEEDS = ("default_rng", "Generator", "RandomState", "PCG64")
_NO_TASK = "The Python task has no function to run. Start one with: async def task(lab):"
_UNSEEDED = (
    "numpy's random numbers ignore the project's seed. Use lab.random, or seed them from it."
)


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
        if isinstance(node, ast.Call) and _is_unseeded(node)
    )


def _is_unseeded(call: ast.Call) -> bool:
    """Return whether a call uses numpy's global random numbers, or makes new ones with no seed."""
    match call.func:
        case ast.Attribute(ast.Attribute(ast.Name("np" | "numpy"), "random"), name):
            return not (name in _TAKE_SEEDS and (call.args or call.keywords))
    return False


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
