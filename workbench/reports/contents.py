"""What there is to show of each kind of result: its answer, its figures and its tables.

The window, the terminal and Python all read this. A new kind of result registers with `describe`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, singledispatch
from math import isnan
from pathlib import Path
from statistics import median
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from workbench.errors import WorkbenchError, suggest
from workbench.experiments import wording
from workbench.experiments.comparison import Comparison
from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.free import title_of
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import kind_of, load_result
from workbench.experiments.sweeps import wording as sweep_wording
from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.view import SweepView, view_of
from workbench.names import counted
from workbench.project import Project
from workbench.project.differences import contrasts
from workbench.project.results import Caveat, Result, notes_among
from workbench.reports.comparison import RunComparison, compare
from workbench.reports.distribution_figure import distributions_of
from workbench.reports.experiment_figure import condition_title, means_plot, models_plot
from workbench.reports.figures import Plot
from workbench.reports.fit_figures import comparison_plot, recovery_plot, trade_off_plot
from workbench.reports.individual_figure import agreement_plot, estimates_plot, posteriors_plot
from workbench.reports.run_figures import run_plot
from workbench.reports.run_tables import run_table
from workbench.reports.sweep_figures import heat_plot, lines_plot
from workbench.tables import Table, aligned, column_values, make_table
from workbench.training.runs.file import RUNS
from workbench.training.runs.run import Run
from workbench.training.verdict import verdict_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows: TypeAlias = tuple[Sequence[str], Sequence[Sequence[Any]]]  # Headings, and the rows.
Source: TypeAlias = Result | str | Path
Named = TypeVar("Named", Plot, "NamedTable")

_SUMMARY = 0.5, 0.25, 0.75, 0, 1  # Quantiles.
_WIDTH = 100  # Of a paragraph in the terminal.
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
    people_of: IndividualFits | None = None  # If these are its people, each can be simulated.

    def rows(self) -> Rows:
        """Return its headings and rows, for reading."""
        if self.words:
            return self.words()
        table = self.make()
        columns = [column_values(table, at) for at in range(table.shape[1])]
        headings = [str(name).replace("_", " ") for name in table.columns]
        return [name[:1].upper() + name[1:] for name in headings], list(zip(*columns, strict=True))

    def text(self) -> str:
        """Return it as the terminal prints it."""
        headings, rows = self.rows()
        lines = aligned([headings, *(list(map(cell_text, row)) for row in rows)], "  ")
        return "\n".join(filter(None, [self.title, lines, fill(self.note, _WIDTH)]))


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
    notes
        Those of the warnings that only count what the user chose to leave out.
    """

    answer: str
    plots: Sequence[Plot] = ()
    tables: Sequence[NamedTable] = ()
    method: str = ""
    warnings: Sequence[str] = ()
    gravity: Literal["plain", "good", "warning", "bad"] = "plain"  # Of the answer.
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        plots, tables = ([each.name for each in part] for part in (self.plots, self.tables))
        return f"<Contents: {self.answer} Figures: {plots}. Tables: {tables}.>"

    def text(self) -> str:
        """Return the answer, the short tables and the method, as the terminal prints them."""
        tables = (each.text() for each in self.tables if not each.is_long)
        return "\n\n".join(filter(None, [self.answer, *tables, fill(self.method, _WIDTH)]))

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


