"""Results and fits in words and small tables, for the terminal and the window."""

from typing import TYPE_CHECKING

from workbench.experiments.comparison import Comparison, Condition
from workbench.experiments.results import Results
from workbench.names import counted
from workbench.tasks.measures import Measure

if TYPE_CHECKING:
    from workbench.experiments.fitting import Estimate

MEAN_HEADINGS = ("Model", "95% interval", "People", "Residual")
INTERVALS = (
    "An interval is where the value would fall, 19 times in 20, were the study run again,"
    " if the model is right."
)


def headline(results: Results) -> str:
    who = f"the {results.agent} agent" if results.agent else "the model's own rules"
    people = counted(results.participants, "participant")
    return f"{results.task}: {people} with {who}, seed {results.seed}"


def goodness(comparison: Comparison) -> str:
    """Nothing, if there is nothing to compare."""
    r, rmse = comparison.r, comparison.rmse
    if rmse is None:
        return ""
    error = f"RMSE {rmse * 1000:.1f} ms" if comparison.measure.is_time else f"RMSE {rmse:.3g}"
    return error if r is None else f"r {r:.3f}, {error}"


def amount(measure: Measure, value: float | None, sign: str = "") -> str:
    is_fixed = measure.is_time or measure.of.lower() == "correct" or measure.equals is not None
    return "" if value is None else f"{value:{sign}.3f}" if is_fixed else f"{value:{sign}.4g}"


def mean_cells(measure: Measure, condition: Condition) -> list[str]:
    """Under `MEAN_HEADINGS`."""
    low, high = amount(measure, condition.low), amount(measure, condition.high)
    return [
        amount(measure, condition.mean),
        low and f"{low} to {high}",
        amount(measure, condition.human),
        amount(measure, condition.residual, "+"),
    ]


def interval(estimate: "Estimate") -> str:
    return f"{estimate.low:.3g} to {estimate.high:.3g}"
