"""Plots in the theme's colours, and one that overlays many lines with their bands."""

from PySide6.QtCore import QEvent, QRectF, Qt  # isort: skip  # First, so pyqtgraph picks this Qt.

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QSizePolicy

from workbench.gui.shared import theme
from workbench.reports.run_figures import Numbers

_HUES = ("blue", "red", "green", "purple", "muted")
_DASHES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine
_FEW = 20  # More lines than this are drawn thin and solid, which is many times quicker.


def pen(colour: str, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Return a pen scaled to the screen, as pyqtgraph's own makes hairlines at 200%."""
    return pg.mkPen(
        colour, width=width * QApplication.primaryScreen().devicePixelRatio(), style=style
    )


class ThemedPlot(pg.PlotWidget):  # type: ignore[misc]
    """A plot without mouse controls, in the theme's colours."""

    def __init__(self, title: str) -> None:
        super().__init__(enableMenu=False)
        # Plots share the width equally, whatever their titles and ticks ask for.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setAccessibleName(title)
        self.setMinimumSize(160, 90)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self._title = title
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1)
        self.getAxis("left").setWidth(40)
        self.getPlotItem().setContentsMargins(0, 0, 18, 0)

    def restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.base)
        title = escape(self._title) or None
        self.setTitle(title, color=colours.text, size=f"{self.font().pointSize()}pt")
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)


class PlotLine(NamedTuple):
    """One line of an `OverlayPlot`, with an optional band around it."""

    number: int  # It decides the colour and the dashes.
    x: Numbers
    y: Numbers  # NaN leaves a gap.
    band: tuple[Numbers, Numbers] | None = None


def _hue(number: int) -> str:
    return getattr(theme.colours(), _HUES[number % len(_HUES)])


def _pen(number: int, width: float) -> QPen:
    return pen(_hue(number), width, _DASHES[number // len(_HUES) % len(_DASHES)])


def legend_icon(number: int) -> QIcon:
    """Return a sample of a line for a legend. It looks the same in a selected row."""
    pixmap = QPixmap(48, 24)
    pixmap.fill(theme.colours().base)
    with QPainter(pixmap) as painter:
        painter.setPen(QPen(QColor(_hue(number)), 5, _pen(number, 1).style()))
        painter.drawLine(4, 12, 44, 12)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class _Lines(pg.GraphicsObject):  # type: ignore[misc]
    """Draws all the lines as one item: an item for each would take a second for 200 runs."""

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[tuple[int, QPainterPath, QPainterPath | None]] = []
        self.area = QRectF()
        self.chosen: int | None = None

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: Any) -> None:
        few = len(self.paths) <= _FEW
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
        for number, _line, band in self.paths:
            if band:
                faint = self.chosen not in (None, number) or not few
                painter.fillPath(band, theme.translucent(_hue(number), 0.08 if faint else 0.22))
        for number, line, _band in sorted(self.paths, key=lambda path: path[0] == self.chosen):
            if number == self.chosen:
                stroke = _pen(number, 3)
            else:
                stroke = (
                    _pen(number, 1.6 if self.chosen is None else 1.2)
                    if few
                    else pg.mkPen(_hue(number))
                )
            painter.strokePath(line, stroke)


class OverlayPlot(ThemedPlot):
    """A plot of many lines with their bands, one of which can be emphasised."""

    def __init__(self, title: str, is_share: bool = False) -> None:
        super().__init__(title)
        self._is_share, self._item = is_share, _Lines()
        self.lines: Sequence[PlotLine] = ()
        self.addItem(self._item, ignoreBounds=True)
        self.getAxis("left").setWidth(48)
        self.restyle()

    def draw(self, lines: Sequence[PlotLine], log: bool = False) -> None:
        self.lines = lines
        placed = [line._replace(x=np.log10(line.x)) if log else line for line in lines]
        xs = np.concatenate([[0.0], *(line.x for line in placed)])
        ys = np.concatenate([[], *(y for line in lines for y in (line.y, *(line.band or ())))])
        ys = ys[np.isfinite(ys)]
        low, high = (0, 1) if self._is_share or not ys.size else (ys.min(), ys.max())
        margin = 0.06 * ((high - low) or 1)
        self._item.prepareGeometryChange()
        self._item.paths = [(line.number, _path(line), _band(line)) for line in placed]
        self._item.area = QRectF(0, low - margin, xs.max() or 1, high - low + 2 * margin)
        self.getAxis("bottom").setLogMode(log)
        self.setRange(self._item.area, padding=0)
        self._item.update()

    def emphasise(self, number: int | None) -> None:
        self._item.chosen = number
        self._item.update()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "lines" in vars(self):
            self.restyle()


def _path(line: PlotLine) -> QPainterPath:
    x, y = line.x.astype(float), line.y
    if len(x) == 1:  # A point would not be seen.
        x, y = np.array([x[0] - 0.1, x[0] + 0.1]), y.repeat(2)
    return pg.arrayToQPath(x, y, connect="finite")


def _band(line: PlotLine) -> QPainterPath | None:
    if line.band is None or not (known := np.isfinite(line.band[0])).any():
        return None
    x, low, high = (values[known] for values in (line.x, *line.band))
    return pg.arrayToQPath(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]))
