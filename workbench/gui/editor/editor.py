"""Edits the model's text, and marks its problems and its withheld conditions."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from PySide6.QtCore import QEvent, Qt, QTimer, Signal, Slot
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip

from workbench.errors import Diagnostic, SettingError
from workbench.gui import theme
from workbench.gui.document import Document
from workbench.gui.editor.gutter import Gutter
from workbench.gui.editor.highlighter import Highlighter, utf16_length
from workbench.learning.features import parse_withheld
from workbench.project import Project
from workbench.project.checking import text_diagnostics

_PAUSE_MS = 80  # In typing, after which the text is checked.


class ModelEditor(QPlainTextEdit):
    breakpoint_toggled = Signal(str)
    why_not_asked = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Model text")
        self.setFont(theme.code_font())
        self.setUndoRedoEnabled(False)  # The document has one history for text and forms.
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * 4))
        self._document = document
        self._key = document.text_key
        self._shown = ""  # The project's text, as last put here or taken from here.
        self._marked: tuple[str, tuple[str, ...]] | None = None
        self._diagnostics: tuple[Diagnostic, ...] = ()
        self._moment: list[QTextEdit.ExtraSelection] = []
        self._problems: list[QTextEdit.ExtraSelection] = []
        self._breakpoints: Collection[str] = ()
        self.gutter = Gutter(self)
        self._highlighter = Highlighter(self.document())
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._hand_over)
        self.document().contentsChange.connect(self._typed)
        document.opened.connect(self._load)
        document.changed.connect(self._follow)
        document.settling.connect(self._settle)

    def text(self) -> str:
        # toPlainText would turn no-break spaces into spaces.
        return self.document().toRawText().replace("\u2029", "\n")

    @Slot()
    def _load(self) -> None:
        self._key, self._shown = self._document.text_key, self._document.text
        self._highlighter.is_pomdp = self._document.project.is_pomdp
        self.setPlainText(self._shown)
        self._marked = None
        self._pause.stop()

    @Slot(int, int, int)
    def _typed(self, position: int, removed: int, added: int) -> None:
        self._pause.start()

    @Slot()
    def _settle(self) -> None:
        if self._pause.isActive():
            self._hand_over()

    @Slot()
    def _hand_over(self) -> None:
        self._pause.stop()
        self._shown, self._marked = self.text(), None
        self._document.change({self._key: self._shown}, typed=True)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        project = self._document.project
        if self._document.text_key != self._key:
            self._load()
        elif self._document.text != self._shown:
            self._replace(self._document.text)
        wanted = self._shown, project.settings.learning.withheld
        if wanted != self._marked and not self._pause.isActive():
            self._marked = wanted
            self._mark(project)

    def _replace(self, new: str) -> None:
        """Take over a change made elsewhere, such as in the timing form, and go to its place."""
        old = self.text()
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        start, end = utf16_length(old[:head]), utf16_length(old[: len(old) - tail])
        cursor = self._cursor(start, end)
        cursor.insertText(new[head : len(new) - tail])
        self.setTextCursor(cursor)
        self._shown = new
        self._pause.stop()

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor, last = QTextCursor(self.document()), self.document().characterCount() - 1
        cursor.setPosition(min(start, last))
        cursor.setPosition(min(end, last), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _position(self, line: int, column: int) -> int:
        block = self.document().findBlockByNumber(min(line, self.blockCount()) - 1)
        return block.position() + utf16_length(block.text()[: column - 1])

    def _mark(self, project: Project) -> None:
        colours, text = theme.colours(), self._shown
        self._diagnostics = text_diagnostics(project)
        marks = []
        struck = QTextCharFormat()
        struck.setFontStrikeOut(True)
        struck.setForeground(QColor(colours.muted))
        plain = utf16_length(text) == len(text)
        for span in () if project.is_pomdp else withheld_spans(project):
            start, end = span if plain else (utf16_length(text[:at]) for at in span)
            marks.append(_selection(self._cursor(start, end), struck))
        for problem in self._diagnostics:
            colour = colours.red if problem.severity == "error" else colours.orange
            wavy = QTextCharFormat()
            wavy.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            wavy.setUnderlineColor(QColor(colour))
            wavy.setBackground(theme.translucent(colour, 0.15))
            start = self._position(problem.line, problem.column)
            marks.append(_selection(self._cursor(start, start + problem.length), wavy))
        self._problems = marks
        self.setExtraSelections(self._moment + marks)
        self.set_breakpoints(self._breakpoints)
        worst_last = sorted(self._diagnostics, key=lambda problem: problem.severity == "error")
        self.gutter.marks = {problem.line: problem.severity for problem in worst_last}
        self.gutter.update()

    def _rule_lines(self) -> dict[str, int]:
        productions = self._document.project.checked().model.productions
        return {production.name.lower(): production.line for production in productions}

    def show_moment(self, rule: str | None, failed: Sequence[tuple[int, int]] = ()) -> None:
        """Tint a rule, scroll to it, and mark the spans of the conditions that fail."""
        self._moment = []
        if line := self._rule_lines().get(rule or ""):
            tint = QTextCharFormat()
            tint.setBackground(theme.translucent(theme.colours().blue, 0.15))
            tint.setProperty(QTextFormat.Property.FullWidthSelection, True)
            start = self._position(line, 1)
            self._moment.append(_selection(self._cursor(start, start), tint))
            self.verticalScrollBar().setValue(line - 3)
        wrong = QTextCharFormat()
        wrong.setBackground(theme.translucent(theme.colours().red, 0.3))
        self._moment += [_selection(self._cursor(*span), wrong) for span in failed]
        self.setExtraSelections(self._moment + self._problems)

    def set_breakpoints(self, rules: Collection[str]) -> None:
        self._breakpoints = rules
        self.gutter.breakpoints = {at for rule, at in self._rule_lines().items() if rule in rules}
        self.gutter.update()

    def go_to(self, line: int, column: int = 1) -> None:
        position = self._position(line, column)
        self.setTextCursor(self._cursor(position, position))
        self.verticalScrollBar().setValue(line - 3)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            line = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
            self.insertPlainText("\n" + line[: len(line) - len(line.lstrip())])
            self.ensureCursorVisible()
        elif event.matches(QKeySequence.StandardKey.Undo):
            self._document.undo()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._document.redo()
        elif event.key() in (Qt.Key.Key_F9, Qt.Key.Key_F4):
            signal = self.why_not_asked if event.key() == Qt.Key.Key_F4 else self.breakpoint_toggled
            line = self.textCursor().blockNumber() + 1
            for rule in [rule for rule, at in self._rule_lines().items() if at <= line][-1:]:
                signal.emit(rule)
        elif event.key() == Qt.Key.Key_Escape:  # Tab is typed, so this leaves the editor.
            self.window().focusNextChild()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.gutter.fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._highlighter.restyle()
            self._mark(self._document.project)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        line = self.cursorForPosition(event.pos()).blockNumber() + 1
        messages = [problem.message for problem in self._diagnostics if problem.line == line]
        QToolTip.showText(event.globalPos(), theme.tooltip("\n".join(messages)), self)
        return True


def withheld_spans(project: Project) -> list[tuple[int, int]]:
    """Where the tests stand that training leaves out."""
    model, withheld = project.checked().model, []
    for text in project.settings.learning.withheld:
        with suppress(SettingError):  # The Problems panel reports it.
            withheld.append(parse_withheld(text, model))
    return [
        span
        for production in model.productions
        for clause in production.tested()
        for test, span in zip(clause.tests, clause.spans, strict=True)
        if span and any(entry.covers(production, clause, test) for entry in withheld)
    ]


def _shared_length(a: str, b: str) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))


def _selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = cursor, style
    return selection
