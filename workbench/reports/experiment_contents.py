"""The answers, figures and tables of simulations, of fits and of their checks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from workbench.experiments import wording
from workbench.experiments.comparison import Comparison, compare
from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.free import title_of
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit, Results
from workbench.names import counted
from workbench.reports.distribution_figure import distributions_of
from workbench.reports.experiment_figure import condition_title, means_plot
from workbench.reports.fit_figures import comparison_plot, recovery_plot, trade_off_plot
from workbench.reports.individual_figure import agreement_plot, estimates_plot, posteriors_plot
from workbench.reports.parts import MOST_SHORT, Contents, NamedTable, Rows
from workbench.tables import make_table
from workbench.tasks.measuring import measures_with_people
from workbench.tasks.task import ModelTask

_IN_SECONDS = "Times are in seconds."
_SUMMARY = 0.5, 0.25, 0.75, 0, 1  # Quantiles.


def simulation_contents(results: Results) -> Contents:
    """Return a simulation's means, distributions and trials."""
    ranges = list(filter(None, map(_means_in_words, results.comparisons)))[:2]
    answer = f"{results.goodness or '. '.join(ranges) or 'No trial counts towards any measure'}."
    means = NamedTable(
        "means",
        "Means",
        lambda: results.means,
        sum(len(each.conditions) for each in results.comparisons) > MOST_SHORT,
        _IN_SECONDS * any(each.measure.is_time for each in results.comparisons),
        words=partial(_mean_rows, results.comparisons),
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
    return Contents(answer, plots, tables, _simulation_method(results))


def _simulation_method(results: Results) -> str:
    who = f"the {results.agent} agent" if results.agent else "the model"
    return (
        f"The task {results.task} was done by {counted(results.participants, 'participant')},"
        f" simulated with seed {results.seed}. The rules were chosen by {who}. Each measure was"
        " computed for each participant, and then averaged."
    )


def people_contents(task: ModelTask) -> Contents:
    """Return the human means of a task's measures, before anything is simulated."""
    compared = [compare(each, ()) for each in measures_with_people(task) if each.human]
    if not compared:
        return Contents("")
    points = [(each.measure, c) for each in compared for c in each.conditions]
    rows = [(m.title, ", ".join(c.at), c.human, c.human_error) for m, c in points]
    cells = [
        [m.title, ", ".join(c.at), wording.amount(m, c.human), wording.amount(m, c.human_error)]
        for m, c in points
    ]
    means = NamedTable(
        "means",
        "Means",
        partial(make_table, ["measure", "condition", "mean", "standard_error"], rows),
        len(rows) > MOST_SHORT,
        _IN_SECONDS * any(each.measure.is_time for each in compared),
        words=lambda: (["Measure", "Condition", "Mean", "Standard error"], cells),
    )
    return Contents("", [means_plot(compared)], [means])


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


def _mean_rows(comparisons: Sequence[Comparison]) -> Rows:
    """Return the means of the model and people in words. Columns with nothing are left out."""
    rows = [
        [each.measure.title, ", ".join(c.at), *wording.mean_cells(each.measure, c)]
        for each in comparisons
        for c in each.conditions
    ]
    headings = "Measure", "Condition", *wording.MEAN_HEADINGS
    kept = [at for at in range(len(headings)) if any(row[at] for row in rows)]
    return [headings[at] for at in kept], [[row[at] for at in kept] for row in rows]


def fit_contents(fit: Fit) -> Contents:
    """Return a fit's estimates and trade-offs, with the contents of its simulation."""
    simulation = simulation_contents(fit.results)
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
        make, is_long = lambda: trade_offs.table, len(pairs) > MOST_SHORT
        tables += [NamedTable("trade-offs", "Trade-offs", make, is_long, words=lambda: pair_rows)]
    return Contents(fit.verdict, [*simulation.plots, trade_off_plot(fit)], tables, fit.method)


def recovery_contents(recovery: Recovery) -> Contents:
    """Return a recovery's true and fitted values."""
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


def individual_contents(fits: IndividualFits) -> Contents:
    """Return each person's estimates and means, with the recovery of simulated people."""
    recovery = recovery_contents(fits.recovery)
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
        is_long = len(pairs) > MOST_SHORT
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


def models_contents(compared: ModelComparison) -> Contents:
    """Return two models' errors on the people who were left out."""
    note = "An error is the fit's loss on a person who was left out. Lower is better."
    tables = [
        NamedTable("models", "The models", lambda: compared.table, note=note, leads=True),
        NamedTable("people", "People", lambda: compared.people, is_long=True),
    ]
    return Contents(compared.verdict, [comparison_plot(compared)], tables, compared.method)
