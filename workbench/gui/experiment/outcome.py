"""The right of the page: the plots, the means and the trials of the last simulation."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.experiments import wording
from workbench.experiments.comparison import Comparison, compare
from workbench.experiments.results import Results
from workbench.gui.experiment.long_table import LongTable
from workbench.gui.experiment.plots import Plots
from workbench.gui.export import ExportButton
from workbench.gui.widgets import Label, Panel, column, holding, row
from workbench.reports.experiment_figure import results_figure
from workbench.tables import Table
from workbench.tasks.measures import Measure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PROMISE = "Press Simulate. The participants' {} will appear here."
_PEOPLE = "□ people"
_MODEL = "● model, with 95% intervals"


class Outcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.headline, self.note = Label(wrap=False), Label(colour="orange")
        self.warnings, self.key = Label(colour="red"), Label(colour="muted", wrap=False)
        self.plots, self.means, self.trials = Plots(), LongTable("Means"), LongTable("Trials")
        hint = Label("Double-click a trial to see it in the debugger.", "muted", wrap=False)
        hint.setIndent(6)
        self._panels = {
            "Plot": Panel(_PROMISE.format("means"), holding(column(self.plots, self.key))),
            "Means": Panel(_PROMISE.format("means"), self.means),
            "Trials": Panel(_PROMISE.format("trials"), holding(column(self.trials, hint))),
        }
        self.key.setIndent(6)
        self.tabs = QTabWidget()
        for title, panel in self._panels.items():
            self.tabs.addTab(panel, title)
        self.export = ExportButton("experiment", figure=self._figure)
        self.export.setText("E&xport")
        self.export.exports.add_table("Trials", "trials", partial(self._table, "table"))
        self.export.exports.add_table("Means", "means", partial(self._table, "means"))
        top = row(self.headline, self.export)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.note, self.warnings, self.tabs))
        self._people: tuple[Measure, ...] | None = None
        self.show_people(())

    def show_people(self, measures: tuple[Measure, ...]) -> None:
        """Until there are results."""
        if measures != self._people:
            self.results, self._people = None, measures
            comparisons = [compare(measure, ()) for measure in measures if measure.human]
            start = "These are people's means. " * bool(comparisons)
            self._show(f"{start}Nothing has been simulated yet.", comparisons, [])
            self.say("")

    def show_results(self, results: Results) -> None:
        self.results, self._people = results, None
        self._show(wording.headline(results), list(results.comparisons), results.warnings)

    def say(self, note: str) -> None:
        self.note.say(note)

    def _show(self, headline: str, comparisons: list[Comparison], warnings: list[str]) -> None:
        results = self.results
        self.headline.setText(headline)
        self.warnings.say("\n".join(warnings[:3]))
        self.plots.show_comparisons(comparisons)
        has_people = any(each.measure.human for each in comparisons)
        self.key.setText("      ".join([_MODEL] * bool(results) + [_PEOPLE] * has_people))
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

    def _figure(self) -> "Figure":
        assert self.results
        return results_figure(self.results)

    def _table(self, name: str) -> Table:
        return getattr(self.results, name)
