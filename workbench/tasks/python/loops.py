"""Ends a Python task's endless loop, during which nothing could stop the run."""

import ast
from math import inf
from time import monotonic

LONGEST_TURN_S = 10.0  # Of the task's own code, before the model goes on.
CHECK = "__in_time__"  # The name under which the task's loops find `Timer.check`.


class Overdue(BaseException):
    """It is no `Exception`, so that the task does not catch it by mistake."""


class Timer:
    def __init__(self) -> None:
        self._due = inf

    def start(self) -> None:
        self._due = monotonic() + LONGEST_TURN_S

    def check(self) -> bool:
        if monotonic() > self._due:
            raise Overdue(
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
