"""The live plot of one state's values, with a line for each action."""

from PySide6.QtCore import QEvent, Qt  # isort: skip  # First, so that pyqtgraph picks this Qt.

from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from workbench.gui.shared import theme
from workbench.reports.run_figures import Numbers

_DASHES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine
_FEW = 20  # More lines than this are drawn thin and solid, which is many times quicker.


class PlotLine(NamedTuple):
    """One action's values over episodes."""

    number: int  # It decides the colour and the dashes.
    x: Numbers
    y: Numbers  # NaN leaves a gap.


def _pen(number: int, width: float) -> QPen:
    turn, at = divmod(number, len(series := theme.colours().series))
    return pg.mkPen(series[at], width=width, style=_DASHES[turn % len(_DASHES)])


def legend_icon(number: int) -> QIcon:
    """Return a sample of a line for a legend. It looks the same in a selected row."""
    pixmap = QPixmap(48, 24)
    pixmap.fill(QColor(theme.colours().base))
    with QPainter(pixmap) as painter:
        painter.setPen(_pen(number, 5))
        painter.drawLine(4, 12, 44, 12)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class HistoryPlot(pg.PlotWidget):  # type: ignore[misc]
    """Lines over episodes in the theme's colours, of which one can be emphasised."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName("Value, by episode")
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(0, theme.GAP, theme.PAD, 0)
        self.lines: Sequence[PlotLine] = ()
        self._chosen: int | None = None
        self._curves: list[pg.PlotCurveItem] = []
        self._restyle()

    def draw(self, lines: Sequence[PlotLine]) -> None:
        self.lines = lines
        if len(lines) != len(self._curves):
            self.clear()
            is_few = len(lines) <= _FEW
            self._curves = [pg.PlotCurveItem(antialias=is_few, connect="finite") for _ in lines]
            for curve in self._curves:
                self.addItem(curve)
        for curve, line in zip(self._curves, lines, strict=True):
            curve.setData(line.x, line.y)

    def emphasise(self, number: int | None) -> None:
        self._chosen, ratio = number, self.devicePixelRatioF()  # Or lines are hairs at 200%.
        for at, curve in enumerate(self._curves):
            usual = 1.5 * ratio if len(self._curves) <= _FEW else 1
            curve.setPen(_pen(at, 3 * ratio if at == number else usual))
            curve.setZValue(at == number)

    def _restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.base)
        for side, title in ("left", "Value"), ("bottom", "Episode"):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1)
            axis.setLabel(title)
            axis.setPen(colours.muted)
            axis.setTextPen(colours.muted)
        self.emphasise(self._chosen)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_curves" in vars(self):
            self._restyle()
