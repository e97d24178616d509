"""Condition means with their intervals over the human data, and the residuals below."""

from PySide6.QtCore import QEvent, Qt  # isort: skip  # First, so that pyqtgraph picks this Qt.

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from workbench.experiments.comparison import Comparison
from workbench.gui.shared import theme
from workbench.gui.shared.plots import ThemedPlot, pen
from workbench.gui.shared.widgets import Label, column
from workbench.reports.experiment_figure import Chart, charts_of

_HUES = ("blue", "red", "green", "purple", "orange")
_ACROSS, _MOST_CHARTS = 2, 12


class ChartView(QWidget):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.chart, self.fit = chart, Label(chart.fit)
        self.means, self.residuals = ThemedPlot(chart.title), ThemedPlot("")
        self.residuals.setAccessibleName(f"Residuals of {chart.title}")
        self.legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        layout = column(self.fit, self.means, self.residuals, self.legend)
        for at, share in enumerate((0, 5, 2, 0)):
            layout.setStretch(at, share)
        layout.setSpacing(0)
        self.setLayout(layout)
        self.setMinimumHeight(340)
        for label in (self.fit, self.legend):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setMargin(3)
        for part in (self.fit, self.residuals):
            part.setVisible(bool(chart.fit))
        self._draw_axes()
        self._draw_series()

    def _draw_axes(self) -> None:
        chart, has_residuals = self.chart, bool(self.chart.fit)
        places = [x for series in chart.series for x, _ in series.points]
        spare = 0.06 * (max(places) - min(places)) + 0.3 * (len(set(places)) < 4)
        for plot, title in (self.means, chart.y_label), (self.residuals, "Residual"):
            plot.restyle()
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            plot.setXRange(min(places) - spare, max(places) + spare, padding=0)
            left, bottom = plot.getAxis("left"), plot.getAxis("bottom")
            left.enableAutoSIPrefix(False)
            left.setWidth(62)
            left.setLabel(_plain(title))
            bottom.setTicks([chart.ticks])
        self.means.setYRange(*chart.limits, padding=0)
        lowest = self.residuals if has_residuals else self.means
        lowest.getAxis("bottom").setLabel(_plain(chart.x_label))
        self.means.getAxis("bottom").setStyle(showValues=not has_residuals)

    def _draw_series(self) -> None:
        colours, keys, reach = theme.colours(), [], self.chart.largest_residual
        self.residuals.addItem(pg.InfiniteLine(0, 0, pen(colours.muted)))
        for series, hue in zip(self.chart.series, _HUES, strict=False):
            colour = getattr(colours, hue)
            x, mean, low, high = series.arrays("mean low high")
            _, human, error, residual = series.arrays("human human_error residual")
            _draw(self.means, x, human, error, colour, is_human=True)
            _draw(self.means, x, mean, (high - low) / 2, colour, is_human=False)
            _mark(self.residuals, x, residual, colour, is_human=False)
            for place, height, text in series.miss_labels(self.chart.bottom):
                label = pg.TextItem(text, colour, anchor=(0.5, 0))
                label.setPos(place, height)
                self.means.addItem(label, ignoreBounds=True)
            if series.label:
                keys.append(f'<span style="color:{colour}">━━</span>&nbsp;{_joined(series.label)}')
        self.residuals.setYRange(-reach, reach, padding=0.15)
        step = float(f"{0.8 * reach:.1g}")
        self.residuals.getAxis("left").setTicks([[(y, f"{y:g}") for y in (-step, 0, step)]])
        self.legend.setText("&nbsp;&nbsp; ".join(keys))
        self.legend.setVisible(bool(keys))


def _plain(text: str) -> str:
    return f'<span style="color:{theme.colours().text}">{escape(text)}</span>'


def _joined(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")


def _draw(plot: ThemedPlot, x: Any, y: Any, reach: Any, colour: str, is_human: bool) -> None:
    if (known := np.isfinite(y)).any():
        dashes = Qt.PenStyle.DotLine if is_human else Qt.PenStyle.SolidLine
        stroke = pen(colour, 1.2 if is_human else 1.8, dashes)
        plot.addItem(pg.PlotCurveItem(x[known], y[known], pen=stroke, antialias=len(x) < 200))
    if (spread := np.isfinite(reach)).any():
        bars = {"x": x[spread], "y": y[spread], "height": 2 * reach[spread]}
        plot.addItem(pg.ErrorBarItem(**bars, pen=pen(colour, 1.4)))
    _mark(plot, x, y, colour, is_human)


def _mark(plot: ThemedPlot, x: Any, y: Any, colour: str, is_human: bool) -> None:
    known = np.isfinite(y)
    looks = {"symbol": "s", "size": 8, "brush": theme.colours().base} if is_human else {}
    looks = {"size": 6, "brush": colour, "pen": pen(colour, 1.3), **looks}
    plot.addItem(pg.ScatterPlotItem(x[known], y[known], antialias=True, **looks))


class Plots(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Plots")
        self.charts: list[ChartView] = []
        self._comparisons: Sequence[Comparison] = ()

    def show_comparisons(self, comparisons: Sequence[Comparison]) -> None:
        self._comparisons = comparisons
        charts = [chart for each in comparisons for chart in charts_of(each)]
        self.charts = [ChartView(chart) for chart in charts[:_MOST_CHARTS]]
        grid = QGridLayout(sheet := QWidget())
        grid.setContentsMargins(4, 2, 4, 2)
        for number, chart in enumerate(self.charts):
            grid.addWidget(chart, *divmod(number, _ACROSS))
        if more := len(charts) - len(self.charts):
            note = Label(f"{more} more are in the figure that Export makes.", "muted")
            grid.addWidget(note, grid.rowCount(), 0, 1, _ACROSS)
        self.setWidget(sheet)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "charts", None):
            self.show_comparisons(self._comparisons)
