"""Results of any kinds in one table, with the means of simulations and fits in one figure."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import kind_of
from workbench.names import counted
from workbench.project import Project
from workbench.project.differences import contrasts
from workbench.project.results import Result
from workbench.reports.experiment_figure import models_plot
from workbench.reports.parts import Contents, NamedTable
from workbench.tables import make_table


def side_by_side(results: Sequence[Result]) -> Contents:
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
            cells |= {c.name: c.goodness for c in simulation.comparisons if c.goodness}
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
    return f"“{label}” is closest to people in {best.name}: {best.goodness}."