def contents(result: Source | Sequence[Source] | RunComparison) -> Contents:
    """Return the answer, the figures and the tables of any result.

    Parameters
    ----------
    result
        A result of any kind, its file, or what `compare` returned. A list of results is compared.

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
    if isinstance(result, Result):
        return with_caveats(describe(result), result.warnings, result.header.caveats)
    if isinstance(result, RunComparison):
        return with_caveats(describe(result), result.warnings)
    if isinstance(result, str | Path):
        return contents(load_result(result))
    if all(kind_of(each) is RUNS for each in result):
        return contents(compare(cast(Any, result)))
    found = _side_by_side([r if isinstance(r, Result) else kind_of(r).load(r) for r in result])
    return with_caveats(found, found.warnings)


def with_caveats(
    found: Contents, warnings: Sequence[str], caveats: Sequence[Caveat] = ()
) -> Contents:
    """Return contents that carry these warnings, also in their figures."""
    plots = [plot.with_caveats(warnings, caveats) for plot in found.plots if plot.subplots]
    return replace(found, plots=plots, warnings=warnings, notes=notes_among(caveats))


@singledispatch
def describe(result: Any) -> Contents:
    """Return a result's contents, without its caveats. It must be quick: nothing is drawn yet."""
    return Contents(result.header.headline, tables=[NamedTable("table", "Table", result._overview)])


@describe.register
def _simulation(results: Results) -> Contents:
    fits = [f"{c.name}: {fit}" for c in results.comparisons if (fit := wording.goodness(c))]
    ranges = list(filter(None, map(_means_in_words, results.comparisons)))[:2]
    answer = f"{'; '.join(fits) or '. '.join(ranges) or 'No trial counts towards any measure'}."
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


def _means_in_words(comparison: Comparison) -> str:
    """Say where a measure is lowest and highest."""
    measure = comparison.measure
    means = {c.at: c.mean for c in comparison.conditions if c.mean is not None}
    if not means:
        return ""
    ends = [end(means, key=means.__getitem__) for end in (min, max)]
    scale, form = (1000, "{:,.0f} ms") if measure.is_time else (1, "{:.3g}")
    scale, form = (100, "{:.3g}%") if measure.is_share else (scale, form)
    low, high = (form.format(scale * means[at]) for at in ends)
    if low == high:
        return f"{measure.name} is {low}"
    first, last = (condition_title(measure.by, at) for at in ends)
    return f"{measure.name} goes from {low} ({first}) to {high} ({last})"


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
    rows = [
        [
            name,
            title_of(fit.project, name),
            f"{each.value:.4g}",
            wording.interval(each),
            each.remark,
        ]
        for each in fit.estimates
        for name in [each.free.name]
    ]
    estimates = NamedTable(
        "estimates",
        "Fitted values",
        lambda: fit.table,
        note=wording.INTERVALS,
        leads=True,
        words=lambda: (["Parameter", "Meaning", "Value", "95% interval", ""], rows),
    )
    tables, trade_offs = [estimates, *simulation.tables], fit.trade_offs
    if pairs := trade_offs.pairs:
        pair_rows = ["Parameter", "With", "r"], pairs
        make, is_long = lambda: trade_offs.table, len(pairs) > _MOST_SHORT
        tables += [NamedTable("trade-offs", "Trade-offs", make, is_long, words=lambda: pair_rows)]
    return Contents(fit.verdict, [*simulation.plots, trade_off_plot(fit)], tables, fit.method)


@describe.register
def _recovery(recovery: Recovery) -> Contents:
    summary = NamedTable(
        "summary",
        "Recovery of each parameter",
        lambda: recovery.summary,
        note="r is between true and fitted values. Bias is the mean of fitted less true.",
        leads=True,
        words=lambda: (
            ["Parameter", "r", "Bias", "RMSE", "Intervals that held the truth"],
            [(*each[:4], f"{each.covered:.0%}") for each in recovery.summaries],
        ),
    )
    tables = [summary, NamedTable("values", "Values", lambda: recovery.table, is_long=True)]
    return Contents(recovery.verdict, [recovery_plot(recovery)], tables, recovery.method)


