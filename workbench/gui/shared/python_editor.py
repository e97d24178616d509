"""An editor for the source of a Python task or agent. Nothing here runs it."""

import keyword
import re
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QSyntaxHighlighter,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from workbench.errors import Diagnostic, WorkbenchError
from workbench.files import read_text
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, button, column, row
from workbench.learning.agents.custom.source import TEMPLATE, read
from workbench.project.project import AGENT_CODE, Project
from workbench.tasks.python.source import diagnose
from workbench.tasks.script.source import diagnose as diagnose_script

_INDENT = "    "
_PAUSE_MS = 250
_TOKEN = re.compile(
    rf"""(?P<muted>#.*)|(?P<green>"[^"]*"|'[^']*')|\b(?P<blue>{"|".join(keyword.kwlist)})\b"""
    r"|\b(?P<purple>lab\.\w+)"
)
_UNTRUSTED = "This program came from a file, and could do anything on this computer. Read it first."


class CodeSource(NamedTuple):
    """How to read, change and check a project's Python task or agent. `text` is None if absent."""

    title: str
    text: Callable[[Project], str | None]
    changed: Callable[[Project, str], Project]
    needs_trust: Callable[[Project], bool]
    diagnose: Callable[[str], tuple[Diagnostic, ...]]


TASK = CodeSource(
    "The Python task",
    lambda project: getattr(project.task, "python", None),
    lambda project, text: project.with_task({"python": text}),
    lambda project: project.needs_trust,
    diagnose,
)
SCRIPT = CodeSource(
    "The script",
    lambda project: getattr(project.task, "script", None),
    lambda project, text: project.with_task({"script": text}),
    lambda project: project.needs_trust,
    diagnose_script,
)
AGENT = CodeSource(
    "The Python agent",
    lambda project: project.agent_code or TEMPLATE,
    # No code at all would bring the template back under the user's hands.
    lambda project, text: project.replaced({AGENT_CODE: text or "\n"}),
    lambda project: project.agent_code not in {"", *project.trusted},
    lambda text: read(text).diagnostics,
)


class _Colours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        colours = theme.colours()
        for token in _TOKEN.finditer(text[:1000]):
            colour = QColor(getattr(colours, token.lastgroup or "text"))
            self.setFormat(token.start(), len(token[0]), colour)


class _Source(QPlainTextEdit):
    def __init__(self, document: Document) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, undoRedoEnabled=False)
        self.setFont(theme.code_font())
        self._project, self._colours = document, _Colours(self.document())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if event.matches(QKeySequence.StandardKey.Undo):
            self._project.undo()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._project.redo()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            indent = before[: len(before) - len(before.lstrip())]
            self.insertPlainText(f"\n{indent}{_INDENT * before.rstrip().endswith(':')}")
        elif key == Qt.Key.Key_Tab and not cursor.hasSelection():
            self.insertPlainText(_INDENT)
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._shift(cursor, inwards=key == Qt.Key.Key_Tab)
        elif key == Qt.Key.Key_Escape:  # Tab is typed, so this leaves the editor.
            self.window().focusNextChild()
        else:
            super().keyPressEvent(event)

    def _shift(self, selection: QTextCursor, inwards: bool) -> None:
        text, start = self.document(), selection.selectionStart()
        first = text.findBlock(start)
        last = text.findBlock(max(start, selection.selectionEnd() - 1))
        for number in range(first.blockNumber(), last.blockNumber() + 1):
            cursor = QTextCursor(line := text.findBlockByNumber(number))
            spaces = 0 if inwards else min(4, len(line.text()) - len(line.text().lstrip(" ")))
            cursor.setPosition(line.position() + spaces, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(_INDENT * inwards)


class PythonEditor(QWidget):
    """Edits a Python task or agent. Typing keeps trusted code trusted; loading a file does not."""

    def __init__(self, document: Document, code_source: CodeSource = TASK) -> None:
        super().__init__()
        self._document, self._code_source, self._shown = document, code_source, ""
        self.source = _Source(document)
        self.source.setAccessibleName(code_source.title)
        self.status, self.complaint = Label(colour="muted", wrap=False), Label(colour="red")
        self.warning = Label(_UNTRUSTED, "orange")
        self.allow, self.load = button("Allow It to Run", self._allow), button("Load…", self._load)
        top = row(self.warning, self.allow, stretch=0)
        bottom = row(self.status, self.load, stretch=0)
        self.setLayout(column(top, self.source, self.complaint, bottom, margin=6))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._commit)
        self.source.textChanged.connect(self._pause.start)
        self.source.cursorPositionChanged.connect(self._show_place)
        document.commit_requested.connect(self._commit_if_pending)
        document.changed.connect(self._show)
        document.trusted.connect(self._show)
        self._show()

    @Slot()
    def _commit_if_pending(self) -> None:
        if self._pause.isActive():
            self._commit()

    @Slot()
    def _commit(self) -> None:
        self._pause.stop()
        if not self.source.document().isModified():  # Colouring it also counts as a change.
            return
        project, text = self._document.project, self.source.toPlainText()
        try:
            changed = self._code_source.changed(project, text)
        except WorkbenchError as error:
            self._document.set_entry_error(self, str(error))
            return self.complaint.say(str(error))
        self._document.set_entry_error(self, "")
        self._shown = text
        self.source.document().setModified(False)
        self._document.set_project(
            changed
            if self._code_source.needs_trust(project)
            else changed.trusting(self._code_source.text(changed) or ""),
            typed=True,
        )

    @Slot()
    def _show(self) -> None:
        project = self._document.project
        written = self._code_source.text(project)
        if (text := written or "") != self._shown:
            self._shown, cursor = text, self.source.textCursor().position()
            self.source.setPlainText(text)
            self.source.document().setModified(False)
            self._document.set_entry_error(self, "")
            place = self.source.textCursor()
            place.setPosition(min(cursor, self.source.document().characterCount() - 1))
            self.source.setTextCursor(place)
        for each in (self.warning, self.allow):
            each.setVisible(self._code_source.needs_trust(project))
        found = self._code_source.diagnose(text)[:1] if written is not None else ()
        self.complaint.say("".join(f"Line {each.line}: {each.message}" for each in found))
        self.source.setExtraSelections([self._tinted(each.line) for each in found])
        self._show_place()

    def _tinted(self, line: int) -> QTextEdit.ExtraSelection:
        mark, text = QTextEdit.ExtraSelection(), self.source.document()
        mark.cursor = QTextCursor(text.findBlockByNumber(min(line, text.blockCount()) - 1))
        mark.format.setBackground(theme.translucent(theme.colours().red, 0.18))
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        return mark

    @Slot()
    def _show_place(self) -> None:
        self.status.setText(f"Line {self.source.textCursor().blockNumber() + 1}")

    @Slot()
    def _allow(self) -> None:
        self._document.commit_edits()
        self._document.trust(self._shown)

    @Slot()
    def _load(self) -> None:
        self._document.commit_edits()
        project = self._document.project
        if path := dialogs.file_to_open(self, dialogs.folder_of(project.path), "Python (*.py)"):
            try:
                self._document.set_project(self._code_source.changed(project, read_text(path)))
            except WorkbenchError as error:
                dialogs.show_exception(self, error)
