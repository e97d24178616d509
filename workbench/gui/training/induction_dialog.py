"""The conditions that a learned policy implies, beside the hand-written ones."""

import re

from PySide6.QtCore import Slot
from PySide6.QtGui import QColor, QSyntaxHighlighter
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTabWidget, QWidget

from workbench.errors import WorkbenchError
from workbench.exchange.lisp_export import MODEL_SUFFIX
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Card, Headline, Tone, button, column, primary_button, row
from workbench.reports.wording import check_in_words, induction_verdict
from workbench.training.induction.induction import Induction


class DiffColours(QSyntaxHighlighter):
    """Colours the added and removed lines of a diff."""

    def highlightBlock(self, text: str) -> None:
        colours = theme.colours()
        if colour := {"+": colours.blue, "-": colours.red, "L": colours.muted}.get(text[:1]):
            self.setFormat(0, 2 * len(text), QColor(colour))


def _changed_lines(diff: str) -> str:
    """Return a unified diff without its header, and with line numbers in words."""
    lines = "".join(diff.splitlines(True)[2:])
    return re.sub(r"(?m)^@@ -(\d+).*", r"Line \1", lines) or "Nothing changes."


class InductionDialog(QDialog):
    """Shows induced rules and their checks, and applies them to the model or exports them."""

    def __init__(self, parent: QWidget, induction: Induction, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learned Rules")
        self._induction, self._document = induction, document
        rules = [
            (
                rule.name,
                "\n".join(rule.hand_written) or "none",
                "\n".join(rule.induced) or "none",
                rule.note,
            )
            for rule in induction.rules
        ]
        self.rules = TextTable(("Rule", "Withheld", "Learned", "Note"), rules)
        self.rules.setColumnHidden(1, not any(rule.hand_written for rule in induction.rules))
        self.diff = QPlainTextEdit(readOnly=True, plainText=_changed_lines(induction.diff))
        self.diff.setFont(theme.code_font())
        DiffColours(self.diff.document())
        checks = [*map(check_in_words, induction.checks), *induction.differences]
        tabs = QTabWidget()
        tabs.addTab(self.rules, "Conditions")
        tabs.addTab(self.diff, "Change to the model")
        tabs.addTab(TextTable(("With no agent",), [(line,) for line in checks]), "Checks")
        self.verdict = Headline()
        tone: Tone = "good" if induction.verified else "bad"
        self.verdict.say(induction_verdict(induction), " ".join(induction.differences), tone)
        make_button = primary_button if induction.verified else button
        self.apply = make_button("Apply to the Model", self._apply)
        self.export = button("Export…", self._export)
        for each in (self.apply, self.export):
            each.setEnabled(induction.writable)
        close = button("Close", self.reject)
        for each in (close, self.export, self.apply):
            each.setAutoDefault(False)
        buttons = row(None, close, self.export, self.apply, spacing=theme.GAP)
        parts = self.verdict, Card("", tabs), buttons
        self.setLayout(column(*parts, margin=theme.PAD, stretch=1, spacing=theme.GAP))
        self.resize(900, 460)

    @Slot()
    def _apply(self) -> None:
        try:
            self._document.set_project(self._induction.apply_to(self._document.as_shown()))
        except WorkbenchError as error:
            dialogs.show_exception(self, error)
        else:
            self.accept()

    @Slot()
    def _export(self) -> None:
        project = self._document.project
        suggestion = dialogs.folder_of(project.path) / f"{project.name}-induced{MODEL_SUFFIX}"
        if path := dialogs.file_to_save(self, suggestion, f"ACT-R models (*{MODEL_SUFFIX})"):
            try:
                self._induction.export(path, overwrite=True)  # The file dialog has asked.
            except WorkbenchError as error:
                dialogs.show_exception(self, error)
            else:
                self.verdict.detail.say(f"Wrote {path}. It holds the model, without the tasks.")
