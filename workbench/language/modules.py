"""Reads the forms that add a module to ACT-R."""

from workbench.language.architecture import GOAL_LIKE
from workbench.language.reader import Node, datum
from workbench.language.scope import Scope

_GOAL_STYLE = {
    ":QUERY": "GOAL-STYLE-QUERY",
    ":REQUEST": "GOAL-STYLE-REQUEST",
    ":BUFFER-MOD": "GOAL-STYLE-MOD-REQUEST",
}


def define_module(node: Node, scope: Scope) -> None:
    """Accept ACT-R's recipe for a goal-style module, and no other module."""
    match datum(node):
        case (_, str(name), (buffer,), None, *rest) if buffer == name and name not in scope.buffers:
            options = dict(zip(rest[::2], rest[1::2], strict=False))
            functions = {
                k: v for k, v in options.items() if k not in (":VERSION", ":DOCUMENTATION")
            }
            if functions == _GOAL_STYLE:
                scope.buffers[name] = GOAL_LIKE
                return
    recipe = " ".join(f"{option} {function}" for option, function in _GOAL_STYLE.items()).lower()
    message = f"Only new goal-style modules can be defined: (define-module g2 (g2) nil {recipe})."
    scope.report.add(node, message)


def require_extra(node: Node, scope: Scope) -> None:
    if datum(node)[1:] != (b"blending",):
        scope.report.add(node, 'The only extra that is supported is "blending". Remove this.')
