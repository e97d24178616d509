"""Declarative memory at the present moment, and one chunk's activation over the whole run."""

from PySide6.QtCore import QEvent, Qt, Slot  # isort: skip  # First, so that pyqtgraph picks this Qt.

from html import escape

import pyqtgraph as pg
from PySide6.QtWidgets import QLabel, QLineEdit

from workbench.debugger.memory import ActivationCurve
from workbench.debugger.wording import CHUNK_HEADINGS, chunk_rows, memory_heading
from workbench.gui.debugger.inspection import InspectedMoment, Inspection
from workbench.gui.shared import theme
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.plots import ThemedPlot, pen
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, column, holding, row, split
from workbench.reports.activation_figure import activation_figure, activation_table
from workbench.tables import Table, make_table


class ActivationPlot(ThemedPlot):
    """Plots a chunk's activation and base level over time, with the retrieval threshold."""

    def __init__(self) -> None:
        super().__init__("")
        self.setAccessibleName("Activation over time")
        # A title inside the plot would not wrap, and would push its right side out of sight.
        self.key = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.curve = ActivationCurve("", [], [], [], None)
        self.base_level, self.activation = self.plot(antialias=True), self.plot(antialias=True)
        self.threshold, self.now = pg.InfiniteLine(angle=0), pg.InfiniteLine(angle=90)
        self.addItem(self.threshold)
        self.addItem(self.now, ignoreBounds=True)
        exports = ExportMenu(
            self,
            "activation",
            figure=lambda: activation_figure(self.curve),
            table=lambda: activation_table(self.curve),
        )
        exports.offer_on(self)

    def show_curve(self, curve: ActivationCurve) -> None:
        self.curve, colours = curve, theme.colours()
        self.base_level.setData(curve.seconds, curve.base_level, pen=pen(colours.green))
        self.activation.setData(curve.seconds, curve.activation, pen=pen(colours.blue, 2))
        self.threshold.setVisible(curve.threshold is not None)
        self.threshold.setValue(curve.threshold or 0)
        self.threshold.setPen(pen(colours.orange, 1, Qt.PenStyle.DashLine))
        self.now.setPen(pen(colours.red))
        self.restyle()
        keys = [(colours.blue, escape(curve.chunk[:24]))]
        keys += [(colours.green, "base level")] * (curve.base_level != curve.activation)
        keys += [(colours.orange, "threshold" if curve.threshold is not None else ":esc is off")]
        title = ", ".join(f'<span style="color:{colour}">{text}</span>' for colour, text in keys)
        self.key.setText(f"{title}, over seconds")
        self.enableAutoRange()


class MemoryPanel(Panel):
    """The Memory panel: a searchable table of chunks, and the chosen one's activation."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.search = QLineEdit(
            placeholderText="Search names, slots, values", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Search memory")
        self.count_line = Label(colour="muted", wrap=False)
        self.table = TextTable(CHUNK_HEADINGS, name="Chunks")
        self.plot = ActivationPlot()
        plotted = holding(column(self.plot.key, self.plot, margin=3))
        self._plotted = Panel("Choose a chunk to plot its activation over time.", plotted)
        top = row(self.search, self.count_line)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        halves = split({holding(column(top, self.table, margin=3)): 1150, self._plotted: 850})
        super().__init__("Press Run. The chunks in memory will be listed here.", halves)
        ExportMenu(self, "memory", table=self._table).offer_on(self.table)
        self.search.textChanged.connect(inspection.search_memory)
        self.table.itemSelectionChanged.connect(self._choose)
        inspection.opened.connect(self.clear)
        inspection.shown.connect(self._show)
        inspection.plotted.connect(self._show_curve)

    @Slot()
    def clear(self) -> None:
        self.set_filled(False)
        self._plotted.set_filled(False)
        self.table.clearSelection()

    @Slot(object)
    def _show(self, view: InspectedMoment) -> None:
        self.set_filled(True)
        self.count_line.setText(memory_heading(view.found))
        names = [cells[0] for cells in self.table.rows]
        if names != [chunk.name for chunk in view.found.chunks[: len(names)]]:
            self.table.clearSelection()
        self.table.show_rows(chunk_rows(view.found))
        self.plot.now.setValue(view.moment.snapshot.seconds)

    @Slot()
    def _choose(self) -> None:
        if chosen := self.table.selectedItems():
            self._inspection.plot(self.table.rows[chosen[0].row()][0])

    @Slot(object)
    def _show_curve(self, curve: ActivationCurve) -> None:
        self.plot.show_curve(curve)
        self._plotted.set_filled(True)

    def _table(self) -> Table:
        view = self._inspection.view
        columns = ("chunk", "slots", "activation", "uses", "created_s")
        return make_table(columns, view.found.chunks if view else [])

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self.plot.show_curve(self.plot.curve)
