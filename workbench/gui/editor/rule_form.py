"""A form in which a production is added or changed without writing any Lisp."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit

from workbench.errors import Diagnostic, WorkbenchError
from workbench.gui.editor.highlighter import Highlighter
from workbench.gui.editor.rule_side import RuleSide
from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Card, Label, column, ok_or_cancel, row
from workbench.language.editing.draft import RuleDraft, SlotDraft
from workbench.language.editing.draft_writer import write_draft
from workbench.language.editing.vocabulary import Word
from workbench.language.edits import Edit
from workbench.project import Project
from workbench.project.checking import text_diagnostics
from workbench.project.renaming import rename

_PAUSE_MS = 150
_MOST_PROBLEMS = 3
_HINT = (
    'A value is a name (done), text in quotes ("dog"), a number, or nil for empty. A word after = '
    "is a variable: write =word under If to remember a value, and under Then to use it."
)


class _Preview(TextView):
    def __init__(self) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setAccessibleName("The rule as text")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._highlighter = Highlighter(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._highlighter.colour(())
        super().paintEvent(event)


class RuleForm(QDialog):
    """The New Rule and Edit Rule dialog, with a preview of the rule's text."""

    written = Signal(str)  # The rule's name.

    def __init__(self, editor: TextView, document: Document, draft: RuleDraft) -> None:
        super().__init__(editor.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Edit Rule" if draft.origin else "New Rule")
        self._editor, self._document, self._draft = editor, document, draft
        self._source, self._near, self._old_name = editor.source, editor.caret, draft.name
        self._is_touched = False
        for part in () if draft.origin else (*draft.conditions, *draft.actions):
            part.rows.append(SlotDraft())
        self.name = QLineEdit(draft.name, placeholderText="One word, such as find-letter")
        self.documentation = QLineEdit(draft.documentation, placeholderText="Optional")
        self.conditions = RuleSide(draft.conditions, False, document.vocabulary, self._variables)
        self.actions_side = RuleSide(draft.actions, True, document.vocabulary, self._variables)
        self.preview, self.problems = _Preview(), Label(colour="orange")
        self.problems.setMinimumHeight(2 * self.fontMetrics().height())
        self.problems.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.buttons = ok_or_cancel(self)
        top = QFormLayout()
        top.addRow("&Name", self.name)
        top.addRow("&What it does", self.documentation)
        middle = row(self.conditions, self.actions_side, Card("As text", self.preview), spacing=8)
        for at, share in enumerate((7, 7, 5)):
            middle.setStretch(at, share)
        whole = column(
            top, middle, Label(_HINT, "muted"), self.problems, self.buttons, margin=10, stretch=1
        )
        self.setLayout(whole)
        self.resize(editor.screen().availableSize().boundedTo(QSize(1320, 640)) * 0.95)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._check)
        self.name.textEdited.connect(self._read_name)
        self.documentation.textEdited.connect(self._read_documentation)
        self.conditions.changed.connect(self._touch)
        self.actions_side.changed.connect(self._touch)
        self._order_fields()
        self._check()

    def _order_fields(self) -> None:
        sides = (*self.conditions.fields(), *self.actions_side.fields())
        for pair in pairwise([self.name, self.documentation, *sides, *self.buttons.buttons()]):
            self.setTabOrder(*pair)

    def _variables(self) -> Iterator[Word]:
        for part in self._draft.conditions:
            for entry in (entry for entry in part.rows if entry.value.startswith("=")):
                yield Word(entry.value, f"the {entry.slot} of {part.header[1:-1]}")
        for part in self._draft.conditions + self._draft.actions:
            if part.header.lower().endswith("bind!") and part.words.startswith(("=", "(=")):
                names = part.words[1:].partition(")")[0] if part.words[0] == "(" else ""
                yield from (Word(n, "computed") for n in names.split() or part.words.split()[:1])
        tested = (part.header[:-1] for part in self._draft.conditions if part.header[0] == "=")
        yield from (Word(name, "the chunk in that buffer") for name in tested)

    @Slot()
    def _read_name(self) -> None:
        self._draft.name = "-".join(self.name.text().split())
        self._touch()

    @Slot()
    def _read_documentation(self) -> None:
        self._draft.documentation = self.documentation.text()
        self._touch()

    @Slot()
    def _touch(self) -> None:
        self._is_touched = True
        self._order_fields()
        self._pause.start()

    def _edit(self, name: str) -> Edit:
        is_new = name.upper() != self._old_name.upper()
        if is_new and name.upper() in self._document.review.names.rules:
            raise WorkbenchError(f"There is a rule called {name} already. Choose another name.")
        draft = self._draft.completed(self._document.vocabulary.buffers)
        return write_draft(self._source, replace(draft, name=name), self._near)

    def _with(self, edit: Edit) -> Project:
        return self._document.project.replaced({("model",): edit.apply(self._source.text)})

    @Slot()
    def _check(self) -> None:
        try:
            edit = self._edit(self._draft.name or "new-rule")
        except WorkbenchError as error:
            self._document.background.discard("form")
            return self._show_error(error)
        self.preview.setPlainText(edit.text.strip())
        first = self._source.text.count("\n", 0, edit.start) + 1
        self._lines = range(first + edit.text.startswith("\n"), first + edit.text.count("\n") + 1)
        self._document.background.call(
            "form", text_diagnostics, self._with(edit), self._show_problems, self._show_error
        )

    def _show_error(self, error: Exception) -> None:
        self.problems.setText(dialogs.error_message(error))

    def _show_problems(self, diagnostics: list[Diagnostic]) -> None:
        found = [d for d in diagnostics if d.line in self._lines]
        found.sort(key=lambda problem: problem.severity != "error")
        lines = [f"{d.severity.title()}: {d.message}" for d in found[:_MOST_PROBLEMS]]
        self.problems.setText("\n".join(lines))

    def accept(self) -> None:
        """Write the rule into the model, even with mistakes, which the editor then shows."""
        name, old = self._draft.name, self._old_name
        try:
            if self._editor.source.text != self._source.text:
                raise WorkbenchError("The model has changed meanwhile. Cancel, and start again.")
            project = self._with(self._edit(name))
            if old and name.upper() != old.upper():  # Whatever names the rule follows it.
                project = rename(self._with(self._edit(old)), old, name, "rule")
        except WorkbenchError as error:
            self._pause.stop()
            self.problems.setText(str(error))
            return
        self._document.set_project(project)
        self.written.emit(name)
        super().accept()

    def reject(self) -> None:
        question = "Close the form, and lose what you have entered?"
        if not self._is_touched or dialogs.ask(self, question, ["Close It"]) != dialogs.CANCEL:
            super().reject()

    def done(self, result: int) -> None:
        self._pause.stop()
        self._document.background.discard("form")
        super().done(result)
