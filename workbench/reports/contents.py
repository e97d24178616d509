"""What there is to show of each kind of result: its answer, its figures and its tables.

The window, the terminal and Python all read this. A new kind of result registers with `describe`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, singledispatch
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from workbench.errors import WorkbenchError, suggest
from workbench.experiments import wording
from workbench.experiments.comparison import Comparison
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import load_result
from workbench.experiments.sweeps import wording as sweep_wording
from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.view import view_of
from workbench.names import counted
from workbench.project.results import Result
from workbench.reports.comparison import RunComparison
from workbench.reports.distribution_figure import distributions_of
from workbench.reports.experiment_figure import means_plot
from workbench.reports.figures import MOST_PANELS, Plot
from workbench.reports.fit_figures import recovery_plot
from workbench.reports.run_figures import run_plot
from workbench.reports.run_tables import run_table
from workbench.reports.sweep_figures import heat_plot, lines_plot
from workbench.tables import Table, column_values
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows: TypeAlias = tuple[Sequence[str], Sequence[Sequence[Any]]]  # Headings, and the rows.
Named = TypeVar("Named", Plot, "NamedTable")

_MOST_SHORT = 40  # Rows of a table that is shown among the figures.


class NamedTable(NamedTuple):
    """A table that is yet to be made. Its functions may run in a worker thread."""

    name: str  # A short word, by which the terminal and Python choose it.
    title: str
    make: Callable[[], Table]
    is_long: bool = False  # Then it has a tab of its own in the window.
    note: str = ""
    leads: bool = False  # Whether it comes before the figures.
    words: Callable[[], Rows] | None = None  # Gives it for reading, quickly and without pandas.
    trials_of: Results | None = None  # If these are its trials, each opens in the debugger.

    def rows(self) -> Rows:
        """Return its headings and rows, for reading."""
        if self.words:
            return self.words()
        table = self.make()
        columns = [column_values(table, at) for at in range(table.shape[1])]
        headings = [str(name).replace("_", " ") for name in table.columns]
        return [name[:1].upper() + name[1:] for name in headings], list(zip(*columns, strict=True))


def cell_text(value: Any) -> str:
    """Return a table's cell as it is read. Its file has every digit."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Contents:
    """A result's answer, figures and tables, as `contents` returns them.

    Attributes
    ----------
    answer
        What came of it, in a sentence.
    plots, tables
        Each has a `name`, which `figure` and `table` take.
    method
        How it was made.
    warnings
        Its caveats.
    """

    answer: str
    plots: Sequence[Plot] = ()
    tables: Sequence[NamedTable] = ()
    method: str = ""
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        plots, tables = ([each.name for each in part] for part in (self.plots, self.tables))
        return f"<Contents: {self.answer} Figures: {plots}. Tables: {tables}.>"

    def plot(self, name: str | None = None) -> Plot:
        """Return one of the plots: by default the first."""
        return _named("figure", name, self.plots)

    def figure(self, name: str | None = None, **options: Any) -> "Figure":
        """Draw one of the plots with matplotlib. The keywords are figure options."""
        return self.plot(name).figure(**options)

    def table(self, name: str | None = None) -> Table:
        """Return one of the tables as a data frame: by default the first."""
        return _named("table", name, self.tables).make()


def _named(what: str, name: str | None, known: Sequence[Named]) -> Named:
    names = [each.name for each in known]
    if not known:
        raise WorkbenchError(f"This result has no {what}.")
    if name is not None and name not in names:
        remedy = suggest(name, names, f"Its {what}s are {', '.join(names)}.")
        raise WorkbenchError(f"This result has no {what} called {name:.80}. {remedy}")
    return known[0 if name is None else names.index(name)]


def contents(result: Result | RunComparison | str | Path) -> Contents:
    """Return the answer, the figures and the tables of any result.

    Parameters
    ----------
    result
        A result of any kind, its file, or what `compare` returned.

    Returns
    -------
    Contents
        Its `figure(name, **options)` draws a figure, and its `table(name)` gives a data frame.

    Examples
    --------
    >>> found = workbench.contents(workbench.simulate("fan-effect", participants=3, workers=0))
    >>> [table.name for table in found.tables]
    ['means', 'trials', 'quantiles']
    >>> workbench.save_figure(found.figure("means", width=170, size_unit="mm"), "fan.pdf")
    """
    shown = load_result(result) if isinstance(result, str | Path) else result
    found, warnings = describe(shown), shown.warnings
    plots = [_completed(plot, warnings) for plot in found.plots if plot.subplots]
    return replace(found, plots=plots, warnings=warnings)


def _completed(plot: Plot, warnings: Sequence[str]) -> Plot:
    count = len(plot.subplots)
    rest = f" Unless others are chosen, the first {MOST_PANELS} of {count:,} panels are drawn."
    return replace(plot, warnings=warnings, caption=plot.caption + rest * (count > MOST_PANELS))


