"""The answer, figures and tables of a sweep."""

from functools import partial
from typing import Any

import numpy as np

from workbench.experiments.sweeps import wording as sweep_wording
from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.view import SweepView, view_of
from workbench.reports.parts import MOST_SHORT, Contents, NamedTable
from workbench.reports.sweep_figures import heat_plot, lines_plot
from workbench.tables import make_table


def sweep_contents(sweep: Sweep, view: SweepView | None = None) -> Contents:
    """Return a sweep's contents, with figures of this view, or else of the first measure."""
    faults = [[fault] for fault in sweep_wording.faults(sweep)[:MOST_SHORT]]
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
