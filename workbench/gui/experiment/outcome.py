"""The right of the page: the plots, the means and the trials of a simulation or a fit."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton, QTableView, QTabWidget, QWidget

from workbench.experiments import wording
from workbench.experiments.comparison import Comparison, compare
from workbench.experiments.results import Fit, Results
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.figure_view import FigureView
from workbench.gui.shared.table_views import TableModel, set_up_for_reading
from workbench.gui.shared.widgets import Label, Panel, column, holding, row
from workbench.reports.contents import contents
from workbench.reports.experiment_figure import means_plot
from workbench.reports.figures import Plot
from workbench.tables import Table
from workbench.tasks.measures import Measure, level

_PROMISE = "Press Simulate. The participants' {} will appear here."


class LongTable(QTableView):
    """A table to read, of any length: only the rows in view are ever turned into text."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.content = TableModel(self)
        self.setModel(self.content)
        set_up_for_reading(self, name)
        self.horizontalHeader().setMaximumSectionSize(260)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.rows = rows
        self.content.fill(headings, range(len(rows)), lambda down, at: level(rows[down][at]))
        self.resizeColumnsToContents()


class OutcomeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self._fit: Fit | None = None
        self.estimates, self.debug_stall = Label(), QPushButton("Debug a Stalled Participant")
        self.headline, self.note = Label(wrap=False), Label(colour="orange")
        self.warnings = Label(colour="red")
        self.plots, self.means, self.trials = FigureView(), LongTable("Means"), LongTable("Trials")
        hint = Label("Double-click a trial to see it in the debugger.", "muted", wrap=False)
        hint.setIndent(6)
        self._panels = {
            "Plot": Panel(_PROMISE.format("means"), self.plots),
            "Means": Panel(_PROMISE.format("means"), self.means),
            "Trials": Panel(_PROMISE.format("trials"), holding(column(self.trials, hint))),
        }
        self.tabs = QTabWidget()
        for title, panel in self._panels.items():
            self.tabs.addTab(panel, title)
        self.export = ExportButton("experiment", plot=self._figure)
        self.export.setText("E&xport")
        self.export.exports.add_table("Trials", "trials", partial(self._table, "table"))
        self.export.exports.add_table("Means", "means", partial(self._table, "means"))
        self._export_fit = self.export.exports.add_table(
            "Fitted Values", "fitted-values", self._fitted
        )
        top = row(self.headline, self.debug_stall, self.export)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.estimates, self.note, self.warnings, self.tabs))
        self._people: tuple[Measure, ...] | None = None
        self.show_people(())

    def show_people(self, measures: tuple[Measure, ...]) -> None:
        """Show people's means alone, until there are results."""
        if measures != self._people:
            self.results, self._fit, self._people = None, None, measures
            comparisons = [compare(measure, ()) for measure in measures if measure.human]
            start = "These are people's means. " * bool(comparisons)
            self._show_words(f"{start}Nothing has been simulated yet.", [])
            self._show_numbers(comparisons)

    def show_result(self, result: Results | Fit) -> None:
        self._fit, before = result if isinstance(result, Fit) else None, self.results
        self.results = results = result.results if isinstance(result, Fit) else result
        self._people = None
        self._show_words(wording.headline(results), results.warnings)
        if not (before and before.comparisons is results.comparisons):
            self._show_numbers(list(results.comparisons))

    def _show_words(self, headline: str, warnings: list[str]) -> None:
        self.headline.setText(headline)
        self.warnings.say("\n".join(warnings))
        estimates = self._fit.estimates if self._fit else ()
        values = [f"{e.free.name} {e.value:.4g} ({wording.interval(e)})" for e in estimates]
        self.estimates.say(f"Fitted: {', '.join(values)}" * bool(values))
        self._export_fit.setEnabled(self._fit is not None)
        self.debug_stall.setVisible(bool(self.results and self.results.stalls))

    def _show_numbers(self, comparisons: list[Comparison]) -> None:
        results = self.results
        self.plots.show_plot(means_plot(comparisons))
        rows = [
            [each.name, ", ".join(c.at), *wording.mean_cells(each.measure, c)]
            for each in comparisons
            for c in each.conditions
        ]
        self.means.show_rows(["Measure", "Condition", *wording.MEAN_HEADINGS], rows)
        self.trials.show_rows(results.columns if results else (), results.rows if results else ())
        for title, panel in self._panels.items():
            panel.set_filled(bool(results if title == "Trials" else rows))
        self.export.setEnabled(results is not None)

    def _figure(self) -> Plot:
        assert self.results
        return contents(self.results).plot()

    def _table(self, name: str) -> Table:
        return getattr(self.results, name)

    def _fitted(self) -> Table:
        assert self._fit
        return self._fit.table
