"""A measure across one setting, with a line for each value of another."""

from PySide6.QtCore import QEvent, Qt  # isort: skip  # First, so that pyqtgraph picks this Qt.

from html import escape
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QLabel, QWidget

from workbench.experiments.sweeps.view import Line, SweepView
from workbench.gui.shared import theme
from workbench.gui.shared.plots import ThemedPlot, pen
from workbench.gui.shared.widgets import column

_HUES = ("blue", "orange", "green", "purple", "red", "muted")
_SYMBOLS = {"o": "●", "s": "■", "d": "◆", "t1": "▲", "t": "▼"}


class LinesPlot(QWidget):
    """A line plot of a sweep's means with their confidence intervals."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = ThemedPlot("")
        self.plot.setAccessibleName("Lines")
        self.plot.enableAutoRange()
        self.plot.getPlotItem().setContentsMargins(6, 12, 16, 6)
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.plot.getAxis("left").setWidth(None)
        self.legend = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.setLayout(column(self.plot, self.legend, margin=4))
        self.view: SweepView | None = None

    def show_view(self, view: SweepView) -> None:
        self.view, colours = view, theme.colours()
        self.plot.clear()
        self.plot.restyle()
        for side, title in (("left", view.title), ("bottom", view.across_title)):
            axis = self.plot.getAxis(side)
            axis.setLabel(f'<span style="color:{colours.text}">{escape(title)}</span>')
        self.plot.getAxis("bottom").setTicks([ticks := view.ticks()])
        rows = max(label.count("\n") for _, label in ticks) + 3
        self.plot.getAxis("bottom").setHeight(rows * self.fontMetrics().height())
        left, right = view.positions.min(), view.positions.max()
        spare = 0.05 * (right - left) if view.is_numeric and right > left else 0.5
        self.plot.setXRange(left - spare, right + spare, padding=0)
        hues = [getattr(colours, hue) for hue in _HUES]
        keys = [f"{escape(view.by.key)}:"]
        for line, colour, symbol in zip(view.lines(), cycle(hues), cycle(_SYMBOLS)):
            self._draw(line, colour, symbol, view.is_joined, cap=spare / 5)
            mark = f'<span style="color:{colour}">{_SYMBOLS[symbol]}</span>'
            keys.append(f"{mark}&nbsp;{escape(line.label)}")
        if (known := np.isfinite(view.people)).any():
            marks = {"symbol": "x", "size": 11, "pen": None, "brush": colours.text}
            self.plot.addItem(
                pg.ScatterPlotItem(view.positions[known], view.people[known], **marks)
            )
            keys.append("✖&nbsp;people")
        note = f'<span style="color:{colours.muted}">{view.note}</span>'
        self.legend.setText(("&nbsp;&nbsp;&nbsp; ".join(keys) + "<br>") * bool(view.by.key) + note)

    def _draw(self, line: Line, colour: str, symbol: str, joined: bool, cap: float) -> None:
        known, spread = np.isfinite(line.mean), np.isfinite(line.margin)
        if spread.any():
            stroke, height = pen(colour, 1.2), 2 * line.margin[spread]
            x, y = line.x[spread], line.mean[spread]
            self.plot.addItem(pg.ErrorBarItem(x=x, y=y, height=height, beam=cap, pen=stroke))
        if joined and known.any():
            stroke = pen(colour, 2)
            curve = pg.PlotCurveItem(
                line.x, line.mean, pen=stroke, connect="finite", antialias=True
            )
            self.plot.addItem(curve)
        for shown, fill in ((~line.partial, colour), (line.partial, theme.colours().base)):
            x, y = line.x[known & shown], line.mean[known & shown]
            style = {"symbol": symbol, "size": 9, "pen": pen(colour, 1.5), "brush": fill}
            self.plot.addItem(pg.ScatterPlotItem(x, y, antialias=True, **style))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "view", None):
            assert self.view
            self.show_view(self.view)
