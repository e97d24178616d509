"""The Q-values panel: the agent's value for each rule in each state."""

from math import inf, isfinite

from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QBrush, QFont, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from workbench.errors import WorkbenchError
from workbench.gui.results.history_window import HistoryWindow
from workbench.gui.shared import theme
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.table_views import set_up_for_reading
from workbench.gui.shared.widgets import Label, Panel, column, holding
from workbench.learning.interface import Observation, Outcome
from workbench.reports.run_tables import values_table
from workbench.reports.wording import greedy_verdict
from workbench.tables import Table
from workbench.training.value_table import ValueTable

GREEDY = "▸ "
_SHADES = 8
_HISTORY_MS = 200  # Between redraws of the history in training.


class ValueView(QTableWidget):
    """The table of Q-values. For speed, it fills only cells that are in view and have changed."""

    value_chosen = Signal(int, int)  # The row, and the action, which is negative for a feature.

    def __init__(self) -> None:
        super().__init__()
        set_up_for_reading(self, "Q-values")
        self.setAlternatingRowColors(False)  # The shades show the values.
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().valueChanged.connect(self._fill)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click a value, or press Enter, to plot its history.")
        self.clicked.connect(self._choose)
        self.table: ValueTable | None = None
        self._cells: dict[tuple[int, int], tuple[QTableWidgetItem, str, int]] = {}
        self._widths: list[int] = []
        self._too_wide: tuple[object, ...] | None = None  # The headings of a table that is.
        self._bold = QFont(self.font())
        self._bold.setBold(True)
        # One translucent blue, so that it suits both themes.
        shades = (
            theme.translucent("#2f9be0", 0.5 * (n / _SHADES) ** 2) for n in range(_SHADES + 1)
        )
        self._brushes = [QBrush(shade) for shade in shades]

    def show_table(self, table: ValueTable) -> None:
        """Show the values. If the columns do not all fit, put the greedy choice in front."""
        if self._too_wide != table[:2]:
            self._show(table)
            if sum(self._widths) <= self.viewport().width():
                return
            self._too_wide = table[:2]
        self._show(_with_choices(table))

    def forget(self) -> None:
        self.table = self._too_wide = None

    def _show(self, table: ValueTable) -> None:
        old, self.table = self.table, None  # Resizing calls `_fill`, which must wait.
        if old is None or old[:2] != table[:2] or len(table.states) < len(old.states):
            self._cells.clear()
            self.clear()
            names = [*table.features, *table.actions]
            self.setColumnCount(len(names))
            self.setHorizontalHeaderLabels([_two_lines(name) for name in names])
            old = None
        if old is None or len(old.states) != len(table.states):
            self.setRowCount(len(table.states))
            self._measure(table)
        self.table = table
        self._fill()

    def _measure(self, table: ValueTable) -> None:
        width = self.fontMetrics().horizontalAdvance
        contents = [set(words) for words in zip(*table.states[:2000], strict=True)]
        contents = (contents or [set()] * len(table.features)) + [{f"{GREEDY}-0.0000"}] * len(
            table.actions
        )
        self._widths = [
            min(220, max(map(width, [*_two_lines(name).split("\n"), *words])) + 12)
            for name, words in zip([*table.features, *table.actions], contents, strict=True)
        ]
        self._stretch()

    def _stretch(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._widths)) // max(1, len(self._widths))
        for at, width in enumerate(self._widths):
            self.setColumnWidth(at, width + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._stretch()
        self._fill()

    @Slot()
    def _fill(self) -> None:
        if self.table is None:
            return
        features, _, states, values, *_ = self.table
        first = max(0, self.rowAt(0))
        last = min(len(states), first + self.height() // self.verticalHeader().defaultSectionSize())
        for row, numbers in enumerate(values[first:last].tolist(), first):
            for at, word in enumerate(states[row]):
                self._set(row, at, word, -1)
            finite = list(filter(isfinite, numbers)) or [0.0]  # A network may have diverged.
            best, worst = max(finite), min(finite)
            greedy = numbers.index(max(numbers))
            for action, number in enumerate(numbers):
                if not isfinite(number):
                    text, shade = "·" if number == -inf else str(number), 0
                else:
                    digits = 4 if 0 < abs(number) < 0.01 else 3
                    text = f"{GREEDY * (action == greedy)}{number:.{digits}f}"
                    shade = (
                        round(_SHADES * (number - worst) / (best - worst)) if best > worst else 0
                    )
                self._set(row, len(features) + action, text, shade)

    def _set(self, row: int, at: int, text: str, shade: int) -> None:
        """Set a cell's text and shade. A `shade` of -1 is for a feature's value."""
        if (row, at) not in self._cells:
            item = QTableWidgetItem()
            if shade >= 0:
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setItem(row, at, item)
            self._cells[row, at] = item, "", -1
        item, old_text, old_shade = self._cells[row, at]
        if text != old_text:
            item.setText(text)
            if shade >= 0 and text.startswith(GREEDY) != old_text.startswith(GREEDY):
                item.setFont(self._bold if text.startswith(GREEDY) else self.font())
        if shade != old_shade:
            item.setBackground(self._brushes[shade])
        self._cells[row, at] = item, text, shade

    @Slot(QModelIndex)
    def _choose(self, index: QModelIndex) -> None:
        if self.table:
            self.value_chosen.emit(index.row(), index.column() - len(self.table.features))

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
        self.view, self.order = ValueView(), Label(wrap=False)
        placeholder = "Press Train. The value of each rule in each state will appear here."
        super().__init__(placeholder, holding(column(self.view, self.order, margin=2)))
        self._table: ValueTable | None = None
        self._following = False
        self.history: HistoryWindow | None = None
        self._watched: tuple[Observation | None, tuple[str, ...]] = None, ()
        self._redraw = QTimer(self, interval=_HISTORY_MS, singleShot=True)
        self._redraw.timeout.connect(self._follow_history)
        self.exports = ExportMenu(self, "q-values", table=self._numbers)
        self.exports.offer_on(self.view)
        self.view.value_chosen.connect(self.show_history)

    def clear(self) -> None:
        self.view.forget()
        self._table = None
        self.set_filled(False)
        self._redraw.start()

    def show_table(self, table: ValueTable) -> None:
        self.set_filled(True)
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
        return values_table(self._table)

    @Slot(int, int)
    def show_history(self, at: int, action: int) -> None:
        """Plot the values in the state of this row. A negative `action` stands for none."""
        if not (table := self._table) or not 0 <= at < len(table.states):
            return
        if not self.history:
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


def _with_choices(table: ValueTable) -> ValueTable:
    choices = (table.actions[action] for action in table.values.argmax(axis=1).tolist())
    states = tuple((GREEDY + c, *state) for c, state in zip(choices, table.states, strict=True))
    return table._replace(features=("greedy choice", *table.features), states=states)


def _two_lines(name: str) -> str:
    """Break a heading near its middle."""
    breaks = [at + 1 for at, letter in enumerate(name[:-1]) if letter in ".- "]
    at = min(breaks, key=lambda at: abs(at - len(name) / 2), default=0)
    return f"{name[:at]}\n{name[at:]}" if at else name
