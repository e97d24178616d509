"""Results and fits in words and small tables, for the terminal and the window."""

from collections.abc import Sequence
from textwrap import fill

from workbench.experiments.comparison import ConditionMean
from workbench.experiments.results import Estimate, Fit, Results
from workbench.names import counted, percent
from workbench.tables import aligned
from workbench.tasks.measures import Measure

MEAN_HEADINGS = ("Model", "95% interval", "No response", "People", "Residual")
INTERVALS = "If the model is right, 19 in 20 such intervals hold the true value."

_MOST_LINES = 60  # Of a measure, in the terminal.


def headline(results: Results) -> str:
    """Return the task of a simulation, its participants and its seed, in one line."""
    who = f"the {results.agent} agent" if results.agent else "the model's own rules"
    people = counted(results.participants, "participant")
    title = f"{results.header.name} ({results.task})" if results.header.name else results.task
    return f"{title}: {people} with {who}, seed {results.seed}"


def amount(measure: Measure, value: float | None, sign: str = "") -> str:
    """Return a measure's value for a table: times and shares to three decimals."""
    is_fixed = measure.is_time or measure.of.lower() == "correct" or measure.equals is not None
    return "" if value is None else f"{value:{sign}z.3f}" if is_fixed else f"{value:{sign}.4g}"


def mean_cells(measure: Measure, condition: ConditionMean) -> list[str]:
    """Return the cells that go under `MEAN_HEADINGS`."""
    low, high = amount(measure, condition.low), amount(measure, condition.high)
    return [
        amount(measure, condition.mean),
        low and f"{low} to {high}",
        "" if condition.no_response is None else percent(condition.no_response),
        amount(measure, condition.human),
        amount(measure, condition.residual, "+"),
    ]


def interval(estimate: Estimate) -> str:
    return f"{estimate.low:.3g} to {estimate.high:.3g}"


def describe(result: Results | Fit) -> str:
    """Return a simulation or a fit as the terminal prints it."""
    if isinstance(result, Fit):
        rows = [[e.free.name, f"{e.value:g}", interval(e), e.remark] for e in result.estimates]
        table = _table(["Parameter", "Value", "95% interval", ""], rows)
        title = f"Fitted in {result.evaluations} evaluations, then judged on fresh participants."
        notes = [result.assumptions, result.trade_offs.verdict * (len(rows) > 1)]
        return f"{title}\n{table}\n{fill(' '.join(notes), 100)}\n\n{describe(result.results)}"
    parts = [headline(result)]
    for each in result.comparisons:
        measure, more = each.measure, len(each.conditions) - _MOST_LINES
        rows = [[*c.at, *mean_cells(measure, c)] for c in each.conditions[:_MOST_LINES]]
        title = ": ".join(filter(None, [measure.title + ", s" * measure.is_time, each.goodness]))
        lines = [title, _table([*measure.by, *MEAN_HEADINGS], rows)]
        parts.append("\n".join(lines + [f"  and {more:,} more; see --means"] * (more > 0)))
    return "\n\n".join(parts)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Align rows under their headings. Columns with nothing in them are left out."""
    columns = [cells for cells in zip(headings, *rows, strict=True) if any(cells[1:])]
    return aligned(list(zip(*columns, strict=True)), "  ")
