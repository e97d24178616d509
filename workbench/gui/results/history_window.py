"""How the values of one state changed in training."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.results.history_plot import HistoryPlot, PlotLine, legend_icon
from workbench.gui.shared import theme
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.widgets import Label, Panel, column, container, row
from workbench.reports.figures import Plot
from workbench.reports.run_figures import history_plot, offered_courses
from workbench.reports.run_tables import history_table
from workbench.tables import Table
from workbench.training.value_table import ValueTable


class HistoryWindow(QDialog):
    """A plot of a state's values that floats beside their table, and leaves the keyboard there."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("History of the Values")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.state, self.plot = Label(), HistoryPlot()
        self.legend = QListWidget()
        self.legend.setAccessibleName("Actions")
        self.legend.setFlow(QListWidget.Flow.LeftToRight)
        self.legend.setWrapping(True)
        self.legend.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.legend.setFixedHeight(4 * self.fontMetrics().height())
        self.legend.setIconSize(QSize(24, 12))
        self.legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.legend.currentRowChanged.connect(self._choose)
        self.export = ExportButton("value-history", self._plot, self._numbers)
        content = container(column(self.plot, row(self.legend, column(None, self.export))))
        self.panel = Panel("", content)
        layout = column(self.state, self.panel, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(445, 400)
        self._shown: tuple[ValueTable, int] | None = None
        self._listed: list[tuple[int, str]] = []
        self._action: int | None = None

    def show_state(self, table: ValueTable, at: int, action: int | None = None) -> None:
        """Plot a state's values. Without an `action`, the one that is chosen stays so."""
        self._shown, self._action = (table, at), self._action if action is None else action
        self.state.setText(f"State {at + 1}: {table.state_name(at):.400}")
        try:
            episodes, courses = offered_courses(table, at)
        except WorkbenchError as error:
            self.say(str(error))
            return
        self.plot.draw([PlotLine(n, episodes, values) for n, values in enumerate(courses.values())])
        self._list([(each, table.actions[each]) for each in courses])
        self.panel.set_filled(True)

    def say(self, text: str) -> None:
        self.panel.placeholder.setText(text)
        self.panel.set_filled(False)

    def _list(self, actions: list[tuple[int, str]]) -> None:
        self.legend.blockSignals(True)
        if actions != self._listed:
            self._listed = actions
            self.legend.clear()
            for number, (_, name) in enumerate(actions):
                QListWidgetItem(legend_icon(number), name, self.legend).setToolTip(
                    theme.tooltip(name)
                )
        chosen = next((n for n, (at, _) in enumerate(actions) if at == self._action), None)
        self.legend.setCurrentRow(-1 if chosen is None else chosen)
        self.legend.blockSignals(False)
        self.plot.emphasise(chosen)

    @Slot(int)
    def _choose(self, number: int) -> None:
        self._action = self._listed[number][0]
        self.plot.emphasise(number)

    def _plot(self) -> Plot:
        assert self._shown
        return history_plot(*self._shown, self._action)

    def _numbers(self) -> Callable[[], Table]:
        assert self._shown
        return partial(history_table, *self._shown)
