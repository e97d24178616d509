"""Parameter recovery: how well fits find the values with which data were simulated."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.project import Project
from workbench.project.differences import experiment_differences
from workbench.project.results import Header, Result
from workbench.tables import Table, make_table

_WELL, _ROUGHLY = 0.9, 0.7  # Correlations between true and fitted values.


class RecoveredValue(NamedTuple):
    """A true value and its estimate, in one simulated study or person. The interval is of 95%."""

    case: int
    parameter: str
    true: float
    estimate: float
    low: float
    high: float


class RecoverySummary(NamedTuple):
    """How well one parameter was recovered."""

    parameter: str
    r: float | None  # Between true and fitted values. None if either never varies.
    bias: float
    rmse: float
    covered: float  # The share of intervals that held the true value.

    @property
    def grade(self) -> str:
        r = self.r or 0.0
        return "well" if r >= _WELL else "roughly" if r >= _ROUGHLY else "poorly"


class RecoveryHeader(Header, frozen=True):
    """The header of a parameter recovery."""

    outcome: str = ""

    @property
    def title(self) -> str:
        return f"{self.task}, recovery, seed {self.seed}"

    @property
    def verdict(self) -> str:
        return self.outcome


@dataclass(frozen=True, repr=False)
class Recovery(Result):
    """True and fitted values of simulated data, as `recover` returns them.

    Attributes
    ----------
    table
        A data frame with a row for each study and parameter.
    summary
        A data frame with a row for each parameter: `r`, `bias`, `rmse` and `covered`.
    verdict
        The outcome in one sentence.
    method
        What was done, in sentences for a paper.

    Examples
    --------
    >>> recovery = workbench.recover(
    ...     "fan-effect", [":lf"], studies=3, study_participants=2, evaluations=10, workers=0
    ... )
    >>> list(recovery.summary["parameter"])
    [':lf']
    """

    header: RecoveryHeader = field(compare=False)
    project: Project = field(compare=False)
    values: tuple[RecoveredValue, ...]
    method: str
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.summary

    def values_of(self, parameter: str) -> Any:
        """Return an array with four rows: true values, estimates, and the ends of the intervals."""
        return np.array([each[2:] for each in self.values if each.parameter == parameter]).T

    @property
    def summaries(self) -> list[RecoverySummary]:
        found = []
        for name in dict.fromkeys(each.parameter for each in self.values):
            true, estimate, low, high = self.values_of(name)
            varies = np.ptp(true) > 0 and np.ptp(estimate) > 0
            r = float(np.corrcoef(true, estimate)[0, 1]) if varies else None
            errors, covered = estimate - true, float(np.mean((low <= true) & (true <= high)))
            rmse = math.sqrt(np.mean(errors**2))
            found.append(RecoverySummary(name, r, float(errors.mean()), rmse, covered))
        return found

    @property
    def table(self) -> Table:
        return self.annotated(make_table(RecoveredValue._fields, self.values))

    @property
    def summary(self) -> Table:
        return self.annotated(make_table(RecoverySummary._fields, self.summaries))

    @property
    def verdict(self) -> str:
        grades = (
            f"{each.parameter} {'is recovered ' * (not at)}{each.grade} (r {each.r or 0:.2f})"
            for at, each in enumerate(self.summaries)
        )
        held = sum(each.low <= each.true <= each.high for each in self.values)
        intervals = f"{held:,} of the {len(self.values):,} intervals held the true value"
        return f"{', '.join(grades)}, and {intervals}."

    def changes(self, project: Project) -> list[str]:
        return experiment_differences(self.project, project)

    def as_json(self) -> dict[str, Any]:
        """Return the recovery as `workbench recover --json` prints it."""
        return {
            "task": self.header.task,
            "seed": self.header.seed,
            "verdict": self.verdict,
            "method": self.method,
            "summary": [each._asdict() for each in self.summaries],
            "values": [each._asdict() for each in self.values],
            "warnings": self.warnings,
            "versions": self.header.versions,
        }
