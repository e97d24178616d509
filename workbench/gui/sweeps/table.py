"""Every measure at every point of a sweep. A click on a heading sorts by it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView, QWidget

from workbench.confidence import Summary
from workbench.experiments.sweeps.plan import Point
from workbench.experiments.sweeps.results import Numbers, Sweep
from workbench.experiments.sweeps.wording import estimate, measure_title
from workbench.gui.shared.table_views import TableModel, set_up_for_reading


class _Rows(TableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sweep: Sweep | None = None
        self.points: list[Point] = []
        self.measures: list[str] = []
        self.finished: Numbers = np.zeros(0, int)  # Seeds at each point, when it was last shown.
        self._labels: list[list[str]] = []
        self.summaries: dict[str, Summary] = {}  # Of the columns that have been looked at.

    def reset_to(self, sweep: Sweep) -> None:
        self.sweep, self.points, self.measures = sweep, sweep.plan.points, sweep.measures
        self._labels = [axis.labels for axis in sweep.plan.axes]
        keys = [axis.key for axis in sweep.plan.axes]
        self.fill([*keys, "Seeds", *map(measure_title, self.measures)], self.points, self._text)

    def _text(self, row: int, column: int) -> str:
        assert self.sweep
        point = self.points[row]
        if column < len(point):
            return self._labels[column][point[column]]
        finished = int(self.finished[point])
        if column == len(point):
            return f"{finished} of {len(self.sweep.plan.seeds)}"
        return estimate(self._summary(column), point, finished)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Sort the rows. Points without a value come last either way."""
        if (sweep := self.sweep) is None or column < 0:
            return
        points, count = sweep.plan.points, len(self._labels)
        if column < count:
            keys = np.array([point[column] for point in points])
        else:
            keys = (sweep.finished_at if column == count else self._summary(column).mean).ravel()
        ranks = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")
        self.beginResetModel()
        self.points = [points[at] for at in ranks]
        self.endResetModel()

    def _summary(self, column: int) -> Summary:
        assert self.sweep
        name = self.measures[column - len(self._labels) - 1]
        if name not in self.summaries:
            self.summaries[name] = self.sweep.summary(name)
        return self.summaries[name]


class SweepTable(QTableView):
    """A sortable table with a row for each combination of a sweep's settings."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self.setModel(self._rows)
        set_up_for_reading(self, "Table")
        self.setSortingEnabled(True)

    @property
    def point(self) -> Point | None:
        """The point of the chosen row."""
        chosen = self.selectionModel().selectedRows()
        return self._rows.points[chosen[0].row()] if chosen else None

    def show_sweep(self, sweep: Sweep) -> None:
        self._rows.summaries.clear()
        self._rows.finished = sweep.finished_at.copy()
        if sweep is not self._rows.sweep or sweep.measures != self._rows.measures:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._rows.reset_to(sweep)
        self.resizeColumnsToContents()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space sorts by the current column, as a click on its heading does."""
        if event.key() != Qt.Key.Key_Space or (column := self.currentIndex().column()) < 0:
            return super().keyPressEvent(event)
        header, orders = self.horizontalHeader(), Qt.SortOrder
        now = (header.sortIndicatorSection(), header.sortIndicatorOrder())
        again = now == (column, orders.AscendingOrder)
        self.sortByColumn(column, orders.DescendingOrder if again else orders.AscendingOrder)
        self.setCurrentIndex(self._rows.index(0, column))
