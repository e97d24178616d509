"""Steps, return and accuracy of each episode: raw, smoothed, and beside the reference."""

from PySide6.QtCore import QEvent, Qt  # isort: skip  # First, so that pyqtgraph picks this Qt.

from functools import partial
from math import ceil

import pyqtgraph as pg
from PySide6.QtWidgets import QLabel

from workbench.gui.shared import theme
from workbench.gui.shared.export import Drawing, ExportButton
from workbench.gui.shared.plots import ThemedPlot, pen
from workbench.gui.shared.widgets import Panel, column, holding, row
from workbench.learning.agents.base import Arrays
from workbench.learning.interface import AS_WRITTEN, ReferenceKind
from workbench.reports.run_figures import (
    SHARES,
    TITLES,
    GrowingCurve,
    Numbers,
    curves_to_plot,
    legend_entries,
    plot_curves,
    smoothing_window,
)
from workbench.reports.run_tables import curves_table
from workbench.tables import Table

_BINS = 400


class CurvePlot(ThemedPlot):
    """Plots one learning curve as it grows. The axes seldom change, as redrawing them is slow."""

    def __init__(self, title: str, is_share: bool) -> None:
        super().__init__(title)
        self._is_share = is_share
        self.raw, self.smoothed = pg.PlotCurveItem(), pg.PlotCurveItem(antialias=True)
        self.reference = pg.InfiniteLine(angle=0)
        for item in (self.raw, self.smoothed, self.reference):
            self.addItem(item, ignoreBounds=True)
        self.restart()

    def restyle(self) -> None:
        super().restyle()
        colours = theme.colours()
        self.raw.setPen(pg.mkPen(theme.blend(colours.base, colours.blue, 0.28)))
        self.smoothed.setPen(pen(colours.blue, 2))
        self.reference.setPen(pen(colours.orange, 1.5, Qt.PenStyle.DashLine))

    def restart(self) -> None:
        self.series = GrowingCurve()
        self._span, self._limits = 0, (0.0, 0.0)

    def draw(self, new: Numbers, span: int, window: int, reference: float | None) -> None:
        self.series.extend(new)
        width = ceil(span / _BINS)
        episodes, values = self.series.raw(width)
        self.raw.setData(episodes, values, skipFiniteCheck=True)
        self.smoothed.setData(*self.series.smoothed(width, window), skipFiniteCheck=True)
        self.reference.setVisible(reference is not None)
        level = reference or 0.0
        self.reference.setValue(level)
        if span != self._span:
            self._span = span
            self.setXRange(0, span, padding=0)
        low, high = values.min(initial=level), values.max(initial=level)
        low, high = (0, 1) if self._is_share else (low, high if high > low else low + 1)
        if not self._limits[0] < low <= high < self._limits[1]:
            margin = 0.08 * (high - low)
            self._limits = low - margin, high + margin
            self.setYRange(*self._limits, padding=0)


class CurvesPanel(Panel):
    """The Learning curves panel."""

    def __init__(self) -> None:
        self.plots = {name: CurvePlot(title, name in SHARES) for name, title in TITLES.items()}
        self.legend = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.export = ExportButton("curves", self._figure, self._table)
        self.export.setMaximumHeight(self.legend.fontMetrics().height() + 4)
        below = row(self.legend, self.export, stretch=0)
        content = holding(column(row(*self.plots.values()), below, margin=2))
        placeholder = (
            "Press Train. Steps, return and accuracy will be plotted here for each episode."
        )
        super().__init__(placeholder, content)
        self._window, self._kind = 0, AS_WRITTEN
        self._names: list[str] = []
        self._levels: dict[str, float] = {}
        self._restyle()

    def clear(self) -> None:
        for plot in self.plots.values():
            plot.restart()
        self.set_filled(False)

    def add(
        self, episodes: Arrays, planned: int, levels: dict[str, float], kind: ReferenceKind
    ) -> None:
        """Draw further episodes of a run that is planned to have this many."""
        episodes, levels = curves_to_plot(episodes, levels, kind)
        self._names, self._levels = list(episodes), levels
        done = self.plots["steps"].series.size + len(episodes["steps"])
        # The axis is the whole run, unless that would leave too little to see.
        span = planned
        while span >= 50 and done < span / 10:
            span = ceil(span / 5)
        window = smoothing_window(span)
        if (window, kind) != (self._window, self._kind):
            self._window, self._kind = window, kind
            self._write_legend()
        for name, plot in self.plots.items():
            plot.setVisible(name in episodes)
            if name in episodes:
                plot.draw(episodes[name], span, window, levels.get(name))
        self.set_filled(True)

    def _curves(self) -> Arrays:
        curves = {name: self.plots[name].series.values.copy() for name in self._names}
        return curves | {"steps": curves["steps"].astype(int)}

    def _figure(self) -> Drawing:
        return partial(plot_curves, self._curves(), self._levels, self._kind)

    def _table(self) -> Table:
        return curves_table(self._curves())

    def _restyle(self) -> None:
        for plot in self.plots.values():
            plot.restyle()
        self._write_legend()

    def _write_legend(self) -> None:
        colours = theme.colours()
        hues = theme.blend(colours.base, colours.blue, 0.4).name(), colours.blue, colours.orange
        texts = legend_entries(self._window, self._kind)
        keys = (
            f'<span style="color:{colour}">{mark}</span> {text}'
            for colour, mark, text in zip(hues, ("██", "━━", "╍╍"), texts, strict=True)
        )
        self.legend.setText("&nbsp;&nbsp;&nbsp;&nbsp;&nbsp;".join(keys))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._restyle()
