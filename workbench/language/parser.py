"""Reads model text into a `Model`, reporting every form that is wrong."""

from collections.abc import Sequence

from workbench.errors import Diagnostic, suggest
from workbench.language.architecture import GOAL_LIKE, Architecture
from workbench.language.commands import COMMANDS
from workbench.language.model import Model, Statement
from workbench.language.productions import parse_production
from workbench.language.reader import Node, Report, TextError, datum, read
from workbench.language.scope import Scope, symbol

_NO_EFFECT = ("CLEAR-ALL", "DECLARE-BUFFER-USAGE", "REQUIRE-COMPILED")
_MODEL_FORMS = ("P", "CHUNK-TYPE", *COMMANDS)
_GOAL_STYLE = {
    ":QUERY": "GOAL-STYLE-QUERY",
    ":REQUEST": "GOAL-STYLE-REQUEST",
    ":BUFFER-MOD": "GOAL-STYLE-MOD-REQUEST",
}


def parse_model(text: str, architecture: Architecture) -> tuple[Model, list[Diagnostic]]:
    """Return all that could be read, and the diagnostics. With errors, it must not be run."""
    report = Report(text)
    scope = Scope(architecture, report)
    name, statements = "", []
    try:
        name, body = _find_model(read(text), scope)
    except TextError as error:
        report.add(error.node, error.message)
        body = []
    for node in body:
        try:
            if statement := _statement(node, scope):
                statements.append(statement)
        except TextError as error:
            report.add(error.node, error.message)
    extra = tuple(buffer for buffer in scope.buffers if buffer not in architecture.buffers)
    model = Model(name, tuple(statements), frozenset(scope.slots), extra)
    return model, sorted(report.diagnostics, key=lambda d: (d.line, d.column))


def _find_model(nodes: Sequence[Node], scope: Scope) -> tuple[str, list[Node]]:
    models = [node for node in nodes if node.head == "DEFINE-MODEL"]
    if not models or len(models[0].value) < 2:
        message = "There is no model here. Put its forms inside (define-model name ...)."
        raise TextError(models[0] if models else Node(None, 0, 1), message)
    for node in nodes:
        if node.head == "DEFINE-MODULE":
            _declare_buffer(node, scope)
        elif node.head == "DEFINE-MODEL":
            if node is not models[0]:
                scope.report.add(node, "A file holds one model. Move this one to its own file.")
        elif node.head in _MODEL_FORMS:
            message = "This is outside the model. Look for an extra ) above it, or move it inside."
            scope.report.add(node, message)
        elif node.head not in _NO_EFFECT and not _requires_blending(node):
            scope.report.add(node, "This is outside the model and is not run.", "warning")
    return symbol(models[0].value[1], "the name of the model"), models[0].value[2:]


def _requires_blending(node: Node) -> bool:
    return node.head == "REQUIRE-EXTRA" and datum(node)[1:] == (b"blending",)


def _declare_buffer(node: Node, scope: Scope) -> None:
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


def _statement(node: Node, scope: Scope) -> Statement | None:
    head = node.head
    if head == "P":
        return parse_production(node, scope)
    if head == "CHUNK-TYPE":
        scope.define_type(node, node.value[1:])
    elif head in COMMANDS:
        return COMMANDS[head](node, node.value[1:], scope)
    elif head is None:
        raise TextError(node, "Expected a command in brackets here. Look for a misplaced ) above.")
    elif head not in _NO_EFFECT:
        remedy = suggest(head, _MODEL_FORMS, "Remove it; the manual lists the supported commands.")
        raise TextError(node, f"{head.lower()} is not a supported command. {remedy}")
    return None
