"""Edits the model's text, and shows its problems, its withheld conditions and a run's moment."""

import re
from collections.abc import Collection, Mapping, Sequence
from html import escape

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal, Slot
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip

from workbench.errors import Diagnostic
from workbench.gui.editor.find_bar import FindBar
from workbench.gui.editor.gutter import Gutter
from workbench.gui.editor.highlighter import Highlighter
from workbench.gui.editor.marks import Marks
from workbench.gui.editor.notes import Notes
from workbench.gui.editor.suggestions import Suggestions
from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.language.editing.completion import complete
from workbench.language.editing.explanation import explain
from workbench.language.editing.indentation import STEP, indentation, line_starts, margin, shift
from workbench.language.editing.uses import conditions
from workbench.language.edits import Edit, difference
from workbench.language.reader import Node
from workbench.project.withholding import is_withheld, withheld_set

_PAUSE_MS = 50  # In typing, after which the text is checked.
_MOST_TINTED = 300  # Lines of one rule.
# Once a line starts with one of these, it is clear where that line belongs.
_TELLING = re.compile(r"==>|[=?+*@-]\S+>|!\S+!|(?:[<>]=?|-) |\)")


class ModelEditor(TextView):
    """The model's editor. It writes its text into the project after a pause in typing."""

    breakpoint_toggled = Signal(str)  # Rules are named in lower case.
    why_not_asked = Signal(str)
    definition_asked = Signal()
    menu_asked = Signal(QPoint)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("Model text")
        self.setUndoRedoEnabled(False)  # The document has one history for text and forms.
        self._document = document
        self._key = document.project.text_key
        self._shown = ""  # The project's text, as last put here or taken from here.
        self._diagnostics: tuple[Diagnostic, ...] = ()
        self._visible_state: object = None  # All that the look of the lines in sight depended on.
        self._moment: tuple[object, Node | None] = None, None
        self._highlighter, self.marks, self.gutter = Highlighter(self), Marks(self), Gutter(self)
        self.finder, self.suggestions, self.notes = FindBar(self), Suggestions(self), Notes(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._commit)
        self.document().contentsChange.connect(self._typed)
        self.blockCountChanged.connect(self._fit)
        self.cursorPositionChanged.connect(self._moved)
        self.verticalScrollBar().valueChanged.connect(self.suggestions.hide)
        self.suggestions.taken.connect(self._took_word)
        self.finder.changed.connect(self._fit)
        self.finder.replacing.connect(self.perform)
        self.gutter.rule_clicked.connect(self.breakpoint_toggled)
        self.gutter.asked.connect(self._show_problems)
        document.opened.connect(self._load)
        document.changed.connect(self._follow)
        document.reviewed.connect(self._mark)
        document.commit_requested.connect(self._commit_if_pending)

    @property
    def is_lisp(self) -> bool:
        return self._highlighter.language == "Model"

    @Slot()
    def _load(self) -> None:
        self._key, self._shown = self._document.project.text_key, self._document.project.text
        self._highlighter.language = self._document.project.task.LANGUAGE
        self.marks.put(moment=(), failed=(), error=(), warning=())
        self.setPlainText(self._shown)
        self._pause.stop()

    @Slot()
    def _typed(self) -> None:
        self.suggestions.hide()
        self._pause.start()

    @Slot()
    def _commit_if_pending(self) -> None:
        if self._pause.isActive():
            self._commit()

    @Slot()
    def _commit(self, typed: bool = True) -> None:
        self._pause.stop()
        self._shown = self.text()
        if self._shown == self._document.project.text:  # Typed and deleted again, with its marks.
            self._mark()
        self._document.change({self._key: self._shown}, typed)

    @Slot(object)
    def perform(self, edits: Sequence[Edit]) -> None:
        """Apply edits to the text as one step that can be undone."""
        self._document.commit_edits()
        self.apply(edits)
        self._commit(typed=False)

    @Slot()
    def _follow(self) -> None:
        """Take over a change made elsewhere, such as in the timing form, and go to its place."""
        if self._document.project.text_key != self._key:
            self._load()
        elif (new := self._document.project.text) != self._shown:
            edit = difference(self.text(), new)
            first, last = self.visible_span()
            if "\n" in edit.text and edit.start <= last and first <= edit.end:
                self.replace_keeping_place(edit)
            else:
                self.apply([edit])
                self.select(edit.start + len(edit.text.partition("\n")[0]))
            self._shown = new
            self._pause.stop()
        self.viewport().update()

    @Slot()
    def _mark(self) -> None:
        if self._pause.isActive() or not self._document.is_reviewed:
            return  # The places belong to an older text.
        self._diagnostics = found = self._document.review.diagnostics
        spans: dict[str, list[tuple[int, int]]] = {"error": [], "warning": []}
        for problem in found:
            start = self.offset_of_line(problem.line, problem.column)
            spans[problem.severity].append((start, start + problem.length))
        self.marks.put(**spans)
        worst_last = sorted(found, key=lambda problem: problem.severity == "error")
        self.gutter.marks = {problem.line: problem.severity for problem in worst_last}
        self.gutter.update()

    def show_moment(
        self, rule: str | None, failed: Sequence[tuple[int, int]] = (), scrolls: bool = True
    ) -> None:
        """Tint a rule, bring it into sight, and mark the spans of the conditions that fail."""
        if self._moment[0] != (self.source, rule):
            self._moment = (self.source, rule), self.source.rule_named(rule) if rule else None
        found, bar = self._moment[1], self.verticalScrollBar()
        lines = list(line_starts(self.source, *found[1:]))[:_MOST_TINTED] if found else []
        self.marks.put(moment=[(start, start) for start in lines], failed=failed)
        if found and scrolls:
            top = self.line_of(found.start) - 1
            if not bar.value() <= top <= bar.value() + bar.pageStep() - len(lines):
                bar.setValue(top - max(0, min(2, bar.pageStep() - len(lines))))

    def scroll_to_rules(self) -> None:
        """Scroll the first rule to the top, unless the user has put the cursor somewhere."""
        first = next(self.source.rules_in(0, len(self.text())), None) if self.is_lisp else None
        if first and not self.caret:
            self.verticalScrollBar().setValue(self.line_of(first.start) - 1)

    @Slot(object, bool)
    def show_notes(self, notes: Mapping[str, str], are_good: bool) -> None:
        """Show what was learned at each rule. `notes` has the text by the rule's name."""
        self.notes.texts, self.notes.are_good, self._visible_state = notes, are_good, None
        self.viewport().update()

    def set_breakpoints(self, rules: Collection[str]) -> None:
        self.gutter.breakpoints = frozenset(rules)
        self.gutter.update()

    def go_to(self, line: int, column: int = 1) -> None:
        self.select(self.offset_of_line(line, column))
        self.verticalScrollBar().setValue(line - 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._update_visible_lines()
        super().paintEvent(event)
        self.notes.paint()

    def _update_visible_lines(self) -> None:
        """Update the colours, gutter and search marks of the lines in view, and of no others."""
        entries, span = self._document.project.settings.learning.withheld, self.visible_span()
        search = None if self.finder.isHidden() else self.finder.search
        if self._visible_state == (state := (self.source, span, entries, search, theme.colours())):
            return
        self._visible_state, withheld, struck = state, withheld_set(entries), []
        self.gutter.rules, self.gutter.boxes = {}, {}
        rules = list(self.source.rules_in(*span)) if self.is_lisp else []
        self.notes.place(rules)
        for rule in rules:
            self.gutter.rules[self.line_of(rule.start)] = rule.value[1].value.lower()
            for name, place, start, end in conditions(rule):
                if is_out := is_withheld(withheld, name, place):
                    struck.append((start, end))
                self.gutter.boxes.setdefault(self.line_of(start), []).append(not is_out)
        self._highlighter.colour(struck)
        self.gutter.follow_text()
        self.marks.put(found=search.spans(self.text(), *span) if search else ())

    @Slot()
    def _moved(self) -> None:
        self.suggestions.hide()
        QTimer.singleShot(0, self, self._pair_brackets)  # The text may not have caught up yet.

    @Slot()
    def _pair_brackets(self) -> None:
        bracket = self.source.bracket_near(self.caret) if self.is_lisp else None
        partner = None if bracket is None else self.source.matching_bracket(bracket)
        spans = [(at, at + 1) for at in (bracket, partner) if at is not None]
        self.marks.put(pair=spans * (len(spans) == 2), unpaired=spans * (len(spans) == 1))
        self.gutter.follow_text()

    def suggest(self, asked: bool = True) -> None:
        if self.is_lisp and not self.isReadOnly():
            self.suggestions.offer(
                complete(self.source, self.caret, self._document.vocabulary), asked
            )

    @Slot()
    def _took_word(self) -> None:
        _indent_after_word(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, was_offering = event.key(), not self.suggestions.isHidden()
        if self.isReadOnly():
            super().keyPressEvent(event)
        elif self.suggestions.handles(event):
            pass
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            _new_line(self, self.is_lisp)
        elif key == Qt.Key.Key_Tab:
            _tab(self, self.is_lisp)
        elif key == Qt.Key.Key_Backtab:
            self.apply(shift(self.source, *self.selection, -STEP))
        elif event.matches(QKeySequence.StandardKey.Undo):
            self._document.undo()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._document.redo()
        elif key == Qt.Key.Key_Escape:  # Tab is typed, so this leaves the editor.
            self.window().focusNextChild() if self.finder.isHidden() else self.finder.leave()
        else:
            before = self.source
            super().keyPressEvent(event)
            is_typed = event.text().isprintable() and len(event.text()) > 0
            if self.source is not before and self.is_lisp and (is_typed or was_offering):
                _indent_after_word(self)
                start, end = self.source.word_at(self.caret)
                if start < self.caret == end:
                    self.suggest(asked=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_jump = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        if is_jump and event.button() == Qt.MouseButton.LeftButton and self.is_lisp:
            self.definition_asked.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        cursor, (start, end) = self.cursorForPosition(event.pos()), self.selection
        is_click = event.reason() == QContextMenuEvent.Reason.Mouse
        if is_click and not start <= self.offset(cursor.position()) <= end:
            self.setTextCursor(cursor)
        self.menu_asked.emit(event.globalPos())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.suggestions.hide()
        super().focusOutEvent(event)

    @Slot()
    def _fit(self) -> None:
        width, frame = self.gutter.wanted_width(), self.contentsRect()
        bar = 0 if self.finder.isHidden() else self.finder.sizeHint().height()
        self.setViewportMargins(width, 0, 0, bar)
        view = self.viewport().geometry()
        self.gutter.setGeometry(frame.left(), view.top(), width, view.height())
        self.finder.setGeometry(frame.left(), view.bottom() + 1, width + view.width(), bar)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._highlighter.restyle()
            self.marks.restyle()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        cursor = self.cursorForPosition(event.pos())
        beside = abs(self.cursorRect(cursor).x() - event.pos().x()) > self.fontMetrics().height()
        if note := self.notes.at(event.pos()):
            QToolTip.showText(event.globalPos(), theme.tooltip(note), self)
        elif beside:
            self._show_problems(cursor.blockNumber() + 1, event.globalPos())
        else:
            self.show_help(self.offset(cursor.position()), event.globalPos())
        return True

    @Slot(int, QPoint)
    def _show_problems(self, line: int, point: QPoint) -> None:
        QToolTip.showText(point, self._problems_on(line), self)

    def _problems_on(self, line: int) -> str:
        colours = {"error": theme.colours().red, "warning": theme.colours().orange}
        return "".join(
            f'<p><b style="color:{colours[d.severity]}">{d.severity}</b> {escape(d.message)}</p>'
            for d in self._diagnostics
            if d.line == line
        )

    def show_help(self, offset: int, point: QPoint) -> None:
        page = self._problems_on(self.line_of(offset))
        if found := self.is_lisp and explain(self.source, offset, self._document.vocabulary):
            title, text, code = map(escape, found)
            page += f'<p style="white-space:pre-wrap"><b>{title}</b>\n{text}</p>'
            page += f"<pre>{code}</pre>" * bool(code)
        QToolTip.showText(point, page, self)


def _new_line(view: TextView, is_lisp: bool) -> None:
    view.textCursor().removeSelectedText()
    text, at = view.text(), view.caret
    line, first = margin(view.source, at)
    if is_lisp and view.source.context(at).inside == "string":
        view.insertPlainText("\n")
        return
    rest = text[at : view.source.line_end(at)]
    start, end = line + len(text[line:at].rstrip()), at + len(rest) - len(rest.lstrip())
    view.apply([Edit(start, end, "\n" + text[line : min(first, at)])])
    if is_lisp:
        _indent_line(view)
    view.ensureCursorVisible()


def _indent_line(view: TextView) -> None:
    line, first = margin(view.source, view.caret)
    wanted = indentation(view.source, line)
    if wanted is not None and wanted != view.source.column(first):
        view.apply([Edit(line, first, " " * wanted)])


def _indent_after_word(view: TextView) -> None:
    """Indent the cursor's line if the word just typed shows where it belongs."""
    at = view.caret
    if _TELLING.fullmatch(view.text(), margin(view.source, at)[1], at):
        _indent_line(view)


def _tab(view: TextView, is_lisp: bool) -> None:
    source, (start, end) = view.source, view.selection
    first = margin(source, start)[1]
    if start < end:
        view.apply(shift(source, start, end, STEP))
    elif is_lisp and start <= first and source.column(first) < (indentation(source, start) or 0):
        _indent_line(view)
    else:
        view.insertPlainText(" " * (STEP - source.column(start) % STEP))
