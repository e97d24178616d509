"""Every measure at every point of a sweep. A click on a heading sorts by it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView, QWidget

from workbench.confidence import Summary
from workbench.experiments.sweeps.plan import Point
from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.wording import estimate, measure_title
from workbench.gui.widgets import Index


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sweep: Sweep | None = None
        self.points: list[Point] = []
        self.measures: list[str] = []
        self._labels: list[list[str]] = []
        self._headings: list[str] = []
        self.summaries: dict[str, Summary] = {}  # Of the columns that have been looked at.

    def reset_to(self, sweep: Sweep) -> None:
        self.beginResetModel()
        self.sweep, self.points, self.measures = sweep, sweep.plan.points, sweep.measures
        self._labels = [axis.labels for axis in sweep.plan.axes]
        keys = [axis.key for axis in sweep.plan.axes]
        self._headings = [*keys, "Seeds", *map(measure_title, self.measures)]
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.points)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and section < len(self._headings)
        return (
            self._headings[section] if is_heading and role == Qt.ItemDataRole.DisplayRole else None
        )

    def data(self, index: Index, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or self.sweep is None:
            return None
        point, column = self.points[index.row()], index.column()
        if column < len(point):
            return self._labels[column][point[column]]
        finished = int(self.sweep.finished_at[point])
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
    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Table")
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.setSortingEnabled(True)

    @property
    def point(self) -> Point | None:
        """The point of the chosen row."""
        chosen = self.selectionModel().selectedRows()
        return self._rows.points[chosen[0].row()] if chosen else None

    def show_sweep(self, sweep: Sweep) -> None:
        self._rows.summaries.clear()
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
