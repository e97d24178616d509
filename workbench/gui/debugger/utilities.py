"""Every rule's utility over the whole run."""

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent

from workbench.debugger.utilities import UtilityCurve
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.shared.chart import Axes, Chart, Legend, Line, numbered_stroke, range_of
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.widgets import Panel, container, row
from workbench.reports.activation_figure import utilities_plot, utilities_table


class UtilitiesPanel(Panel):
    """The Utilities panel. It plays the run again for its curves, so it waits until it is seen."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.chart, self.legend = Chart("Utility, without noise", "seconds"), Legend()
        placeholder = "Press Run to see how each rule's utility changes over time."
        super().__init__(
            placeholder, container(row(self.chart, self.legend, stretch=0)), "chart-line"
        )
        self.curves: dict[str, UtilityCurve] = {}
        self._is_due = False
        self.exports = ExportMenu(self, "utilities", table=lambda: utilities_table(self.curves))
        self.exports.add_plot("Figure", lambda: utilities_plot(self._ticked()))
        self.exports.offer_on(self.chart)
        self.legend.switched.connect(self._draw)
        inspection.opened.connect(self._forget)
        inspection.shown.connect(self._ask)
        inspection.moved.connect(self._draw)
        inspection.utilities_found.connect(self._show)

    @Slot()
    def _forget(self) -> None:
        self.curves, self._is_due = {}, True
        self.set_filled(False)

    @Slot()
    def _ask(self) -> None:
        if self._is_due and self.isVisible() and self._inspection.debugger:
            self._is_due = False
            self._inspection.find_utilities()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    @Slot(object)
    def _show(self, curves: dict[str, UtilityCurve]) -> None:
        self.curves = curves
        self.legend.show_keys({name: numbered_stroke(at, 1.8) for at, name in enumerate(curves)})
        self._draw()
        self.set_filled(bool(curves))

    def _ticked(self) -> dict[str, UtilityCurve]:
        return {name: each for name, each in self.curves.items() if name not in self.legend.hidden}

    @Slot()
    def _draw(self) -> None:
        if not self.curves:
            return
        lines = [  # A utility holds until it changes, so the lines are steps.
            Line(self.legend.keys[name], np.repeat(seconds, 2)[1:], np.repeat(utility, 2)[:-1])
            for name, (seconds, utility) in self._ticked().items()
        ]
        heights = range_of([line.y for line in lines])
        self.chart.plot(lines, Axes(self._inspection.span, heights, mark=self._inspection.mark))
