"""The results of a simulation and of a fit."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from statistics import correlation
from typing import Any, NamedTuple, Self

from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.comparison import Comparison
from workbench.experiments.individual.sequences import counterpart
from workbench.experiments.participants import Stall
from workbench.names import counted, joined
from workbench.project import Project
from workbench.project.differences import experiment_differences
from workbench.project.results import Count, Header, Result
from workbench.tables import Table, make_table
from workbench.tasks.experiment import FreeParameter

_TRADING = 0.8  # A correlation between two estimates.
_MEAN_COLUMNS = ("participants", "mean", "low", "high", "no_response", "human", "residual")


class SimulationHeader(Header, frozen=True):
    """The header of a simulation or a fit."""

    participants: Count
    agent: str | None = None  # None if the model's own rules chose.
    run: str | None = None  # The name of that agent's run's file.
    goodness: str = ""  # Of the first measure that has human data.
    fitted: dict[str, float] | None = None  # None for a simulation.

    @property
    def title(self) -> str:
        what = "fit" if self.fitted else "simulation"
        return ", ".join(filter(None, [self.task, what, self.agent, f"seed {self.seed}"]))

    @property
    def verdict(self) -> str:
        values = [f"{name} {value:.4g}" for name, value in (self.fitted or {}).items()]
        if len(values) > 2:
            values = [counted(len(values), "parameter")]
        parts = values or [counted(self.participants, "participant")]
        return ", ".join(filter(None, [*parts, self.goodness]))


@dataclass(frozen=True, repr=False)
class Results(Result):
    """What a group of simulated participants did, as `simulate` returns it.

    Attributes
    ----------
    table
        A data frame with a row for each response that was asked for.
    means
        A data frame with a row for each measure and condition.
    comparisons
        Each measure's conditions, with `r` and `rmse` against people's means.
    warnings
        What a reader must know to trust the numbers.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> times = results.table.groupby("condition")["rt"].mean()
    >>> bool(times["foil"] > times["target"])
    True
    """

    header: SimulationHeader = field(compare=False)
    project: Project = field(compare=False)
    comparisons: tuple[Comparison, ...]
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    unfinished: int  # How many participants did not reach the end of the task.
    stalls: tuple[Stall, ...]
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.means

    @property
    def task(self) -> str:
        return self.header.task

    @property
    def agent(self) -> str | None:
        """The agent that chose the rules, or None if the model itself did."""
        return self.header.agent

    @property
    def seed(self) -> int:
        return self.header.seed

    @property
    def participants(self) -> int:
        return self.header.participants

    @property
    def table(self) -> Table:
        """A data frame with a row for each response that was asked for."""
        return self.annotated(make_table(self.columns, self.rows))

    @property
    def means(self) -> Table:
        """A data frame with a row for each measure and condition."""
        by = list(dict.fromkeys(name for each in self.comparisons for name in each.measure.by))
        rows = [
            (
                each.name,
                *map(dict(zip(each.measure.by, condition.at, strict=True)).get, by),
                *(getattr(condition, name) for name in _MEAN_COLUMNS),
            )
            for each in self.comparisons
            for condition in each.conditions
        ]
        return self.annotated(make_table(("measure", *by, *_MEAN_COLUMNS), rows))

    @property
    def goodness(self) -> str:
        """r and RMSE in words, for each measure that has human data."""
        return "; ".join(f"{c.name}: {c.goodness}" for c in self.comparisons if c.goodness)

    def changes(self, project: Project) -> list[str]:
        return experiment_differences(self.project, counterpart(self.project, project))

    def as_json(self) -> dict[str, Any]:
        """Return the results as `workbench simulate --json` prints them."""
        return {
            "task": self.task,
            "agent": self.agent,
            "seed": self.seed,
            "participants": self.participants,
            "unfinished": self.unfinished,
            "stalled": [stall._asdict() for stall in self.stalls],
            "trials": len(self.rows),
            "measures": [each.as_json() for each in self.comparisons],
            "warnings": self.warnings,
            "versions": self.header.versions,
        }


class Estimate(NamedTuple):
    """A fitted value. `low` and `high` are a 95% interval, cut off at the bounds."""

    free: FreeParameter
    value: float
    low: float
    high: float
    others: tuple[float, ...] = ()  # Its value in each other solution that fits about as well.

    @property
    def bound(self) -> float | None:
        """The bound at which the value lies, if it does."""
        ends = self.free.low, self.free.high
        return next((e for e in ends if abs(e - self.value) < 0.005 * (ends[1] - ends[0])), None)

    @property
    def is_settled(self) -> bool:
        """Whether the interval rules out any of the range between the bounds."""
        return self.high - self.low < 0.95 * (self.free.high - self.free.low)

    @property
    def remark(self) -> str:
        others = " ".join(f"or {value:.4g}" for value in self.others)
        doubt = others or "not settled" * (not self.is_settled)
        return ", ".join(filter(None, ["at its bound" * (self.bound is not None), doubt]))


@dataclass(frozen=True, repr=False)
class TradeOffs:
    """How the estimates of a fit's parameters vary together, from one resample to the next.

    Attributes
    ----------
    table
        A data frame with a row for each pair of parameters and its correlation, strongest first.
    draws
        A data frame with a column for each parameter and a row for each resample.
    verdict
        The outcome in one sentence.

    Examples
    --------
    >>> found = workbench.fit("fan-effect", participants=1, evaluations=30, workers=0)
    >>> list(found.trade_offs.table.columns)
    ['first', 'second', 'r']
    """

    fit: "Fit"

    def __repr__(self) -> str:
        return f"<TradeOffs {self.verdict}>"

    @property
    def pairs(self) -> list[tuple[str, str, float]]:
        """Each two parameters and their correlation, which is 0 if either never varies."""
        pairs = combinations(zip(self.fit.parameters, *self.fit.resamples, strict=True), 2)
        found = [
            (a, b, correlation(xs, ys) if len(set(xs)) > 1 and len(set(ys)) > 1 else 0.0)
            for (a, *xs), (b, *ys) in pairs
        ]
        return sorted(found, key=lambda pair: -abs(pair[2]))

    @property
    def table(self) -> Table:
        return self.fit.annotated(make_table(("first", "second", "r"), self.pairs))

    @property
    def draws(self) -> Table:
        return self.fit.draws

    @property
    def verdict(self) -> str:
        if not (pairs := self.pairs):
            return "Only one parameter is free, so nothing trades off."
        if not (strong := [pair for pair in pairs if abs(pair[2]) >= _TRADING]):
            a, b, r = pairs[0]
            return f"No two parameters trade off strongly: the closest are {a} and {b} (r {r:.2f})."
        listed = [f"{a} with {b} (r {r:.2f})" for a, b, r in strong[:3]]
        listed += [counted(len(strong) - 3, "more pair")] * (len(strong) > 3)
        return f"The data settle some parameters only together: {joined(listed)}."

    def as_json(self) -> dict[str, Any]:
        """Return the trade-offs as `workbench trade-offs --json` prints them."""
        pairs = [{"first": a, "second": b, "r": r} for a, b, r in self.pairs]
        return {"verdict": self.verdict, "pairs": pairs, "warnings": self.fit.warnings}


@dataclass(frozen=True, repr=False)
class Fit(Result):
    """Fitted parameters, as `fit` returns them.

    Attributes
    ----------
    parameters
        Each fitted value, by name.
    estimates
        The values with their 95% intervals. `table` gives them as a data frame.
    results
        A simulation with these values, of fresh participants whom the search never saw.
    evaluations
        How many sets of values were tried.
    verdict
        The values, and how well they fit each measure, in words.
    method
        What was done, in sentences for a paper. `assumptions` are those about the intervals.
    trade_offs
        How the estimates vary together. `draws` has them for each resample of the people.

    Examples
    --------
    >>> found = workbench.fit(
    ...     "fan-effect", {":lf": (0.1, 2)}, participants=2, evaluations=10, workers=0
    ... )
    >>> project = found.apply_to(workbench.open_project("fan-effect"))
    >>> round(project.value_of(":lf") - found.parameters[":lf"], 6)
    0.0
    """

    estimates: tuple[Estimate, ...]
    results: Results
    evaluations: int
    people: int  # How many were resampled. It is 0 if only means are known.
    resamples: tuple[tuple[float, ...], ...]  # The fitted values in each.
    method: str
    assumptions: str
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.table

    @property
    def header(self) -> SimulationHeader:  # type: ignore[override]
        return self.results.header

    @property
    def project(self) -> Project:  # type: ignore[override]
        """The project that was fitted, with the fitted values."""
        return self.results.project

    @property
    def parameters(self) -> dict[str, float]:
        return {each.free.name: each.value for each in self.estimates}

    @property
    def alternatives(self) -> list[dict[str, float]]:
        """Other sets of values that fit about as well."""
        solutions = zip(*(each.others for each in self.estimates), strict=True)
        return [dict(zip(self.parameters, values, strict=True)) for values in solutions]

    @property
    def table(self) -> Table:
        """A data frame with a row for each parameter."""
        columns = "parameter", "value", "low", "high", "lowest", "highest", "remark"
        rows = [(e.free.name, *e[1:4], e.free.low, e.free.high, e.remark) for e in self.estimates]
        return self.annotated(make_table(columns, rows))

    @property
    def draws(self) -> Table:
        """A data frame with a column for each parameter and a row for each resample."""
        return self.annotated(make_table(list(self.parameters), self.resamples))

    @property
    def trade_offs(self) -> TradeOffs:
        return TradeOffs(self)

    @property
    def verdict(self) -> str:
        values = joined(
            [
                f"{e.free.name} {e.value:.3g} ({e.remark or f'{e.low:.3g} to {e.high:.3g}'})"
                for e in self.estimates
            ]
        )
        goodness = self.results.goodness
        return f"The best fit has {values}." + f" {goodness}." * bool(goodness)

    def with_header(self, **changes: Any) -> Self:
        return replace(self, results=self.results.with_header(**changes))

    def changes(self, project: Project) -> list[str]:
        """Return what differs in `project`, apart from the values of the fitted parameters."""
        with suppress(SettingError):  # A rule or the task is gone, which the comparison names.
            project = self.put_into(project)
        return self.results.changes(project)

    def apply_to(self, project: Project) -> Project:
        """Return the project with the fitted values, unless it has changed since the fit."""
        if stale := self.staleness(project):
            raise WorkbenchError(f"{stale} Fit it again, or restore this fit's settings.")
        return self.put_into(project)

    def put_into(self, project: Project) -> Project:
        """Return the project with the fitted values, whether or not they still suit it."""
        fitted = project.changed(self.parameters, task=self.results.task)
        return fitted.replaced({("training", "task"): project.settings.training.task})

    def as_json(self) -> dict[str, Any]:
        """Return the fit as `workbench fit --json` prints it."""
        return self.results.as_json() | {
            "parameters": self.parameters,
            "intervals": {each.free.name: [each.low, each.high] for each in self.estimates},
            "remarks": {each.free.name: each.remark for each in self.estimates if each.remark},
            "alternatives": self.alternatives,
            "evaluations": self.evaluations,
            "resampled_people": self.people,
            "trade_offs": self.trade_offs.as_json()["pairs"],
            "verdict": self.verdict,
            "method": self.method,
        }