@describe.register
def _individual_fits(fits: IndividualFits) -> Contents:
    recovery = describe(fits.recovery)
    note = (
        "Values are followed by 95% intervals. A misfit is how far a person's means are from the"
        " model's, as a multiple of what chance would give. It is about 1 if the model is right."
    )
    tables = [
        NamedTable(
            "estimates",
            "People",
            lambda: fits.table,
            note=note,
            words=fits.in_words,
            people_of=fits,
        ),
        _summary(fits),
        recovery.tables[0]._replace(name="recovery", leads=False),
        NamedTable("means", "Means", lambda: fits.means, is_long=True),
    ]
    if pairs := fits.trade_offs:
        make = partial(make_table, ["first", "second", "r"], pairs)
        note, words = "In the median person's posterior.", (["Parameter", "With", "r"], pairs)
        is_long = len(pairs) > _MOST_SHORT
        tables += [NamedTable("trade-offs", "Trade-offs", make, is_long, note, words=lambda: words)]
    plots = [estimates_plot(fits), agreement_plot(fits), *recovery.plots, posteriors_plot(fits)]
    return Contents(fits.verdict, plots, tables, fits.method)


def _summary(fits: IndividualFits) -> NamedTable:
    """Return the table of each parameter's median and spread over the people who were fitted."""
    columns = ["parameter", "meaning", "median", "lower_quartile", "upper_quartile", "min", "max"]
    rows = [
        [free.name, title_of(fits.project, free.name), *np.quantile(own, _SUMMARY).tolist()]
        for free in fits.free
        if (own := [each.parameters[free.name] for each in fits.fitted])
    ]
    headings = ["Parameter", "Meaning", "Median", "Quartiles", "Range"]
    cells = [
        [name, title, f"{middle:.3g}", f"{first:.3g} to {third:.3g}", f"{low:.3g} to {high:.3g}"]
        for name, title, middle, first, third, low, high in rows
    ]
    make = partial(make_table, columns, rows)
    return NamedTable("summary", "Over all people", make, words=lambda: (headings, cells))


@describe.register
def _models(compared: ModelComparison) -> Contents:
    note = "An error is the fit's loss on a person who was left out. Lower is better."
    tables = [
        NamedTable("models", "The models", lambda: compared.table, note=note, leads=True),
        NamedTable("people", "People", lambda: compared.people, is_long=True),
    ]
    return Contents(compared.verdict, [comparison_plot(compared)], tables, compared.method)


@describe.register
def _run(run: Run) -> Contents:
    titles = {"curves": "Episodes", "evaluations": "Evaluations", "values": "Values"}
    titles |= {"history": "History"} | ({"findings": "Findings"} if run.summary.is_audited else {})
    tables = [NamedTable("outcome", "At the end", lambda: run.annotated(run._overview()))]
    tables += [NamedTable(n, text, partial(run_table, run, n), True) for n, text in titles.items()]
    verdict = verdict_of(run)
    return Contents(verdict.sentence, [run_plot(run)], tables, gravity=verdict.gravity)


@describe.register
def _comparison(comparison: RunComparison) -> Contents:
    runs = [run for group in comparison.groups for run in group.runs]
    learned = [run.learned_at for run in runs if run.learned_at is not None]
    answer = f"{len(learned):,} of {counted(len(runs), 'run')} learned"
    figures = {group.label: group.figures() for group in comparison.groups}
    sure = {k: f["median_learned_at"] for k, f in figures.items() if f["learned"] == f["seeds"]}
    if len(figures) == 1 and learned:
        answer += f", at a median of episode {median(learned):,.0f}"
    elif [*sure.values()].count(min(sure.values(), default=None)) == 1:
        label = min(sure, key=sure.__getitem__)
        answer += f". Soonest with every seed: {label}, at a median of episode {sure[label]:,.0f}"
    tables = [
        NamedTable("groups", "Groups", comparison.groups_table, words=comparison.in_words),
        NamedTable("runs", "Runs", comparison.runs_table, is_long=True),
        NamedTable("curves", "Curves", comparison.table, is_long=True),
    ]
    return Contents(f"{answer}.", [comparison.plot()], tables)


