"""A sweep in words, the same in the window and the terminal."""

import math

from workbench.confidence import Summary
from workbench.experiments.sweeps.plan import Plan, Point
from workbench.experiments.sweeps.results import EVERY, Cell, Sweep, conditions_of
from workbench.experiments.sweeps.values import in_words, spell_value
from workbench.names import counted
from workbench.tables import aligned

KINDS = {
    "training": "Training",
    "participants": "Simulated participants",
    "trained-participants": "Training, then participants",
}

_FIGURES = {"r": "r", "rmse": "RMSE", "no_response": "No response"}
_TITLES = {
    "return": "Greedy return",
    "accuracy": "Greedy accuracy",
    "steps": "Greedy steps",
    "learned": "Share that learned",
    "learned_at": "Learned at episode",
    "training_return": "Mean return in training",
    "held_out_accuracy": "Held-out accuracy",
    "queries": "Queries",
    "unfinished": "Share that did not finish",
    "stalled": "Share that stalled",
}


def measure_title(measure: str) -> str:
    if measure.endswith(EVERY):
        return f"{measure_title(measure.removesuffix(EVERY))}, by condition"
    name, _, figure = measure.rpartition(".")
    if name and figure in _FIGURES:
        return f"{_FIGURES[figure]}: {name}"
    return _TITLES.get(measure, measure)


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return ""
    return (
        f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{round(value, 9) + 0:.{digits}g}"
    )


def estimate(summary: Summary, point: Point, finished: int) -> str:
    """Return the mean and its margin, with the number of seeds behind it if some have no value."""
    mean, margin, n = (array[point] for array in summary)
    if not n:
        return "none" if finished else ""
    return number(mean) + f" ± {number(margin, 2)}" * int(n > 1) + f" (n={n})" * int(n < finished)


def grid(plan: Plan) -> str:
    parts = [f"{axis.key} ({len(axis.values)})" for axis in plan.axes]
    return " \N{MULTIPLICATION SIGN} ".join([*parts, counted(len(plan.seeds), "seed")])


def size(plan: Plan) -> str:
    points, seeds = plan.size // len(plan.seeds), counted(len(plan.seeds), "seed")
    return f"{counted(points, 'combination')} with {seeds}: {counted(plan.size, 'cell')}"


def standing(sweep: Sweep) -> str:
    failed = f", {len(sweep.failures):,} failed" * bool(sweep.failures)
    return f"{len(sweep.cells):,} of {counted(sweep.plan.size, 'cell')} finished{failed}"


def failure(plan: Plan, cell: Cell, others: int = 0) -> str:
    where = in_words(plan.settings(cell.point) | {"seed": cell.seed})
    return where + f" and {counted(others, 'other cell')}" * bool(others) + f": {cell.error}"


def faults(sweep: Sweep) -> list[str]:
    """Return each fault once, with the first cell that it failed."""
    cells: dict[str, list[Cell]] = {}
    for _, cell in sorted(sweep.failures.items()):
        cells.setdefault(cell.error, []).append(cell)
    return [failure(sweep.plan, first, len(others)) for first, *others in cells.values()]


def subject(plan: Plan) -> str:
    return f"{KINDS[plan.of]} over {grid(plan)}"


def headline(sweep: Sweep) -> str:
    name, what = sweep.header.name, subject(sweep.plan)
    return f"{name} ({what}): {standing(sweep)}" if name else f"{what}: {standing(sweep)}"


def describe(sweep: Sweep, measures: list[str] | None = None) -> str:
    """Return a table with a row for each point. By default, single conditions are left out."""
    plan = sweep.plan
    names = measures or [name for name in sweep.measures if not name.endswith("]")]
    names = [each for name in names for each in conditions_of(name, sweep.measures) or [name]]
    summaries = [sweep.summary(name) for name in names if sweep.cells]
    rows = [[*(axis.key for axis in plan.axes), "seeds", *names[: len(summaries)]]]
    for point in plan.points:
        finished = sweep.finished_at[point]
        values = map(spell_value, plan.settings(point).values())
        rows.append([*values, str(finished), *(estimate(s, point, finished) for s in summaries)])
    legend = ["Means over seeds, ± half of their 95% interval."] * (len(plan.seeds) > 1)
    notes = [*legend, *(f"Failed: {fault}" for fault in faults(sweep)), f"Stored in {sweep.path}"]
    return "\n".join([headline(sweep), "", aligned(rows), "", *notes])
