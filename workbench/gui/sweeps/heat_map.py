"""A measure over two settings, as colours. It is a table, so the keyboard can move through it."""

from PySide6.QtCore import Qt  # isort: skip

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen, qGray
from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from workbench.experiments.sweeps.plan import Point
from workbench.experiments.sweeps.view import SweepView
from workbench.experiments.sweeps.wording import number
from workbench.gui.shared import theme
from workbench.gui.shared.table_views import Index, TableModel
from workbench.gui.shared.widgets import Label, column, row

_Role = Qt.ItemDataRole
_SHADES = [QColor(*rgb) for rgb in pg.colormap.get("viridis").getLookupTable(nPts=64).tolist()]


class _Grid(TableModel):
    view: SweepView | None = None
    low = high = math.nan

    def data(self, index: Index, role: int = 0) -> Any:
        view, place = self.view, (index.row(), index.column())
        assert view
        if role == _Role.BackgroundRole and not math.isnan(mean := view.mean[place]):
            share = (mean - self.low) / (self.high - self.low) if self.high > self.low else 0.5
            return _SHADES[round(share * (len(_SHADES) - 1))]
        text = view.tile(*place)
        if role == _Role.ToolTipRole and (margin := number(view.margin[place], 2)):
            return f"{text} ± {margin}"
        return text if role in (_Role.DisplayRole, _Role.ToolTipRole) else None


class _Tile(QStyledItemDelegate):
    """Draws a tile. The chosen one gets a frame, as the usual highlight would hide its colour."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shade = index.data(_Role.BackgroundRole) or QColor(theme.colours().stripe)
        ink = QColor("black" if qGray(shade.rgb()) > 130 else "white")
        painter.save()
        painter.fillRect(option.rect, shade)
        painter.setPen(QPen(ink, 2))
        if option.fontMetrics.horizontalAdvance("-0.0000") < option.rect.width():
            painter.drawText(option.rect, Qt.AlignmentFlag.AlignCenter, index.data())
        if option.state & QStyle.StateFlag.State_Selected:
            painter.drawRect(option.rect.adjusted(2, 2, -2, -2))
        painter.restore()


class _Scale(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        gradient.setStops([(at / (len(_SHADES) - 1), shade) for at, shade in enumerate(_SHADES)])
        QPainter(self).fillRect(self.rect(), gradient)


class HeatMap(QWidget):
    """A heat map of one measure over two settings of a sweep."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = _Grid(self)
        self.tiles = QTableView(showGrid=False, cornerButtonEnabled=False)
        self.tiles.setTabKeyNavigation(False)
        self.tiles.setAccessibleName("Heat map")
        self.tiles.setModel(self._grid)
        self.tiles.setItemDelegate(_Tile(self))
        self.tiles.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        across, down = self.tiles.horizontalHeader(), self.tiles.verticalHeader()
        for header, least in ((across, 36), (down, 18)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(least)
            header.setSectionsClickable(False)
        self._axes = Label(wrap=False)
        self._low, self._high, scale = QLabel(), QLabel(), _Scale()
        scale.setFixedSize(180, 12)
        footer = row(self._axes, self._low, scale, self._high, stretch=0)
        self.setLayout(column(self.tiles, footer, margin=4))

    @property
    def point(self) -> Point | None:
        """The point of the chosen tile."""
        chosen, view = self.tiles.selectionModel().selectedIndexes(), self._grid.view
        return view.point(chosen[0].row(), chosen[0].column()) if chosen and view else None

    def show_view(self, view: SweepView) -> None:
        grid = self._grid
        known = view.mean[np.isfinite(view.mean)].tolist() or [math.nan]
        grid.view, grid.low, grid.high = view, min(known), max(known)
        if (view.across.labels, view.by.labels) != (grid.headings, grid.labels):
            grid.fill(view.across.labels, view.by.labels, view.tile)
        self.tiles.verticalHeader().setVisible(bool(view.by.key))
        self.tiles.viewport().update()
        parts = [f"Columns: {view.across.key}."] + [f"Rows: {view.by.key}."] * bool(view.by.key)
        self._axes.setText("   ".join([*parts, view.tile_note]))
        self._low.setText(number(grid.low))
        self._high.setText(number(grid.high))