@describe.register
def sweep_contents(sweep: Sweep, view: SweepView | None = None) -> Contents:
    """Return a sweep's contents, with figures of this view, or else of the first measure."""
    faults = [[fault] for fault in sweep_wording.faults(sweep)[:_MOST_SHORT]]
    tables = [
        NamedTable("means", "Means", sweep.means_frame, is_long=True),
        NamedTable("cells", "Cells", sweep.to_frame, is_long=True),
    ]
    if faults:
        table = partial(make_table, ["fault"], faults)
        tables.append(
            NamedTable("failures", "Failures", table, True, words=lambda: (["Fault"], faults))
        )
    if not sweep.cells:
        return Contents(f"{sweep_wording.standing(sweep)}.", tables=tables[2:])
    view = view or view_of(sweep)
    plots = [lines_plot([view]), heat_plot([view])]
    return Contents(_range_in_words(view), plots, tables)


def _range_in_words(view: SweepView) -> str:
    if not np.isfinite(view.mean).any():
        return f"{view.title} has no value yet."

    def amount(value: float) -> str:
        return sweep_wording.number(value, 3) + " s" * view.is_time

    def at(index: Any) -> str:
        row, column = divmod(int(index), view.mean.shape[1])
        places = (view.across, column), (view.by, row)
        where = ", ".join(f"{axis.key} {axis.labels[n]}" for axis, n in places if axis.key)
        return amount(view.mean[row, column]) + f" ({where})" * bool(where)

    low, high = np.nanargmin(view.mean), np.nanargmax(view.mean)
    if low == high:
        return f"{view.title} is {amount(np.nanmax(view.mean))} throughout."
    return f"{view.title} goes from {at(low)} to {at(high)}."


def _side_by_side(results: Sequence[Result]) -> Contents:
    """Compare results of any kinds in a table, and simulations and fits in a figure too."""
    labels = [
        f"{n}. {r.header.name or kind_of(r).noun.capitalize()}" for n, r in enumerate(results, 1)
    ]
    simulations = {
        label: each.results if isinstance(each, Fit) else each
        for label, each in zip(labels, results, strict=True)
        if isinstance(each, Fit | Results)
    }
    varied = dict(
        zip(simulations, _model_contrasts([s.project for s in simulations.values()]), strict=True)
    )
    rows = []
    for label, each in zip(labels, results, strict=True):
        cells: dict[str, Any] = {"Result": label, "Task": each.header.task}
        if simulation := simulations.get(label):
            cells |= varied[label] | {"Participants": simulation.participants}
            cells |= {c.name: fit for c in simulation.comparisons if (fit := wording.goodness(c))}
        else:
            cells["Outcome"] = each.header.verdict
        rows.append(cells | {"Seed": each.header.seed})
    columns = list(dict.fromkeys(name for cells in rows for name in cells))
    listed = [[cells.get(name) for name in columns] for cells in rows]
    make = partial(make_table, columns, listed)
    table = NamedTable("results", "Side by side", make, leads=True, words=lambda: (columns, listed))
    plot = models_plot({label: each.comparisons for label, each in simulations.items()})
    warnings = [f"{n}: {text}" for n, r in zip(labels, results, strict=True) for text in r.warnings]
    answer = _closest(simulations) or f"{counted(len(results), 'result')}, side by side."
    return Contents(answer, [plot], [table], warnings=warnings)


def _model_contrasts(projects: Sequence[Project]) -> list[dict[str, str]]:
    """Return each project's values of the parameters that differ, and its version of the rules."""
    return [
        {
            key: f"{value:.4g}" if isinstance(value, float) else str(value)
            for key, value in own.items()
            if key.startswith((":", "model", "lexicons", "task."))
        }
        for own in contrasts(projects)
    ]


def _closest(simulations: dict[str, Results]) -> str:
    """Say which simulation is nearest to people on the first measure, if all have the same."""
    firsts = {
        label: first
        for label, each in simulations.items()
        if (first := next((c for c in each.comparisons if c.rmse is not None), None))
    }
    if len(firsts) < max(2, len(simulations)) or len({c.measure for c in firsts.values()}) > 1:
        return ""
    label = min(firsts, key=lambda each: firsts[each].rmse or 0.0)
    best = firsts[label]
    return f"“{label}” is closest to people in {best.name}: {wording.goodness(best)}."
