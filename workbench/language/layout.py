"""Finds the model in a Lisp file, which may also hold other models and an experiment's code."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.errors import ModelError, SettingError, suggest
from workbench.language.commands import COMMANDS
from workbench.language.reader import CLOSES_NOTHING, WRAPPERS, Node, Report, read_leniently

RULES = ("P", "P*", "DEFINE-P", "DEFINE-P*")
MODEL_FORMS = (*RULES, "CHUNK-TYPE", *COMMANDS)
NO_MODEL = "There is no model here. Put its forms inside (define-model name ...)."

_SKIP = re.compile(
    r"^;+[ \t]*Skip code that cannot run\.?[ \t\r]*$\n?", re.MULTILINE | re.IGNORECASE
)
_CHOICE = re.compile(r"^;+[ \t]*Model to run:[ \t]*(.*)$", re.MULTILINE | re.IGNORECASE)


class Form(NamedTuple):
    """A form of the file, with its place relative to the model in use.

    `after` is a command that follows that model, and `other` belongs to another one.
    """

    place: Literal["inside", "after", "outside", "other"]
    node: Node


class Layout(NamedTuple):
    models: dict[str, Node]  # Every `define-model`, by name.
    name: str  # Of the model in use. Rules with no `define-model` make one called MODEL.
    forms: list[Form]
    unknown_choice: Node | None  # A comment that asks for a model which is not there.

    @property
    def own(self) -> list[Node]:
        """The forms of the model in use."""
        return [node for place, node in self.forms if place in ("inside", "after")]

    @property
    def start(self) -> int:
        """Where a new first form belongs."""
        if model := self.models.get(self.name):
            title: Node = model.value[1]
            return title.end
        return 0

    @property
    def end(self) -> int:
        """Where a new last form belongs."""
        model = self.models.get(self.name)
        last = max((node.end for node in self.own), default=0)
        return max(last, model.end - 1) if model else last


def lay_out(text: str, nodes: Sequence[Node]) -> Layout:
    top = list(plain_forms(nodes))
    found = [node for node in top if _is_model(node)] or list(_nested_models(top))
    models = {node.value[1].value: node for node in found}
    choice = _CHOICE.search(text) if len(models) > 1 else None
    wanted = _named(choice[1], models) if choice else None
    name = wanted or next(iter(models), "MODEL")
    unknown = Node(None, *choice.span()) if choice and not wanted else None
    return Layout(models, name, list(_forms(top, models.get(name), name)), unknown)


def _forms(top: Sequence[Node], model: Node | None, name: str) -> Iterator[Form]:
    is_current = model is None
    for node in top:
        if model and node.start <= model.start < node.end:
            if node is not model:
                yield Form("outside", node)
            yield from (Form("inside", form) for form in plain_forms(model.value[2:]))
            is_current = True
        elif node.head == "WITH-MODEL" and [n.value for n in node.value[1:2]] == [name]:
            yield from (Form("after", form) for form in plain_forms(node.value[2:]))
        elif _is_model(node):
            is_current = False
            yield Form("other", node)
        elif (node.head or "").removesuffix("-FCT") in MODEL_FORMS:
            yield Form("other" if not is_current else "after" if model else "inside", node)
        else:  # With no model around them, stray words are likely the rest of a rule.
            yield Form("outside" if model or node.is_form else "inside", node)


def _is_model(node: Node) -> bool:
    return node.head == "DEFINE-MODEL" and len(node.value) > 1 and type(node.value[1].value) is str


def _nested_models(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yield the models at any depth. Some experiments define theirs inside a function."""
    for node in nodes:
        if _is_model(node):
            yield node
        elif node.is_form:
            yield from _nested_models(node.value)


def _named(written: str, models: dict[str, Node]) -> str | None:
    return next((name for name in models if name.upper() == written.strip().upper()), None)


def plain_forms(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yield a model's forms without their wrappers and quotes."""
    for node in nodes:
        if node.head in WRAPPERS:
            yield from plain_forms(node.value[1:])
        else:
            yield _unquoted(node)


def _unquoted(node: Node) -> Node:
    """Read `(sgp-fct '(:lf 1))` as `(sgp :lf 1)`, and likewise for the other commands."""
    plain = (node.head or "").removesuffix("-FCT")
    if plain in MODEL_FORMS and node.head not in MODEL_FORMS and len(node.value) == 2:
        head, argument = node.value
        if argument.head == "QUOTE" and argument.value[-1].is_form:
            return node._replace(value=[head._replace(value=plain), *argument.value[-1].value])
    return node


def layout_of(text: str) -> Layout:
    return lay_out(text, read_leniently(text)[0])


def editable_layout(text: str) -> Layout:
    """Return a text's layout. Raise `ModelError` if it is too broken to take a new form."""
    nodes, faults = read_leniently(text)
    layout, report = lay_out(text, nodes), Report(text)
    for fault in faults:
        if fault.message != CLOSES_NOTHING:
            report.add(fault.node, fault.message)
    if not (faults or layout.models or layout.own):
        report.add(Node(None, 0, 1), NO_MODEL)
    if report.diagnostics:
        raise ModelError(report.diagnostics)
    return layout


def model_forms(text: str) -> list[Node]:
    """Return the forms of the model in use, without wrappers."""
    return layout_of(text).own


def model_choice(text: str) -> tuple[list[str], str]:
    """Return the names of a text's models, and that of the one in use."""
    layout = lay_out(text, read_leniently(text, skim=True)[0])
    return list(layout.models), layout.name


def choose_model(text: str, name: str) -> str:
    """Return the text with a comment that says which of its models is in use."""
    layout = lay_out(text, read_leniently(text, skim=True)[0])
    if (chosen := _named(name, layout.models)) is None:
        known = f"The file defines {', '.join(layout.models).lower() or 'none'}."
        remedy = suggest(name, layout.models, known)
        raise SettingError("model_name", f"There is no model called {name}. {remedy}")
    if chosen == layout.name and not layout.unknown_choice:
        return text
    comment = f";; Model to run: {' '.join(chosen.lower().split())}"
    if old := _CHOICE.search(text):
        return text[: old.start()] + comment + text[old.end() :]
    return text + "\n" * (not text.endswith("\n")) + f"{comment}\n"  # Last, so that no line moves.


def skips_code(text: str) -> bool:
    """Return whether a text has the comment which agrees to skip the code that cannot run."""
    return "cannot run" in text.lower() and _SKIP.search(text) is not None


def with_skipping(text: str, skips: bool) -> str:
    """Return the text with that comment, or without it."""
    if not skips or skips_code(text):
        return text if skips else _SKIP.sub("", text)
    return text + "\n" * (not text.endswith("\n")) + ";; Skip code that cannot run\n"
