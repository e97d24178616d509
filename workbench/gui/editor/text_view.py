"""A text widget that can be asked about and changed by offsets into a Python string."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from PySide6.QtCore import Slot
from PySide6.QtGui import QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from workbench.gui.shared import theme
from workbench.language.editing.source import SourceText
from workbench.language.edits import Edit, apply_all

_WIDE = re.compile("[\U00010000-\U0010ffff]")  # Qt counts each of these as two characters.
_MOST_SINGLE_EDITS = 2000


class TextView(QPlainTextEdit):
    """A text editor that keeps a copy of its text, as fetching a large one from Qt is slow."""

    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(theme.code_font())
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * 4))
        self.source = SourceText("")
        self._wide: list[int] = []
        self.document().contentsChange.connect(self._mirror)

    def text(self) -> str:
        return self.source.text

    @Slot(int, int, int)
    def _mirror(self, position: int, removed: int, added: int) -> None:
        """Update the copy. Qt's counts may include the document's end, so they are checked."""
        old, length = len(self.source.text), self.document().characterCount() - 1
        tail = max(0, min(old + len(self._wide) - removed, length) - position)
        start, end = self.offset(position), self.offset(old + len(self._wide) - tail)
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        cursor.setPosition(length - tail, cursor.MoveMode.KeepAnchor)
        new = cursor.selectedText().replace("\u2029", "\n")
        self.source = self.source.edited(Edit(start, end, new))
        inside = () if new.isascii() else (start + each.start() for each in _WIDE.finditer(new))
        after = (at + len(new) - (end - start) for at in self._wide if at >= end)
        self._wide = [*(at for at in self._wide if at < start), *inside, *after]

    def position(self, offset: int) -> int:
        """Return Qt's position for an offset into the Python string."""
        offset = max(0, min(offset, len(self.source.text)))
        return offset + bisect_left(self._wide, offset)

    def offset(self, position: int) -> int:
        wide = self._wide
        return position - bisect_left(range(len(wide)), position, key=lambda at: wide[at] + at)

    def offset_of_line(self, line: int, column: int = 1) -> int:
        block = self.document().findBlockByNumber(max(1, min(line, self.blockCount())) - 1)
        return self.offset(block.position()) + min(column - 1, len(block.text()))

    def line_of(self, offset: int) -> int:
        return self.document().findBlock(self.position(offset)).blockNumber() + 1

    @property
    def caret(self) -> int:
        return self.offset(self.textCursor().position())

    @property
    def selection(self) -> tuple[int, int]:
        cursor = self.textCursor()
        return self.offset(cursor.selectionStart()), self.offset(cursor.selectionEnd())

    def span(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self.position(start))
        cursor.setPosition(self.position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def select(self, start: int, end: int | None = None) -> None:
        """Select a span, and scroll it to the middle if it is out of view."""
        first, last = self.visible_span()
        self.setTextCursor(self.span(start, start if end is None else end))
        if not first <= start <= last:
            self.centerCursor()

    def apply(self, edits: Sequence[Edit]) -> None:
        """Apply edits that do not overlap. The cursor stays with its text."""
        if len(edits) > _MOST_SINGLE_EDITS:
            self.replace_keeping_place(Edit(0, len(self.text()), apply_all(self.text(), edits)))
            return
        whole = QTextCursor(self.document())
        whole.beginEditBlock()  # The copy of the text changes only at the end of this.
        for start, end, text in sorted(edits, key=lambda edit: edit[:2])[::-1]:
            whole.setPosition(self.position(start))
            whole.setPosition(self.position(end), QTextCursor.MoveMode.KeepAnchor)
            whole.insertText(text)
        whole.endEditBlock()

    def replace_keeping_place(self, edit: Edit) -> None:
        cursor, bar = self.textCursor(), self.verticalScrollBar()
        line, column, scrolled = cursor.blockNumber() + 1, cursor.positionInBlock() + 1, bar.value()
        self.span(edit.start, edit.end).insertText(edit.text)
        self.setTextCursor(self.span(*[self.offset_of_line(line, column)] * 2))
        bar.setValue(scrolled)

    def _most_visible_lines(self) -> int:
        return self.viewport().height() // self.fontMetrics().height() + 2

    def visible_blocks(self) -> Iterator[QTextBlock]:
        block = self.firstVisibleBlock()
        for _ in range(self._most_visible_lines()):
            if block.isValid():
                yield block
                block = block.next()

    def visible_span(self) -> tuple[int, int]:
        first = self.firstVisibleBlock()
        number = min(first.blockNumber() + self._most_visible_lines(), self.blockCount()) - 1
        last = self.document().findBlockByNumber(number)
        return self.offset(first.position()), self.offset(last.position() + last.length() - 1)
