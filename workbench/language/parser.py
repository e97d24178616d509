"""Reads model text into a `Model`, reporting every form that is wrong or is not run."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.bulk import uncollected
from workbench.errors import Diagnostic
from workbench.language.architecture import Architecture
from workbench.language.commands import COMMANDS, define_module, require_extra
from workbench.language.definitions import forget_other_chunks
from workbench.language.layout import (
    MODEL_FORMS,
    NO_MODEL,
    RULES,
    Form,
    Layout,
    lay_out,
    skips_code,
)
from workbench.language.limits import excess
from workbench.language.lisp import LispError
from workbench.language.lisp.evaluator import BUILT_IN, QUOTING_COMMANDS, Missing
from workbench.language.load_time import DEFINITIONS, NO_EFFECT, LoadTime, NeedsRun
from workbench.language.missing import Dependencies
from workbench.language.model import ChunkDefinition, DefineChunks, LateForm, Model, Skipped
from workbench.language.parameters import check_compilation_report, check_decay, check_gain_learning
from workbench.language.productions import is_header
from workbench.language.reader import (
    CLOSES_NOTHING,
    DEFINERS,
    Node,
    Report,
    TextError,
    atoms_in,
    datum,
    read_leniently,
    unreadable_letters,
)
from workbench.language.reuse import read_production
from workbench.language.scope import Scope
from workbench.language.values import Text

_MOST_LISTED = 1000  # Forms that are not run.
# Without these, the model would surely be another one.
_UNSUPPORTED = ("REGISTER-ARTICULATION-TIME", "SET-HAND-LOCATION", "START-HAND-AT-KEY")
# These define the model itself, so they take effect as it is read, even below a late form.
_NEVER_LATE = (*RULES, "CHUNK-TYPE", "SGP", "SPP", "PDISABLE", "PENABLE", "DECLARE-BUFFER-USAGE")
_IS_SKIPPED = "The model runs without it, and so may differ from ACT-R's."
MUST_AGREE = (
    "That could change the result, so the model does not run. Rewrite it, or agree to skip it:"
    " File > Skip Code That Cannot Run, --set skip_code=true, or skip_code=True in Python."
)
_WRITTEN_OUT = ("QUOTE", "OPEN-EXP-WINDOW")


@uncollected()
def parse_model(text: str, architecture: Architecture) -> tuple[Model, list[Diagnostic]]:
    """Return all that could be read, and the diagnostics. With errors, it must not be run."""
    problem = excess(text)
    if faults := [Diagnostic(1, 1, "error", problem)] if problem else unreadable_letters(text):
        return Model("", (), frozenset(), buffers=architecture.buffers), faults
    parser = _Parser(text, architecture)
    model = parser.parse()
    forget_other_chunks()
    diagnostics = parser.report.diagnostics + parser.kept.diagnostics
    return model, sorted(dict.fromkeys(diagnostics), key=lambda d: (d.line, d.column))


class _Parser:
    def __init__(self, text: str, architecture: Architecture) -> None:
        self.report, self.kept = Report(text), Report(text, _MOST_LISTED)
        self.scope = Scope(architecture, self.report)
        self.lisp = LoadTime(self.scope.statements)
        self.is_in_hook = False
        self.scope.notes = replace(self.scope.notes, may_skip=skips_code(text))
        self.functions: list[tuple[str | None, Node]] = []
        self.keeps_order = False  # Whether a late form may have made chunks that others need.
        self.follows_word = self.has_followers = False

    def parse(self) -> Model:
        report, scope = self.report, self.scope
        nodes, faults = read_leniently(report.text, skim=True)
        for fault in faults:  # Some Lisps pass over a spare bracket.
            is_spare = fault.message == CLOSES_NOTHING
            report.add(fault.node, fault.message, "warning" if is_spare else "error")
        layout = lay_out(report.text, nodes)
        self._check_layout(layout)
        for form in layout.forms:
            errors, (_, start, end) = report.errors, form.node
            # Once brackets or quotes are astray, the rest of a form says little.
            report.muted = any(start <= fault.node.start < end for fault in faults)
            try:
                self._read(form)
            except TextError as error:
                report.add(error.node, error.message)
            if report.errors > errors or report.muted:
                self._set_aside(form.node)
        report.muted = False
        self._check_functions()
        check_decay(scope)
        model = self._model(layout.name)
        check_gain_learning(model, scope)
        check_compilation_report(scope)
        return model

    def _model(self, name: str) -> Model:
        scope = self.scope
        extra = tuple(b for b in scope.buffers if b not in scope.architecture.buffers)
        return Model(
            name,
            tuple(scope.statements),
            frozenset(scope.slots),
            extra,
            frozenset(scope.loose - scope.chunks),
            self.lisp.library(scope.hooks),
            scope.buffers,
            scope.chunks,
            scope.notes,
            scope.types,
        )

    def _check_layout(self, layout: Layout) -> None:
        self.scope.is_fragment = not layout.models
        if layout.unknown_choice:
            known = ", ".join(layout.models).lower()
            self.report.add(layout.unknown_choice, f"There is no such model. Name one of {known}.")
        if not (layout.models or self.report.errors or any(n.is_form for n in layout.own)):
            self.report.add(Node(None, 0, 1), NO_MODEL)
            self.follows_word = True  # That says enough about any words at the start.

    def _read(self, form: Form) -> None:
        (place, node), head = form, form.node.head
        follows_word, self.follows_word = self.follows_word, not node.is_form
        if head in NO_EFFECT or isinstance(node.value, Text) or node.value is None:
            return
        if place == "other":
            self._keep_other(node)
        elif not node.is_form and (place != "outside" or is_header(node) or follows_word):
            if follows_word:
                self.scope.leave_unread(node)
                return
            raise TextError(node, "Expected a command in brackets here. Look for an extra ) above.")
        elif head == "DEFINE-MODEL":
            raise TextError(node, "This model has no name, or is inside another. Check both.")
        elif head in _UNSUPPORTED and place != "outside":
            raise TextError(node, f"{head.lower()} is not supported. Remove it.")
        elif head == "DEFUN":
            self.functions.append((self.lisp.define(node), node))
            self._note_code(node)
        elif head == "DEFINE-MODULE":
            define_module(node, self.scope)
        elif head == "REQUIRE-EXTRA":
            require_extra(node, self.scope)
        elif place == "outside" and not (node.is_form and node.value):
            self._keep(node, "It is outside the model.")
        elif place == "outside" and head not in DEFINITIONS and self.lisp.is_experiment(node):
            self._keep(node, "It is an experiment's code. Here a task takes its place.")
        elif (head == "INSTALL-DEVICE" and b"vision" in map(datum, atoms_in(node))) or (
            self.keeps_order and head in MODEL_FORMS and head not in _NEVER_LATE
        ):
            self._defer(node)
        elif head in MODEL_FORMS and not _is_computed(node):
            if place == "after" and not self.has_followers:
                self.has_followers = True
                message = "From here on, commands outside define-model are taken as part of it."
                self.scope.warn(node, f"{message} Move them inside, or look for an extra ) above.")
            self._obey(node)
        else:
            self._evaluate(node, place)

    def _obey(self, node: Node) -> None:
        scope, head = self.scope, node.head or ""
        scope.notes.places.setdefault(head, (node.start, node.value[0].end))
        if head in RULES:
            scope.statements.append(read_production(node, scope))
        elif head == "CHUNK-TYPE":
            scope.define_type(node, node.value[1:])
        elif statement := COMMANDS[head](node, node.value[1:], scope):
            scope.statements.append(statement)
            if isinstance(statement, DefineChunks) and statement.store:
                self._announce(statement.chunks, node)

    def _announce(self, chunks: Sequence[ChunkDefinition], node: Node) -> None:
        """Call :chunk-add-hook, if it is set, for chunks that a form has stored."""
        hook = ":CHUNK-ADD-HOOK"
        if not (functions := self.scope.hooks.get(hook)):
            return
        if self.is_in_hook:
            raise LispError("Its function defines more of the model. Remove that.")
        try:
            self.is_in_hook = True
            for chunk in chunks:
                for command in self.lisp.call_hook(hook, functions, chunk.name, node):
                    self._obey(command)
        except LispError as error:
            problem = f"{hook.lower()} cannot be run here. {error}"
            self.kept.add(node, f"{problem} {self._skip(node, problem)}", "warning")
            if isinstance(error, Missing):  # A script may have the command.
                calls = (
                    ("FUNCALL", ("QUOTE", f), ("QUOTE", c.name)) for c in chunks for f in functions
                )
                line = self.report.line_of(node.start)
                self.scope.notes.late.extend(LateForm(c, line, is_skipped=True) for c in calls)
        finally:
            self.is_in_hook = False

    def _skip(self, node: Node, problem: str) -> str:
        """Note that code is missing which could change the result, and say what follows."""
        notes = self.scope.notes
        notes.skipped.append(Skipped(self.report.line_of(node.start), problem))
        return _IS_SKIPPED if notes.may_skip else MUST_AGREE

    def _evaluate(self, node: Node, place: str) -> None:
        if place != "outside" or node.head in DEFINITIONS:
            self._check_head(node)
        try:
            commands = self.lisp.evaluate(node, place != "outside")
        except LispError as error:
            cause, run_commands = str(error), self.scope.architecture.run_commands
            is_early = isinstance(error, NeedsRun | Missing) or self.keeps_order
            if place != "outside" and is_early and self.lisp.is_self_contained(node, run_commands):
                self._defer(node)
                return
            if isinstance(error, Missing):
                cause = f"{'It' if error.name == _title(node) else error.name} is not available."
            if not self.lisp.is_harmless(node):
                self.scope.is_fragment |= place != "outside"
                cause += " " + self._skip(node, f"{_title(node)} cannot be run. {cause}")
                line = self.report.line_of(node.start)
                self.scope.notes.late.append(LateForm(datum(node), line, is_skipped=True))
                self.keeps_order |= isinstance(error, Missing) and error.is_command
            self._keep(node, cause)
            return
        for command in commands:
            if self.keeps_order and command.head not in _NEVER_LATE:
                self._defer(command)
            else:
                self._obey(command)

    def _defer(self, node: Node) -> None:
        """Leave a form to be evaluated at each reset, with ACT-R's commands, in its order."""
        scope, text = self.scope, self.report.text
        if node.head in DEFINERS and text[node.start] == "(":  # Its entries were only skimmed.
            node = read_leniently(text, start=node.start, end=node.end)[0][0]
        scope.notes.late.append(LateForm(datum(node), self.report.line_of(node.start), False))
        scope.is_fragment = True
        self.keeps_order |= not (node.head or "").startswith(("SCHEDULE-", "INSTALL-", "START-"))
        self._note_code(node)
        self.lisp.called.update(self.lisp.state.functions.keys() & set(scope.notes.unread[-1]))

    def _check_head(self, node: Node) -> None:
        """Tell a slip from a call to something that we lack."""
        head, words = node.head, [item.value for item in node.value[1:]]
        if head is None:
            raise TextError(node, "Expected the name of a command here. Look for an extra (.")
        if head in self.scope.architecture.run_commands:
            return
        if head in BUILT_IN or head in self.lisp.commands or head in self.lisp.state.functions:
            return
        if remedy := self.scope.suggest.value(head, MODEL_FORMS, cutoff=0.88):
            raise TextError(node, f"{head.lower():.60} is not a command. {remedy}")
        if "==>" in words:
            raise TextError(node, "A rule starts with p. Write (p name ... ==> ...).")
        if "ISA" in words[:1] or head == "ISA":
            raise TextError(node, "This chunk is outside add-dm. Look for an extra ) above it.")

    def _keep_other(self, node: Node) -> None:
        if node.head == "DEFINE-MODEL":
            cause = (
                "One model runs at a time. Choose it under File > Model in Use, or with --model."
            )
        else:
            cause = "It does not follow the model in use. Move it inside that model."
        self.kept.add(node, f"{_title(node)} is kept but not run. {cause}", "warning")

    def _keep(self, node: Node, cause: str) -> None:
        if not self.report.muted:
            self.kept.add(node, f"{_title(node)} is kept but not run. {cause}", "warning")
        self.scope.notes.kept.add(node.start)
        self._note_code(node)

    def _note_code(self, node: Node) -> None:
        self.scope.leave_unread(node)
        self.scope.notes.code.update(self.scope.notes.unread[-1])

    def _set_aside(self, node: Node) -> None:
        """Keep a faulty form's words, so that what it was to supply is not missed elsewhere."""
        if node.head in RULES:
            whole = read_leniently(self.report.text, start=node.start, end=node.end)[0]
            items = whole[0].value if whole and whole[0].is_form else node.value
            self.scope.notes.faulty.update(str(name.value) for name in items[1:2])
            arrow = next((at for at, item in enumerate(items) if item.value == "==>"), 0)
            node = node._replace(value=items[arrow:])
        self.scope.leave_unread(node)

    def _check_functions(self) -> None:
        dependencies = Dependencies(self.scope, self.lisp.state)
        dependencies.check(self.lisp.called)
        for name, node in self.functions:
            if name not in dependencies.used:
                message = f"{_title(node)} is kept but not run. The model does not call it."
                self.kept.add(node, message, "warning")


def _is_computed(node: Node) -> bool:
    """Whether a command that evaluates its arguments has one that is not written out."""
    return node.head not in QUOTING_COMMANDS and not all(map(_is_written_out, node.value[1:]))


def _is_written_out(node: Node) -> bool:
    if node.head in ("CAR", "FIRST"):
        return node.value[-1].head in DEFINERS
    if node.is_form:
        return node.head in _WRITTEN_OUT
    return type(node.value) is not str or not node.value.startswith(("*", "+"))


def _title(node: Node) -> str:
    if node.head is None:
        return "This"
    named = node.head.startswith("DEF") and len(node.value) > 1 and type(node.value[1].value) is str
    return f"{node.head} {node.value[1].value}".lower()[:80] if named else node.head.lower()[:80]
