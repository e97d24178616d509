"""Reads model text into a `Model`, reporting every form that is wrong."""

from collections.abc import Iterator, Sequence

from workbench.errors import Diagnostic
from workbench.language.architecture import GOAL_LIKE, Architecture
from workbench.language.commands import COMMANDS
from workbench.language.model import Model
from workbench.language.parameters import check_compilation_report, check_decay, check_gain_learning
from workbench.language.reader import Node, Report, TextError, datum, read_leniently
from workbench.language.reuse import read_production
from workbench.language.scope import Scope, symbol
from workbench.language.values import Text

# These print, or concern only ACT-R's own loading and style warnings.
_NO_EFFECT = frozenset(
    """CLEAR-ALL REQUIRE-COMPILED IN-PACKAGE WRITTEN-FOR-ACT-R-VERSION
    DM SDM PP PPRINT-CHUNKS PPRINT-CHUNKS-PLUS PPRINT-CHUNK-TYPE BUFFER-CHUNK BUFFER-STATUS
    WHYNOT WHYNOT-DM PRINT-VISICON PRINT-AUDICON PRINT-DM-FINSTS MP-SHOW-QUEUE""".split()
)
_WRAPPERS = ("PROGN", "NO-OUTPUT", "SUPPRESS-WARNINGS")
_RULES = ("P", "P*", "DEFINE-P", "DEFINE-P*")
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
    name = ""
    nodes, faults = read_leniently(text, skim=True)
    for fault in faults:
        report.add(fault.node, fault.message)
    try:
        name, body = _find_model(nodes, scope)
    except TextError as error:
        if not faults:
            report.add(error.node, error.message)
        body = []
    for node in plain_forms(body):
        errors = report.errors
        # Once brackets or quotes are astray, the rest of a form says little.
        report.muted = any(node.start <= fault.node.start < node.end for fault in faults)
        try:
            _read_form(node, scope)
        except TextError as error:
            report.add(error.node, error.message)
        if report.errors > errors or report.muted:
            _set_aside(node, scope)
    report.muted = False
    check_decay(scope)
    extra = tuple(buffer for buffer in scope.buffers if buffer not in architecture.buffers)
    loose = frozenset(scope.loose - scope.chunks)
    model = Model(name, tuple(scope.statements), frozenset(scope.slots), extra, loose, scope.notes)
    check_gain_learning(model, scope)
    check_compilation_report(scope)
    return model, sorted(report.diagnostics, key=lambda d: (d.line, d.column))


def _set_aside(node: Node, scope: Scope) -> None:
    """Keep a faulty form's words, so that what it was meant to supply is not missed elsewhere."""
    if node.head in _RULES:
        node = (read_leniently(scope.report.text[node.start : node.end])[0] or [node])[0]
        scope.notes.faulty.update(str(name.value) for name in node.value[1:2])
        arrows = [at for at, item in enumerate(node.value) if item.value == "==>"]
        node = node._replace(value=node.value[arrows[0] if arrows else 0 :])
    scope.leave_unread(node)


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
        elif node.head == "REQUIRE-EXTRA":
            if datum(node)[1:] != (b"blending",):
                scope.report.add(
                    node, 'The only extra that is supported is "blending". Remove this.'
                )
        elif node.head not in _NO_EFFECT:
            scope.warn(node, "This is outside the model and is not run.")
    return symbol(models[0].value[1], "the name of the model"), models[0].value[2:]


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


def plain_forms(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yield a model's forms without their wrappers and quotes."""
    for node in nodes:
        if node.head in _WRAPPERS:
            yield from plain_forms(node.value[1:])
        else:
            yield _unquoted(node)


def _unquoted(node: Node) -> Node:
    """Read `(sgp-fct '(:lf 1))` as `(sgp :lf 1)`, and likewise for the other commands."""
    plain = (node.head or "").removesuffix("-FCT")
    if plain in _MODEL_FORMS and node.head not in _MODEL_FORMS and len(node.value) == 2:
        head, argument = node.value
        if argument.head == "QUOTE" and argument.value[-1].is_form:
            return node._replace(value=[head._replace(value=plain), *argument.value[-1].value])
    return node


def _read_form(node: Node, scope: Scope) -> None:
    head = node.head
    if head in _RULES:
        scope.statements.append(read_production(node, scope))
    elif head == "CHUNK-TYPE":
        scope.define_type(node, node.value[1:])
    elif head in COMMANDS:
        scope.notes.places.setdefault(head, (node.start, node.value[0].end))
        if statement := COMMANDS[head](node, node.value[1:], scope):
            scope.statements.append(statement)
    elif head is not None and head not in _NO_EFFECT:
        otherwise = "Remove it; the manual lists the supported commands."
        remedy = scope.suggest(head, _MODEL_FORMS, otherwise)
        raise TextError(node, f"{head.lower()} is not a supported command. {remedy}")
    elif head is None and not isinstance(node.value, Text):
        raise TextError(node, "Expected a command in brackets here. Look for a misplaced ) above.")
