"""The list of words that could be typed, under the cursor. The editor keeps the keyboard."""

from PySide6.QtCore import QPoint, Qt, Signal, Slot
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QTreeWidgetItem

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, column, plain_tree
from workbench.language.editing.completion import Completion
from workbench.language.edits import Edit

_ROWS = 8
_MOVES = {
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_PageDown: _ROWS,
    Qt.Key.Key_PageUp: -_ROWS,
}


class Suggestions(QFrame):
    """The pop-up list of completions."""

    taken = Signal()

    def __init__(self, view: TextView) -> None:
        super().__init__(view, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._view, self._offer = view, Completion(0, 0, [])
        self.list = plain_tree("Suggestions", 2)
        self.list.setFont(view.font())
        self.list.setUniformRowHeights(True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self.take)
        self._hint = Label(colour="muted", wrap=False)
        self._hint.setIndent(3)
        self.setLayout(column(self.list, self._hint))
        self.hide()

    def offer(self, completion: Completion, asked: bool) -> None:
        """Show completions. Unless they were `asked` for, Enter keeps what may be a new name."""
        self._offer, muted = completion, QColor(theme.colours().muted)
        self.list.clear()
        for word in completion.words:
            QTreeWidgetItem(self.list, list(word)).setForeground(1, muted)
        if completion.words:
            self._choose(0 if asked or not completion.is_free else -1)
            self._place()
        self.setVisible(bool(completion.words))

    def _choose(self, row: int) -> None:
        if item := self.list.topLevelItem(row):
            self.list.setCurrentItem(item)
        self._hint.setText("Enter or Tab takes it" if item else "Tab takes the first")

    def _place(self) -> None:
        view, words, metrics = self._view, self._offer.words, self.list.fontMetrics()
        if self.parentWidget() is not view.window():  # It may reach over the panels.
            self.setParent(view.window())
        letter = metrics.horizontalAdvance("0")
        left, right = (min(36, max(len(word[at]) for word in words) + 2) * letter for at in (0, 1))
        self.list.setColumnWidth(0, left)
        rows = min(len(words), _ROWS) * self.list.sizeHintForRow(0)
        self.list.setFixedHeight(rows)
        self.setFixedSize(max(left + right + 16, 190), rows + self._hint.sizeHint().height() + 8)
        caret = view.cursorRect(view.span(self._offer.start, self._offer.start))
        corner = view.viewport().mapTo(view.window(), caret.bottomLeft() + QPoint(-4, 3))
        if corner.y() + self.height() > view.window().height():
            corner.setY(corner.y() - self.height() - caret.height() - 4)
        self.move(max(0, min(corner.x(), view.window().width() - self.width())), corner.y())
        self.raise_()

    @Slot()
    def take(self) -> None:
        (start, end, words, _), row = self._offer, max(0, self.list.currentIndex().row())
        self.hide()
        self._view.apply([Edit(start, end, words[row].text)])
        self._view.select(start + len(words[row].text))
        self.taken.emit()

    def handles(self, event: QKeyEvent) -> bool:
        key, row = Qt.Key(event.key()), self.list.currentIndex().row()
        if self.isHidden():
            return False
        if key in _MOVES:
            self._choose(max(0, min(row + _MOVES[key], self.list.topLevelItemCount() - 1)))
        elif key == Qt.Key.Key_Tab or (key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and row >= 0):
            self.take()
        elif key == Qt.Key.Key_Escape:
            self.hide()
        else:
            return False
        return True
