"""A trace of any length, with some of its lines marked."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractListModel, Qt, Signal, Slot
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView

from workbench.engine import TraceLine
from workbench.gui.shared import theme
from workbench.gui.shared.table_views import Index

_Role = Qt.ItemDataRole
_COLUMNS = 160  # Characters. The tooltip has the rest of a longer line.


def _compact(line: object) -> str:
    """Return a line with less padding than ACT-R prints, which would push the event out of view."""
    if isinstance(line, TraceLine) and line.module:
        return f"{line.time_ms / 1000:7.3f} {line.module:<11} {line.text}"
    return str(line)


class _Lines(QAbstractListModel):
    count = 0
    line: Callable[[int], object]
    marked = range(0)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return _compact(self.line(index.row())).replace("\n", " ")
        if role == _Role.BackgroundRole and index.row() in self.marked:
            return theme.translucent(theme.colours().blue, 0.25)
        if role == _Role.ForegroundRole and str(self.line(index.row())).startswith("#|"):
            return QColor(theme.colours().red)
        if role == _Role.ToolTipRole and len(text := str(self.line(index.row()))) > 60:
            return theme.tooltip(text.strip())
        return None


class TraceView(QTableView):
    """Shows a trace, fetching only the lines that are in view."""

    picked = Signal(int)  # A line, by the user.

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setFont(theme.code_font())
        self.lines = _Lines(self)
        self.setModel(self.lines)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * _COLUMNS))
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(self.fontMetrics().height() + 1)
        across.hide()
        down.hide()
        self.selectionModel().selectionChanged.connect(self._pick)

    def show_lines(self, count: int, line: Callable[[int], object]) -> None:
        self.lines.beginResetModel()
        self.lines.count, self.lines.line, self.lines.marked = count, line, range(0)
        self.lines.endResetModel()

    def mark(self, lines: range, centre: bool = False) -> None:
        """Highlight these lines and scroll to them, or to their place if the range is empty."""
        self.lines.marked = lines
        if self.currentIndex().row() not in lines:
            self.selectionModel().clear()
        bar, shown = self.verticalScrollBar(), self.verticalScrollBar().pageStep()
        if centre or not bar.value() <= lines.start <= lines.stop <= bar.value() + shown:
            self.updateGeometries()
            bar.setValue(lines.start - max(0, shown - len(lines)) // 2)
        self.viewport().update()

    @Slot()
    def _pick(self) -> None:
        if len(chosen := self._selected()) == 1:
            self.picked.emit(chosen[0])

    def _selected(self) -> range:
        chosen = self.selectionModel().selection()
        return (
            range(chosen.first().top(), chosen.first().bottom() + 1) if chosen.count() else range(0)
        )

    def scrollTo(self, index: Index, hint: Any = QTableView.ScrollHint.EnsureVisible) -> None:
        # A line is wider than the view, and Qt would scroll across to it.
        across = self.horizontalScrollBar().value()
        super().scrollTo(index, hint)
        self.horizontalScrollBar().setValue(across)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = self._selected() or self.lines.marked
            QApplication.clipboard().setText("".join(f"{self.lines.line(at)}\n" for at in rows))
        else:
            super().keyPressEvent(event)
