"""The Q-values panel: the agent's value for each rule in each state."""

from collections.abc import Sequence
from math import inf, isfinite
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QBrush, QFont, QHelpEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QToolTip

from workbench.errors import WorkbenchError
from workbench.gui.shared import theme
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.table_views import set_up_for_reading
from workbench.gui.shared.widgets import Label, Panel, column, container
from workbench.learning.interface import Observation, Outcome
from workbench.reports.run_tables import values_table
from workbench.reports.wording import greedy_verdict
from workbench.tables import Table
from workbench.training.runs.run import Run
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from workbench.gui.results.history_window import HistoryWindow

GREEDY = "▸ "
_SHADES = 8
_MOST_MEASURED, _WIDEST = 500, 220  # The states that decide a column's width, and its limit.
_STATE_LINES = 10  # The least width of the column that sums up a state, in lines of text.
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_RANKS = ("Best choice", "Second best", "Third best")
_HISTORY_MS = 200  # Between redraws of the history in training.


class ValueView(QTableWidget):
    """The table of Q-values. For speed, it fills only cells that are in view and have changed."""

    value_chosen = Signal(int, int)  # The row, and the action, which is negative for a feature.

    def __init__(self) -> None:
        super().__init__()
        set_up_for_reading(self, "Q-values")
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().valueChanged.connect(self._fill)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setWordWrap(True)
        self.clicked.connect(self._choose)
        self.table: ValueTable | None = None
        self._cells: dict[tuple[int, int], tuple[QTableWidgetItem, str, int]] = {}
        self._headings: list[str] = []
        self._summaries: dict[int, str] = {}  # By row.
        self._first_value = 0  # Its column.
        self._sums_up = self._ranks = False
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.Medium)
        # One translucent blue, so that it suits both themes.
        shades = (
            theme.translucent("#2f9be0", 0.3 * (n / _SHADES) ** 2) for n in range(_SHADES + 1)
        )
        self._brushes = [QBrush(shade) for shade in shades]

    def show_table(self, table: ValueTable) -> None:
        old, self.table = self.table, table
        if old is None or old[:2] != table[:2] or old.states != table.states:
            self._arrange()
        self._fill()

    def _arrange(self) -> None:
        """Choose the columns, so that the values are in sight however many features there are.

        If there is no room for a column for each feature, one sums up the state. If there is still
        none for each action, the columns rank the actions instead.
        """
        if (table := self.table) is None:
            return
        self.table = None  # Resizing calls `_fill`, which must wait.
        room, line = self.viewport().width(), self.fontMetrics().height()
        words = [set(each) for each in zip(*table.states[:_MOST_MEASURED], strict=True)]
        names = list(map(_two_lines, table.features))
        words = words or [set()] * len(names)
        left = [self._width(name, *own) for name, own in zip(names, words, strict=True)]
        headings = list(map(_two_lines, table.actions))
        right = [self._width(heading, f"{GREEDY}-0.0000") for heading in headings]
        self._sums_up = sum(left) + sum(right) > room and sum(left) > _STATE_LINES * line
        if self._sums_up:
            names, left = ["State"], [_STATE_LINES * line]
        self._ranks = sum(left) + sum(right) > room
        if self._ranks:
            offered = int((table.values > -inf).sum(axis=1).max(initial=1))
            headings = [*_RANKS, *(f"Choice {n + 1}" for n in range(len(_RANKS), offered))][
                :offered
            ]
            right = [self._width(*(f"{GREEDY}{name}  -0.0000" for name in table.actions))] * offered
        if self._sums_up:  # It takes the room that the values in sight leave.
            in_sight = max(2, (room - left[0] * 4 // 3) // right[0]) if self._ranks else len(right)
            in_sight -= self._ranks and left[0] + 2 * right[0] > room
            left = [max(left[0], room - sum(right[:in_sight]))]
        if [*names, *headings] != self._headings or len(table.states) < self.rowCount():
            self._headings, self._first_value = [*names, *headings], len(names)
            self._cells.clear()
            self.clear()
            self.setColumnCount(len(self._headings))
            for at, text in enumerate(self._headings):
                self.setHorizontalHeaderItem(at, heading := QTableWidgetItem(text))
                heading.setTextAlignment(_LEFT if at < len(names) else _RIGHT)
        spare = max(0, room - sum(left) - sum(right)) // len(self._headings)
        for at, width in enumerate([*left, *right]):
            self.setColumnWidth(at, width + spare)
        for row in self._summaries:
            self.setRowHeight(row, self.verticalHeader().defaultSectionSize())
        self._summaries = {}
        self.setRowCount(len(table.states))
        self.table = table

    def _width(self, *texts: str) -> int:
        lines = (line for text in texts for line in text.split("\n"))
        return min(_WIDEST, max(map(self.fontMetrics().horizontalAdvance, lines))) + 14

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()
        self._fill()

    def _actions_of(self, numbers: list[float]) -> Sequence[int]:
        """Return the action in each column of values, in a row that has these."""
        actions = range(len(numbers))
        return sorted(actions, key=numbers.__getitem__, reverse=True) if self._ranks else actions

    @Slot()
    def _fill(self) -> None:
        if (table := self.table) is None:
            return
        first = max(0, self.rowAt(0))
        last = first + self.height() // self.verticalHeader().defaultSectionSize()
        if self._sums_up:
            self._sum_up(table, range(first, min(last, len(table.states))))
        for row, numbers in enumerate(table.values[first:last].tolist(), first):
            for at, word in enumerate(
                [self._summaries[row]] if self._sums_up else table.states[row]
            ):
                self._set(row, at, word, -1)
            finite = list(filter(isfinite, numbers)) or [0.0]  # A network may have diverged.
            best, worst = max(finite), min(finite)
            greedy = numbers.index(max(numbers))
            columns = range(self._first_value, len(self._headings))
            for at, action in zip(columns, self._actions_of(numbers), strict=False):
                number, shade = numbers[action], 0
                if number == -inf:
                    text = "" if self._ranks else "·"
                else:
                    digits = 4 if 0 < abs(number) < 0.01 else 3
                    name = f"{table.actions[action]}  " * self._ranks
                    text = f"{GREEDY * (action == greedy)}{name}{number:.{digits}f}"
                if isfinite(number) and best > worst:
                    shade = round(_SHADES * (number - worst) / (best - worst))
                self._set(row, at, text, shade)

    def _sum_up(self, table: ValueTable, rows: range) -> None:
        """Name the states of these rows in a few words, and make the rows tall enough."""
        metrics, usual = self.fontMetrics(), self.verticalHeader().defaultSectionSize()
        new = [row for row in rows if row not in self._summaries]
        self._summaries |= zip(new, table.brief_names(new), strict=True)
        for row in new:
            wraps = metrics.horizontalAdvance(self._summaries[row]) + 10 > self.columnWidth(0)
            self.setRowHeight(row, usual + wraps * (metrics.lineSpacing() + 1))

    def _set(self, row: int, at: int, text: str, shade: int) -> None:
        """Set a cell's text and shade. A `shade` of -1 is for a feature's value."""
        if (row, at) not in self._cells:
            item = QTableWidgetItem()
            if shade >= 0:
                item.setTextAlignment(_RIGHT)
            self.setItem(row, at, item)
            self._cells[row, at] = item, "", -1
        item, old_text, old_shade = self._cells[row, at]
        if text != old_text:
            item.setText(text)
            if shade >= 0 and text.startswith(GREEDY) != old_text.startswith(GREEDY):
                item.setFont(self._bold if text.startswith(GREEDY) else QFont())
        if shade != old_shade:
            item.setBackground(self._brushes[shade])
        self._cells[row, at] = item, text, shade

    @Slot(QModelIndex)
    def _choose(self, index: QModelIndex) -> None:
        if self.table and index.isValid():
            actions = self._actions_of(self.table.values[index.row()].tolist())
            at = index.column() - self._first_value
            self.value_chosen.emit(index.row(), actions[at] if at >= 0 else -1)

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self.table):
            return super().viewportEvent(event)
        row = self.rowAt(event.y())
        state = self.table.state_name(row).replace(", ", "\n") if row >= 0 else ""
        hint = "Click a value, or press Enter, to plot its history."
        QToolTip.showText(event.globalPos(), theme.tooltip(f"{state}\n\n{hint}".strip()), self)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def point_at(self, row: int | None) -> None:
        if row is None:
            self.clearSelection()
        else:
            self.selectRow(row)
            self.scrollTo(self.model().index(row, 0))


class ValuesPanel(Panel):
    """The Q-values panel. A click on a value plots its history."""

    def __init__(self) -> None:
        self.view, self.order = ValueView(), Label(colour="muted", wrap=False)
        placeholder = "Press Train to see what each rule is worth in each state."
        super().__init__(placeholder, container(column(self.view, self.order, margin=2)), "table-2")
        self._table: ValueTable | None = None
        self.run: Run | None = None  # The stored run whose table is shown, if any.
        self._following = False
        self.history: HistoryWindow | None = None
        self._watched: tuple[Observation | None, tuple[str, ...]] = None, ()
        self._redraw = QTimer(self, interval=_HISTORY_MS, singleShot=True)
        self._redraw.timeout.connect(self._follow_history)
        self.exports = ExportMenu(self, "q-values", table=self._numbers)
        self.exports.offer_on(self.view)
        self.view.value_chosen.connect(self.show_history)

    def clear(self) -> None:
        self.view.table = None
        self._table = self.run = None
        self.set_filled(False)
        self._redraw.start()

    def show_table(self, table: ValueTable) -> None:
        self.set_filled(bool(table.states))
        self._table = table
        self.view.show_table(table)
        if self.history and not self._redraw.isActive():
            self._redraw.start()

    def _numbers(self) -> Table:
        assert self._table
        if self._table.is_cut:
            count = len(self._table.states)
            problem = f"While training, only the first {count:,} states are listed."
            raise WorkbenchError(f"{problem} Export when the run has ended.")
        table = values_table(self._table)
        return self.run.annotated(table) if self.run else table

    @Slot(int, int)
    def show_history(self, at: int, action: int) -> None:
        """Plot the values in the state of this row. A negative `action` stands for none."""
        if not (table := self._table) or not 0 <= at < len(table.states):
            return
        if not self.history:
            from workbench.gui.results.history_window import HistoryWindow  # Slow to import.

            self.history = HistoryWindow(self.window())
            corner, screen = self.mapToGlobal(QPoint()), self.screen().availableGeometry()
            self.history.move(
                max(screen.left(), corner.x() - self.history.width() - 8),
                max(screen.top(), corner.y() - 110),
            )
        self._watched = table.code_of(at), table.states[at]
        self.history.show_state(table, at, action)
        self.history.show()

    @Slot()
    def _follow_history(self) -> None:
        """Redraw the history of the watched state, whose row changes as other states are met."""
        if not (self.history and self.history.isVisible()):
            return
        table, (code, words) = self._table, self._watched
        rows = [at for at, state in enumerate(table.states if table else ()) if state == words]
        if table and rows:  # With masking, several states can have the same words.
            self.history.show_state(
                table, next((at for at in rows if table.code_of(at) == code), rows[0])
            )
        else:
            self.history.state.clear()
            self.history.say("Click a value under Q-values to plot its history here.")

    def show_state(self, state: tuple[str, ...] | None) -> None:
        """Follow the state that the agent is in, while its decisions can be seen."""
        states = self._table.states if self._table else ()
        if state or self._following:
            self.view.point_at(states.index(state) if state and state in states else None)
        self._following = state is not None

    def show_order(self, greedy: Outcome | None, reference: Outcome) -> None:
        text = greedy_verdict(greedy, reference) if greedy else f"{GREEDY}marks the greedy choice."
        if text != self.order.text():
            self.order.setText(text)
            self.order.setToolTip(theme.tooltip(text))


def _two_lines(name: str) -> str:
    """Break a heading near its middle."""
    breaks = [at + 1 for at, letter in enumerate(name[:-1]) if letter in ".- "]
    at = min(breaks, key=lambda at: abs(at - len(name) / 2), default=0)
    return f"{name[:at]}\n{name[at:]}" if at else name
