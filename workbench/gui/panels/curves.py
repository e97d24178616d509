"""Steps, return and accuracy of each episode: raw, smoothed, and beside the reference."""

from PySide6.QtCore import QEvent, Qt  # isort: skip  # First, so that pyqtgraph picks this Qt.

from html import escape
from math import ceil

import pyqtgraph as pg
from PySide6.QtWidgets import QLabel, QSizePolicy

from workbench.gui import theme
from workbench.gui.widgets import Panel, column, holding, row
from workbench.learning.agents.base import Arrays
from workbench.studies.series import Numbers, Series

_TITLES = {
    "steps": "Steps per episode",
    "return": "Return",
    "accuracy": "Accuracy",
    "exploration": "Share of steps exploring",
    "queries": "Queries per episode",
}
_SHARES = ("accuracy", "exploration")
_BINS = 400


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Its axes change seldom, because redrawing them is what costs."""

    def __init__(self, title: str, is_share: bool) -> None:
        super().__init__(enableMenu=False)
        # The plots share the width equally, whatever their titles and ticks ask for.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setAccessibleName(title)
        self.setMinimumSize(160, 90)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self._title, self._is_share = title, is_share
        self.raw, self.smoothed = pg.PlotCurveItem(), pg.PlotCurveItem(antialias=True)
        self.reference = pg.InfiniteLine(angle=0)
        for item in (self.raw, self.smoothed, self.reference):
            self.addItem(item, ignoreBounds=True)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1)
        self.getAxis("left").setWidth(40)
        self.getPlotItem().setContentsMargins(0, 0, 18, 0)
        self.restart()

    def restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.base)
        self.setTitle(escape(self._title), color=colours.text, size=f"{self.font().pointSize()}pt")
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
        self.raw.setPen(pg.mkPen(theme.blend(colours.base, colours.blue, 0.28)))
        self.smoothed.setPen(pg.mkPen(colours.blue, width=2))
        self.reference.setPen(pg.mkPen(colours.orange, width=1.5, style=Qt.PenStyle.DashLine))

    def restart(self) -> None:
        self.series = Series()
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
    def __init__(self) -> None:
        self.plots = {name: Plot(title, name in _SHARES) for name, title in _TITLES.items()}
        self.legend = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        content = holding(column(row(*self.plots.values()), self.legend, margin=2))
        promise = "Press Train. Steps, return and accuracy will be plotted here for each episode."
        super().__init__(promise, content)
        self._window, self._optimal = 0, False
        self._restyle()

    def clear(self) -> None:
        for plot in self.plots.values():
            plot.restart()
        self.set_filled(False)

    def add(self, episodes: Arrays, planned: int, levels: dict[str, float], optimal: bool) -> None:
        """Draw further episodes of a run that is planned to have this many.

        The reference of a POMDP is `optimal`, and only its return means anything.
        """
        if optimal:
            episodes = {name: values for name, values in episodes.items() if name != "accuracy"}
            levels = {"return": levels["return"]}
        done = self.plots["steps"].series.size + len(episodes["steps"])
        # The axis is the whole run, unless that would leave too little to see.
        span = planned
        while span >= 50 and done < span / 10:
            span = ceil(span / 5)
        window = max(5, min(1000, span // 100))
        if (window, optimal) != (self._window, self._optimal):
            self._window, self._optimal = window, optimal
            self._write_legend()
        for name, plot in self.plots.items():
            plot.setVisible(name in episodes)
            if name in episodes:
                plot.draw(episodes[name], span, window, levels.get(name))
        self.set_filled(True)

    def _restyle(self) -> None:
        for plot in self.plots.values():
            plot.restyle()
        self._write_legend()

    def _write_legend(self) -> None:
        colours = theme.colours()
        entries = (
            (theme.blend(colours.base, colours.blue, 0.4).name(), "██", "each training episode"),
            (colours.blue, "━━", f"mean of the last {self._window:,}"),
            (colours.orange, "╍╍", "optimum" if self._optimal else "reference (nothing withheld)"),
        )
        keys = (
            f'<span style="color:{colour}">{mark}</span> {text}' for colour, mark, text in entries
        )
        self.legend.setText("&nbsp;&nbsp;&nbsp;&nbsp;&nbsp;".join(keys))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._restyle()
