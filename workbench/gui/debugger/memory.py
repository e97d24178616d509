"""Declarative memory at the present moment, and one chunk's activation over the whole run."""

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent

from workbench.debugger.memory import ActivationCurve
from workbench.debugger.wording import CHUNK_HEADINGS, chunk_rows, memory_heading
from workbench.gui.debugger.inspection import InspectedMoment, Inspection
from workbench.gui.shared.chart import Axes, Chart, Line, Stroke, range_of
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, column, container, row, search_box, split
from workbench.reports.activation_figure import activation_plot, activation_table
from workbench.tables import Table, make_table


class MemoryPanel(Panel):
    """The Memory panel: a searchable table of chunks, and the chosen one's activation."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.search = search_box("Search memory")
        self.count_line = Label(colour="muted", wrap=False)
        self.table = TextTable(CHUNK_HEADINGS, name="Chunks")
        self.chart = Chart("Activation", "seconds")
        self.curve = ActivationCurve("", [], [], [], None)
        self.chart.hide()
        top = row(self.search, self.count_line)
        top.setStretch(0, 1)
        top.setStretch(1, 2)
        halves = split(
            {container(column(top, self.table, margin=3)): 850, self.chart: 1150}, down=True
        )
        super().__init__("Press Run to list the chunks in memory.", halves, "database")
        self.exports = ExportMenu(self, "activation", table=lambda: activation_table(self.curve))
        self.exports.add_plot("Figure", lambda: activation_plot(self.curve))
        self.exports.offer_on(self.chart)
        ExportMenu(self, "memory", table=self._table).offer_on(self.table)
        self.search.textChanged.connect(inspection.search_memory)
        self.table.itemSelectionChanged.connect(self._choose)
        inspection.opened.connect(self.clear)
        inspection.shown.connect(self._show)
        inspection.plotted.connect(self._show_curve)

    @Slot()
    def clear(self) -> None:
        self.set_filled(False)
        self.chart.hide()
        self.table.clearSelection()

    @Slot(object)
    def _show(self, view: InspectedMoment) -> None:
        self.set_filled(True)
        self.count_line.setText(f"{memory_heading(view.found)}. Click one to plot its activation.")
        names = [cells[0] for cells in self.table.rows]
        if names != [chunk.name for chunk in view.found.chunks[: len(names)]]:
            self.table.clearSelection()
        self.table.show_rows(chunk_rows(view.found))
        self.chart.plot(self.chart.lines, self.chart.axes._replace(mark=self._inspection.mark))

    def showEvent(self, event: QShowEvent) -> None:
        """Begin with the chunk that did best in the latest retrieval."""
        view = self._inspection.view
        retrieval = view and view.moment.retrieval
        if retrieval and retrieval.candidates and self.chart.isHidden():
            self._inspection.plot(retrieval.candidates[0][0])

    @Slot()
    def _choose(self) -> None:
        if chosen := self.table.selectedItems():
            self._inspection.plot(self.table.rows[chosen[0].row()][0])

    @Slot(object)
    def _show_curve(self, curve: ActivationCurve) -> None:
        self.curve, inspection, seconds = curve, self._inspection, np.array(curve.seconds)
        lines = [Line(Stroke("blue", 2), seconds, np.array(curve.activation))]
        keys = ["dashed: threshold" if curve.threshold is not None else ":esc is off"]
        if curve.base_level != curve.activation:
            lines.insert(0, Line(Stroke("orange", 1.2), seconds, np.array(curve.base_level)))
            keys.append("thin: base level")
        level = [] if curve.threshold is None else [curve.threshold]
        heights = range_of([*(line.y for line in lines), np.array(level)])
        self.chart.title = f"Activation of {curve.chunk} ({', '.join(keys)})"
        self.chart.plot(
            lines, Axes(inspection.span, heights, level=curve.threshold, mark=inspection.mark)
        )
        self.chart.update()
        self.chart.show()

    def _table(self) -> Table:
        view = self._inspection.view
        columns = ("chunk", "slots", "activation", "uses", "created_s")
        return make_table(columns, view.found.chunks if view else [])