@singledispatch
def describe(result: Any) -> Contents:
    """Return a result's contents, without its caveats. It must be quick: nothing is drawn yet."""
    return Contents(result.header.headline, tables=[NamedTable("table", "Table", result._overview)])


@describe.register
def _simulation(results: Results) -> Contents:
    fits = [
        f"{each.name}: {fit}" for each in results.comparisons if (fit := wording.goodness(each))
    ]
    people = counted(results.participants, "simulated participant")
    answer = (
        f"{'; '.join(fits)}." if fits else f"{people} did {counted(len(results.rows), 'trial')}."
    )
    means = NamedTable(
        "means",
        "Means",
        lambda: results.means,
        sum(len(each.conditions) for each in results.comparisons) > _MOST_SHORT,
        "Times are in seconds." * any(each.measure.is_time for each in results.comparisons),
        words=partial(mean_rows, results.comparisons),
    )
    trials = NamedTable(
        "trials",
        "Trials",
        lambda: results.table,
        is_long=True,
        words=lambda: (results.columns, results.rows),
        trials_of=results,
    )
    plots, tables = [means_plot(results.comparisons)], [means, trials]
    for number, each in enumerate(distributions_of(results), 1):
        suffix, of = (f"-{number}", f": {each.measure.name}") if number > 1 else ("", "")
        plots.append(each.plot(f"distributions{suffix}", f"Distributions{of}"))
        note = "In seconds, of the trials of all participants together."
        tables.append(NamedTable(f"quantiles{suffix}", f"Quantiles{of}", each.table, True, note))
    return Contents(answer, plots, tables, f"{wording.headline(results)}.")


def mean_rows(comparisons: Sequence[Comparison]) -> Rows:
    """Return the means of the model and people in words. Columns with nothing are left out."""
    rows = [
        [each.measure.title, ", ".join(c.at), *wording.mean_cells(each.measure, c)]
        for each in comparisons
        for c in each.conditions
    ]
    headings = "Measure", "Condition", *wording.MEAN_HEADINGS
    kept = [at for at in range(len(headings)) if any(row[at] for row in rows)]
    return [headings[at] for at in kept], [[row[at] for at in kept] for row in rows]


@describe.register
def _fit(fit: Fit) -> Contents:
    simulation = describe(fit.results)
    rows = [[e.free.name, f"{e.value:.4g}", wording.interval(e), e.remark] for e in fit.estimates]
    estimates = NamedTable(
        "estimates",
        "Fitted values",
        lambda: fit.table,
        note=wording.INTERVALS,
        leads=True,
        words=lambda: (["Parameter", "Value", "95% interval", ""], rows),
    )
    answer = f"Best fit: {fit.header.verdict}."
    return replace(simulation, answer=answer, tables=[estimates, *simulation.tables])


@describe.register
def _recovery(recovery: Recovery) -> Contents:
    tables = [
        NamedTable("summary", "Recovery of each parameter", lambda: recovery.summary),
        NamedTable("values", "Values", lambda: recovery.table, is_long=True),
    ]
    return Contents(recovery.verdict, [recovery_plot(recovery)], tables, recovery.method)


@describe.register
def _run(run: Run) -> Contents:
    titles = {"curves": "Episodes", "evaluations": "Evaluations", "values": "Values"}
    titles |= {"findings": "Findings"} if run.findings else {}
    tables = [NamedTable("outcome", "At the end", lambda: run.annotated(run._overview()))]
    tables += [
        NamedTable(n, title, partial(run_table, run, n), True) for n, title in titles.items()
    ]
    verdict = run.summary.verdict
    answer = f"{verdict[:1].upper()}{verdict[1:]}."
    return Contents(answer, [run_plot(run)], tables, f"{run.summary.title}.")


@describe.register
def _comparison(comparison: RunComparison) -> Contents:
    runs = [run for group in comparison.groups for run in group.runs]
    learned = sum(run.learned_at is not None for run in runs)
    answer = f"{learned:,} of {counted(len(runs), 'run')} learned the task."
    tables = [
        NamedTable("groups", "Groups", comparison.groups_table, words=comparison.in_words),
        NamedTable("curves", "Curves", comparison.table, is_long=True),
    ]
    return Contents(answer, [comparison.plot()], tables)


@describe.register
def _sweep(sweep: Sweep) -> Contents:
    tables = [
        NamedTable("means", "Means", sweep.means_frame, is_long=True),
        NamedTable("cells", "Cells", sweep.to_frame, is_long=True),
    ]
    views = [view_of(sweep)] if sweep.cells else []
    plots = [lines_plot(views), heat_plot(views)] if views else []
    answer = f"{sweep_wording.standing(sweep)}."
    return Contents(answer, plots, tables, f"{sweep_wording.subject(sweep.plan)}.")
